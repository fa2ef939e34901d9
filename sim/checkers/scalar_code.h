// Reports the failed checks of scalar code, and writes to a launch's inputs.
#pragma once

#include <memory>
#include <vector>

#include "sim/checkers/result_observer.h"
#include "sim/diagnostics/report.h"
#include "sim/machine/launch.h"

namespace davsim::checkers {

class FindingLog;

/// An uninitialized or out-of-bounds read goes into `candidates`, for the re-runs to test whether its value matters.
/// An out-of-bounds access also goes into `log` at once: a read as a warning, a write as an error.
std::unique_ptr<ResultObserver> create_scalar_code_checker(const machine::Launch& launch, FindingLog& log,
                                                           std::vector<diagnostics::Finding>& candidates);

/// The findings of host code's checks since the previous call.
std::vector<diagnostics::Finding> take_host_code_findings();

}  // namespace davsim::checkers
