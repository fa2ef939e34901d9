// Compiles an operator's kernel for a call and a tiling key.
#pragma once

#include "sim/compiler/compiler.h"
#include "sim/operator/call.h"
#include "sim/operator/kernel_settings.h"
#include "sim/operator/project.h"

namespace davsim::operators {

/// Generates the macros for type and format IDs, such as DT_FLOAT and FORMAT_ND, which kernels compare in `#if`.
std::string generate_type_id_macros();

/// Generates the tiling structs that the unit test `source` does not define, from the operator's host-side tiling data
/// classes.
std::string generate_tiling_structs(const OperatorProject& project, const compiler::TranslationUnit& source,
                                    const platform::Platform& platform);

class KernelBuilder {
public:
    /// `config` is the definition's configuration for the SoC. Throws BadInput if there is no entry file. Warnings and
    /// notes about the build files are added to `report`.
    KernelBuilder(const OperatorProject& project, const std::string& type, const ops::OpAICoreConfig& config,
                  const platform::Platform& platform, const runtime::Options& options, diagnostics::Report& report);

    const KernelSettings& get_settings() const { return settings_; }
    const std::string& get_function_name() const { return function_name_; }
    const compiler::TranslationUnit& get_source() const { return source_; }

    /// Returns the first tiling key that the kernel's source lists, or 0 if it lists none.
    uint64_t find_first_tiling_key(const OperatorCall& call) const;
    /// Returns the path of a module that exports `davsim_entry`, or a finding if no kernel is built for `key`.
    std::variant<fs::path, diagnostics::Finding> compile_kernel(const OperatorCall& call, uint64_t key,
                                                                std::vector<std::string>& notes) const;

private:
    const platform::Platform& platform_;
    KernelSettings settings_;
    std::string function_name_;
    compiler::TranslationUnit source_;
};

}  // namespace davsim::operators
