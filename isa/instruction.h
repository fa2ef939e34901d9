// The instruction record that the scalar unit issues to a pipe.
#pragma once

#include <type_traits>
#include <variant>

#include "davsim/simt_abi.h"
#include "isa/pipe_traits.h"
#include "isa/vector_program.h"

namespace davsim {

/// A source location and its callers. Call stacks are interned and never freed, so they can be compared by address.
struct CallStack {
    const SourceLocation* site;
    const CallStack* caller;
    bool operator==(const CallStack&) const = default;
};

/// The flag or lock that connects a signal to a wait.
struct Channel {
    enum Kind : uint8_t {
        kFlag,
        kAutoSync,  ///< a flag that the compiler added
        kLock,
        kQueue,  ///< a queue's lock
        kDrain,  ///< PIPE_ALL
    };
    Kind kind;
    Pipe from = Pipe::S;  ///< of a flag
    Pipe to = Pipe::S;
    uint8_t id = 0;
};

/// The scalar unit's loads and stores between two other instructions. They are complete when this record is issued.
struct ScalarRun {
    uint64_t access_count = 0;
    bool bypasses_cache = false;
};

struct Copy {
    Transfer transfer;
    CopyRoute route;
};

struct VectorCall {
    ProgramCache::Program program;
    uint64_t control;
    /// Instructions that ran during recording, because of a raw access inside the function.
    size_t executed_op_count = 0;
};

/// A SIMT function. Its arguments are the instruction's scalars.
struct SimtCall {
    SimtFunction function;
    uint64_t control;
    bool invalidates = false;  ///< whether a thread invalidated cache lines; valid after execution
};

/// Completes after all earlier work on its pipe, and does not block the pipe. Signals are numbered from 1 on each core.
struct Signal {
    Channel channel;
    uint32_t number;
};

/// Blocks its pipe until the signals in `after` have completed. Flags, locks and PIPE_ALL are all lowered to this.
struct Wait {
    static constexpr uint32_t kNotYetIssued = ~0U;
    Channel channel;
    PerPipe<uint32_t> after;      ///< a signal's number for each pipe, or 0
    bool follows_unlock = false;  ///< a blocking lock on an ID that has been released before
};

/// Blocks its pipe until the earlier work on that pipe has completed. On S it is DataSyncBarrier.
struct Barrier {};

/// Sets a cross-core flag. Like a signal, it completes after all earlier work on its pipe.
struct CrossCoreSet {
    uint8_t flag;
    bool pair_only;
    uint32_t round;  ///< counted from 0 for each flag
};

/// Blocks its pipe until every participating core has set the cross-core flag.
struct CrossCoreWait {
    uint8_t flag;
    uint32_t round;
};

/// The position of an instruction in its pipe's instruction stream.
struct PipePosition {
    uint32_t index = 0;
    uint32_t lock_count = 0;   ///< blocking locks before it
    uint32_t reset_count = 0;  ///< Resets of a TPipe or TBufPool before it
};

/// The Ascend C API reference leaves two copies on one pipe unordered, but the vendor's checker accepts them if they
/// are far apart or separated by a lock. Schedules do not reorder such copies, and they trigger only a warning.
constexpr bool may_reorder(PipePosition later, PipePosition earlier) {
    return later.index - earlier.index <= 16 && later.lock_count == earlier.lock_count;
}

template <typename Action>
constexpr bool kAccessesMemory = std::is_same_v<Action, ScalarRun> || std::is_same_v<Action, Copy> ||
                                 std::is_same_v<Action, VectorCall> || std::is_same_v<Action, SimtCall>;

/// Bit `i` of the result is set if the variant's alternative `i` accesses memory.
template <typename... Actions>
consteval uint32_t make_memory_action_mask(std::type_identity<std::variant<Actions...>> /*variant*/) {
    uint32_t mask = 0;
    uint32_t index = 0;
    for (const bool accesses_memory : {kAccessesMemory<Actions>...}) mask |= (accesses_memory ? 1U : 0U) << index++;
    return mask;
}

struct Instruction {
    std::variant<ScalarRun, Copy, VectorCall, SimtCall, Signal, Wait, Barrier, CrossCoreSet, CrossCoreWait> action;
    Pipe pipe = Pipe::S;
    CoreKind core_kind = CoreKind::Vector;
    uint32_t seq = 0;  ///< its sequence number in the core's program order, from 1
    PipePosition position;
    uint32_t slot = 0;      ///< a small index, unique among incomplete instructions, for observers' tables
    uint64_t due_time = 0;  ///< the time at which the schedule requests its execution
    uint64_t scalar_operation_count = 0;  ///< executed since the previous instruction
    const CallStack* stack = nullptr;

    /// For vector and SIMT calls it is valid only after completion. For other instructions it is known at issue.
    const Footprint* footprint = &footprint_storage;
    Footprint footprint_storage;
    std::vector<uint64_t> scalars;
    Trace trace;

    template <typename Action>
    const Action* get_if() const {
        return std::get_if<Action>(&action);
    }
    /// False for synchronization instructions.
    bool accesses_memory() const {
        // A mask, because a chain of holds_alternative is measurably slower on the issue path.
        constexpr uint32_t kMask = make_memory_action_mask(std::type_identity<decltype(action)>{});
        return (kMask >> action.index() & 1U) != 0;
    }
    bool is_pre_read() const { return get_if<Copy>() != nullptr && get_if<Copy>()->transfer.pre_read; }
    bool is_queue_sync() const {
        if (const auto* signal = get_if<Signal>()) return signal->channel.kind == Channel::kQueue;
        return get_if<Wait>() != nullptr && get_if<Wait>()->channel.kind == Channel::kQueue;
    }
};

}  // namespace davsim
