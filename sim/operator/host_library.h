// Builds an operator's host code as one shared object, from its own sources and their dependencies in the source roots.
#pragma once

#include "sim/compiler/cache.h"
#include "sim/operator/project.h"

namespace davsim::operators {

/// `flags` are the user's -D and -I options. Shape inference is compiled only if `needs_inference`, to save time.
compiler::BuildArtifact build_host_library(const OperatorProject& project, const std::vector<std::string>& flags,
                                           bool needs_inference, const std::optional<fs::path>& compilation_database);

}  // namespace davsim::operators
