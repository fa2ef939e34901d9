// Other revisions of a git repository, unpacked into the cache. The repository itself is never changed.
#pragma once

#include <optional>
#include <vector>

#include "sim/support/files.h"

namespace davsim::compiler {

/// The last line of the output of `git -C directory arguments...`, or nothing if git fails.
std::optional<std::string> query_git(const fs::path& directory, std::vector<std::string> arguments);

/// The full hash of `revision`, or nothing if `repository` does not have it.
std::optional<std::string> find_commit(const fs::path& repository, const std::string& revision);

/// A directory with the files of `commit`, which is a full hash. Throws BadInput if git cannot read them.
fs::path unpack_commit(const fs::path& repository, const std::string& commit);

}  // namespace davsim::compiler
