// The settings that the runtime and the operator layer read. An empty optional means that the setting was not given.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/suppression.h"
#include "sim/machine/subnormal_mode.h"
#include "sim/support/files.h"
#include "sim/trace/request.h"

namespace davsim::diagnostics {
struct Report;
}

namespace davsim::machine {
struct Launch;
}

namespace davsim::runtime {

/// The settings that are saved with a case.
struct CaseOptions {
    /// The absolute paths of an operator's additional source roots.
    std::vector<fs::path> source_roots;
    /// The canonical path of the asc-devkit checkout whose library replaces davsim's Ascend C headers.
    std::optional<fs::path> devkit;
    std::optional<bool> auto_sync;
    std::optional<bool> dcache_flush;
    std::optional<std::string> schedule;
    std::optional<uint64_t> seed;
    std::optional<double> timeout_seconds;
    bool strict = false;
    bool zero_allocations = false;  ///< aclrtMalloc returns zeros, which count as written
    std::vector<analysis::Suppression> suppressions;
    /// The -D and -I options, with absolute directories.
    std::vector<std::string> compiler_flags;

    static constexpr double kDefaultTimeoutSeconds = 60;
    static constexpr double kMaxTimeoutSeconds = 1e6;
};

/// The settings of one run of a case: which resources it uses, and what it produces besides the verdict.
struct RunOptions {
    std::optional<uint32_t> thread_count;
    /// Whether reruns search for a witness and a fix for each race. The verdict does not depend on it.
    bool find_witnesses = true;
    bool analyze_redundant_sync = false;
    /// Whether the report lists the source lines that the kernels executed.
    bool records_coverage = false;
    std::optional<fs::path> profile_directory;
    /// Called in the kernel's process after each completed launch. It must leave GM unchanged.
    std::function<void(const machine::Launch& launch, diagnostics::Report& partial_report)> after_launch;
    std::optional<fs::path> output_directory;
    /// The interpreter that runs goldens and input generators.
    std::optional<std::string> python;
    /// The operator directory that provides golden.py and input.py, if it is not the one being run.
    std::optional<fs::path> reference_directory;
    /// If set, the operator is not run; the report lists the SoC conditions that evaluate differently on this SoC.
    std::optional<std::string> comparison_soc;
    std::optional<trace::RecordingOptions> recording;
    bool debug = false;  ///< Runs user code in the process that the debugger started.
};

struct Options : CaseOptions, RunOptions {
    /// Only an operator's build files set it.
    machine::SubnormalMode subnormals = {};
    /// The absolute path of the compile_commands.json that receives each compile command.
    std::optional<fs::path> compilation_database = {};
    /// Called in each process of `run_in_isolated_process` before user code is loaded, to set the global state of the
    /// vendor's API.
    std::function<void()> initialize_process = {};
};

}  // namespace davsim::runtime
