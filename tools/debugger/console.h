#pragma once

#include "tools/timeline/recorded_run.h"

namespace davsim::stepper {

/// Executes the commands in `script`, or else from standard input, until `quit` or the end of the input.
void run_console(const RecordedRun& run, const std::optional<std::string>& script);

}  // namespace davsim::stepper
