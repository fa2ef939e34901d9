#include "sim/machine/memory/buffers.h"

#include <algorithm>

#include "sim/machine/core/core_context.h"
#include "sim/machine/sync/auto_sync.h"
#include "sim/machine/sync/synchronizer.h"

namespace davsim::machine {

uint64_t UbBufferTable::register_buffer(uint64_t begin, uint64_t byte_count, uint64_t limit, const char* name) {
    if (buffers_.size() == kMaxBufferCount) return make_ub_pointer(kAnonymousBuffer, begin);
    // Kernels recreate the same tensors in every loop iteration, so buffers are deduplicated by extent.
    const auto [entry, is_new] = by_extent_.try_emplace({begin, byte_count}, kFirstId + buffers_.size());
    if (is_new) {
        buffers_.push_back({entry->second, begin, byte_count, limit, core_.capture_call_stack(), name});
        for (const auto& observer : core_.get_observers()) observer->handle_allocation(buffers_.back());
    }
    buffers_[entry->second - kFirstId].free_stack = nullptr;
    return make_ub_pointer(entry->second, begin);
}

uint64_t UbBufferTable::allocate_buffer(Arena& arena, uint64_t byte_count) {
    const uint64_t aligned_bytes = (byte_count + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
    const uint32_t begin = std::exchange(arena.top, std::min<uint64_t>(arena.top + aligned_bytes, INT32_MAX));
    const uint64_t pointer = register_buffer(begin, aligned_bytes, arena.end);
    // After a Reset, the same range may be allocated under another name.
    if (find_buffer(pointer) != nullptr)
        buffers_[get_ub_buffer_id(pointer) - kFirstId].stack = core_.capture_call_stack();
    return pointer;
}

uint64_t UbBufferTable::get_static_array(const StaticArray& array) {
    uint64_t& pointer = static_pointers_[&array];
    if (pointer == 0) {
        pointer = allocate_buffer(static_arena_, array.byte_count);
        buffers_[get_ub_buffer_id(pointer) - kFirstId].name = array.name;
    }
    return pointer;
}

void UbBufferTable::set_free_stack(uint64_t pointer, const CallStack* stack) {
    if (find_buffer(pointer) != nullptr) buffers_[get_ub_buffer_id(pointer) - kFirstId].free_stack = stack;
}

uint64_t UbBufferTable::get_dynamic_array() {
    if (dynamic_bytes == 0) return make_ub_pointer(kAnonymousBuffer, get_static_bytes());
    return register_buffer(get_static_bytes(), dynamic_bytes, ~0ULL, "the dynamic array");
}

void UbBufferTable::set_queue_index(uint64_t pointer, int32_t index) {
    if (find_buffer(pointer) != nullptr) buffers_[get_ub_buffer_id(pointer) - kFirstId].index = index;
}

uint32_t QueueTable::create_queue(QueueConfig config) {
    queues_.push_back({.config = config,
                       .stack = core_.capture_call_stack(),
                       .slots = {},
                       .ring = std::vector<uint64_t>(config.depth)});
    return queues_.size();
}

Queue& QueueTable::get_queue(uint32_t handle) {
    if (handle == 0 || handle > queues_.size() || queues_[handle - 1].slots.empty()) {
        core_.report_diagnostic(make_message<rule::kQueueMisuseUninitializedQueue>());
        core_.stop_kernel(CoreContext::State::Aborted);
    }
    return queues_[handle - 1];
}

void QueueTable::add_buffer(uint32_t handle, uint64_t pointer, uint32_t lock) {
    auto& slots = queues_[handle - 1].slots;
    buffers_.set_queue_index(pointer, static_cast<int32_t>(slots.size()));
    slots.push_back({pointer, lock});
}

Queue::Slot* QueueTable::find_slot(Queue& queue, uint64_t pointer) {
    const auto is_same_buffer = [&](const Queue::Slot& slot) {
        return get_ub_buffer_id(slot.pointer) == get_ub_buffer_id(pointer);
    };
    if (const auto slot = std::ranges::find_if(queue.slots, is_same_buffer); slot != queue.slots.end()) return &*slot;
    // A tensor refers to its own buffer's record, so the chip updates that record regardless of which queue is called.
    for (auto other = queues_.rbegin(); other != queues_.rend(); ++other) {
        if (const auto slot = std::ranges::find_if(other->slots, is_same_buffer); slot != other->slots.end())
            return &*slot;
    }
    core_.report_diagnostic(make_message<rule::kQueueMisuseForeignTensor>());
    return nullptr;
}

void QueueTable::transition_slot(Queue::Slot& slot, Queue::State state, Pipe pipe) {
    slot.state = state;
    slot.last_call = core_.capture_call_stack();
    const bool blocking = state == Queue::State::Allocated || state == Queue::State::Dequeued;
    if (slot.lock != kLibraryLock) {
        sync_.lock(pipe, slot.lock, blocking, Channel::kQueue);
        sync_.unlock(pipe, slot.lock, Channel::kQueue);
    }
    buffers_.set_free_stack(slot.pointer, state == Queue::State::Free ? slot.last_call : nullptr);
}

uint64_t QueueTable::allocate_slot(uint32_t handle) {
    Queue& queue = get_queue(handle);
    for (size_t attempt = 0; attempt < queue.slots.size(); ++attempt) {
        Queue::Slot& slot = queue.slots[queue.next_slot++ % queue.slots.size()];
        if (slot.state != Queue::State::Free) continue;
        transition_slot(slot, Queue::State::Allocated, queue.config.producer);
        return slot.pointer;
    }
    core_.report_diagnostic(make_message<rule::kDeadlockAllocTensor>());
    core_.stop_kernel(CoreContext::State::Aborted);
}

void QueueTable::take_slot(uint32_t handle, uint64_t pointer) {
    Queue& queue = get_queue(handle);
    if (Queue::Slot* const slot = find_slot(queue, pointer))
        transition_slot(*slot, Queue::State::Allocated, queue.config.producer);
}

void QueueTable::enqueue(uint32_t handle, uint64_t pointer, Pipe producer) {
    Queue& queue = get_queue(handle);
    Queue::Slot* const slot = find_slot(queue, pointer);
    if (slot == nullptr) return;
    if (slot->state == Queue::State::Free) core_.report_diagnostic(make_message<rule::kQueueMisuseEnqueueFreed>());
    auto_sync_.record_access(Pipe::V, MemorySpace::UB, pointer, false);
    if (queue.config.depth > 0) {
        const bool is_full = queue.push_count - queue.pop_count == queue.config.depth;
        uint64_t& entry = queue.ring[queue.push_count++ % queue.config.depth];
        if (is_full) core_.report_diagnostic(make_message<rule::kQueueMisuseFull>(), entry != slot->pointer);
        if (is_full) ++queue.pop_count;
        entry = slot->pointer;
    }
    transition_slot(*slot, Queue::State::Queued, producer);
}

uint64_t QueueTable::dequeue(uint32_t handle, Pipe consumer, uint64_t in_place) {
    Queue& queue = get_queue(handle);
    uint64_t pointer = in_place;
    if (queue.config.depth > 0) {
        const bool is_empty = queue.push_count == queue.pop_count;
        pointer = queue.ring[queue.pop_count++ % queue.config.depth];
        if (is_empty) {
            ++queue.push_count;
            core_.report_diagnostic(pointer == 0 ? make_message<rule::kQueueMisuseNeverEnqueued>()
                                                 : make_message<rule::kQueueMisuseEmpty>());
        }
        if (pointer == 0) core_.stop_kernel(CoreContext::State::Aborted);
    }
    if (Queue::Slot* const slot = find_slot(queue, pointer)) {
        transition_slot(*slot, Queue::State::Dequeued, consumer);
        auto_sync_.record_access(Pipe::V, MemorySpace::UB, pointer, true);
    }
    return pointer;
}

void QueueTable::free_slot(uint32_t handle, uint64_t pointer) {
    Queue& queue = get_queue(handle);
    Queue::Slot* const slot = find_slot(queue, pointer);
    if (slot == nullptr) return;
    if (slot->state == Queue::State::Free) core_.report_diagnostic(make_message<rule::kQueueMisuseDoubleFree>());
    transition_slot(*slot, Queue::State::Free, queue.config.consumer);
}

QueueStatus QueueTable::get_status(uint32_t handle) {
    const Queue& queue = get_queue(handle);
    return {queue.push_count - queue.pop_count,
            static_cast<uint32_t>(std::ranges::count(queue.slots, Queue::State::Free, &Queue::Slot::state))};
}

}  // namespace davsim::machine
