// Runs one launch with all checkers and the timing model as observers.
#pragma once

#include "sim/checkers/launch_footprint.h"
#include "sim/checkers/uninitialized_checker.h"
#include "sim/diagnostics/report.h"
#include "sim/machine/chip.h"

namespace davsim::trace {
class LaunchRecorder;
}

namespace davsim::analysis {

struct SimulationResult {
    machine::ExecutionResult execution;
    diagnostics::LaunchResult result;
    checkers::UninitializedResult uninitialized;
    checkers::MemoryFootprint footprint = {};
};

/// The result equals that of serial execution for any `thread_count`. The caller must then commit or roll back GM. With
/// a `recorder`, the launch runs on one thread.
SimulationResult simulate_launch(machine::Launch launch, uint32_t thread_count,
                                 trace::LaunchRecorder* recorder = nullptr);

}  // namespace davsim::analysis
