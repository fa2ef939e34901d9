#pragma once

#include "sim/diagnostics/report.h"
#include "sim/machine/launch.h"

namespace davsim::runtime {

/// Returns the instruction that last wrote the GM byte at `address`, if any. It reruns `launch` in a child process, so
/// runs without a mismatch have no tracking overhead. GM must not have been committed since the launch.
std::optional<diagnostics::FindingSite> find_last_writer(const machine::Launch& launch, uint64_t address);

}  // namespace davsim::runtime
