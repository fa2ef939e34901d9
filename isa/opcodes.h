// The properties of each opcode other than its arithmetic.
#pragma once

#include <array>
#include <string_view>

#include "davsim/operation.h"

namespace davsim {

/// How data flows through an instruction. The executor and the liveness analysis each have one case per kind.
enum class DataflowKind : uint8_t {
    Lanewise,
    Accumulate,  ///< lanewise, with the destination as a third source
    Compare,     ///< lanewise, with a mask as the result
    Select,
    Cast,
    Shuffle,
    Reduce,
    Count,    ///< any lane may depend on every selected lane
    Permute,  ///< each lane is a copy of some lane of the source, or zero
    MaskOfScalars,
    MaskOfBits,
    BitsOfMask,
    Load,
    Store,
    Gather,  ///< a load from non-contiguous addresses
    Scatter,
    ScalarAccess,
    Barrier,
};

/// The rows of a platform's table of instruction costs.
enum class ExecutionUnit : uint8_t {
    Add,
    Multiply,
    Logic,
    Transcendental,
    Convert,
    Move,
    Reduce,
    Load,
    Store,
    StridedLoad,
    StridedStore,
    Barrier,
    // No opcode lists these. The timing model selects them by type or variant.
    Permute,
    ReduceExtreme,
    IntegerDivide,
    LongDivide,
};
constexpr std::array<std::string_view, 16> kUnitNames = {
    "add",     "multiply",       "logic",          "transcendental", "convert",       "move",
    "reduce",  "load",           "store",          "strided_load",   "strided_store", "barrier",
    "permute", "reduce_extreme", "integer_divide", "long_divide"};

struct OpcodeInfo {
    std::string_view name;
    uint8_t source_count;
    DataflowKind dataflow_kind;
    ExecutionUnit unit;
};

constexpr std::array kOpcodes = {
#define DAVSIM_OPCODE(name, source_count, form, unit) \
    OpcodeInfo{#name, source_count, DataflowKind::form, ExecutionUnit::unit},
#include "davsim/opcodes.def"
};

constexpr const OpcodeInfo& get_opcode_info(Opcode code) { return kOpcodes[static_cast<size_t>(code)]; }

constexpr bool accesses_memory(DataflowKind kind) {
    return kind >= DataflowKind::Load && kind <= DataflowKind::ScalarAccess;
}

}  // namespace davsim
