// Casts of E6M2, the base scale of HiF4 data: an unsigned number with six exponent bits and two fraction bits.
// `Cast` itself takes the type on a SoC with this extension (basic_api/cast_rules.h).
#pragma once

#include "basic_api/c/cast_forms.h"
#include "basic_api/c/overloads.h"
#include "basic_api/reg/cast.h"
#include "basic_api/tensor/call.h"
#include "intrinsics/reg/extensions/e6m2.h"
#include "simt_api/casts.h"

namespace AscendC {

template <typename T, typename U>
void ReciprocalCast(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {
    using namespace davsim;
    static_assert(std::is_same_v<T, bfloat16_t> && std::is_same_v<U, fp8_e6m2_t>,
                  "ReciprocalCast converts only from fp8_e6m2_t to bfloat16_t");
    issue_tensor_call({make_operation<T>(Opcode::Cast), make_operation<T>(Opcode::Reciprocal, 0, Operation::kPaired)},
                      make_count_extent(count), make_tensor_operand(dst), make_tensor_operand(src));
}

namespace Reg {

template <typename T = DefaultType, typename U = DefaultType, const CastTrait& trait = castTrait, typename S,
          typename V>
void ReciprocalCast(S& dstReg, const V& srcReg, const MaskReg& mask) {
    constexpr RegLayout kLayout = trait.layoutMode;
    static_assert(kLayout == RegLayout::ZERO || kLayout == RegLayout::ONE,
                  "ReciprocalCast needs RegLayout ZERO or ONE");
    static_assert(trait.mrgMode == MaskMergeMode::ZEROING, "ReciprocalCast has only the ZEROING mode");
    static_assert(std::is_same_v<davsim::Element<S>, bfloat16_t> && std::is_same_v<davsim::Element<V>, fp8_e6m2_t>,
                  "ReciprocalCast converts only from fp8_e6m2_t to bfloat16_t");
    vcvt_rcpe6m22bf16(dstReg, srcReg, mask, davsim::Tag<static_cast<Part>(kLayout)>());
}

}  // namespace Reg
}  // namespace AscendC

template <typename Position>
void asc_rcpe6m22bfloat16(vector_bf16& dst, const vector_f8e6m2& src, const vector_bool& mask, Position /*position*/) {
    vcvt_rcpe6m22bf16(dst, src, mask, davsim::IntrinsicTag<Position>());
}
DAVSIM_C_RETURNING(asc_rcpe6m22bfloat16, 3, vector_bf16)
DAVSIM_C_POSITIONED_CAST(bfloat162e6m2_rn, fp8_e6m2_t, bfloat16_t, NearestEven, 0)
DAVSIM_C_POSITIONED_CAST(e6m22bfloat16, bfloat16_t, fp8_e6m2_t, NearestEven, 0)

inline float8_e6m2x2_t __bfloat1622fp8x2_e6m2_rn(bfloat16x2_t x) {
    return davsim::simt_cast<float8_e6m2x2_t, davsim::Rounding::NearestEven>(x, false);
}

inline bfloat16x2_t __fp8x2_e6m22bfloat162(float8_e6m2x2_t x) {
    return davsim::simt_cast<bfloat16x2_t, davsim::Rounding::NearestEven>(x, false);
}

inline bfloat16x2_t __rcp_fp8x2_e6m22bfloat162(float8_e6m2x2_t x) { return __rcp_cvt_bfloat16x2(x); }
