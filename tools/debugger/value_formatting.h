// Parses the user's names for memory and registers, and formats their values. Invalid input throws BadInput.
#pragma once

#include "tools/debugger/memory_state.h"

namespace davsim::stepper {

/// A range of elements in a buffer, in a tensor or in the whole UB.
struct ElementRange {
    /// Parses `text`: NAME, followed by an optional +BYTES, an optional [INDEX] or [FIRST:END], and an optional @COUNT.
    static ElementRange parse_range(const DebugPosition& position, std::string_view text, std::optional<DType> type);

    std::string name;
    DType type;
    uint64_t first_index;
    MemoryRegion region;
    bool is_entire_range;  ///< true if the user specified no index or count
};

DType parse_element_type(std::string_view name);

std::string format_values(const DebugPosition& position, ElementRange elements);
/// Lists the instruction that last wrote each contiguous part of `elements`.
std::string format_writers(const DebugPosition& position, const ElementRange& elements);
/// Formats the values of `elements` before and after the last event at `position`.
std::string format_value_change(const DebugPosition& position, ElementRange elements);

/// Formats the last executed register instruction, as in "r2 = Add r0, r1, first 48 lanes", and its result.
std::string format_register_op(const DebugPosition& position);
std::string format_registers(const DebugPosition& position);
/// Returns nullopt if no register is called `name`.
std::optional<std::string> format_register(const DebugPosition& position, std::string_view name,
                                           std::optional<DType> type);

}  // namespace davsim::stepper
