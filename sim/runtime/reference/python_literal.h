#pragma once

#include "sim/support/json_file.h"

namespace davsim::runtime {

/// Converts tuples to lists, and None or blank `text` to null. `inf` and `nan` are numbers. Throws BadInput.
support::Json parse_python_literal(std::string_view text);

}  // namespace davsim::runtime
