#include "sim/compiler/git_snapshot.h"

#include <boost/algorithm/string/trim.hpp>
#include <format>

#include "sim/compiler/cache.h"
#include "sim/support/errors.h"
#include "sim/support/process.h"

namespace davsim::compiler {

std::optional<std::string> query_git(const fs::path& directory, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "-C", directory});
    const support::ProcessResult result = support::run_command(arguments);
    if (!result.is_success()) return std::nullopt;
    // Returns only the last line, because git prints any warnings first.
    const std::string output = boost::trim_right_copy_if(result.output, boost::is_any_of("\n"));
    return output.substr(output.rfind('\n') + 1);
}

std::optional<std::string> find_commit(const fs::path& repository, const std::string& revision) {
    return query_git(repository, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

fs::path unpack_commit(const fs::path& repository, const std::string& commit) {
    return get_or_create_cached_directory(commit, [&](const fs::path& directory) {
        const auto run_git = [&](std::vector<std::string> arguments) {
            arguments.insert(arguments.begin(), {"env", "GIT_INDEX_FILE=" + (directory / ".davsim-index").string(),
                                                 "git", "-C", repository, "-c", "core.splitIndex=false"});
            if (const support::ProcessResult result = support::run_command(arguments); !result.is_success())
                throw support::BadInput(
                    std::format("cannot unpack {} of {}: {}", commit, repository.string(), result.output));
        };
        run_git({"read-tree", "--no-sparse-checkout", commit});
        run_git({"checkout-index", "--all", "--prefix=" + directory.string() + "/"});
    });
}

}  // namespace davsim::compiler
