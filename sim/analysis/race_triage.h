// Decides two properties of a race that one run cannot: whether it is synchronization by polling, and whether it is
// benign.
#pragma once

#include "sim/analysis/simulate.h"

namespace davsim::analysis {

/// Like `simulate_launch`, but also triages races with re-runs. Records the polling reads in `launch`.
SimulationResult simulate_and_triage(machine::Launch& launch, uint32_t thread_count);

}  // namespace davsim::analysis
