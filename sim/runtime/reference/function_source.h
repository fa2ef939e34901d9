// Where a case's golden and input generator are defined. The Python side finds the function within these paths.
#pragma once

#include "sim/support/json_file.h"

namespace davsim::runtime {

/// A Python function that the user named.
struct FunctionSpec {
    std::string text;  ///< FILE, FILE:FUNCTION or "none"
    /// The directory that FILE is relative to.
    fs::path base_directory = {};
};

/// What a kernel case or an operator case specifies about its Python functions.
struct ReferenceSettings {
    std::optional<FunctionSpec> golden;
    std::optional<FunctionSpec> input_generator;
    /// Set by `--golden none`. It affects neither a table row nor an explicit `input_generator`.
    bool suppresses_input_generator = false;
    /// For a row of a case table: its cells and tolerances, located in the table's file.
    std::optional<support::JsonValue> table_row;
};

struct FunctionSource {
    std::string role;  ///< "golden" or "input"
    /// One file that the user named, or the operator's directories of Python files.
    std::vector<fs::path> paths;
    std::string function_name = {};  ///< empty if a registry in the files gives it
    bool is_required = false;        ///< whether the user named it
};

struct FunctionSources {
    std::optional<FunctionSource> golden;
    std::optional<FunctionSource> input_generator;
    bool is_input_generator_suppressed = false;  ///< by `--golden none`
};

/// A function that `settings` do not name is searched for in tests/assets of `operator_directory`.
FunctionSources find_function_sources(const ReferenceSettings& settings,
                                      const std::optional<fs::path>& operator_directory);

}  // namespace davsim::runtime
