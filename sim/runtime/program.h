#pragma once

#include "sim/runtime/device.h"

namespace davsim::runtime {

/// A `.asc` file with its own main.
struct ProgramCase {
    fs::path file;
    std::vector<std::string> arguments;
};

diagnostics::Report run_program(const ProgramCase& program, const platform::Platform& platform, const Options& options);

}  // namespace davsim::runtime
