#pragma once

#include <functional>

#include "sim/analysis/simulate.h"

namespace davsim::analysis {

/// Returns nullopt once the re-run budget is exhausted.
using RerunCallback = std::function<std::optional<SimulationResult>(const machine::Launch& variant)>;

/// Returns synchronization with which a re-run of `launch` completes without `race`.
std::optional<diagnostics::Fix> find_fix(const diagnostics::Finding& race, const machine::Launch& launch,
                                         const SimulationResult& reference, const RerunCallback& rerun);

}  // namespace davsim::analysis
