// Helpers that record register instructions. An argument of type Register may be anything that converts to a vector
// type, or a mask.
#pragma once

#include "intrinsics/register_types.h"

namespace davsim {

template <typename T, typename Variant = uint8_t>
constexpr Operation make_operation(Opcode code, Variant variant = {}, uint8_t flags = 0, uint32_t detail = 0) {
    return {code, get_dtype<T>(), static_cast<uint8_t>(variant), flags, detail};
}

/// Returns an operation that only moves elements of `width` bytes.
template <typename Variant = Shuffle>
constexpr Operation make_move_operation(Opcode code, uint32_t width, Variant variant = {}, uint8_t flags = 0,
                                        uint32_t detail = 0) {
    return {code, get_unsigned_type(width), static_cast<uint8_t>(variant), flags, detail};
}

inline RegisterId get_register_id(const Register& source) { return source.id; }

inline void record_operation(Operation operation, Register& dst, RegisterId a, RegisterId b, RegisterId mask,
                             uint64_t operand = 0) {
    dst.id = davsim_record_instruction(operation, dst.id, a, b, mask, operand);
}

/// Records `operation` and returns its result in a new register.
inline Register record_to_new_register(Operation operation, RegisterId a, RegisterId b = kNoRegister,
                                       RegisterId mask = kFullMask, uint64_t operand = 0) {
    return Register(davsim_record_instruction(operation, kNoRegister, a, b, mask, operand));
}

/// Records a rearrangement that exists only in davsim, so it costs no cycles.
inline Register record_shuffle(uint32_t width, Shuffle kind, RegisterId a, RegisterId b = kNoRegister) {
    return record_to_new_register(make_move_operation(Opcode::Move, width, kind, Operation::kPaired), a, b);
}

/// Records one instruction with two results. They are written to new registers, because a destination may also be a
/// source.
inline void record_pair(Operation operation, Shuffle second, Register& dst0, Register& dst1, RegisterId a, RegisterId b,
                        uint64_t operand = 0) {
    Register first(davsim_record_instruction(operation, kNoRegister, a, b, kFullMask, operand));
    operation.variant = static_cast<uint8_t>(second);
    operation.flags |= Operation::kPaired;
    dst1 = Register(davsim_record_instruction(operation, kNoRegister, a, b, kFullMask, operand));
    dst0 = static_cast<Register&&>(first);
}

}  // namespace davsim
