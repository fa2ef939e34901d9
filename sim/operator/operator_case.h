// An operator's directory with the operands of one call.
#pragma once

#include "sim/runtime/device.h"
#include "sim/runtime/reference/function_source.h"
#include "sim/support/json_file.h"

namespace davsim::operators {

/// Values that replace the results of the operator's tiling function.
struct TilingOverrides {
    std::optional<uint64_t> key;
    std::optional<uint32_t> block_count;
    /// An object with a value for each overridden field of the tiling data.
    std::optional<support::JsonValue> fields;
};

/// The JsonValue members can be interpreted only against the operator's definition. They keep their location in the
/// case for error messages.
struct OperatorCase {
    fs::path directory;
    /// Selects one of several definitions in `directory`.
    std::optional<support::JsonValue> name;
    std::optional<support::JsonValue> inputs;
    std::optional<support::JsonValue> outputs;
    std::optional<support::JsonValue> attributes;
    TilingOverrides tiling;
    runtime::ReferenceSettings references;
    /// Whether a checkout of opbase is replaced by the revision that the operator's library pins.
    bool uses_pin = true;
    bool is_deterministic = false;
    bool is_build_only = false;

    /// A table row lists its inputs by position; any other case lists them by name.
    bool is_table_row() const { return inputs && inputs->is_array(); }
};

/// Builds the operator and runs it as the vendor's runtime would: definition, inference, tiling, kernel.
diagnostics::Report run_operator_case(const OperatorCase& operator_case, const platform::Platform& platform,
                                      const runtime::Options& options);

}  // namespace davsim::operators
