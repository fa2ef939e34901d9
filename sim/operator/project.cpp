#include "sim/operator/project.h"

#include <format>

#include "sim/compiler/git_snapshot.h"
#include "sim/support/errors.h"

namespace davsim::operators {
namespace {

std::vector<fs::path> apply_opbase_pin(std::vector<fs::path> roots, const std::string& pin, bool uses_pin,
                                       diagnostics::Report& report) {
    if (pin.empty() || roots.empty()) return roots;
    for (fs::path& root : roots) {
        const std::optional<std::string> commit =
            fs::exists(root / ".git") ? compiler::find_commit(root, pin) : std::nullopt;
        if (!commit) continue;
        const std::string head = compiler::find_commit(root, "HEAD").value_or("");
        // The user's uncommitted edits must not be ignored.
        const bool is_modified = compiler::query_git(root, {"status", "--porcelain", "--untracked-files=no"}) != "";
        if (is_modified || !uses_pin) {
            report.notes.push_back(std::format("opbase: using the work tree of {} at {:.8}{}; the library pins {:.8}",
                                               support::format_path(root), head,
                                               is_modified ? ", since it has uncommitted changes" : "", pin));
        } else {
            report.notes.push_back(std::format("opbase: using {:.8} of {}, which the library pins{}", pin,
                                               support::format_path(root),
                                               head == *commit ? "" : "; --no-pin uses the work tree"));
            if (head != *commit) root = compiler::unpack_commit(root, *commit);
        }
        return roots;
    }
    report.notes.push_back(std::format(
        "opbase: using the --with directories as they are, since none has {:.8}, which the library pins", pin));
    return roots;
}

}  // namespace

OperatorProject::OperatorProject(const fs::path& directory, const platform::Platform::Identity& soc,
                                 const std::vector<fs::path>& other_roots, bool uses_pin, diagnostics::Report& report)
    : build_files(directory, soc),
      roots(build_files, apply_opbase_pin(other_roots, build_files.get_trace().opbase_revision, uses_pin, report)),
      host(resolve_host_settings(build_files, report)) {
    if (!build_files.find_commands({"enable_pypto_kernel"}).empty())
        throw Unsupported("a kernel that is written in Python with PyPTO");
    build_files.report_unknown_names(report);
}

}  // namespace davsim::operators
