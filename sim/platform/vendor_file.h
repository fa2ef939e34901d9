// Readers for the vendor's description of a bin: its own .ini file, or a row of the shipped table of such files.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/support/files.h"

namespace davsim::platform {

struct VendorFile {
    /// The file that error messages name.
    fs::path path;
    /// The citation that `davsim socs` shows for each entry.
    std::string source;
    /// Values by "section.key". An empty optional records that the vendor's file has no such entry.
    std::map<std::string, std::optional<std::string>> entries;
};

/// Throws BadInput for a line that is not a section header, an entry or a comment.
VendorFile read_vendor_ini(const fs::path& path);

/// The shipped table, whose rows hold the entries that differ between the bins of one architecture.
class BinTable {
public:
    BinTable();

    std::vector<std::string> get_names() const;
    VendorFile get_bin(size_t row_index) const;

private:
    fs::path path_;
    std::vector<std::string> columns_;
    std::vector<std::string> rows_;
};

}  // namespace davsim::platform
