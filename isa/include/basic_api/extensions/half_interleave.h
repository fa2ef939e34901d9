// Interleave and DeInterleave with one result: the first (LOWEST) or the second (HIGHEST) of the usual two.
#pragma once

#include "basic_api/c/overloads.h"
#include "basic_api/reg/rearrange.h"
#include "intrinsics/reg/extensions/half_interleave.h"

namespace davsim {

/// `T` gives the element width when `R` is a mask.
template <typename T, typename R>
void record_tensor_half_shuffle(Shuffle kind, R& dst, const R& src0, const R& src1) {
    uint32_t width = sizeof(T);
    if constexpr (!std::is_same_v<R, AscendC::Reg::MaskReg>) {
        static_assert(kLaneBytes<R> < 8, "64-bit elements need RegTraitNumTwo");
        width = kLaneBytes<R>;
    }
    for (uint32_t i = 0; i < kRegistersPerTensor<R>; ++i)
        record_half_shuffle(width, kind, get_register(dst, i), get_register(src0, i).id, get_register(src1, i).id);
}

}  // namespace davsim

namespace AscendC::Reg {

template <typename T = DefaultType, HighLowPart part, typename U>
void Interleave(U& dstReg, const U& srcReg0, const U& srcReg1) {
    // For two-register tensors the vendor's library ignores `part`.
    constexpr HiloPart kPart = davsim::kIsSplit<U> ? HiloPart::Lower : static_cast<HiloPart>(part);
    davsim::record_tensor_half_shuffle<T>(davsim::get_interleave_shuffle(kPart), dstReg, srcReg0, srcReg1);
}

template <typename T = DefaultType, HighLowPart part, typename U>
void DeInterleave(U& dstReg, const U& srcReg0, const U& srcReg1) {
    constexpr HiloPart kPart = davsim::kIsSplit<U> ? HiloPart::Lower : static_cast<HiloPart>(part);
    davsim::record_tensor_half_shuffle<T>(davsim::get_deinterleave_shuffle(kPart), dstReg, srcReg0, srcReg1);
}

}  // namespace AscendC::Reg

#define DAVSIM_MASK_FORM(name, intrinsic, half)                                            \
    inline void name(vector_bool& dst, const vector_bool& src0, const vector_bool& src1) { \
        intrinsic(dst, src0, src1, half);                                                  \
    }                                                                                      \
    DAVSIM_C_RETURNING(name, 2, vector_bool)
#define DAVSIM_C_FORMS(name, intrinsic, half)                                             \
    template <typename R>                                                                 \
    void name(R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1) { \
        v##intrinsic(dst, src0, src1, half);                                              \
    }                                                                                     \
    DAVSIM_C_RETURNING(name, 2, davsim::VectorOf<R>)                                      \
    DAVSIM_MASK_FORM(name##_b8, p##intrinsic##_b8, half)                                  \
    DAVSIM_MASK_FORM(name##_b16, p##intrinsic##_b16, half)                                \
    DAVSIM_MASK_FORM(name##_b32, p##intrinsic##_b32, half)
DAVSIM_C_FORMS(asc_intlv_half_low, intlvv2, LOWER)
DAVSIM_C_FORMS(asc_intlv_half_high, intlvv2, HIGHER)
DAVSIM_C_FORMS(asc_deintlv_even, dintlvv2, LOWER)
DAVSIM_C_FORMS(asc_deintlv_odd, dintlvv2, HIGHER)
#undef DAVSIM_MASK_FORM
#undef DAVSIM_C_FORMS
