// Bitwise operations, shifts and selection.
#pragma once

#include "intrinsics/reg/elementwise.h"

DAVSIM_UNARY_INTRINSIC(vnot, Not, DAVSIM_LANE_INTEGERS, half, float)
DAVSIM_BINARY_INTRINSIC(vand, And, DAVSIM_LANE_NUMBERS, fp8_e4m3fn_t, fp8_e5m2_t)
DAVSIM_BINARY_INTRINSIC(vor, Or, DAVSIM_LANE_NUMBERS, fp8_e4m3fn_t, fp8_e5m2_t)
DAVSIM_BINARY_INTRINSIC(vxor, Xor, DAVSIM_LANE_INTEGERS)

template <typename R>
void vsel(R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1, const vector_bool& mask) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vsel, LaneType<R>, DAVSIM_LANE_TYPES);
    record_operation(make_operation<LaneType<R>>(Opcode::Select), dst, src0.id, src1.id, mask.id);
}

namespace davsim {

// A shift instruction reads each distance as a signed number, and a negative one reverses the direction.

/// Shifts out all bits of any lane, and is positive in any lane type.
constexpr int64_t kMaxShiftDistance = 64;

/// Converts a scalar `distance` to a value that has the same effect in a lane of any width. The parameter of the
/// instruction is an int16_t, unless the SoC also has the unsigned forms.
template <typename Distance>
constexpr int64_t clamp_shift_distance(Distance distance) {
    if constexpr (kHasWideIntegers && std::is_unsigned_v<Distance>) {
        return distance < kMaxShiftDistance ? distance : kMaxShiftDistance;
    } else {
        const int64_t value = static_cast<int16_t>(distance);
        if (value < -kMaxShiftDistance) return -kMaxShiftDistance;
        return value < kMaxShiftDistance ? value : kMaxShiftDistance;
    }
}

/// With the operand kMaxShiftDistance, this operation keeps unsigned distances from being read as negative.
constexpr Operation make_distance_clamp(uint32_t width) {
    return make_move_operation(Opcode::Min, width, 0, Operation::kScalar | Operation::kPaired);
}

template <typename T>
void check_shift_type() {
    DAVSIM_REQUIRE_TYPE(shift, T, DAVSIM_INTEGERS);
    if constexpr (sizeof(T) == 8 && !kHasWideIntegers) report_missing_on_soc("a shift instruction on 64-bit lanes");
}

template <typename T, typename Distance>
void record_shift(Opcode code, uint8_t flags, Register& dst, RegisterId src, RegisterId distance, RegisterId mask) {
    check_shift_type<T>();
    static_assert(std::is_integral_v<Distance> && sizeof(Distance) == (sizeof(T) == 8 ? 4 : sizeof(T)),
                  "shift: the distances must be integers of the elements' size, or of 32 bits for 64-bit elements");
    const Operation shift = make_operation<T>(code, 0, flags);
    if constexpr (std::is_signed_v<Distance> && sizeof(T) != 8) {
        record_operation(shift, dst, src, distance, mask);
    } else {
        if constexpr (!kHasWideIntegers) report_missing_on_soc("a shift instruction with unsigned distances");
        // A 64-bit lane is assumed to take its distance from its low word: this mask zeroes the high one.
        const Register clamped = record_to_new_register(make_distance_clamp(sizeof(Distance)), distance, kNoRegister,
                                                        get_prefix_mask(sizeof(T), kVectorBytes), kMaxShiftDistance);
        record_operation(shift, dst, src, clamped.id, mask);
    }
}

}  // namespace davsim

#define DAVSIM_SHIFT(name, code)                                                                            \
    template <typename R, typename Distances, typename M = Mode_Unknown_Type>                               \
    void name(R& dst, const davsim::VectorOf<R>& src, Distances&& distances, const vector_bool& mask,       \
              M /*mode*/ = {}) {                                                                            \
        using namespace davsim;                                                                             \
        record_shift<LaneType<R>, LaneType<Distances>>(Opcode::code, get_mode_flags(M::value), dst, src.id, \
                                                       get_register_id(distances), mask.id);                \
    }                                                                                                       \
    template <typename R, typename Distance, typename M = Mode_Unknown_Type>                                \
    void name##s(R& dst, const davsim::VectorOf<R>& src, Distance distance, const vector_bool& mask,        \
                 M /*mode*/ = {}) {                                                                         \
        using namespace davsim;                                                                             \
        check_shift_type<LaneType<R>>();                                                                    \
        constexpr Operation kShift =                                                                        \
            make_operation<LaneType<R>>(Opcode::code, 0, get_mode_flags(M::value) | Operation::kScalar);    \
        record_operation(kShift, dst, src.id, kNoRegister, mask.id,                                         \
                         get_bits(static_cast<LaneType<R>>(clamp_shift_distance(distance))));               \
    }
DAVSIM_SHIFT(vshl, ShiftLeft)
DAVSIM_SHIFT(vshr, ShiftRight)
#undef DAVSIM_SHIFT
