// Confirms races with re-runs: finds a witness schedule that changes an output, and synchronization that removes the
// race.
#pragma once

#include "sim/analysis/launch_rerunner.h"

namespace davsim::analysis {

/// One instance serves all launches of a run, so that their re-runs share one budget.
class WitnessSearch {
public:
    /// Adds witnesses and fixes to the races of a launch that completed. GM is unchanged on return.
    void add_witnesses_and_fixes(const machine::Launch& launch, uint32_t launch_index, uint32_t thread_count,
                                 SimulationResult& simulation);

private:
    std::vector<diagnostics::Finding> processed_races_;
    uint64_t spent_cycles_ = 0;
    uint32_t run_count_ = 0;
};

}  // namespace davsim::analysis
