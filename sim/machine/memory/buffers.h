// The buffers into which the kernel has divided UB, and the state of its queues.
#pragma once

#include <map>
#include <unordered_map>

#include "davsim/library_abi.h"
#include "isa/instruction.h"

namespace davsim::machine {

class AutoSync;
class CoreContext;
class Synchronizer;

struct UbBuffer {
    uint32_t id;  ///< stored in the top bits of its pointers
    uint64_t begin;
    uint64_t byte_count;
    uint64_t limit;  ///< the end of the pool that it was allocated from
    const CallStack* stack;
    const char* name = nullptr;             ///< set only for static arrays; others are named by the call in `stack`
    int32_t index = -1;                     ///< its index among the buffers of its queue
    const CallStack* free_stack = nullptr;  ///< the FreeTensor call that freed it; null while it is in use

    static constexpr uint64_t kNoPool = ~0ULL;
    bool is_manually_addressed() const { return limit == kNoPool; }
};

class UbBufferTable {
public:
    explicit UbBufferTable(CoreContext& core) : core_(core) {}

    uint64_t register_buffer(uint64_t begin, uint64_t byte_count, uint64_t limit = UbBuffer::kNoPool,
                             const char* name = nullptr);
    uint64_t allocate_buffer(Arena& arena, uint64_t byte_count);
    uint64_t get_static_array(const StaticArray& array);
    uint32_t get_static_bytes() const { return static_arena_.top; }
    /// The `extern __ubuf__` array, which follows the static ones.
    uint64_t get_dynamic_array();
    uint64_t dynamic_bytes = 0;  ///< set by the launch

    /// Returns null if `pointer` has no buffer ID, as when it was cast from an integer.
    const UbBuffer* find_buffer(uint64_t pointer) const {
        const uint32_t index = get_ub_buffer_id(pointer) - kFirstId;
        return index < buffers_.size() ? &buffers_[index] : nullptr;
    }
    void set_free_stack(uint64_t pointer, const CallStack* stack);
    void set_queue_index(uint64_t pointer, int32_t index);
    const std::vector<UbBuffer>& get_buffers() const { return buffers_; }

private:
    static constexpr uint32_t kFirstId = kAnonymousBuffer + 1;
    static constexpr uint32_t kMaxBufferCount = 32000;

    CoreContext& core_;
    std::vector<UbBuffer> buffers_;
    std::map<std::pair<uint64_t, uint64_t>, uint32_t> by_extent_;
    Arena static_arena_ = {0, 0, ~0U};
    std::map<const StaticArray*, uint64_t> static_pointers_;
};

struct Queue {
    enum class State : uint8_t { Free, Allocated, Queued, Dequeued };
    struct Slot {
        uint64_t pointer;
        uint32_t lock;
        State state = State::Free;
        const CallStack* last_call = nullptr;
    };

    QueueConfig config;
    const CallStack* stack;
    std::vector<Slot> slots;
    std::vector<uint64_t> ring;  ///< pointers; 0 in entries that were never written
    uint32_t push_count = 0;
    uint32_t pop_count = 0;
    uint32_t next_slot = 0;
};

/// A queue synchronizes its pipes with one lock per buffer. Misuse has the same effect as on the chip.
class QueueTable {
public:
    QueueTable(CoreContext& core, UbBufferTable& buffers, Synchronizer& sync, AutoSync& auto_sync)
        : core_(core), buffers_(buffers), sync_(sync), auto_sync_(auto_sync) {}

    uint32_t create_queue(QueueConfig config);
    void add_buffer(uint32_t handle, uint64_t pointer, uint32_t lock);
    uint64_t allocate_slot(uint32_t handle);
    void enqueue(uint32_t handle, uint64_t pointer, Pipe producer);
    uint64_t dequeue(uint32_t handle, Pipe consumer, uint64_t in_place);
    void free_slot(uint32_t handle, uint64_t pointer);
    QueueStatus get_status(uint32_t handle);
    const std::vector<Queue>& get_queues() const { return queues_; }

    // With --devkit the library chooses each buffer and issues the locks, and this table only follows it.
    RecordBinding& get_record_binding(const void* record) { return record_bindings_[record]; }
    void take_slot(uint32_t handle, uint64_t pointer);
    void mark_queue_call() { queue_call_site_ = davsim_context.site; }
    /// The kind of a lock that the kernel issues now.
    Channel::Kind get_lock_kind() const {
        return queue_call_site_ != nullptr && queue_call_site_ == davsim_context.site ? Channel::kQueue
                                                                                      : Channel::kLock;
    }

private:
    Queue& get_queue(uint32_t handle);
    Queue::Slot* find_slot(Queue& queue, uint64_t pointer);
    void transition_slot(Queue::Slot& slot, Queue::State state, Pipe pipe);

    CoreContext& core_;
    UbBufferTable& buffers_;
    Synchronizer& sync_;
    AutoSync& auto_sync_;
    std::vector<Queue> queues_;
    std::unordered_map<const void*, RecordBinding> record_bindings_;
    const SourceLocation* queue_call_site_ = nullptr;
};

}  // namespace davsim::machine
