// Converts one row of a case table to the keys of an operator case.
#pragma once

#include <map>

#include "sim/support/json_file.h"

namespace davsim::runtime {

/// The non-empty cells of a row, by column name.
using RowCells = std::map<std::string, std::string, std::less<>>;

bool is_row_enabled(const RowCells& cells);

/// Returns `inputs`, `outputs`, `attrs` and `table_row`; the last holds what no other key of a case can express.
/// Throws BadInput, naming the column.
support::Json convert_row_to_case(const RowCells& cells);

}  // namespace davsim::runtime
