#include "sim/suite/revision.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/compiler/git_snapshot.h"
#include "sim/support/errors.h"

namespace davsim::suite {
namespace {

fs::path find_target_path(const support::JsonValue& json) {
    const std::string_view key = json.find("operator") ? "operator" : json.find("program") ? "program" : "kernel";
    return fs::weakly_canonical(fs::absolute(json.at(key).get_path()));
}

fs::path find_repository(const fs::path& target) {
    const std::optional<fs::path> top_level =
        compiler::query_git(fs::is_directory(target) ? target : target.parent_path(), {"rev-parse", "--show-toplevel"});
    if (!top_level) throw support::BadInput(fmt::format("{} is not in a git repository", target.string()));
    return *top_level;
}

}  // namespace

VersionRun run_in_work_tree(session::Session& session, const session::CaseDocument& document,
                            runtime::RunOptions options) {
    options.records_coverage = true;
    return {session::unwrap_report(session.run_case(session::parse_case(document), options)),
            SourceVersion(find_repository(find_target_path(document.json)))};
}

VersionRun run_at_revision(session::Session& session, const session::CaseDocument& document,
                           runtime::RunOptions options, const std::string& revision) {
    const fs::path target = find_target_path(document.json);
    const fs::path repository = find_repository(target);
    const std::optional<std::string> commit = compiler::find_commit(repository, revision);
    if (!commit) throw support::BadInput(fmt::format("{} has no revision '{}'", repository.string(), revision));
    const fs::path snapshot_directory = compiler::unpack_commit(repository, *commit);
    const auto map_to_snapshot = [&](const fs::path& path, bool is_source) {
        const fs::path relative_path = fs::weakly_canonical(path).lexically_relative(repository);
        return is_source && *relative_path.begin() != ".." ? (snapshot_directory / relative_path).lexically_normal()
                                                           : path;
    };
    if (!fs::exists(map_to_snapshot(target, true)))
        throw support::BadInput(
            fmt::format("{} does not exist at revision {}", support::format_path(target), revision));

    if (document.json.find("operator")) options.reference_directory = target;
    // Disables witnesses and fixes, because their paths would point into the cache.
    options.find_witnesses = false;
    options.records_coverage = true;
    const session::Case snapshot_case = session::parse_case(session::map_case_paths(document, map_to_snapshot));
    return {session::unwrap_report(session.run_case(snapshot_case, options)),
            SourceVersion(fs::weakly_canonical(snapshot_directory))};
}

}  // namespace davsim::suite
