#pragma once

#include <functional>

#include "sim/diagnostics/report.h"

namespace davsim::operators {

/// Calls `function`, which runs an operator's host code. Returns a `tiling` finding if it crashes, throws or exceeds
/// `timeout_seconds`; BadInput and Unsupported propagate. After a finding the process state may be corrupt, so the
/// caller should only report it and exit.
std::optional<diagnostics::Finding> run_with_crash_guard(const diagnostics::Message& stage, double timeout_seconds,
                                                         const std::function<void()>& function);

}  // namespace davsim::operators
