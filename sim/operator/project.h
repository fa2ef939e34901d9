// An operator's directory, with its build files, source roots and host settings.
#pragma once

#include "sim/operator/host_settings.h"
#include "sim/operator/source_roots.h"

namespace davsim::operators {

struct OperatorProject {
    /// `other_roots` are the directories that the user named. If `uses_pin`, a git checkout among them that has the
    /// revision of opbase that the library pins is replaced by that revision. The choice, and anything that the build
    /// files leave unresolved, is added to `report`.
    OperatorProject(const fs::path& directory, const platform::Platform::Identity& soc,
                    const std::vector<fs::path>& other_roots, bool uses_pin, diagnostics::Report& report);

    BuildFiles build_files;
    SourceRoots roots;
    HostSettings host;
};

}  // namespace davsim::operators
