// The source roots of an operator's build, and the rules for resolving includes among them.
#pragma once

#include <map>
#include <set>

#include "sim/compiler/includes.h"
#include "sim/operator/build_files.h"

namespace davsim::operators {

class SourceRoots {
public:
    /// `other_roots` are the directories that the user named. Throws BadInput if one does not exist.
    SourceRoots(const BuildFiles& build_files, const std::vector<fs::path>& other_roots);

    const fs::path& get_operator_directory() const { return directory_; }
    /// Returns the operator's library, followed by the other roots.
    const std::vector<fs::path>& get_roots() const { return roots_; }

    /// Returns the -I options of a host source. They depend only on `source`, so that operators share its object file.
    std::vector<std::string> make_host_flags(const fs::path& source) const;
    std::vector<std::string> make_kernel_flags() const;

    /// Finds the nearest file whose path ends with an included name. The vendor compiles kernels in a flat copy of the
    /// roots, so the `op_kernel` levels are ignored if `is_kernel`.
    compiler::HeaderLocator make_locator(bool is_kernel) const;

    /// Returns the path of `file` relative to its root, so that the names of a root's ancestors do not affect the
    /// build.
    fs::path get_relative_path(const fs::path& file) const;
    /// Whether `file` can be in the same build as the operator. A library builds either its `experimental` operators or
    /// the others, and many names occur in both groups.
    bool is_in_same_build(const fs::path& file) const;

    /// Returns every source and header by file name, excluding tests and examples. The first call scans the roots.
    const std::multimap<std::string, fs::path>& get_files_by_name() const;

private:
    /// A macro definition that changes when a file appears that a locator may prefer. Compile commands include it, so
    /// that the build cache notices such a file.
    const std::string& get_index_flag() const;

    fs::path directory_;
    std::optional<fs::path> library_;
    std::vector<fs::path> roots_;
    mutable std::multimap<std::string, fs::path> files_;
    mutable std::set<fs::path> indexed_directories_;
    mutable std::string index_flag_;
};

bool has_component(const fs::path& path, std::string_view name);
bool is_under_directory(const fs::path& path, const fs::path& directory);
size_t count_common_components(const fs::path& a, const fs::path& b);

}  // namespace davsim::operators
