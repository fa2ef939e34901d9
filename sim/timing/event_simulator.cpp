#include "sim/timing/event_simulator.h"

#include <algorithm>
#include <bit>
#include <queue>
#include <span>

#include "sim/machine/block_scheduler.h"
#include "sim/timing/atomic_queues.h"

namespace davsim::timing {
namespace {

constexpr double kNotSignaled = -1;
constexpr size_t kPrefetchDistance = 16;

TimedDependency select_later_dependency(TimedDependency a, TimedDependency b) { return b.cycle > a.cycle ? b : a; }

struct BarrierState {
    size_t pending_count;
    double last_arrival_cycle = 0;
};

/// A copy's memory request at a cycle or, if the pipe is S, a core that becomes free for the next block.
class SimulationEvent {
public:
    SimulationEvent(double cycle, uint32_t core, Pipe pipe)
        : key_(Key{std::bit_cast<uint64_t>(cycle)} << 64U | core << 8U | static_cast<uint8_t>(pipe)) {}

    double get_cycle() const { return std::bit_cast<double>(static_cast<uint64_t>(key_ >> 64U)); }
    uint32_t get_core() const { return static_cast<uint32_t>(key_) >> 8U; }
    Pipe get_pipe() const { return static_cast<Pipe>(key_); }
    bool operator>(const SimulationEvent& other) const { return key_ > other.key_; }

private:
    /// A single integer key lets the heap compare without branches. Cycles are non-negative, so their bit patterns sort
    /// in numeric order.
    using Key = __uint128_t;
    Key key_;
};

/// The state that all blocks share. A block is simulated independently until it needs this state.
struct SharedState {
    const platform::Platform& platform;
    const LaunchLog& log;
    std::priority_queue<SimulationEvent, std::vector<SimulationEvent>, std::greater<>> events;
    std::vector<BarrierState> barriers;
    std::vector<uint32_t> runnable_blocks;
    AtomicQueues atomics{platform.simt};
};

class BlockSimulator {
public:
    BlockSimulator(SharedState& shared, uint32_t block, double start_cycle, BlockTimes& times,
                   std::vector<InstructionTimes>* timeline)
        : shared_(shared),
          timing_(shared.platform.timing),
          log_(shared.log.blocks[block]),
          start_cycle_(start_cycle),
          times_(times),
          timeline_(timeline),
          signals_(log_.signal_count + 1) {
        for (const Pipe pipe : kPipes) {
            pipe_states_[pipe].depth = shared.platform.get_queue_depth(pipe);
            pipe_states_[pipe].starts.resize(std::bit_ceil(pipe_states_[pipe].depth));
        }
        if (!log_.stacks.empty()) times_.dependencies.resize(2 * log_.steps.size());
        if (timeline_ != nullptr) timeline_->resize(log_.steps.size() + 1);
    }

    void run_until_blocked() {
        for (bool made_progress = true; made_progress;) {
            made_progress = false;
            for (const Pipe pipe : kPipes) {
                while (can_start(pipe_states_[pipe]) && try_start_step(pipe_states_[pipe])) made_progress = true;
            }
            while (try_issue_step(false)) made_progress = true;
            // As in the functional model, a full queue never causes a deadlock.
            made_progress = made_progress || (std::ranges::none_of(pipe_states_, &PipeState::has_pending_request) &&
                                              try_issue_step(true));
        }
        if (!has_ended_ && issued_count_ == log_.steps.size() &&
            std::ranges::all_of(pipe_states_, [](const PipeState& pipe_state) { return pipe_state.queue.empty(); })) {
            has_ended_ = true;
            shared_.events.emplace(start_cycle_ + times_.cycles, times_.core, Pipe::S);
        }
    }

    void grant_memory_request(Pipe pipe, MemoryModel& memory) {
        PipeState& pipe_state = pipe_states_[pipe];
        const TimingStep& step = log_.steps[pipe_state.queue.front().index];
        const TimedDependency start = compute_start(pipe_state);
        double sent_cycle = start.cycle + step.cycles;
        double arrival_cycle = sent_cycle;
        for (const MemoryTraffic& traffic : std::span(log_.traffic).subspan(step.index, step.count)) {
            const auto [completion_cycle, queueing_latency] = memory.serve_request(traffic, start_cycle_ + start.cycle);
            sent_cycle =
                std::max({sent_cycle, completion_cycle - start_cycle_,
                          shared_.atomics.schedule_updates(traffic, start_cycle_ + start.cycle) - start_cycle_});
            arrival_cycle = std::max({arrival_cycle, sent_cycle, start.cycle + step.cycles + queueing_latency});
        }
        // The pipe can start the next copy as soon as this one's bytes are sent.
        pipe_state.has_pending_request = false;
        complete_step(pipe_state, start, sent_cycle,
                      arrival_cycle + (is_dma(pipe) ? timing_.get_dma(pipe).startup_cycles : 0));
        run_until_blocked();
    }

private:
    struct QueueEntry {
        uint32_t index;
        double issue_cycle;
    };
    /// Used instead of std::deque, whose allocations cause host cache misses when the simulation alternates between
    /// many blocks.
    class RingBuffer {
    public:
        bool empty() const { return head_ == tail_; }
        uint32_t size() const { return tail_ - head_; }
        const QueueEntry& front() const { return entries_[head_ & mask_]; }
        void pop_front() { ++head_; }
        void push_back(QueueEntry entry) {
            if (size() > mask_) grow_capacity();
            entries_[tail_++ & mask_] = entry;
        }

    private:
        [[gnu::noinline]] void grow_capacity() {
            entries_.resize(2 * entries_.size());
            std::copy_n(entries_.begin(), mask_ + 1, entries_.begin() + mask_ + 1);
            mask_ = entries_.size() - 1;
        }

        std::vector<QueueEntry> entries_{4};
        uint32_t mask_ = 3;
        uint32_t head_ = 0;
        uint32_t tail_ = 0;
    };
    struct PipeState {
        RingBuffer queue;
        TimedDependency ready;                ///< When the pipe can start its next instruction.
        TimedDependency finished;             ///< When all of its started instructions have finished.
        std::vector<TimedDependency> starts;  ///< A ring buffer of start times, with at least `depth` entries.
        uint32_t depth = 0;
        uint32_t started_count = 0;
        bool has_pending_request = false;

        TimedDependency& get_start_slot(size_t number) { return starts[number & (starts.size() - 1)]; }
    };
    struct SignalRecord {
        double cycle = kNotSignaled;
        uint32_t node = TimedDependency::kNone;
        Pipe pipe = Pipe::S;
    };

    void record_dependency(uint32_t node, TimedDependency dependency) {
        if (!times_.dependencies.empty()) times_.dependencies[node] = dependency;
    }

    bool try_issue_step(bool ignore_queue_limit) {
        PipeState& scalar_pipe = pipe_states_[Pipe::S];
        if (issued_count_ == log_.steps.size() || !scalar_pipe.queue.empty()) return false;
        const TimingStep& step = log_.steps[issued_count_];
        // Prefetches explicitly, because the interleaved blocks form more streams than the host's prefetcher tracks.
        __builtin_prefetch(&step + kPrefetchDistance);
        PipeState& pipe_state = pipe_states_[step.pipe];
        if (pipe_state.queue.size() >= pipe_state.depth && !ignore_queue_limit) return false;
        const TimedDependency slot_available =
            pipe_state.get_start_slot(pipe_state.started_count + pipe_state.queue.size() - pipe_state.depth);
        const bool is_full = slot_available.cycle > scalar_pipe.ready.cycle + step.scalar_cycles;
        if (is_full)
            times_.stall_cycles[Pipe::S][Pipe::S] +=
                slot_available.cycle - scalar_pipe.ready.cycle - step.scalar_cycles;
        if (timeline_ != nullptr) {
            const double ready = scalar_pipe.ready.cycle + step.scalar_cycles;
            (*timeline_)[issued_count_ + 1] = {
                .issue = static_cast<float>(std::max(ready, slot_available.cycle)),
                .pipe = step.pipe,
                .queue_stall_cycles = static_cast<float>(std::max(0.0, slot_available.cycle - ready))};
        }
        times_.busy_cycles[Pipe::S] += step.scalar_cycles;
        record_dependency(2 * issued_count_, is_full ? slot_available : scalar_pipe.ready);
        scalar_pipe.ready = {is_full ? slot_available.cycle : scalar_pipe.ready.cycle + step.scalar_cycles,
                             2 * issued_count_};
        if (scalar_pipe.ready.cycle > times_.cycles)
            std::tie(times_.cycles, times_.last_node) = std::pair(scalar_pipe.ready.cycle, scalar_pipe.ready.node);
        pipe_state.queue.push_back({issued_count_++, scalar_pipe.ready.cycle});
        if (pipe_state.queue.size() == 1) try_start_step(pipe_state);
        return true;
    }

    static TimedDependency compute_start(const PipeState& pipe_state) {
        return select_later_dependency(pipe_state.ready,
                                       {pipe_state.queue.front().issue_cycle, 2 * pipe_state.queue.front().index});
    }

    /// Returns null if the cross-core barrier of `step` was never released.
    const size_t* find_barrier_index(const TimingStep& step) const {
        const auto found = log_.barrier_releases.find({step.count, step.index});
        return found == log_.barrier_releases.end() ? nullptr : &found->second;
    }

    static bool can_start(const PipeState& pipe_state) {
        return !pipe_state.queue.empty() && !pipe_state.has_pending_request;
    }

    bool try_start_step(PipeState& pipe_state) {
        const TimingStep& step = log_.steps[pipe_state.queue.front().index];
        const TimedDependency start = compute_start(pipe_state);
        const TimedDependency drained = select_later_dependency(start, pipe_state.finished);
        switch (step.kind) {
            case TimingStep::kNeverStarted: return false;
            case TimingStep::kWork:
                complete_step(pipe_state, start, start.cycle + step.cycles, start.cycle + step.cycles);
                break;
            case TimingStep::kCopy:
                __builtin_prefetch(log_.traffic.data() + step.index + 2);
                pipe_state.has_pending_request = true;
                shared_.events.emplace(start_cycle_ + start.cycle, times_.core, step.pipe);
                return false;
            case TimingStep::kSignal:
                __builtin_prefetch(&signals_[step.index] + kPrefetchDistance, 1);
                signals_[step.index] = {drained.cycle + timing_.signal_cycles, 2 * pipe_state.queue.front().index + 1,
                                        step.pipe};
                complete_step(pipe_state, drained, start.cycle, drained.cycle);
                break;
            case TimingStep::kWait: {
                SignalRecord last = {start.cycle, start.node, step.pipe};
                for (const uint32_t number : std::span(log_.awaited_signals).subspan(step.index, step.count)) {
                    if (signals_[number].cycle == kNotSignaled) return false;
                    if (signals_[number].cycle > last.cycle) last = signals_[number];
                }
                times_.stall_cycles[step.pipe][last.pipe] += std::max(0.0, last.cycle - drained.cycle);
                complete_step(pipe_state, {last.cycle, last.node}, last.cycle, last.cycle);
                break;
            }
            case TimingStep::kBarrier:
                times_.stall_cycles[step.pipe][step.pipe] += drained.cycle - start.cycle;
                complete_step(pipe_state, drained, drained.cycle, drained.cycle);
                break;
            case TimingStep::kArrive:
                if (const size_t* barrier_index = find_barrier_index(step))
                    arrive_at_barrier(*barrier_index, drained.cycle);
                complete_step(pipe_state, drained, start.cycle, drained.cycle);
                break;
            case TimingStep::kAwait: {
                const BarrierState& barrier = shared_.barriers[*find_barrier_index(step)];
                if (barrier.pending_count > 0) return false;
                const double release_cycle =
                    std::max(start.cycle, barrier.last_arrival_cycle + timing_.cross_core_cycles - start_cycle_);
                times_.cross_core_stall_cycles += release_cycle - start.cycle;
                complete_step(pipe_state, start, release_cycle, release_cycle);
                break;
            }
        }
        return true;
    }

    void arrive_at_barrier(size_t index, double cycle) {
        BarrierState& barrier = shared_.barriers[index];
        barrier.last_arrival_cycle = std::max(barrier.last_arrival_cycle, start_cycle_ + cycle);
        if (--barrier.pending_count == 0)
            std::ranges::copy(shared_.log.barrier_releases[index].receivers,
                              std::back_inserter(shared_.runnable_blocks));
    }

    /// Retires the head of the queue. `dependency` is what it waited for last, and the pipe is free again at cycle
    /// `ready`.
    [[gnu::always_inline]] void complete_step(PipeState& pipe_state, TimedDependency dependency, double ready,
                                              double finish) {
        const uint32_t index = pipe_state.queue.front().index;
        const TimingStep& step = log_.steps[index];
        const TimedDependency start = compute_start(pipe_state);
        const uint32_t node = 2 * index + 1;
        record_dependency(node, dependency);
        if (step.kind == TimingStep::kWork || step.kind == TimingStep::kCopy)
            times_.busy_cycles[step.pipe] += std::max(0.0, finish - std::max(start.cycle, pipe_state.finished.cycle));
        pipe_state.ready = ready > start.cycle ? TimedDependency{ready, node} : start;
        pipe_state.finished = select_later_dependency(pipe_state.finished, {finish, node});
        pipe_state.get_start_slot(pipe_state.started_count++) = start;
        pipe_state.queue.pop_front();
        if (finish >= times_.cycles) std::tie(times_.cycles, times_.last_node) = std::pair(finish, node);
        if (timeline_ == nullptr) return;
        (*timeline_)[index + 1].start = static_cast<float>(start.cycle);
        (*timeline_)[index + 1].finish = static_cast<float>(finish);
    }

    SharedState& shared_;
    const platform::Platform::Timing& timing_;
    const BlockLog& log_;
    double start_cycle_;
    BlockTimes& times_;
    std::vector<InstructionTimes>* timeline_;
    std::vector<SignalRecord> signals_;
    PerPipe<PipeState> pipe_states_;
    uint32_t issued_count_ = 0;
    bool has_ended_ = false;
};

}  // namespace

LaunchTimes simulate_events(const LaunchLog& log, const platform::Platform& platform, Timeline* timeline) {
    LaunchTimes times{std::vector<BlockTimes>(log.blocks.size())};
    if (timeline != nullptr) timeline->assign(log.blocks.size(), {});
    SharedState shared{platform, log, {}, {}, {}};
    for (const auto& release : log.barrier_releases) shared.barriers.push_back({release.sender_count});
    MemoryModel memory(platform);

    machine::BlockScheduler scheduler(log.blocks.size(), platform, machine::BlockScheduler::Policy::FirstFreeCore);
    std::vector<std::unique_ptr<BlockSimulator>> cores(scheduler.get_core_count());
    // Assigns a default core, because a block is never started if an earlier one deadlocks.
    for (uint32_t block = 0; block < log.blocks.size(); ++block)
        times.blocks[block].core = scheduler.get_round_robin_core(block);
    const auto start_next_block = [&](uint32_t core, double cycle) {
        const std::optional<uint32_t> next_block = scheduler.take_next_block(core);
        if (!next_block) return;
        const uint32_t block = *next_block;
        times.blocks[block].core = core;
        times.blocks[block].start_cycle = cycle;
        cores[core] = std::make_unique<BlockSimulator>(shared, block, cycle, times.blocks[block],
                                                       timeline == nullptr ? nullptr : &(*timeline)[block]);
        shared.runnable_blocks.push_back(block);
    };
    for (uint32_t core = 0; core < cores.size(); ++core) start_next_block(core, 0);
    while (!shared.runnable_blocks.empty() || !shared.events.empty()) {
        if (!shared.runnable_blocks.empty()) {
            for (const uint32_t block : std::exchange(shared.runnable_blocks, {}))
                cores[times.blocks[block].core]->run_until_blocked();
            continue;
        }
        const SimulationEvent event = shared.events.top();
        shared.events.pop();
        if (event.get_pipe() == Pipe::S) start_next_block(event.get_core(), event.get_cycle());
        else cores[event.get_core()]->grant_memory_request(event.get_pipe(), memory);
    }
    times.memory_bytes = memory.get_memory_bytes();
    return times;
}

}  // namespace davsim::timing
