// An index of the declarations in davsim's headers for one SoC, extracted from the compiler's syntax tree.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/platform/platform.h"

namespace davsim::compiler {

struct Declaration {
    std::string text;
    /// False for a function whose body only stops the run as unsupported.
    bool is_modeled = true;
};

/// Declarations and macros by qualified name, without the `AscendC::` prefix.
using ApiIndex = std::map<std::string, std::vector<Declaration>>;

ApiIndex build_api_index(const platform::Platform& platform);

/// Returns all names of the vendor's API, whether modeled or not.
const std::set<std::string>& get_vendor_names();

}  // namespace davsim::compiler
