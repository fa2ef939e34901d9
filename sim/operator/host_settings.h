// The host-side build settings, resolved from an operator's build files.
#pragma once

#include "sim/operator/build_files.h"

namespace davsim::operators {

struct HostSettings {
    /// The operator's own sources. Those of this SoC's tiling directories come first.
    std::vector<fs::path> sources;
    /// The architecture directories under op_host/ that this SoC is built from, such as "arch35".
    std::vector<std::string> tiling_directories;
    /// Names of other operators' directories.
    std::vector<std::string> dependencies;
    /// The -D and -I options of each of `sources`.
    std::map<fs::path, std::vector<std::string>> flags_by_source;
};

/// Adds a warning to `report` if the build files select no tiling directory for this SoC, but select an existing one
/// for the baseline SoC.
HostSettings resolve_host_settings(const BuildFiles& build_files, diagnostics::Report& report);

/// Whether a source takes part in definition, inference or tiling. `relative_path` starts at a source root. Sources in
/// an architecture directory count only if `tiling_directories` names it.
bool is_host_source(const fs::path& relative_path, const std::vector<std::string>& tiling_directories);

}  // namespace davsim::operators
