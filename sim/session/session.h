// The entry point of the simulator as a library: from a case to a report.
#pragma once

#include <expected>
#include <map>

#include "sim/diagnostics/report.h"
#include "sim/platform/platform.h"
#include "sim/session/case.h"

namespace davsim::session {

using runtime::RunOptions;

constexpr const char* kDefaultSoc = "950";

/// The reason why a run has no report. A fault of the kernel or an unsupported feature is part of a report instead.
struct Error {
    enum class Kind : uint8_t {
        BadInput,  ///< an invalid option or file, or source code that does not compile
        Internal,  ///< a failure of davsim or of the system
    };

    Kind kind;
    std::string message;
};

/// Runs any number of cases, one at a time. User code and the global state of the vendor's API exist only in a child
/// process of each run, so a run cannot affect a later one. With `RunOptions::debug` the calling process runs the user
/// code, and the call returns in a child.
class Session {
public:
    std::expected<diagnostics::Report, Error> run_case(const Case& test_case, const RunOptions& options);

    /// Records the compile commands of later runs in `file`. Throws BadInput if it exists and has another format.
    void set_compilation_database(const fs::path& file);

    /// `soc` is a name or a path. A platform file is read on each call, since it may be edited between runs. Throws
    /// BadInput.
    platform::Platform load_platform(const std::string& soc);

private:
    diagnostics::Report run_target(const Case& test_case, const RunOptions& run_options);

    std::optional<fs::path> compilation_database_;
    std::map<std::string, platform::Platform> platforms_by_name_;
};

/// Returns the report in `result`, or throws its error as BadInput or std::runtime_error.
diagnostics::Report unwrap_report(std::expected<diagnostics::Report, Error> result);

}  // namespace davsim::session
