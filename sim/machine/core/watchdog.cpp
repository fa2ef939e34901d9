#include "sim/machine/core/watchdog.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "sim/machine/core/core_context.h"
#include "sim/machine/core/instruction_issuer.h"
#include "sim/machine/simt/simt_unit.h"
#include "sim/support/run_status.h"

namespace davsim::machine {
namespace {

constexpr uint64_t kLogBytesPerInstruction = 32;
constexpr uint64_t kLogBytesPerAccess = 64;
constexpr uint64_t kMaxLogByteCount = uint64_t{4} << 30U;
/// Limits with "launch" in their name are divided among the launch's cores, so that no thread's speed affects them.
/// The first probe starts at this log size, and a further one whenever the size doubles.
constexpr uint64_t kFirstProbeLaunchByteCount = 64U << 20U;
/// Loop iterations and instructions without progress that prove a loop endless: before a limit, and past one.
constexpr uint64_t kLaunchRepeatCount = 1U << 21U;
constexpr uint64_t kLaunchRepeatCountPastLimit = 1U << 16U;
/// A probe that sees more states, or a new one after more events, has found progress.
constexpr size_t kMaxProbeStateCount = 8192;
constexpr uint64_t kMaxWarmUpEventCount = 1U << 16U;
/// A loop with no exit runs for this many time slices, so that the checkers see its body.
constexpr uint32_t kMaxEndlessSliceCount = 64;
/// A probe may run for this long past the deadline, and for at least this many events, to reach a loop with no exit.
constexpr double kProbeGraceSeconds = 2;
constexpr uint64_t kMinProbeEventCount = 64;
/// A value of `next_poll` that no time slice ends at.
constexpr uint64_t kEveryIteration = 1;
constexpr std::string_view kStillProgressing = "the kernel was still making progress";

uint64_t hash_pair(uint64_t first, uint64_t second) {
    const std::array words = {first, second};
    return XXH3_64bits(words.data(), sizeof words);
}

}  // namespace

void Watchdog::check_limits() {
    const Launch& launch = core_.get_launch();
    const bool is_late = launch.deadline.has_passed();
    const bool is_rerun = launch.max_operation_count != Launch::kNoOperationLimit;
    if (is_rerun && (is_late || davsim_context.operation_count > launch.max_operation_count))
        stop_with_timeout(make_message<rule::kTimeoutRerun>());

    const uint64_t byte_count = issuer_.get_issued_count() * kLogBytesPerInstruction +
                                access_count_ * kLogBytesPerAccess + issuer_.get_slot_count() * sizeof(Instruction) +
                                core_.printed_text.size();
    const uint64_t growth = byte_count - std::exchange(log_byte_count_, byte_count);
    if (usage_.log_byte_count.fetch_add(growth, std::memory_order_relaxed) > kMaxLogByteCount)
        exceeded_limit_ = Limit::LogSize;
    else if (is_late) exceeded_limit_ = Limit::Time;
    is_past_grace_ = is_late && launch.deadline.has_passed(kProbeGraceSeconds);

    if (probe_ && has_made_progress()) {
        if (exceeded_limit_ != Limit::None) stop_inconclusive(kStillProgressing);
        probe_.reset();
    }
    if (probe_ && is_past_grace_ && probe_->event_count > kMinProbeEventCount && !is_repeating())
        stop_inconclusive("there was no time to tell whether the kernel makes progress");
    if (!probe_ && (exceeded_limit_ != Limit::None || byte_count * launch.get_core_count() >= kFirstProbeLaunchByteCount
                                                                                                  << probe_count_)) {
        ++probe_count_;
        probe_.emplace();
    }
    request_iteration();
}

void Watchdog::handle_block_start() {
    // The previous block of this core has completed, which is progress.
    const Launch& launch = core_.get_launch();
    if (core_.get_block() < launch.get_core_count()) return;
    check_limits();
    if (exceeded_limit_ != Limit::None) stop_inconclusive(kStillProgressing);
}

bool Watchdog::handle_iteration(const void* loop, uint64_t exit_operand_hash, bool has_no_exit) {
    const uint64_t state = hash_pair(reinterpret_cast<uint64_t>(loop), exit_operand_hash);
    if (davsim_context.next_poll == kEveryIteration) davsim_context.next_poll = time_slice_end_;
    const bool is_slice_over = davsim_context.operation_count > davsim_context.next_poll;
    if (has_no_exit && (probe_ || ++endless_slice_count_ >= kMaxEndlessSliceCount))
        stop_with_timeout(make_message<rule::kTimeoutEndlessLoop>());
    if (!probe_) return is_slice_over;

    record_state(hash_pair(state, reinterpret_cast<uint64_t>(core_.capture_call_stack())));
    // A SIMT function yields only after all of its threads have had a time slice.
    const uint64_t slice_length = is_past_grace_ || SimtUnit::get_current() != nullptr ? 4 : 128;
    const bool is_short_slice_over = ++probe_->iteration_count % slice_length == 0;
    if (is_short_slice_over) check_limits();
    return is_slice_over || (is_short_slice_over && has_short_time_slices());
}

void Watchdog::request_iteration() {
    if (probe_ && davsim_context.next_poll != kEveryIteration)
        time_slice_end_ = std::exchange(davsim_context.next_poll, kEveryIteration);
}

void Watchdog::record_state(uint64_t state) {
    ++probe_->event_count;
    if (probe_->states.insert(state).second) probe_->last_progress_index = probe_->event_count;
}

void Watchdog::observe_accesses(const Instruction& instruction) {
    ++probe_->event_count;
    for (const Access& access : instruction.footprint->accesses) {
        // Where a scalar run ends depends on the time slices, so only the page counts.
        if (access.space == MemorySpace::GM) record_state(access.address / Allocation::kPageBytes);
    }
}

uint64_t Watchdog::get_min_repeat_count() const {
    return (exceeded_limit_ == Limit::None ? kLaunchRepeatCount : kLaunchRepeatCountPastLimit) /
           core_.get_launch().get_core_count();
}

bool Watchdog::is_repeating() const {
    // An inner loop shows new states during the first iteration of the loop around it, so after twice as many events
    // that outer loop has shown its own.
    return probe_ && probe_->iteration_count > 0 &&
           probe_->event_count >= 2 * probe_->last_progress_index + get_min_repeat_count();
}

bool Watchdog::has_made_progress() const {
    return probe_->states.size() > kMaxProbeStateCount || probe_->last_progress_index > kMaxWarmUpEventCount;
}

void Watchdog::report_repetition() {
    usage_.is_cut_short = true;
    core_.abort_paused_core(make_message<rule::kTimeoutRepeatingLoop>());
}

void Watchdog::stop_with_timeout(diagnostics::Message message) {
    usage_.is_cut_short = true;
    core_.report_diagnostic(std::move(message));
    core_.stop_kernel(CoreContext::State::Aborted);
}

void Watchdog::stop_inconclusive(std::string_view evidence) {
    usage_.is_cut_short = true;
    if (exceeded_limit_ == Limit::Time) support::get_run_status().is_out_of_time = true;
    core_.abort_unsupported(
        exceeded_limit_ == Limit::Time
            ? std::format("a launch that needs more time than --timeout allows; {}", evidence)
            : std::format("a launch whose logs exceed {} GiB; {}", kMaxLogByteCount >> 30U, evidence));
}

}  // namespace davsim::machine
