// Runs CMake on an operator's build files, and records the commands that decide how the operator is compiled.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/diagnostics/report.h"
#include "sim/support/files.h"

namespace davsim::operators {

/// One executed command, with its variables and lists expanded.
struct BuildCommand {
    std::string name;
    std::vector<std::string> arguments;
    /// The directory of the CMakeLists.txt that was being evaluated, which is the base of relative paths.
    fs::path directory;
    fs::path file;
    uint32_t first_line = 0;
    uint32_t last_line = 0;

    /// Returns the arguments between `keyword` and the next keyword.
    std::vector<std::string> get_values(std::string_view keyword) const;
    /// Returns the argument after `keyword`, even if it is in upper case, as in `AUTO_SYNC FALSE`.
    std::optional<std::string> get_value(std::string_view keyword) const;
    /// Returns the location of the command's line that contains `token`, or else of its first line.
    diagnostics::Frame find_location(std::string_view token = "") const;
};

/// Whether `argument` has the form of a CMake keyword, such as COMPUTE_UNITS.
bool is_keyword(std::string_view argument);

struct BuildTrace {
    /// In order of execution.
    std::vector<BuildCommand> commands;
    /// The library's architecture for each SoC name that the commands use, and for each architecture that it lists.
    /// Keys are in lower case.
    std::map<std::string, std::string> architectures;
    /// The commit of opbase that the library pins; empty if it pins none.
    std::string opbase_revision;
    /// Calls of commands that neither CMake nor the library defines, as messages.
    std::vector<std::string> unknown_calls;
    /// Reasons why the kernel's settings may be incomplete, as messages.
    std::vector<std::string> failures;
};

/// Evaluates the build files in `directory` for `soc_names[0]`. The other names are only looked up in the library's
/// architecture map. The result is cached.
BuildTrace trace_build_files(const fs::path& directory, const std::optional<fs::path>& library,
                             const std::vector<std::string>& soc_names);

}  // namespace davsim::operators
