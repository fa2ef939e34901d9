// Interleaving with one result: the first (LOWER) or the second (HIGHER) of the usual two.
#pragma once

#include "intrinsics/reg/elementwise.h"

namespace davsim {

inline void record_half_shuffle(uint32_t width, Shuffle kind, Register& dst, RegisterId src0, RegisterId src1) {
    dst = record_to_new_register(make_move_operation(Opcode::Move, width, kind), src0, src1);
}

constexpr Shuffle get_interleave_shuffle(HiloPart part) {
    return part == HiloPart::Lower ? Shuffle::ZipLow : Shuffle::ZipHigh;
}
constexpr Shuffle get_deinterleave_shuffle(HiloPart part) {
    return part == HiloPart::Lower ? Shuffle::Even : Shuffle::Odd;
}

}  // namespace davsim

#define DAVSIM_MASK_FORM(name, get_shuffle, bits)                                                               \
    template <typename Half>                                                                                    \
    void p##name##_b##bits(vector_bool& dst, const vector_bool& src0, const vector_bool& src1, Half /*half*/) { \
        davsim::record_half_shuffle(bits / 8, davsim::get_shuffle(Half::value), dst, src0.id, src1.id);         \
    }
#define DAVSIM_FORMS(name, get_shuffle)                                                                     \
    DAVSIM_MASK_FORM(name, get_shuffle, 8)                                                                  \
    DAVSIM_MASK_FORM(name, get_shuffle, 16)                                                                 \
    DAVSIM_MASK_FORM(name, get_shuffle, 32)                                                                 \
    template <typename R, typename Half>                                                                    \
    void v##name(R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1, Half /*half*/) { \
        using namespace davsim;                                                                             \
        DAVSIM_REQUIRE_TYPE(v##name, LaneType<R>, DAVSIM_LANE_TYPES);                                       \
        record_half_shuffle(sizeof(LaneType<R>), get_shuffle(Half::value), dst, src0.id, src1.id);          \
    }
DAVSIM_FORMS(intlvv2, get_interleave_shuffle)
DAVSIM_FORMS(dintlvv2, get_deinterleave_shuffle)
#undef DAVSIM_MASK_FORM
#undef DAVSIM_FORMS
