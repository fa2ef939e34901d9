#pragma once

#include <map>
#include <optional>
#include <string>

namespace davsim::support {

using VariableValues = std::map<std::string, int64_t, std::less<>>;

/// Evaluates `text` as a C integer expression with + - * / % == != < <= > >= && || ! and parentheses. Division by zero
/// yields 0. Returns nullopt if `text` is malformed, uses no variable, or uses a variable that is not in `values`.
std::optional<int64_t> evaluate_expression(std::string_view text, const VariableValues& values);

}  // namespace davsim::support
