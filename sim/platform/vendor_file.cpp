#include "sim/platform/vendor_file.h"

#include <format>
#include <ranges>

#include "sim/support/errors.h"

namespace davsim::platform {
namespace {

std::vector<std::string> split_text(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (const auto part : std::views::split(text, separator)) parts.emplace_back(std::string_view(part));
    return parts;
}

std::string trim_whitespace(std::string_view text) {
    constexpr std::string_view kWhitespace = " \t\r";
    const size_t first = text.find_first_not_of(kWhitespace);
    if (first == std::string_view::npos) return "";
    return std::string(text.substr(first, text.find_last_not_of(kWhitespace) + 1 - first));
}

}  // namespace

VendorFile read_vendor_ini(const fs::path& path) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    std::string text = support::read_file(path, support::kMaxTextFileBytes);
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());

    VendorFile file{path, path.filename(), {}};
    std::string section;
    size_t line_number = 0;
    for (const std::string& raw_line : split_text(text, '\n')) {
        ++line_number;
        const std::string line = trim_whitespace(raw_line);
        if (line.empty() || line.starts_with('#')) continue;
        if (line.starts_with('[') && line.ends_with(']')) {
            section = trim_whitespace(line.substr(1, line.size() - 2));
            continue;
        }
        const size_t equals = line.find('=');
        if (equals == std::string::npos || equals == 0 || section.empty())
            throw support::BadInput(
                std::format("{}:{}: expected [section], or key=value inside a section", path.string(), line_number));
        std::string key = trim_whitespace(line.substr(0, equals));
        std::string value = trim_whitespace(line.substr(equals + 1));
        // The intrinsic tables have entries "INDEX=NAME|TYPES", which host code queries by NAME.
        if (const size_t bar = value.find('|'); bar != std::string::npos && section.ends_with("intrinsicDtypeMap")) {
            key = value.substr(0, bar);
            value.erase(0, bar + 1);
        }
        // As in the vendor's parser, an empty value is no entry, and the first of two equal keys applies.
        if (!value.empty()) file.entries.emplace(std::format("{}.{}", section, key), value);
    }
    return file;
}

BinTable::BinTable() : path_(support::get_resource_directory() / "platforms/bins.tsv") {
    rows_ = split_text(support::read_file(path_), '\n');
    std::erase_if(rows_, [](const std::string& row) { return row.empty() || row.starts_with('#'); });
    columns_ = split_text(rows_.at(0), '\t');
    rows_.erase(rows_.begin());
}

std::vector<std::string> BinTable::get_names() const {
    std::vector<std::string> names;
    for (const std::string& row : rows_) names.push_back(row.substr(0, row.find('\t')));
    return names;
}

VendorFile BinTable::get_bin(size_t row_index) const {
    const std::vector<std::string> cells = split_text(rows_.at(row_index), '\t');
    if (cells.size() != columns_.size())
        throw support::BadInput(std::format("{}: the row {} has {} cells; expected {}", path_.string(), cells[0],
                                            cells.size(), columns_.size()));
    VendorFile file{path_, std::format("hicann/runtime, platform_config/cann-dev/{}.ini", cells[0]), {}};
    for (const auto& [column, cell] : std::views::zip(columns_, cells))
        file.entries[column] = cell == "-" ? std::nullopt : std::optional(cell);
    return file;
}

}  // namespace davsim::platform
