// An operator's build files, evaluated for one SoC.
#pragma once

#include "sim/operator/build_trace.h"
#include "sim/platform/platform.h"

namespace davsim::operators {

/// Returns Ascend950, the SoC that ports to the other SoCs are compared with.
const platform::Platform::Identity& get_baseline_soc();

class BuildFiles {
public:
    /// Throws BadInput if `directory` is not an operator directory.
    BuildFiles(const fs::path& directory, platform::Platform::Identity soc);

    /// Returns the canonical path of the operator directory.
    const fs::path& get_directory() const { return directory_; }
    /// Returns the root of the operator's library, if any: the nearest ancestor directory with build.sh and cmake/.
    const std::optional<fs::path>& get_library() const { return library_; }
    const platform::Platform::Identity& get_soc() const { return soc_; }
    const BuildTrace& get_trace() const { return trace_; }

    /// Returns the executed commands whose name is in `names`, in execution order.
    std::vector<BuildCommand> find_commands(std::initializer_list<std::string_view> names) const;

    /// Whether the compute unit `unit` is `soc`, one of its bins, or its architecture.
    bool is_compute_unit_of(const std::string& unit, const platform::Platform::Identity& soc) const;
    /// Like `is_compute_unit_of`, but also true if `unit` is another SoC with the architecture of `soc`.
    bool has_architecture_of(const std::string& unit, const platform::Platform::Identity& soc) const;

    /// Adds the commands and compute units that could not be resolved to `report`.
    void report_unknown_names(diagnostics::Report& report) const;

private:
    std::string get_architecture(const platform::Platform::Identity& soc) const;
    bool is_known_unit(const std::string& unit) const;

    fs::path directory_;
    std::optional<fs::path> library_;
    platform::Platform::Identity soc_;
    BuildTrace trace_;
};

/// Creates a warning of kind `soc` at `location` in a build file.
diagnostics::Finding make_build_warning(const diagnostics::Frame& location, diagnostics::Message message);

/// Whether the names are equal apart from case and underscores, as "compute_rms_norm" and "RmsNorm" are.
bool is_same_name(std::string_view a, std::string_view b);

}  // namespace davsim::operators
