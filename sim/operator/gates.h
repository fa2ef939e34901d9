// Finds SoC gates: conditions in source code that evaluate differently on two SoCs.
#pragma once

#include "sim/compiler/compiler.h"
#include "sim/diagnostics/report.h"

namespace davsim::operators {

/// Returns the statements in `files` that contain the architecture or name of `other_soc`, but not those of `platform`.
std::vector<diagnostics::SocCondition> find_host_soc_conditions(const std::vector<fs::path>& files,
                                                                const platform::Platform& platform,
                                                                const platform::Platform::Identity& other_soc);

/// Returns the gates in `kernel` and its includes: preprocessor conditions that evaluate differently for `platform` and
/// `other_soc`, and other tests of __NPU_ARCH__ that name only one of the two.
std::vector<diagnostics::SocCondition> find_kernel_soc_conditions(const compiler::TranslationUnit& kernel,
                                                                  const platform::Platform& platform,
                                                                  const platform::Platform::Identity& other_soc);

}  // namespace davsim::operators
