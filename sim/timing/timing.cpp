#include "sim/timing/timing.h"

#include <cmath>
#include <unordered_set>

#include "isa/transfer.h"
#include "sim/machine/core_view.h"
#include "sim/timing/profile.h"
#include "sim/timing/simt_model.h"
#include "sim/timing/vector_model.h"

namespace davsim::timing {
namespace {

constexpr uint64_t kScalarLineBytes = 64;

/// Computes and logs the cost of each instruction in isolation.
class TimingLogger : public machine::CoreObserver {
public:
    TimingLogger(const machine::CoreView& core, BlockLog& log)
        : core_(core), timing_(core.get_launch().platform->timing), log_(log) {}

    uint8_t get_event_mask() const override { return kIssued | kFinished; }

    void handle_issue(const Instruction& instruction) override {
        const double cycles =
            static_cast<double>(instruction.scalar_operation_count) * timing_.scalar_cycles_per_operation;
        const bool is_scalar_run = instruction.get_if<ScalarRun>() != nullptr;
        TimingStep& step = log_.steps.emplace_back();
        step.scalar_cycles = static_cast<float>(cycles + (is_scalar_run ? 0 : timing_.issue_cycles));
        step.pipe = instruction.pipe;
        if (const auto* signal = instruction.get_if<Signal>()) log_.signal_count = signal->number;
        if (core_.get_launch().profile) log_.stacks.push_back(instruction.stack);
    }

    void handle_completion(const Instruction& instruction) override {
        TimingStep& step = log_.steps[instruction.seq - 1];
        if (instruction.accesses_memory()) step.kind = TimingStep::kWork;
        std::visit([&](const auto& action) { fill_step(action, instruction, step); }, instruction.action);
    }

    void handle_thread_barrier(const Instruction& /*instruction*/, const SimtPhase& phase) override {
        simt_.add_phase(phase);
    }

private:
    void fill_step(const SimtCall& /*call*/, const Instruction& instruction, TimingStep& step) {
        simt_.finish_function(instruction, step);
    }

    void fill_step(const ScalarRun& run, const Instruction& instruction, TimingStep& step) {
        uint64_t miss_count = 0;
        for (const Access& access : instruction.footprint->accesses) {
            for (uint64_t line = access.get_begin_address() / kScalarLineBytes;
                 access.space == MemorySpace::GM && line * kScalarLineBytes < access.get_end_address(); ++line) {
                if (cached_lines_.size() * kScalarLineBytes >= timing_.scalar_cache_bytes) cached_lines_.clear();
                miss_count += cached_lines_.insert(line).second ? 1 : 0;
            }
        }
        step.cycles = static_cast<float>(static_cast<double>(run.access_count) * timing_.scalar_access_cycles +
                                         static_cast<double>(miss_count) * timing_.scalar_miss_cycles);
    }

    void fill_step(const Copy& copy, const Instruction& instruction, TimingStep& step) {
        const auto total_burst_count = static_cast<double>(count_bursts(copy.transfer));
        const double bytes = total_burst_count * copy.transfer.burst_bytes;
        if (!is_dma(instruction.pipe)) {
            step.cycles =
                static_cast<float>(timing_.vf_overhead_cycles +
                                   total_burst_count * std::ceil(copy.transfer.burst_bytes / double{kVectorBytes}));
            return;
        }
        step.kind = TimingStep::kCopy;
        step.index = log_.traffic.size();
        double request_count = 0;
        for (const Access& access : instruction.footprint->accesses) {
            const machine::Allocation* allocation =
                access.space == MemorySpace::GM ? core_.find_nearest_allocation(access.address) : nullptr;
            if (allocation == nullptr || !allocation->contains(access.get_begin_address(),
                                                               access.get_end_address() - access.get_begin_address()))
                continue;
            // Bursts that are contiguous in GM are merged into one run, and count as one request.
            request_count += access.count;
            log_.traffic.push_back({access.address - allocation->get_address(), access.stride,
                                    static_cast<uint32_t>(access.byte_count), access.count, allocation->get_index(),
                                    access.is_write(), copy.transfer.bypass_l2});
            ++step.count;
        }
        const platform::Platform::Dma& dma = timing_.get_dma(instruction.pipe);
        step.cycles = static_cast<float>(
            std::max({bytes / dma.bytes_per_cycle, request_count * timing_.burst_cycles, timing_.copy_cycles}));
    }

    void fill_step(const VectorCall& call, const Instruction& instruction, TimingStep& step) {
        const VectorCost cost = compute_vector_cost(*call.program, instruction.trace, timing_);
        step.cycles = cost.cycles;
        log_.conflict_cycles += cost.conflict_cycles;
    }

    void fill_step(const Wait& wait, const Instruction& /*instruction*/, TimingStep& step) {
        step.kind = TimingStep::kWait;
        step.index = log_.awaited_signals.size();
        std::ranges::copy_if(wait.after, std::back_inserter(log_.awaited_signals),
                             [](uint32_t signal) { return signal != 0; });
        step.count = log_.awaited_signals.size() - step.index;
    }

    static void fill_step(const Signal& signal, const Instruction& /*instruction*/, TimingStep& step) {
        set_sync_step(step, TimingStep::kSignal, signal.number);
    }
    static void fill_step(const Barrier& /*barrier*/, const Instruction& /*instruction*/, TimingStep& step) {
        set_sync_step(step, TimingStep::kBarrier, 0);
    }
    static void fill_step(const CrossCoreSet& arrive, const Instruction& /*instruction*/, TimingStep& step) {
        set_sync_step(step, TimingStep::kArrive, arrive.round, arrive.flag);
    }
    static void fill_step(const CrossCoreWait& await, const Instruction& /*instruction*/, TimingStep& step) {
        set_sync_step(step, TimingStep::kAwait, await.round, await.flag);
    }

    static void set_sync_step(TimingStep& step, TimingStep::Kind kind, uint32_t index, uint32_t count = 0) {
        step.kind = kind;
        step.index = index;
        step.count = count;
    }

    const machine::CoreView& core_;
    const platform::Platform::Timing& timing_;
    BlockLog& log_;
    SimtModel simt_{core_, log_};
    std::unordered_set<uint64_t> cached_lines_;
};

}  // namespace

TimingModel::TimingModel(const machine::Launch& launch, Timeline* timeline) : launch_(launch), timeline_(timeline) {
    log_.blocks.resize(launch.block_count);
}

std::unique_ptr<machine::CoreObserver> TimingModel::create_core_observer(const machine::CoreView& core) {
    return std::make_unique<TimingLogger>(core, log_.blocks[core.get_block()]);
}

void TimingModel::handle_barrier_release(const machine::BarrierRelease& release) {
    for (const std::span<const uint32_t> blocks : {release.senders, release.receivers}) {
        for (const uint32_t block : blocks)
            log_.blocks[block].barrier_releases[{release.flag, release.round}] = log_.barrier_releases.size();
    }
    log_.barrier_releases.push_back({release.senders.size(), {release.receivers.begin(), release.receivers.end()}});
}

void TimingModel::handle_launch_end(diagnostics::LaunchResult& result) {
    const platform::Platform& platform = *launch_.platform;
    const LaunchTimes times = simulate_events(log_, platform, timeline_);
    std::vector<BlockTimes> cores(launch_.get_core_count());
    diagnostics::LaunchSummary& summary = result.summary;
    for (size_t block = 0; block < times.blocks.size(); ++block) {
        BlockTimes& core = cores[times.blocks[block].core];
        result.placements.emplace_back(times.blocks[block].core, times.blocks[block].start_cycle);
        core.cycles += times.blocks[block].cycles;
        for (const Pipe pipe : kPipes) core.busy_cycles[pipe] += times.blocks[block].busy_cycles[pipe];
        summary.instruction_count += log_.blocks[block].steps.size();
    }
    const BlockTimes& slowest = *std::ranges::max_element(cores, {}, &BlockTimes::cycles);
    summary.cycles = std::llround(slowest.cycles);
    for (const Pipe pipe : kPipes) summary.busy_cycles[pipe] = std::llround(slowest.busy_cycles[pipe]);
    // Blocks are dispatched serially, overlapping with the execution of earlier blocks.
    const double dispatch_us = platform.timing.launch_us_per_block;
    const double time_us = platform.timing.launch_us +
                           std::max(slowest.cycles / platform.clock_mhz + dispatch_us * launch_.get_core_count(),
                                    dispatch_us * launch_.block_count);
    summary.time_us = std::round(time_us * 1000) / 1000;
    if (launch_.profile) result.profile = make_profile(log_, times, summary, platform);
}

}  // namespace davsim::timing
