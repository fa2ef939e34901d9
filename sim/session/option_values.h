// Converts command-line arguments to the values that a case has for them. Each function throws BadInput.
#pragma once

#include "sim/session/option_table.h"

namespace davsim::session {

/// Parses comma-separated `text`, such as "8,N,true", into a JSON array. An element that is not a number or a boolean
/// becomes a string.
support::Json parse_value_list(const std::string& text);

/// Returns false, for a switch such as --no-pin.
support::Json convert_negated_switch(const Option& option, const support::Json& argument);
support::Json convert_on_off(const Option& option, const support::Json& argument);
/// Returns a number, a boolean or a list. Any other text, such as a sweep's expression, stays a string.
support::Json convert_literal(const Option& option, const support::Json& argument);
/// Converts a list of NAME[=VALUE] to an object.
support::Json convert_macros(const Option& option, const support::Json& arguments);
/// Converts a list of NAME=VALUE to an object. The last value of a name is used.
support::Json convert_named_values(const Option& option, const support::Json& arguments);
/// Converts a list of NAME=SPEC to an object. Repeating a name creates a tensor list.
support::Json convert_named_tensors(const Option& option, const support::Json& arguments);

}  // namespace davsim::session
