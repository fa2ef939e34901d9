// Finds the headers that are not on the compiler's search path.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/support/files.h"

namespace davsim::compiler {

/// Finds a header that is neither in the directory of `includer` nor on the search path.
using HeaderLocator = std::function<std::optional<fs::path>(const fs::path& includer, const std::string& name)>;

/// Calls `run_clients` with a socket that child processes inherit, and meanwhile answers the plugin's requests on it
/// from another thread. The `-isystem` options in `command` give the directories of the API's headers.
void serve_header_requests(const HeaderLocator& locate_header, const std::vector<std::string>& command,
                           const std::function<void(int socket)>& run_clients);

/// Returns the directory of davsim's headers, and that of the forwarding headers with the vendor's names.
std::vector<fs::path> get_header_directories();

}  // namespace davsim::compiler
