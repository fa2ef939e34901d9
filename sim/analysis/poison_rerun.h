// Taint tracking covers neither native scalar code nor values, so re-runs with other poison patterns in uninitialized
// memory decide the severity.
#pragma once

#include "sim/analysis/simulate.h"

namespace davsim::analysis {

/// A scalar load of undefined bytes, of an uninitialized local variable or from outside a local array becomes an error
/// if another poison pattern changes an output or the instruction stream.
/// Undefined bytes in an output become a warning if it changes nothing. GM ends as the launch left it.
void rerun_with_poison_patterns(const machine::Launch& launch, SimulationResult& simulation);

}  // namespace davsim::analysis
