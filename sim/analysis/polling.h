// Finds the loops in which a core waits for a store to GM, whose reads are synchronization and not races.
#pragma once

#include "sim/analysis/simulate.h"

namespace davsim::analysis {

bool is_cross_core_race(const diagnostics::Finding& finding);

/// Adds the polling loops that cause the races in `simulation` to `launch`, and replaces `simulation` with a run in
/// which those loops and atomics order the cores. Races that are not examined before the deadline remain errors.
void resolve_polling_loops(machine::Launch& launch, uint32_t thread_count, SimulationResult& simulation);

}  // namespace davsim::analysis
