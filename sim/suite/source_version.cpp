#include "sim/suite/source_version.h"

#include <cctype>
#include <fstream>

namespace davsim::suite {
namespace {

/// `is_in_comment` carries an open block comment from one line to the next.
std::string strip_line(std::string_view line, bool& is_in_comment) {
    std::string code;
    bool is_in_string = false;
    for (size_t i = 0; i < line.size(); ++i) {
        const std::string_view rest = line.substr(i);
        if (!is_in_comment && rest.starts_with("//")) break;
        if (!is_in_string && rest.starts_with(is_in_comment ? "*/" : "/*")) {
            is_in_comment = !is_in_comment;
            ++i;
        } else if (!is_in_comment && std::isspace(static_cast<unsigned char>(line[i])) == 0) {
            if (line[i] == '"') is_in_string = !is_in_string;
            code += line[i];
        }
    }
    return code;
}

}  // namespace

std::string normalize_code(std::string_view line) {
    bool is_in_comment = false;
    return strip_line(line, is_in_comment);
}

const std::vector<std::string>& SourceVersion::read_lines(const std::string& file) const {
    const auto [entry, is_new] = lines_by_file_.try_emplace(file);
    if (!is_new) return entry->second;
    std::ifstream stream(file);
    bool is_in_comment = false;
    for (std::string line; std::getline(stream, line);) entry->second.push_back(strip_line(line, is_in_comment));
    return entry->second;
}

std::string SourceVersion::read_code(const diagnostics::Frame& frame) const {
    const std::vector<std::string>& lines = read_lines(frame.file);
    return frame.line == 0 || frame.line > lines.size() ? "" : lines[frame.line - 1];
}

std::string SourceVersion::map_path(const std::string& file, const SourceVersion& other) const {
    const fs::path relative = fs::weakly_canonical(fs::absolute(file)).lexically_relative(other.root_);
    return relative.empty() || *relative.begin() == ".." ? file : support::format_path(root_ / relative);
}

}  // namespace davsim::suite
