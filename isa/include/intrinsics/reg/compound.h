// Single hardware instructions that davsim records as several.
#pragma once

#include "intrinsics/reg/convert.h"

namespace davsim {

/// Records `a + b + carry_in`. If `subtracts` is set, `b` is inverted first.
inline void record_add_with_carry(bool subtracts, Register& carry, Register& dst, RegisterId a, RegisterId b,
                                  RegisterId carry_in, RegisterId mask) {
    const auto record_step = [&](Opcode code, RegisterId x, RegisterId y, uint8_t flags = Operation::kPaired) {
        return record_to_new_register(make_operation<uint32_t>(code, 0, flags | Operation::kWraps), x, y, mask);
    };
    const Register addend = subtracts ? record_step(Opcode::Not, b, kNoRegister) : record_step(Opcode::Or, b, b);
    const Register carry_value =
        record_to_new_register(make_operation<uint32_t>(Opcode::Splat, 0, Operation::kPaired | Operation::kScalar),
                               kNoRegister, kNoRegister, carry_in, 1);
    const Register partial = record_step(Opcode::Add, a, addend.id, 0);
    Register sum = record_step(Opcode::Add, partial.id, carry_value.id);
    carry = record_step(Opcode::Or, record_step(Opcode::Less, partial.id, a).id,
                        record_step(Opcode::Less, sum.id, partial.id).id);
    dst = static_cast<Register&&>(sum);
}

/// Returns the `carry_in` of an instruction that has none.
constexpr RegisterId get_initial_carry(bool subtracts) { return subtracts ? kFullMask : get_prefix_mask(4, 0); }

template <typename T>
void record_long_multiply(Register& low, Register& high, RegisterId a, RegisterId b, RegisterId mask) {
    Register product = record_to_new_register(make_operation<T>(Opcode::Mul, 0, Operation::kWraps), a, b, mask);
    record_operation(make_operation<T>(Opcode::MulHigh, 0, Operation::kPaired), high, a, b, mask);
    low = static_cast<Register&&>(product);
}

/// Records `exp(a - b)`. `mask` has one bit for each source element, and `part` selects those that are widened.
template <typename To, typename From>
void record_exp_difference(Part part, Register& dst, RegisterId a, RegisterId b, RegisterId mask) {
    constexpr Operation kSubtract = make_operation<To>(Opcode::Sub, 0, Operation::kPaired);
    Register difference, odd_mask;
    if constexpr (std::is_same_v<To, From>) {
        difference = record_to_new_register(kSubtract, a, b, mask);
    } else {
        const Operation widen =
            make_cast_operation<To, From>(Rounding::NearestEven, static_cast<uint32_t>(part), Operation::kPaired);
        difference =
            record_to_new_register(kSubtract, record_to_new_register(widen, a).id, record_to_new_register(widen, b).id);
        if (part == Part::ODD) odd_mask = make_odd_element_mask(mask, 2);
    }
    record_operation(make_operation<To>(Opcode::Exp), dst, difference.id, kNoRegister,
                     odd_mask.id != kNoRegister ? odd_mask.id : mask);
}

/// Records `src * scale` in float, and its conversion to half.
inline void record_scaled_cast(Part part, Register& dst, RegisterId src, float scale, RegisterId mask) {
    const Register product =
        record_to_new_register(make_operation<float>(Opcode::Mul, 0, Operation::kScalar | Operation::kPaired), src,
                               kNoRegister, mask, get_bits(scale));
    record_conversion<half, float>(dst, product.id, mask, Rounding::NearestAway, static_cast<uint32_t>(part));
}

/// Records the remainder that has the sign of the divisor `b`. That sign is inferred: PTO computes its floor remainder
/// of integers with this instruction alone.
template <typename T>
void record_floor_remainder(uint8_t flags, Register& dst, RegisterId a, RegisterId b, RegisterId mask) {
    constexpr uint8_t kFree = Operation::kPaired | Operation::kWraps;
    const auto record_step = [&](Opcode code, RegisterId x, RegisterId y, RegisterId step_mask, uint8_t step_flags) {
        return record_to_new_register(make_operation<T>(code, 0, step_flags), x, y, step_mask);
    };
    const Register product = record_step(Opcode::Mul, record_step(Opcode::Div, a, b, mask, 0).id, b, mask, kFree);
    const Register remainder = record_step(Opcode::Sub, a, product.id, mask, kFree);
    // The scalar operand of both comparisons is 0.
    const Register is_nonzero =
        record_step(Opcode::NotEqual, remainder.id, kNoRegister, mask, kFree | Operation::kScalar);
    const Register signs_differ = record_step(Opcode::Less, record_step(Opcode::Xor, remainder.id, b, mask, kFree).id,
                                              kNoRegister, is_nonzero.id, kFree | Operation::kScalar);
    const Register correction = record_step(Opcode::Or, b, b, signs_differ.id, kFree);
    // x % 0 is all ones: PTO's tests expect that of 64-bit lanes, and it is assumed for the others.
    const Register by_zero = record_step(Opcode::Equal, b, kNoRegister, mask, kFree | Operation::kScalar);
    const Register ones = record_to_new_register(make_operation<T>(Opcode::Splat, 0, kFree | Operation::kScalar),
                                                 kNoRegister, kNoRegister, by_zero.id, ~0ULL);
    const Register result = record_step(Opcode::Add, remainder.id, correction.id, mask, kFree);
    record_operation(make_operation<T>(Opcode::Or, 0, kFree | flags), dst, result.id, ones.id, mask);
}

}  // namespace davsim

#define DAVSIM_CARRY(name, subtracts)                                                                                \
    template <typename R>                                                                                            \
    void name(vector_bool& carry, R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1,          \
              const vector_bool& mask) {                                                                             \
        DAVSIM_REQUIRE_TYPE(name, davsim::LaneType<R>, DAVSIM_INT32);                                                \
        davsim::record_add_with_carry(subtracts, carry, dst, src0.id, src1.id, davsim::get_initial_carry(subtracts), \
                                      mask.id);                                                                      \
    }                                                                                                                \
    template <typename R>                                                                                            \
    void name##s(vector_bool& carry, R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1,       \
                 const vector_bool& carry_in, const vector_bool& mask) {                                             \
        DAVSIM_REQUIRE_TYPE(name##s, davsim::LaneType<R>, DAVSIM_INT32);                                             \
        davsim::record_add_with_carry(subtracts, carry, dst, src0.id, src1.id, carry_in.id, mask.id);                \
    }
DAVSIM_CARRY(vaddc, false)
DAVSIM_CARRY(vsubc, true)
#undef DAVSIM_CARRY

template <typename R>
void vmull(R& low, davsim::VectorOf<R>& high, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1,
           const vector_bool& mask) {
    DAVSIM_REQUIRE_TYPE(vmull, davsim::LaneType<R>, DAVSIM_INT32);
    davsim::record_long_multiply<davsim::LaneType<R>>(low, high, src0.id, src1.id, mask.id);
}

template <typename R, typename M = Mode_Unknown_Type>
void vmod(R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1, const vector_bool& mask,
          M /*mode*/ = {}) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vmod, LaneType<R>, DAVSIM_INT16, DAVSIM_INT32);
    record_floor_remainder<LaneType<R>>(get_mode_flags(M::value), dst, src0.id, src1.id, mask.id);
}

template <typename R, typename Source, typename Half>
void vexpdif(R& dst, Source&& src0, const davsim::VectorOf<Source>& src1, const vector_bool& mask, Half /*part*/) {
    using namespace davsim;
    using To = LaneType<R>;
    using From = LaneType<Source>;
    DAVSIM_REQUIRE_TYPE(vexpdif, To, half, float);
    static_assert(kIsOneOf<From, To, half>, "vexpdif: the sources must be half, or have the type of dst");
    if constexpr (std::is_same_v<To, half> && !kHasFusedForms) report_missing_on_soc("vexpdif with a half result");
    record_exp_difference<To, From>(Half::value, dst, get_register_id(src0), src1.id, mask.id);
}

template <typename Half>
void vmulscvt(vector_f16& dst, const vector_f32& src, float scale, const vector_bool& mask, Half /*part*/) {
    davsim::record_scaled_cast(Half::value, dst, src.id, scale, mask.id);
}
