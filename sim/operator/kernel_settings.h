// The kernel's build settings, merged from the operator's build files and its library's ascendc_config.json as the
// vendor's scripts do.
#pragma once

#include "sim/machine/subnormal_mode.h"
#include "sim/operator/build_files.h"

namespace davsim::operators {

struct KernelSettings {
    struct BoolSetting {
        bool is_enabled = true;
        /// The source location that set the value; empty for the default.
        std::optional<diagnostics::Frame> location;
    };

    BoolSetting auto_sync;
    /// Whether the data cache is flushed when the kernel ends.
    BoolSetting cache_flush;
    /// -D and -I options.
    std::vector<std::string> flags;
    /// `--cce-ftz`, if given.
    std::optional<bool> flushes_subnormals;
    /// `--cce-use-fast-math`. It applies only to SIMT code, and `--cce-ftz` overrides it.
    bool uses_fast_math = true;

    machine::SubnormalMode get_subnormal_mode() const {
        return {.keeps_in_simd = !flushes_subnormals.value_or(true),
                .keeps_in_simt = !flushes_subnormals.value_or(uses_fast_math)};
    }
};

/// Applies one `option` of the vendor's compiler to `settings`. Returns false if davsim does not model it, and it may
/// change values or ordering.
bool apply_command_line_option(const std::string& option, KernelSettings& settings);

/// `type` is the operator's name in OP_ADD. If it is empty, any spelling of the directory's name matches. Throws
/// Unsupported if the build files could not be evaluated completely or have an option that davsim does not model. With
/// `has_user_settings`, where the user has chosen the auto-sync setting, those are notes of `report` instead.
KernelSettings resolve_kernel_settings(const BuildFiles& build_files, const std::string& type, bool has_user_settings,
                                       diagnostics::Report& report);

/// `default_name` is the file under op_kernel/ that the definition implies. Throws BadInput if there is no entry file.
/// Adds a warning to `report` if the build files name an entry file for the baseline SoC and not for this one.
fs::path resolve_entry_file(const BuildFiles& build_files, const std::string& type, const std::string& default_name,
                            diagnostics::Report& report);

}  // namespace davsim::operators
