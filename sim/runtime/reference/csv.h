// A tolerant CSV parser for spreadsheet exports and manually edited files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/support/files.h"

namespace davsim::runtime {

struct CsvRecord {
    size_t line;
    std::vector<std::string> cells;
    bool has_unclosed_quote = false;
};

/// The text of `file` as UTF-8 without a byte order mark. It may be UTF-8, UTF-16 or GB18030; else throws BadInput.
std::string read_text_as_utf8(const fs::path& file);

/// RFC 4180, with any line ending. Cells are trimmed. A record with an unclosed quote ends at the end of its line.
std::vector<CsvRecord> parse_csv(std::string_view text, char separator);

}  // namespace davsim::runtime
