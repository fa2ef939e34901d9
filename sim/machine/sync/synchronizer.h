// Lowers flags, locks and barriers to signals and waits, which it pairs in program order.
#pragma once

#include <deque>

#include "sim/machine/core/pipes.h"

namespace davsim::machine {

class CoreContext;
class InstructionIssuer;
class SyncPatcher;

class Synchronizer {
public:
    static constexpr uint32_t kEventIdCount = 8;
    static constexpr uint32_t kLockCount = 32;
    static constexpr uint32_t kUserLockCount = 28;

    Synchronizer(CoreContext& core, InstructionIssuer& issuer, SyncPatcher& sync_patcher)
        : core_(core), issuer_(issuer), sync_patcher_(sync_patcher) {}

    void set_flag(Pipe from, Pipe to, uint32_t id);
    void wait_flag(Pipe from, Pipe to, uint32_t id);
    /// Issues a set on `from` and its wait on `to`, with an internal flag that the kernel cannot use.
    void sync_pipes(Pipe from, Pipe to);

    /// A `blocking` lock waits for every earlier unlock of `id`. Every unlock is a signal.
    void lock(Pipe pipe, uint32_t id, bool blocking, Channel::Kind kind = Channel::kLock);
    void unlock(Pipe pipe, uint32_t id, Channel::Kind kind = Channel::kLock);
    uint32_t reserve_lock();
    void release_lock(uint32_t id);

    void issue_barrier(Pipe pipe);
    void drain_pipes();
    void set_cross_core_flag(Pipe pipe, uint32_t flag, bool pair_only);
    void wait_cross_core_flag(Pipe pipe, uint32_t flag);
    /// Issues a full barrier between all blocks, with an internal flag that the kernel cannot use.
    void sync_all_blocks();

    /// Returns the sequence number up to which a flag or a drain has directly ordered pipe `from` before pipe `to`.
    uint32_t get_last_ordered_seq(Pipe from, Pipe to) const { return last_ordered_seq_[from][to]; }

private:
    static constexpr uint8_t kInternalFlag = kCrossCoreFlagCount - 1;

    struct Flag {
        struct Set {
            uint32_t signal;
            uint32_t seq;
        };
        std::vector<Set> pending_sets;     ///< not yet paired with a wait
        std::vector<Wait*> pending_waits;  ///< issued before their set
    };

    uint32_t issue_signal(Pipe pipe, Channel channel);
    void issue_wait(Pipe pipe, Channel channel, PerPipe<uint32_t> after);

    CoreContext& core_;
    InstructionIssuer& issuer_;
    SyncPatcher& sync_patcher_;
    uint32_t signal_count_ = 0;
    PerPipe<PerPipe<std::array<Flag, kEventIdCount>>> flags_;
    std::array<PerPipe<uint32_t>, kLockCount> last_unlock_{};
    uint64_t reserved_locks_ = 0;
    std::array<uint32_t, kCrossCoreFlagCount> arrival_counts_{};
    std::array<uint32_t, kCrossCoreFlagCount> wait_counts_{};
    PerPipe<PerPipe<uint32_t>> last_ordered_seq_{};
};

}  // namespace davsim::machine
