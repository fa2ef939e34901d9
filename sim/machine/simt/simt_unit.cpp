#include "sim/machine/simt/simt_unit.h"

#include <algorithm>
#include <numeric>

#include "sim/machine/core/core_context.h"
#include "sim/machine/core/scalar_unit.h"
#include "sim/machine/core/watchdog.h"
#include "sim/machine/sanitizers.h"

namespace davsim::machine {
namespace {

namespace context = boost::context::detail;

/// Threads use the low end of the core's stack, so that `davsim_access` also treats their locals as private.
constexpr size_t kThreadStackBytes = 1U << 20U;
/// The number of operations after which a thread yields.
constexpr uint64_t kThreadTimeSlice = 1U << 20U;
/// A thread that repeats an uncached read this many times in a row is assumed to be polling.
constexpr uint8_t kRereadsBeforeYield = 8;
constexpr uint32_t kMaxIdleRoundCount = 1000;

uint32_t get_call_depth(const CallStack* call_stack) {
    return call_stack == nullptr ? 0 : 1 + get_call_depth(call_stack->caller);
}

/// Whether `a` precedes `b` in source order, with all calls treated as inlined.
bool precedes_in_source(const CallStack* a, const CallStack* b) {
    for (uint32_t depth = get_call_depth(a); depth > get_call_depth(b); --depth) a = a->caller;
    for (uint32_t depth = get_call_depth(b); depth > get_call_depth(a); --depth) b = b->caller;
    while (a->caller != b->caller) {
        a = a->caller;
        b = b->caller;
    }
    return std::pair(a->site->line, a->site->column) < std::pair(b->site->line, b->site->column);
}

Dim3 compute_coordinates(uint32_t index, Dim3 shape) {
    if (index < shape.x) return {index, 0, 0};
    return {index % shape.x, index / shape.x % shape.y, index / shape.x / shape.y};
}

}  // namespace

SimtUnit::SimtUnit(CoreContext& core, ScalarUnit& scalar_unit, Watchdog& watchdog, Instruction& instruction)
    : core_(core),
      scalar_unit_(scalar_unit),
      watchdog_(watchdog),
      instruction_(instruction),
      call_(std::get<SimtCall>(instruction.action)),
      is_reversed_(
          core.get_launch().schedule.targets_instruction(Schedule::kOvertake, core.get_block(), instruction.seq)),
      threads_(call_.function.threads.get_volume()),
      times_(threads_.size()),
      stack_top_(reinterpret_cast<char*>(davsim_context.stack_low + kThreadStackBytes)) {}

void SimtUnit::run_simt_function() {
    const KernelContext scalar_context = davsim_context;
    for (AccessCacheEntry& cursor : davsim_context.access_cache) cursor.key = 0;
    davsim_launch_bound = core_.get_launch().platform->simt.default_bound;
    set_builtin_variables();
    const auto warp_count = static_cast<uint32_t>((threads_.size() + kWarpSize - 1) / kWarpSize);
    for (bool is_running = true; is_running;) {
        for (uint32_t i = 0; i < warp_count; ++i) run_warp(get_scheduled_index(i, warp_count) * kWarpSize);
        if (launch_bound_ == 0) launch_bound_ = davsim_launch_bound;
        if (std::ranges::any_of(threads_, [](const Thread& thread) { return thread.state < State::AtBarrier; }))
            handle_stalled_round();
        else is_running = release_barrier();
    }
    restore_call_stack(instruction_.stack);
    if (threads_.size() > launch_bound_) {
        core_.report_diagnostic(
            make_message<rule::kBadParameterLaunchBounds>({{"count", threads_.size()}, {"max", launch_bound_}}));
    }
    end_phase();
    log_.flush_to_footprint(instruction_.footprint_storage);
    out_of_bounds_ranges_.flush_to_footprint(instruction_.footprint_storage);
    davsim_context = scalar_context;
    watchdog_.check_limits();
}

void SimtUnit::set_builtin_variables() const {
    blockDim = call_.function.threads;
    gridDim = call_.function.grid;
    davsim_thread_control = call_.control;
    blockIdx = compute_coordinates(core_.get_block(), call_.function.grid);
}

void SimtUnit::restore_call_stack(const CallStack* call_stack) {
    davsim_context.site = call_stack->site;
    uint64_t depth = davsim_context.depth = get_call_depth(call_stack->caller);
    for (const CallStack* frame = call_stack->caller; frame != nullptr; frame = frame->caller)
        davsim_context.callers[--depth % KernelContext::kMaxDepth] = frame->site;
}

std::span<SimtUnit::Thread> SimtUnit::get_warp(uint32_t first) {
    return std::span(threads_).subspan(first, std::min<size_t>(kWarpSize, threads_.size() - first));
}

void SimtUnit::run_warp(uint32_t first) {
    const std::span<Thread> lanes = get_warp(first);
    for (Thread& lane : lanes) {
        if (lane.state == State::Polling) lane.state = State::Ready;
    }
    do {
        for (uint32_t i = 0; i < lanes.size(); ++i) {
            if (const uint32_t lane = get_scheduled_index(i, lanes.size()); lanes[lane].state <= State::Ready)
                resume_thread(first + lane);
        }
    } while (std::ranges::count(lanes, State::Ready, &Thread::state) == 0 && release_lanes(first));
    if (is_sampled(first)) accumulate_path_counts();
}

/// The warp's execution count of a basic block is the maximum over its lanes.
void SimtUnit::accumulate_path_counts() {
    PathCounts max_counts{};
    uint64_t max_operations = 0;
    for (PathCounts& lane : lane_paths_) {
        std::ranges::transform(max_counts, lane, max_counts.begin(), std::ranges::max);
        max_operations = std::max(max_operations, std::accumulate(lane.begin(), lane.end(), uint64_t{0}));
        lane = {};
    }
    all_path_operations_ = std::accumulate(max_counts.begin(), max_counts.end(), all_path_operations_);
    longest_path_operations_ += max_operations;
}

void SimtUnit::resume_thread(uint32_t index) {
    Thread& thread = threads_[index];
    if (thread.state == State::NotStarted) {
        thread.fiber_context = context::make_fcontext(stack_top_, kThreadStackBytes, run_new_threads);
        const CallStack entry_stack{instruction_.stack->site, instruction_.stack};
        restore_call_stack(instruction_.stack->site == nullptr ? instruction_.stack : &entry_stack);
    } else {
        std::ranges::copy(thread.saved_stack, static_cast<char*>(thread.fiber_context));
        restore_call_stack(thread.call_stack);
    }
    enter_thread(index);
    current_ = this;
    const FiberContext fiber_context = context::jump_fcontext(thread.fiber_context, this).fctx;
    current_ = nullptr;
    sanitizers::unpoison_frames(static_cast<char*>(fiber_context), stack_top_);
    Thread& suspended_thread = threads_[running_thread_];
    if (suspended_thread.state == State::Finished) return;
    suspended_thread.fiber_context = fiber_context;
    suspended_thread.saved_stack.assign(static_cast<char*>(fiber_context), stack_top_);
}

void SimtUnit::run_new_threads(context::transfer_t from) {
    SimtUnit& unit = *static_cast<SimtUnit*>(from.data);
    unit.scheduler_ = from.fctx;
    for (;;) {
        unit.call_.function.body(unit.instruction_.scalars.data());
        unit.leave_thread(State::Finished);
        const uint32_t next = unit.running_thread_ + 1;
        if (next % kWarpSize == 0 || next == unit.threads_.size() || unit.threads_[next].state != State::NotStarted)
            break;
        unit.enter_thread(next);
    }
    context::jump_fcontext(unit.scheduler_, nullptr);
    std::abort();
}

void SimtUnit::enter_thread(uint32_t index) {
    running_thread_ = index;
    threadIdx = compute_coordinates(index, call_.function.threads);
    davsim_context.operation_count = threads_[index].operation_count;
    davsim_context.next_poll = davsim_context.operation_count | (kThreadTimeSlice - 1);
    watchdog_.request_iteration();
    log_.set_current_thread(index, times_[index]);
    if (is_sampled(index)) std::memcpy(davsim_path_counts, &lane_paths_[index % kWarpSize], sizeof(PathCounts));
}

void SimtUnit::leave_thread(State state) {
    threads_[running_thread_].state = state;
    threads_[running_thread_].operation_count = davsim_context.operation_count;
    if (is_sampled(running_thread_))
        std::memcpy(&lane_paths_[running_thread_ % kWarpSize], davsim_path_counts, sizeof(PathCounts));
}

void SimtUnit::suspend_thread(State state) {
    threads_[running_thread_].call_stack = core_.capture_call_stack();
    leave_thread(state);
    scheduler_ = context::jump_fcontext(scheduler_, nullptr).fctx;
}

void SimtUnit::yield_thread() {
    // The access log also requests a yield by clearing `next_poll`, so check separately whether the time slice has
    // expired.
    needs_other_cores_ = needs_other_cores_ || davsim_context.operation_count / kThreadTimeSlice !=
                                                   threads_[running_thread_].operation_count / kThreadTimeSlice;
    watchdog_.check_limits();
    needs_other_cores_ = needs_other_cores_ || watchdog_.has_short_time_slices();
    suspend_thread(State::Ready);
}

const WarpValues& SimtUnit::exchange_in_warp(uint64_t value) {
    threads_[running_thread_].value = value;
    ++davsim_context.operation_count;
    suspend_thread(State::Exchanging);
    return values_;
}

/// Divergent lanes wait at different locations. Those that are earliest in the source resume first, so that the warp
/// reconverges.
bool SimtUnit::release_lanes(uint32_t first) {
    const std::span<Thread> lanes = get_warp(first);
    // Warp operations wait for a polling lane. Lanes in lockstep do not, since they may hold the lock that it polls.
    const bool has_polling_lane = std::ranges::count(lanes, State::Polling, &Thread::state) > 0;
    const auto is_waiting = [has_polling_lane](const Thread& lane) {
        return lane.state == State::Lockstep ||
               (!has_polling_lane && (lane.state == State::Exchanging || lane.state == State::Converging));
    };
    const Thread* earliest_lane = nullptr;
    for (const Thread& lane : lanes) {
        if (is_waiting(lane) &&
            (earliest_lane == nullptr || (lane.call_stack != earliest_lane->call_stack &&
                                          precedes_in_source(lane.call_stack, earliest_lane->call_stack))))
            earliest_lane = &lane;
    }
    if (earliest_lane == nullptr) return false;
    const bool is_exchange = earliest_lane->state != State::Converging;
    const auto times = std::span(times_).subspan(first, lanes.size());
    // A warp operation propagates one lane's acquire to the whole warp.
    const bool acquired = std::ranges::any_of(times, &ThreadClock::has_acquired);
    values_.active_mask = 0;
    for (uint32_t i = 0; i < lanes.size(); ++i) {
        if (is_exchange) times[i] = {times[i].exchange_count + 1, times[i].release_count, acquired};
        if (!is_waiting(lanes[i]) || lanes[i].call_stack != earliest_lane->call_stack) continue;
        values_.active_mask |= 1U << i;
        values_.lane_values[i] = lanes[i].value;
        lanes[i].state = State::Ready;
    }
    return true;
}

bool SimtUnit::release_barrier() {
    const auto waiting = std::ranges::find(threads_, State::AtBarrier, &Thread::state);
    if (waiting == threads_.end()) return false;
    restore_call_stack(waiting->call_stack);
    if (const auto finished_thread = std::ranges::find(threads_, State::Finished, &Thread::state);
        finished_thread != threads_.end()) {
        core_.report_diagnostic(make_message<rule::kDeadlockThreadBarrier>(
            {{"thread", waiting - threads_.begin()}, {"finished_thread", finished_thread - threads_.begin()}}));
    }
    end_phase();
    log_.begin_phase();
    for (Thread& thread : threads_) {
        if (thread.state == State::AtBarrier) thread.state = State::Ready;
    }
    watchdog_.check_limits();
    return true;
}

void SimtUnit::handle_stalled_round() {
    const Thread& runnable_thread =
        *std::ranges::find_if(threads_, [](const Thread& thread) { return thread.state <= State::Polling; });
    restore_call_stack(runnable_thread.call_stack);
    if (std::ranges::count(threads_, State::Ready, &Thread::state) > 0) idle_round_count_ = 0;
    const bool is_stalled = ++idle_round_count_ == kMaxIdleRoundCount;
    if (std::exchange(needs_other_cores_, false)) {
        if (is_stalled) report_uninitialized_poll(runnable_thread.value);
        watchdog_.check_limits();
        core_.suspend_kernel(CoreContext::State::Ready);
        set_builtin_variables();
    } else if (idle_round_count_ >= kMaxIdleRoundCount) {
        // Nothing else can change UB before the function ends.
        core_.abort_unsupported("a SIMT function whose threads all wait for the scalar unit or a copy to change UB");
    }
}

/// Reported here because the function may never complete, and then no checker sees its reads.
void SimtUnit::report_uninitialized_poll(uint64_t address) {
    const Allocation* const allocation = core_.find_nearest_allocation(address);
    const uint64_t offset = allocation == nullptr ? 0 : address - allocation->get_address();
    if (allocation == nullptr || !allocation->undefined_ranges.overlaps(offset, offset + 1)) return;
    core_.report_diagnostic(
        make_message<rule::kUninitialisedPolling>({{"offset", offset}, {"tensor", allocation->get_name()}}));
}

void SimtUnit::end_phase() {
    SimtPhase phase{log_.end_phase(times_), times_, 0, 0};
    for (uint32_t first = 0; first < threads_.size(); first += kWarpSize) {
        uint64_t max_operations = 0;
        for (Thread& lane : get_warp(first))
            max_operations = std::max(max_operations, std::exchange(lane.operation_count, 0));
        phase.warp_operations += static_cast<double>(max_operations);
        phase.max_thread_operations = std::max(phase.max_thread_operations, max_operations);
    }
    if (longest_path_operations_ > 0)
        phase.warp_operations *=
            static_cast<double>(all_path_operations_) / static_cast<double>(longest_path_operations_);
    all_path_operations_ = longest_path_operations_ = 0;
    for (const auto& observer : core_.get_observers()) observer->handle_thread_barrier(instruction_, phase);
    std::ranges::fill(times_, ThreadClock{});
}

void SimtUnit::set_time(ThreadClock time) {
    if (std::exchange(times_[running_thread_], time) != time) log_.set_current_thread(running_thread_, time);
}

void SimtUnit::issue_fence() {
    ++times_[running_thread_].release_count;
    suspend_thread(State::Lockstep);
}

void SimtUnit::invalidate_cache() {
    call_.invalidates = true;
    set_time({times_[running_thread_].exchange_count, times_[running_thread_].release_count, true});
}

void SimtUnit::detect_polling(uint64_t address) {
    Thread& thread = threads_[running_thread_];
    needs_other_cores_ = needs_other_cores_ || get_ub_buffer_id(address) == 0;
    if (std::ranges::count(thread.polled_addresses, static_cast<uint32_t>(address)) == 0) {
        std::shift_right(thread.polled_addresses.begin(), thread.polled_addresses.end(), 1);
        thread.polled_addresses[0] = static_cast<uint32_t>(address);
        thread.reread_count = idle_round_count_ = 0;
    } else if (++thread.reread_count % kRereadsBeforeYield == 0) {
        thread.value = address;
        suspend_thread(State::Polling);
    }
}

/// Handles an atomic, volatile or uncached access, which may synchronize with other threads. Returns the updated
/// `kind`.
uint32_t SimtUnit::handle_sync_access(uint64_t address, uint32_t kind, const SourceLocation* site) {
    const bool is_ub = get_ub_buffer_id(address) != 0;
    const bool is_atomic = (kind & kAtomic) != 0;
    if (is_atomic && !is_ub) core_.require_serial_execution();
    if (is_atomic && site == davsim_unused_atomic_site) kind |= kResultUnused;
    davsim_context.site = site;
    if ((kind & (kInexactResult | kResultUnused)) == kInexactResult)
        core_.report_diagnostic(make_message<rule::kBadParameterAtomicResult>());
    if ((kind & kVolatile) != 0 && is_ub) suspend_thread(State::Lockstep);
    const bool is_read = is_atomic ? (kind & kResultUnused) == 0 : (kind & kWrites) == 0;
    const bool is_swap = (kind & kAtomicSwap) != 0;
    if (is_read && (is_swap || !is_atomic)) detect_polling(address);
    else if ((kind & kWrites) != 0) idle_round_count_ = 0;
    if (const ThreadClock time = times_[running_thread_]; is_read || is_swap)
        set_time({time.exchange_count, time.release_count + (is_swap ? 1 : 0), time.has_acquired || is_read});
    return kind;
}

void* SimtUnit::handle_access(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site) {
    if (!is_plain_access(kind)) kind = handle_sync_access(address, kind, site);
    if (void* const host_address = log_.record_access(address, byte_count, kind, site)) return host_address;
    if (!log_.open_stream(address, byte_count, kind, site))
        return handle_invalid_access(address, byte_count, kind, site);
    return log_.record_access(address, byte_count, kind, site);
}

void* SimtUnit::handle_invalid_access(uint64_t address, uint64_t byte_count, uint32_t kind,
                                      const SourceLocation* site) {
    const MemorySpace space = get_ub_buffer_id(address) != 0 ? MemorySpace::UB : MemorySpace::GM;
    const bool is_write = (kind & kWrites) != 0;
    if ((space == MemorySpace::GM && core_.find_nearest_allocation(address) == nullptr) ||
        byte_count > core_.get_ub().size)
        return scalar_unit_.handle_host_address(address, is_write, site);
    if ((address & get_alignment_mask(kind)) != 0) {
        davsim_context.site = site;
        core_.report_diagnostic(make_message<rule::kMisalignedThread>({{"thread", running_thread_},
                                                                       {"verb", diagnostics::describe_access(is_write)},
                                                                       {"byte_count", byte_count},
                                                                       {"space", get_name(space)},
                                                                       {"alignment", get_alignment_mask(kind) + 1}}));
    } else {
        out_of_bounds_ranges_.add(site, space, get_access_mode(kind), address, byte_count);
    }
    // The thread continues with a scratch buffer.
    scratch_buffer_.resize(core_.get_ub().size);
    return scratch_buffer_.data();
}

}  // namespace davsim::machine
