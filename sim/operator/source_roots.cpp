#include "sim/operator/source_roots.h"

#include <boost/algorithm/string.hpp>
#include <format>
#include <set>

#include "sim/compiler/cache.h"
#include "sim/compiler/toolchain.h"
#include "sim/support/errors.h"

namespace davsim::operators {
namespace {

bool is_operator_directory(const fs::path& directory) {
    std::error_code ignored_error;
    return fs::is_directory(directory / "op_host", ignored_error) ||
           fs::is_directory(directory / "op_kernel", ignored_error);
}

void add_include_flags(std::vector<std::string>& flags, const fs::path& root,
                       std::initializer_list<const char*> names) {
    for (const char* name : names) {
        const fs::path directory = *name == '\0' ? root : root / name;
        if (fs::is_directory(directory)) flags.push_back("-I" + directory.string());
    }
}

void index_files(const fs::path& directory, std::set<fs::path>& visited, std::multimap<std::string, fs::path>& files) {
    static const std::set<std::string> skipped_names = {"tests",  "docs",      "examples",        "stub",   "build",
                                                        "config", "framework", "op_kernel_aicpu", "scripts"};
    if (!visited.insert(directory).second) return;
    std::error_code ignored_error;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored_error)) {
        const std::string name = entry.path().filename();
        if (name.starts_with('.') || skipped_names.contains(name)) continue;
        if (!entry.is_symlink(ignored_error) && entry.is_directory(ignored_error))
            index_files(entry.path(), visited, files);
        else files.emplace(name, entry.path());
    }
}

std::string flatten_path(const std::string& path) { return boost::replace_all_copy(path, "/op_kernel/", "/"); }

}  // namespace

bool has_component(const fs::path& path, std::string_view name) {
    return std::ranges::contains(path, name, &fs::path::native);
}

bool is_under_directory(const fs::path& path, const fs::path& directory) {
    return path.native().starts_with(directory.native() + '/');
}

size_t count_common_components(const fs::path& a, const fs::path& b) {
    return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

SourceRoots::SourceRoots(const BuildFiles& build_files, const std::vector<fs::path>& other_roots)
    : directory_(build_files.get_directory()), library_(build_files.get_library()) {
    if (library_) roots_.push_back(*library_);
    for (const fs::path& root : other_roots) {
        if (!fs::is_directory(root)) throw support::BadInput(std::format("{}: no such directory", root.string()));
        if (!std::ranges::contains(roots_, fs::canonical(root))) roots_.push_back(fs::canonical(root));
    }
}

std::vector<std::string> SourceRoots::make_host_flags(const fs::path& source) const {
    std::vector<std::string> flags = {get_index_flag()};
    if (const size_t end = source.native().rfind("/op_host/"); end != std::string::npos)
        add_include_flags(flags, source.native().substr(0, end), {"op_host"});
    // The library depends on the roots that the user names. So their headers come first, and their sources never see
    // the library's headers.
    std::vector<fs::path> ordered_roots(roots_.begin() + (library_ ? 1 : 0), roots_.end());
    if (library_ && is_under_directory(source, *library_)) ordered_roots.push_back(*library_);
    for (const fs::path& root : ordered_roots) {
        add_include_flags(flags, root,
                          {"", "common/inc", "common/include", "include", "include/op_common",
                           "include/op_common/op_host", "pkg_inc", "pkg_inc/op_common"});
    }
    return flags;
}

std::vector<std::string> SourceRoots::make_kernel_flags() const {
    std::vector<std::string> flags = {get_index_flag()};
    add_include_flags(flags, directory_, {"op_kernel"});
    for (const fs::path& root : roots_)
        add_include_flags(flags, root, {"include", "include/op_common", "pkg_inc", "pkg_inc/op_common"});
    return flags;
}

fs::path SourceRoots::get_relative_path(const fs::path& file) const {
    const auto root =
        std::ranges::find_if(roots_, [&](const fs::path& root) { return is_under_directory(file, root); });
    return file.lexically_relative(root != roots_.end() ? *root : directory_.parent_path());
}

bool SourceRoots::is_in_same_build(const fs::path& file) const {
    return !library_ || !is_under_directory(file, *library_ / "experimental") ||
           is_under_directory(directory_, *library_ / "experimental");
}

const std::multimap<std::string, fs::path>& SourceRoots::get_files_by_name() const {
    if (!files_.empty()) return files_;
    std::set<fs::path>& visited = indexed_directories_;
    index_files(directory_, visited, files_);
    for (const fs::path& root : roots_) index_files(root, visited, files_);
    std::error_code ignored_error;
    for (const fs::directory_entry& sibling : fs::directory_iterator(directory_.parent_path(), ignored_error)) {
        if (is_operator_directory(sibling.path())) index_files(sibling.path(), visited, files_);
    }
    return files_;
}

const std::string& SourceRoots::get_index_flag() const {
    if (!index_flag_.empty()) return index_flag_;
    std::vector<std::string> cache_key = {"header index", compiler::get_davsim_version(), directory_};
    cache_key.append_range(roots_);
    const compiler::BuildArtifact index = compiler::get_or_build(cache_key, ".txt", [&](const fs::path& output) {
        // A file can only displace one of the same name.
        std::set<std::string> ambiguous_paths;
        for (const auto& [name, file] : get_files_by_name()) {
            if (files_.count(name) > 1 && (file.extension().native().starts_with(".h") || file.extension() == ".cpp" ||
                                           file.extension() == ".inc"))
                ambiguous_paths.insert(file);
        }
        support::write_file(output, std::to_string(std::hash<std::string>{}(boost::join(ambiguous_paths, "\n"))));
        std::vector<fs::path> directories(std::from_range, indexed_directories_);
        directories.push_back(directory_.parent_path());
        return directories;
    });
    return index_flag_ = "-DDAVSIM_HEADER_INDEX=" + support::read_file(index.file);
}

compiler::HeaderLocator SourceRoots::make_locator(bool is_kernel) const {
    return [this, is_kernel](const fs::path& includer, const std::string& name) -> std::optional<fs::path> {
        std::string suffix = fs::path("/" + name).lexically_normal();
        // The flat copy has the shared kernel headers of other roots under common/.
        if (is_kernel && suffix.starts_with("/common/")) suffix.erase(0, std::strlen("/common"));
        const fs::path includer_path = includer.lexically_normal();
        std::optional<std::tuple<bool, bool, size_t, size_t, fs::path>> best;
        const auto [first, last] = get_files_by_name().equal_range(fs::path(name).filename());
        for (const auto& [file_name, file] : std::ranges::subrange(first, last)) {
            const bool matches =
                file.native().ends_with(suffix) || (is_kernel && flatten_path(file).ends_with(flatten_path(suffix)));
            const fs::path relative_path = get_relative_path(file);
            const bool is_same_side = !has_component(relative_path, "op_api") &&
                                      !has_component(relative_path, is_kernel ? "op_host" : "op_kernel");
            const std::tuple candidate(is_same_side, is_in_same_build(file),
                                       count_common_components(file, includer_path),
                                       count_common_components(file, directory_), file);
            if (matches && file != includer_path && (!best || candidate > *best)) best = candidate;
        }
        return best ? std::optional(std::get<fs::path>(*best)) : std::nullopt;
    };
}

}  // namespace davsim::operators
