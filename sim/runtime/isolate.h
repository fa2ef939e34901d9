#pragma once

#include "sim/runtime/device.h"

namespace davsim::runtime {

/// Runs `body` in a child process, so that a crash or an infinite loop in user code becomes a finding. `body` returns
/// the program's exit code. A BadInput that it throws is rethrown in the caller.
diagnostics::Report run_in_isolated_process(const platform::Platform& platform, const Options& options,
                                            const std::function<int(Device&)>& body);

}  // namespace davsim::runtime
