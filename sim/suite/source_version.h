// The sources that one run was compiled from, in a form that can be compared with another version of them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/diagnostics/report.h"
#include "sim/support/files.h"

namespace davsim::suite {

/// Removes white space and comments from one line of source.
std::string normalize_code(std::string_view line);

class SourceVersion {
public:
    /// `root` is the top of the work tree or of the unpacked revision. It is needed only by `map_path`.
    explicit SourceVersion(fs::path root = {}) : root_(std::move(root)) {}

    /// The normalized lines of `file`; none if it does not exist.
    const std::vector<std::string>& read_lines(const std::string& file) const;
    std::string read_code(const diagnostics::Frame& frame) const;
    /// The path in this version of a `file` that belongs to the `other` one.
    std::string map_path(const std::string& file, const SourceVersion& other) const;

private:
    fs::path root_;
    mutable std::map<std::string, std::vector<std::string>> lines_by_file_;
};

}  // namespace davsim::suite
