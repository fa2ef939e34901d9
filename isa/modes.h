// The effect of the control register on register instructions.
#pragma once

#include "isa/dtype.h"
#include "isa/lanes/lanes.h"
#include "isa/register_op.h"

namespace davsim {

/// The bits of the control register that affect register instructions.
constexpr uint64_t kVectorModes = ControlRegisters::kFloatsOverflow | ControlRegisters::kFloat8KeepsNan |
                                  ControlRegisters::kIntegersSaturate | ControlRegisters::kCastsWrap |
                                  ControlRegisters::kGlobalCastModes | ControlRegisters::kKeepsSubnormals;

constexpr bool has_default_modes(uint64_t control) {
    return (control & (ControlRegisters::kFloatsOverflow | ControlRegisters::kIntegersSaturate)) ==
           ControlRegisters::kFloatsOverflow;
}

/// Whether the float16 results of `op` are clamped under `control`. Bitwise instructions and comparisons are exempt.
inline bool should_clamp_half(const RegisterOp& op, uint64_t control) {
    using enum Opcode;
    constexpr std::array kBitwiseOpcodes = {Splat, And, Or, Xor, Not, ShiftLeft, ShiftRight};
    return op.type == DType::F16 && (control & ControlRegisters::kFloatsOverflow) == 0 &&
           op.get_dataflow_kind() != DataflowKind::Compare &&
           std::ranges::find(kBitwiseOpcodes, op.code) == kBitwiseOpcodes.end();
}

inline bool flushes_by_default(const RegisterOp& op) {
    using enum Opcode;
    constexpr std::array kCodes = {Div, Exp, Ln, Log2, Log10, Sqrt, Reciprocal};
    return (op.type == DType::F32 || op.type == DType::F16) && std::ranges::find(kCodes, op.code) != kCodes.end();
}

/// Whether `op` uses the lane function that keeps subnormals (floating point) or saturates (integers).
inline bool uses_alternate_lane_function(const RegisterOp& op, uint64_t control) {
    if ((control & ControlRegisters::kKeepsSubnormals) != 0 && flushes_by_default(op))
        return !op.has_flag(Operation::kFlushSubnormals);
    if (has_default_modes(control) || !is_integer(op.type)) return op.has_flag(Operation::kKeepSubnormals);
    return (control & ControlRegisters::kIntegersSaturate) != 0 && !op.has_flag(Operation::kWraps);
}

inline Conversion make_conversion(const RegisterOp& cast, uint64_t control) {
    const bool is_integer_result = is_integer(get_component_type(cast.type)) || cast.type == DType::I4x2;
    const bool saturates =
        (control & ControlRegisters::kGlobalCastModes) == 0
            ? cast.has_flag(Operation::kSaturate)
            : (control & (is_integer_result ? ControlRegisters::kCastsWrap : ControlRegisters::kFloatsOverflow)) == 0;
    return {.from = get_component_type(cast.get_cast_source_type()),
            .to = get_component_type(cast.type),
            .rounding = static_cast<Rounding>(cast.variant),
            .saturate = cast.code == Opcode::Cast && saturates,
            .round_to_integer = cast.code == Opcode::Truncate,
            .float8_keeps_nan = (control & ControlRegisters::kFloat8KeepsNan) != 0};
}

}  // namespace davsim
