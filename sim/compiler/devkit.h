// The vendor's own Ascend C library, compiled from a checkout of asc-devkit in place of davsim's headers.
#pragma once

#include <string>
#include <vector>

#include "sim/platform/platform.h"
#include "sim/support/files.h"

namespace davsim::compiler {

/// Returns the canonical path of `directory`. Throws BadInput if it is not a checkout of asc-devkit.
fs::path resolve_devkit(const fs::path& directory);

struct DevkitSettings {
    /// Replaces `get_header_directories()` as the search path of system headers.
    std::vector<fs::path> header_directories;
    std::vector<std::string> flags;
};

/// `checkout` is a result of `resolve_devkit`. The headers that the vendor's installer would generate are written to
/// the cache. Throws Unsupported if the checkout has no implementation for `platform`.
DevkitSettings prepare_devkit(const fs::path& checkout, const platform::Platform& platform);

}  // namespace davsim::compiler
