#include "sim/machine/sync/synchronizer.h"

#include "sim/machine/core/core_context.h"
#include "sim/machine/core/instruction_issuer.h"
#include "sim/machine/sync/sync_patcher.h"

namespace davsim::machine {
namespace {

/// An instruction keeps only the low bits of `id`.
template <const MessageTemplate& kRule>
void check_sync_id(CoreContext& core, uint32_t id, uint32_t id_count) {
    if (id < id_count) [[likely]]
        return;
    core.report_diagnostic(make_message<kRule>(
        {{"id", static_cast<int32_t>(id)}, {"max", id_count - 1}, {"effective_id", id % id_count}}));
}

}  // namespace

uint32_t Synchronizer::issue_signal(Pipe pipe, Channel channel) {
    issuer_.issue_instruction(issuer_.prepare_instruction(pipe, Signal{channel, ++signal_count_}));
    return signal_count_;
}

void Synchronizer::issue_wait(Pipe pipe, Channel channel, PerPipe<uint32_t> after) {
    issuer_.issue_instruction(issuer_.prepare_instruction(pipe, Wait{channel, after}));
}

void Synchronizer::set_flag(Pipe from, Pipe to, uint32_t id) {
    if (sync_patcher_.should_omit_call()) return;
    check_sync_id<rule::kFlagMisuseEventId>(core_, id, kEventIdCount);
    Flag& flag = flags_[from][to][id % kEventIdCount];
    if (!flag.pending_waits.empty()) {
        flag.pending_waits.front()->after[from] = signal_count_ + 1;
        flag.pending_waits.erase(flag.pending_waits.begin());
    } else {
        flag.pending_sets.push_back({signal_count_ + 1, issuer_.get_issued_count()});
    }
    issue_signal(from, {Channel::kFlag, from, to, static_cast<uint8_t>(id % kEventIdCount)});
}

void Synchronizer::wait_flag(Pipe from, Pipe to, uint32_t id) {
    if (sync_patcher_.should_omit_call()) return;
    check_sync_id<rule::kFlagMisuseEventId>(core_, id, kEventIdCount);
    Flag& flag = flags_[from][to][id % kEventIdCount];
    Instruction& instruction =
        issuer_.prepare_instruction(to, Wait{{Channel::kFlag, from, to, static_cast<uint8_t>(id % kEventIdCount)}, {}});
    Wait& wait = std::get<Wait>(instruction.action);
    if (flag.pending_sets.empty()) {
        wait.after[from] = Wait::kNotYetIssued;
        flag.pending_waits.push_back(&wait);
    } else {
        wait.after[from] = flag.pending_sets.front().signal;
        last_ordered_seq_[from][to] = std::max(last_ordered_seq_[from][to], flag.pending_sets.front().seq);
        flag.pending_sets.erase(flag.pending_sets.begin());
    }
    issuer_.issue_instruction(instruction);
}

void Synchronizer::sync_pipes(Pipe from, Pipe to) {
    const Channel channel{Channel::kAutoSync, from, to};
    PerPipe<uint32_t> after{};
    after[from] = issue_signal(from, channel);
    last_ordered_seq_[from][to] = issuer_.get_issued_count();
    issue_wait(to, channel, after);
}

void Synchronizer::lock(Pipe pipe, uint32_t id, bool blocking, Channel::Kind kind) {
    if (sync_patcher_.should_omit_call()) return;
    check_sync_id<rule::kFlagMisuseLockId>(core_, id, kLockCount);
    if (kind == Channel::kLock && id >= kUserLockCount && id < kLockCount)
        core_.report_diagnostic(make_message<rule::kFlagMisuseReservedLockId>({{"id", id}}));
    if (!blocking && kind == Channel::kQueue) return;
    PerPipe<uint32_t> after{};
    if (blocking) after = last_unlock_[id % kLockCount];
    const bool follows_unlock = std::ranges::max(after) > 0;
    // A lock does not order a pipe against itself.
    after[pipe] = 0;
    issuer_.issue_instruction(issuer_.prepare_instruction(
        pipe, Wait{{kind, pipe, pipe, static_cast<uint8_t>(id % kLockCount)}, after, follows_unlock}));
}

void Synchronizer::unlock(Pipe pipe, uint32_t id, Channel::Kind kind) {
    if (sync_patcher_.should_omit_call()) return;
    check_sync_id<rule::kFlagMisuseLockId>(core_, id, kLockCount);
    last_unlock_[id % kLockCount][pipe] = issue_signal(pipe, {kind, pipe, pipe, static_cast<uint8_t>(id % kLockCount)});
}

void Synchronizer::release_lock(uint32_t id) {
    check_sync_id<rule::kFlagMisuseLockId>(core_, id, kLockCount);
    reserved_locks_ &= ~(1ULL << (id % kLockCount));
}

uint32_t Synchronizer::reserve_lock() {
    const auto id = static_cast<uint32_t>(std::countr_one(reserved_locks_));
    if (id == kUserLockCount)
        core_.report_diagnostic(make_message<rule::kQueueMisuseLockIdsExhausted>({{"max", kUserLockCount}}));
    reserved_locks_ |= 1ULL << (id % 64);
    return id;
}

void Synchronizer::issue_barrier(Pipe pipe) {
    if (sync_patcher_.should_omit_call()) return;
    issuer_.issue_instruction(issuer_.prepare_instruction(pipe, Barrier{}));
}

void Synchronizer::drain_pipes() {
    if (sync_patcher_.should_omit_call()) return;
    PerPipe<uint32_t> after{};
    for (const Pipe pipe : get_pipes(core_.get_kind())) {
        if (pipe != Pipe::S) after[pipe] = issue_signal(pipe, {Channel::kDrain});
    }
    issue_wait(Pipe::S, {Channel::kDrain}, after);
    for (auto& row : last_ordered_seq_) row.fill(issuer_.get_issued_count());
}

void Synchronizer::set_cross_core_flag(Pipe pipe, uint32_t flag, bool pair_only) {
    if (sync_patcher_.should_omit_call()) return;
    check_sync_id<rule::kFlagMisuseCrossCoreId>(core_, flag, kInternalFlag);
    const auto id = static_cast<uint8_t>(flag % kInternalFlag);
    issuer_.issue_instruction(issuer_.prepare_instruction(pipe, CrossCoreSet{id, pair_only, arrival_counts_[id]++}));
}

void Synchronizer::wait_cross_core_flag(Pipe pipe, uint32_t flag) {
    if (sync_patcher_.should_omit_call()) return;
    check_sync_id<rule::kFlagMisuseCrossCoreId>(core_, flag, kInternalFlag);
    const auto id = static_cast<uint8_t>(flag % kInternalFlag);
    issuer_.issue_instruction(issuer_.prepare_instruction(pipe, CrossCoreWait{id, wait_counts_[id]++}));
}

void Synchronizer::sync_all_blocks() {
    drain_pipes();
    issuer_.issue_instruction(
        issuer_.prepare_instruction(Pipe::MTE3, CrossCoreSet{kInternalFlag, false, arrival_counts_[kInternalFlag]++}));
    issuer_.issue_instruction(
        issuer_.prepare_instruction(Pipe::S, CrossCoreWait{kInternalFlag, wait_counts_[kInternalFlag]++}));
}

}  // namespace davsim::machine
