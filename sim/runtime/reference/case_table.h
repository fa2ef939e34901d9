// The case tables under an operator's tests directory, in the format of the vendor's test kit.
#pragma once

#include "sim/support/json_file.h"

namespace davsim::runtime {

struct NamedCase {
    std::string name;
    support::JsonValue json;
};

/// Each enabled row of the operator's tables as an operator case, whose `inputs` and `outputs` are lists in the order
/// of the definition. An unreadable row gives a case that is rejected when it runs, so that it does not hide the
/// others.
std::vector<NamedCase> load_table_cases(const fs::path& operator_directory);

/// The cases of the table `file`, which may be anywhere inside an operator's directory. Throws BadInput if it is not,
/// or if it has no enabled row for a kernel.
std::vector<NamedCase> load_table_file(const fs::path& file);

/// Throws BadInput, with the nearest name, if no row is named `name`.
support::JsonValue find_table_case(const fs::path& operator_directory, std::string_view name);

/// The innermost operator directory that contains `file`.
std::optional<fs::path> find_enclosing_operator(const fs::path& file);

/// Whether the `soc_series` of `row`, the value of a case's `table_row`, excludes the SoC with that short name.
bool is_row_excluded_on_soc(const support::JsonValue& row, const std::string& soc_series);
/// Whether the case `json` is a table row whose `soc_series` excludes the SoC with the short name `soc_series`.
bool is_excluded_on_soc(const support::JsonValue& json, const std::string& soc_series);

/// Tables spell an operator's name in snake case or in camel case.
std::string normalize_operator_name(std::string name);

}  // namespace davsim::runtime
