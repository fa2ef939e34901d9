// Fused multiply-adds with negated terms, and the precision argument of asc_exp.
#pragma once

#include "basic_api/reg/compute.h"
#include "intrinsics/reg/extensions/fused_forms.h"
#include "intrinsics/registers.h"

namespace AscendC::Reg {

#define DAVSIM_FUSED(Name, intrinsic)                                                            \
    template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U> \
    void Name(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {              \
        DAVSIM_CHECK_ELEMENT(Name, T, U);                                                        \
        DAVSIM_CHECK_MERGE(Name, U, mode);                                                       \
        intrinsic(dstReg, srcReg0, srcReg1, mask);                                               \
    }
// clang-format off
DAVSIM_FUSED(FusedMulSubDst, vfms)
DAVSIM_FUSED(FusedNegMulAddDst, vfnma)
DAVSIM_FUSED(FusedNegMulSubDst, vfnms)
DAVSIM_FUSED(MulDstSub, vmsub)
DAVSIM_FUSED(NegMulDstAdd, vnmadd)
DAVSIM_FUSED(NegMulDstSub, vnmsub)
// clang-format on
#undef DAVSIM_FUSED

}  // namespace AscendC::Reg

/// `src2` is the addend. It is taken by value, so the caller's register is unchanged.
#define DAVSIM_C_FORM(name, intrinsic)                                                                 \
    template <typename R>                                                                              \
    davsim::VectorOf<R> name(const R& src0, const davsim::VectorOf<R>& src1, davsim::VectorOf<R> src2, \
                             const vector_bool& mask) {                                                \
        intrinsic(src2, src0, src1, mask);                                                             \
        return src2;                                                                                   \
    }
DAVSIM_C_FORM(asc_fms, vfnms)
DAVSIM_C_FORM(asc_fnma, vfms)
DAVSIM_C_FORM(asc_fnms, vfnma)
#undef DAVSIM_C_FORM

/// With ASC_EXP_PRECISION_HIGH, the even and the odd elements are each computed in float.
template <typename Precision>
void asc_exp(vector_f16& dst, const vector_f16& src, const vector_bool& mask, Precision /*precision*/) {
    if constexpr (Precision::value == Precision::value_type::NORMAL) {
        vexp(dst, src, mask);
    } else {
        const vector_bool all = pset_b16(PAT_ALL);
        vector_f16 result, zero;
        const auto compute_part = [&](auto part, auto mode) {
            vector_f32 wide;
            vcvt(wide, src, all, part);
            vexp(wide, wide, all);
            vcvt(result, wide, all, ROUND_R, RS_ENABLE, part, mode);
        };
        compute_part(PART_EVEN, MODE_ZEROING);
        compute_part(PART_ODD, MODE_MERGING);
        vdup(zero, 0, all);
        vsel(dst, result, zero, mask);
    }
}
template <typename Precision, typename = typename Precision::value_type>
vector_f16 asc_exp(const vector_f16& src, const vector_bool& mask, Precision precision) {
    vector_f16 dst;
    asc_exp(dst, src, mask, precision);
    return dst;
}
