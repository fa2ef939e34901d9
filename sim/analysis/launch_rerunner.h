// Re-runs one launch, each time from its initial GM contents.
#pragma once

#include <map>

#include "sim/analysis/output_snapshot.h"
#include "sim/analysis/simulate.h"

namespace davsim::analysis {

/// The contents of the allocations that a run wrote, by allocation index. The workspace is not an output and is
/// excluded.
using Outputs = std::map<uint32_t, std::pair<const machine::Allocation*, std::vector<uint8_t>>>;

struct OutputDifference {
    uint64_t byte_count = 0;
    /// The location of the first differing byte.
    std::string allocation;
    uint64_t offset = 0;
};

class LaunchRerunner {
public:
    /// `find_first_run` is the original run, whose writes GM still holds. The destructor restores them from a copy.
    LaunchRerunner(const machine::Launch& launch, uint32_t thread_count, const SimulationResult& first_run);

    /// Returns a copy of the launch to modify. Its operation limit stops a variant that does not terminate long before
    /// the timeout.
    machine::Launch get_launch() const { return launch_; }
    SimulationResult run_variant(const machine::Launch& variant);
    /// Runs `variant` serially, with only these `observers`.
    machine::ExecutionResult run_with_observers(const machine::Launch& variant,
                                                std::span<machine::Observer* const> observers);
    /// Restores GM to its state before the launch.
    void roll_back_memory() const { launch_.memory->roll_back(); }

    /// Returns the outputs of the latest run.
    Outputs capture_outputs() const;
    /// Compares the outputs of the latest run with `other`, and rolls back GM.
    OutputDifference compare_outputs(const Outputs& other);

    /// Returns the cost of one run, in cycles summed over all blocks. Unlike wall-clock time, it is the same on every
    /// host.
    uint64_t get_cost() const { return cost_; }
    /// Re-runs get half of the remaining time, since the host program must still finish.
    bool is_past_deadline() const { return launch_.deadline.has_passed(); }

private:
    OutputSnapshot first_outputs_;
    machine::Launch launch_;
    uint32_t thread_count_;
    uint64_t cost_;
};

/// Returns the element of `findings` that reports the same problem as `finding`, or null.
const diagnostics::Finding* find_matching_finding(const std::vector<diagnostics::Finding>& findings,
                                                  const diagnostics::Finding& finding);

}  // namespace davsim::analysis
