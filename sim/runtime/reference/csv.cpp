#include "sim/runtime/reference/csv.h"

#include <iconv.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <format>
#include <optional>

#include "sim/support/errors.h"

namespace davsim::runtime {
namespace {

std::optional<std::string> convert_to_utf8(std::string text, const char* encoding) {
    const iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
    std::string result(2 * text.size(), '\0');
    char* input = text.data();
    char* output = result.data();
    size_t input_size = text.size();
    size_t output_capacity = result.size();
    const bool is_valid = iconv(converter, &input, &input_size, &output, &output_capacity) != static_cast<size_t>(-1);
    iconv_close(converter);
    result.resize(result.size() - output_capacity);
    return is_valid && !result.contains('\0') ? std::optional(result) : std::nullopt;
}

/// The index of the quote that closes the cell whose contents start at `start`, or npos. A cell that spans lines must
/// end at its closing quote; otherwise that quote opens a cell of a later record.
size_t find_closing_quote(std::string_view text, size_t start, char separator) {
    size_t index = text.find('"', start);
    while (index != std::string_view::npos && text.substr(index).starts_with("\"\"")) index = text.find('"', index + 2);
    if (index == std::string_view::npos || !text.substr(start, index - start).contains('\n')) return index;
    const size_t next = text.find_first_not_of(' ', index + 1);
    const bool ends_cell = next == std::string_view::npos || text[next] == separator || text[next] == '\n';
    return ends_cell ? index : std::string_view::npos;
}

}  // namespace

std::string read_text_as_utf8(const fs::path& file) {
    const std::string bytes = support::read_file(file, support::kMaxTextFileBytes);
    const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    std::optional<std::string> text = convert_to_utf8(bytes, is_utf16 ? "UTF-16" : "UTF-8");
    if (!text && !is_utf16) text = convert_to_utf8(bytes, "GB18030");
    if (!text)
        throw support::BadInput(std::format("{}: its encoding is not recognized; save it as UTF-8", file.string()));
    return text->starts_with("\xEF\xBB\xBF") ? text->substr(3) : *text;
}

std::vector<CsvRecord> parse_csv(std::string_view original_text, char separator) {
    std::string text = boost::replace_all_copy(std::string(original_text), "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    std::vector<CsvRecord> records = {{1, {""}}};
    for (size_t index = 0, line = 1; index < text.size(); ++index) {
        CsvRecord& record = records.back();
        std::string& cell = record.cells.back();
        if (text[index] == '\n') {
            records.push_back({++line, {""}});
        } else if (text[index] == separator) {
            record.cells.emplace_back();
        } else if (text[index] != '"' || cell.find_first_not_of(" \t") != std::string::npos) {
            cell += text[index];
        } else if (const size_t end = find_closing_quote(text, index + 1, separator); end != std::string::npos) {
            cell = boost::replace_all_copy(text.substr(index + 1, end - index - 1), "\"\"", "\"");
            line += std::ranges::count(cell, '\n');
            index = end;
        } else {
            record.has_unclosed_quote = true;
            index = std::min(text.find('\n', index), text.size()) - 1;
        }
    }
    for (CsvRecord& record : records) {
        for (std::string& cell : record.cells) boost::trim(cell);
    }
    return records;
}

}  // namespace davsim::runtime
