// A discrete-event simulation that computes the times of a launch from its logs.
#pragma once

#include "sim/timing/log.h"
#include "sim/timing/timeline.h"

namespace davsim::timing {

/// A cycle and the dependency-graph node that determined it: 2 * step for that step's issue, 2 * step + 1 for its
/// execution.
struct TimedDependency {
    static constexpr uint32_t kNone = ~0U;
    double cycle = 0;
    uint32_t node = kNone;
};

struct BlockTimes {
    uint32_t core = 0;
    double start_cycle = 0;
    double cycles = 0;
    PerPipe<double> busy_cycles{};
    /// Indexed by the stalled pipe, then by the pipe that it waited for. The diagonal holds barrier stalls, or
    /// full-queue stalls for S.
    PerPipe<PerPipe<double>> stall_cycles{};
    double cross_core_stall_cycles = 0;
    /// The last node of the critical path and, if the log has call stacks, the critical dependency of each node.
    uint32_t last_node = TimedDependency::kNone;
    std::vector<TimedDependency> dependencies;
};

struct LaunchTimes {
    std::vector<BlockTimes> blocks;
    double memory_bytes = 0;
};

LaunchTimes simulate_events(const LaunchLog& log, const platform::Platform& platform, Timeline* timeline);

}  // namespace davsim::timing
