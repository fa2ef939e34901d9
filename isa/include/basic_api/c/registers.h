// The C API's calls that compute on registers. A call with a row in davsim/supported_forms.def checks its element type
// against that row, and any other relies on the check of its intrinsic.
#pragma once

#include "basic_api/c/cast_forms.h"
#include "basic_api/c/overloads.h"
#include "basic_api/c/types.h"
#include "basic_api/supported_forms.h"
#include "intrinsics/registers.h"

enum class asc_exp_precision : uint8_t { NORMAL, HIGH };
inline constexpr davsim::Tag<asc_exp_precision::NORMAL> ASC_EXP_PRECISION_NORMAL;
inline constexpr davsim::Tag<asc_exp_precision::HIGH> ASC_EXP_PRECISION_HIGH;

namespace davsim {

/// The integer type with `size` bytes.
template <size_t size, bool is_signed>
struct SizedInteger {
    using Unsigned = std::conditional_t<size == 1, uint8_t, std::conditional_t<size == 2, uint16_t, uint32_t>>;
    using Type = std::conditional_t<is_signed, std::make_signed_t<Unsigned>, Unsigned>;
};

/// The results of `vpack`, `vunpack` and `vcadd` for a source of type `R`, which for the first two may be a mask.
template <typename R, typename T = std::conditional_t<kIsVector<R>, LaneType<R>, uint16_t>>
using PackResult =
    std::conditional_t<kIsVector<R>, VectorRegister<typename SizedInteger<sizeof(T) / 2, false>::Type>, vector_bool>;
template <typename R, typename T = std::conditional_t<kIsVector<R>, LaneType<R>, uint16_t>>
using UnpackResult =
    std::conditional_t<kIsVector<R>, VectorRegister<typename SizedInteger<2 * sizeof(T), std::is_signed_v<T>>::Type>,
                       vector_bool>;
template <typename R>
using SumResult = std::conditional_t<kIsOneOf<LaneType<R>, DAVSIM_INT16>, UnpackResult<R>, VectorOf<R>>;

}  // namespace davsim

// In these macros, `R` is the register whose element type is checked, and the last arguments are the intrinsic's call.
#define DAVSIM_VECTOR const davsim::VectorOf<R>&
#define DAVSIM_SCALAR davsim::LaneType<R>
#define DAVSIM_MASK const vector_bool&
#define DAVSIM_CALL(name, parameters, ...)                   \
    template <typename R>                                    \
    void name parameters {                                   \
        DAVSIM_CHECK(C, name, element, davsim::LaneType<R>); \
        __VA_ARGS__;                                         \
    }
#define DAVSIM_UNARY_TO(name, ...) DAVSIM_CALL(name, (R & dst, DAVSIM_VECTOR src, DAVSIM_MASK mask), __VA_ARGS__)
#define DAVSIM_UNARY(name, ...) DAVSIM_UNARY_TO(name, __VA_ARGS__) DAVSIM_C_RETURNING(name, 2, davsim::RegisterOf<R>)
#define DAVSIM_BINARY_TO(name, Second, intrinsic) \
    DAVSIM_CALL(name, (R & dst, DAVSIM_VECTOR src0, Second src1, DAVSIM_MASK mask), intrinsic(dst, src0, src1, mask))
#define DAVSIM_BINARY(name, Second, intrinsic) \
    DAVSIM_BINARY_TO(name, Second, intrinsic) DAVSIM_C_RETURNING(name, 3, davsim::RegisterOf<R>)
/// A binary call that also takes masks.
#define DAVSIM_LOGIC(name, intrinsic, mask_intrinsic)                                          \
    inline void name(vector_bool& dst, DAVSIM_MASK src0, DAVSIM_MASK src1, DAVSIM_MASK mask) { \
        mask_intrinsic(dst, src0, src1, mask);                                                 \
    }                                                                                          \
    DAVSIM_BINARY(name, DAVSIM_VECTOR, intrinsic)
#define DAVSIM_SHIFT(name, intrinsic)                                               \
    template <typename R, typename Distance>                                        \
    void name(R& dst, DAVSIM_VECTOR src, const Distance& shift, DAVSIM_MASK mask) { \
        DAVSIM_CHECK(C, name, element, davsim::LaneType<R>);                        \
        intrinsic(dst, src, shift, mask);                                           \
    }                                                                               \
    DAVSIM_C_RETURNING(name, 3, davsim::VectorOf<R>)
#define DAVSIM_COMPARE(name, Second, intrinsic)                                          \
    DAVSIM_CALL(name, (vector_bool & dst, const R& src0, Second src1, DAVSIM_MASK mask), \
                intrinsic(dst, src0, src1, mask))                                        \
    DAVSIM_C_RETURNING(name, 3, vector_bool)
#define DAVSIM_COMPARISON(suffix)                              \
    DAVSIM_COMPARE(asc_##suffix, DAVSIM_VECTOR, vcmp_##suffix) \
    DAVSIM_COMPARE(asc_##suffix##_scalar, DAVSIM_SCALAR, vcmps_##suffix)
#define DAVSIM_REDUCTION(name, Result, intrinsic)                                                           \
    DAVSIM_CALL(name, (davsim::Result<R> & dst, const R& src, DAVSIM_MASK mask), intrinsic(dst, src, mask)) \
    DAVSIM_C_RETURNING(name, 2, davsim::Result<R>)
#define DAVSIM_CARRY(name, intrinsic)                                                                         \
    template <typename R>                                                                                     \
    void name(vector_bool& carry, R& dst, DAVSIM_VECTOR src0, DAVSIM_VECTOR src1, DAVSIM_MASK mask) {         \
        intrinsic(carry, dst, src0, src1, mask);                                                              \
    }                                                                                                         \
    DAVSIM_CALL(name##c,                                                                                      \
                (vector_bool & carry, R & dst, DAVSIM_VECTOR src0, DAVSIM_VECTOR src1, DAVSIM_MASK carry_src, \
                 DAVSIM_MASK mask),                                                                           \
                intrinsic##s(carry, dst, src0, src1, carry_src, mask))
/// A call with no row, whose arguments are the intrinsic's but for the trailing tags.
#define DAVSIM_TAGGED(name, count, intrinsic, ...)                                             \
    template <typename... Arguments, std::enable_if_t<sizeof...(Arguments) == count, int> = 0> \
    void name(Arguments&&... arguments) {                                                      \
        intrinsic(arguments..., __VA_ARGS__);                                                  \
    }
#define DAVSIM_RESIZE(name, Result, intrinsic, half)                                      \
    inline void name(vector_bool& dst, DAVSIM_MASK src) { p##intrinsic(dst, src, half); } \
    template <typename R, typename Source>                                                \
    void name(R& dst, const Source& src) {                                                \
        v##intrinsic(dst, src, half);                                                     \
    }                                                                                     \
    DAVSIM_C_RETURNING(name, 1, davsim::Result<R>)
#define DAVSIM_RANGE(name, order)                                             \
    DAVSIM_CALL(name, (R & dst, DAVSIM_SCALAR value), vci(dst, value, order)) \
    template <typename T>                                                     \
    davsim::VectorRegister<T> name(T value) {                                 \
        davsim::VectorRegister<T> dst;                                        \
        name(dst, value);                                                     \
        return dst;                                                           \
    }
#define DAVSIM_MASK_SHUFFLE(name, intrinsic)                                                     \
    inline void name(vector_bool& dst0, vector_bool& dst1, DAVSIM_MASK src0, DAVSIM_MASK src1) { \
        intrinsic(dst0, dst1, src0, src1);                                                       \
    }
#define DAVSIM_BY_WIDTH(bits)                                                                               \
    inline vector_bool asc_update_mask_b##bits(uint32_t& count) { return plt_b##bits(count, POST_UPDATE); } \
    DAVSIM_C_ALIAS(asc_create_mask_b##bits, pset_b##bits)                                                   \
    DAVSIM_MASK_SHUFFLE(asc_intlv_b##bits, pintlv_b##bits)                                                  \
    DAVSIM_MASK_SHUFFLE(asc_deintlv_b##bits, pdintlv_b##bits)                                               \
    DAVSIM_UNSQUEEZE(u##bits) DAVSIM_UNSQUEEZE(s##bits)
#define DAVSIM_UNSQUEEZE(suffix)                                      \
    inline vector_##suffix asc_unsqueeze_##suffix(DAVSIM_MASK mask) { \
        vector_##suffix dst;                                          \
        vusqz(dst, mask);                                             \
        return dst;                                                   \
    }

// An intrinsic without a mode argument zeroes the masked-off lanes, like MODE_ZEROING.
// clang-format off
DAVSIM_UNARY(asc_abs, vabs(dst, src, mask))
DAVSIM_UNARY(asc_neg, vneg(dst, src, mask))
DAVSIM_UNARY(asc_relu, vrelu(dst, src, mask))
DAVSIM_UNARY(asc_exp, vexp(dst, src, mask))
DAVSIM_UNARY(asc_sqrt, vsqrt(dst, src, mask))
DAVSIM_UNARY_TO(asc_ln, vln(dst, src, mask))
DAVSIM_C_ALIAS(asc_log, asc_ln)
DAVSIM_UNARY(asc_rint, vtrc(dst, src, ROUND_R, mask))
DAVSIM_UNARY(asc_round, vtrc(dst, src, ROUND_A, mask))
DAVSIM_UNARY(asc_floor, vtrc(dst, src, ROUND_F, mask))
DAVSIM_UNARY(asc_ceil, vtrc(dst, src, ROUND_C, mask))
DAVSIM_UNARY(asc_trunc, vtrc(dst, src, ROUND_Z, mask))

DAVSIM_BINARY(asc_add, DAVSIM_VECTOR, vadd)
DAVSIM_BINARY(asc_sub, DAVSIM_VECTOR, vsub)
DAVSIM_BINARY(asc_mul, DAVSIM_VECTOR, vmul)
DAVSIM_BINARY(asc_div, DAVSIM_VECTOR, vdiv)
DAVSIM_BINARY(asc_max, DAVSIM_VECTOR, vmax)
DAVSIM_BINARY(asc_min, DAVSIM_VECTOR, vmin)
DAVSIM_BINARY(asc_prelu, DAVSIM_VECTOR, vprelu)
DAVSIM_BINARY(asc_abs_sub, DAVSIM_VECTOR, vabsdif)
DAVSIM_BINARY(asc_add_scalar, DAVSIM_SCALAR, vadds)
DAVSIM_BINARY(asc_mul_scalar, DAVSIM_SCALAR, vmuls)
DAVSIM_BINARY(asc_max_scalar, DAVSIM_SCALAR, vmaxs)
DAVSIM_BINARY(asc_min_scalar, DAVSIM_SCALAR, vmins)
DAVSIM_BINARY(asc_leakyrelu, DAVSIM_SCALAR, vlrelu)
DAVSIM_BINARY_TO(asc_madd, DAVSIM_VECTOR, vmadd)
DAVSIM_BINARY_TO(asc_axpy, DAVSIM_SCALAR, vaxpy)
DAVSIM_TAGGED(asc_mula, 4, vmula, MODE_ZEROING)
DAVSIM_CARRY(asc_add, vaddc)
DAVSIM_CARRY(asc_sub, vsubc)
DAVSIM_CALL(asc_mull, (R& low, davsim::VectorOf<R>& high, DAVSIM_VECTOR src0, DAVSIM_VECTOR src1, DAVSIM_MASK mask),
            vmull(low, high, src0, src1, mask))

template <typename R, typename Source>
void asc_exp_sub(R& dst, const Source& src0, const davsim::VectorOf<Source>& src1, DAVSIM_MASK mask) {
    DAVSIM_CHECK(C, asc_exp_sub, element, davsim::LaneType<R>);
    vexpdif(dst, src0, src1, mask, PART_EVEN);
}
DAVSIM_C_RETURNING(asc_exp_sub, 3, davsim::VectorOf<R>)
DAVSIM_TAGGED(asc_exp_sub_v2, 4, vexpdif, PART_ODD)
DAVSIM_TAGGED(asc_muls, 4, vmulscvt, PART_EVEN)
DAVSIM_TAGGED(asc_muls_v2, 4, vmulscvt, PART_ODD)

template <asc_position_mode position>
void asc_exp_sub_half2float(vector_f32& dst, const vector_f16& src0, const vector_f16& src1, DAVSIM_MASK mask,
                            std::integral_constant<asc_position_mode, position> /*src_pos*/) {
    vexpdif(dst, src0, src1, mask, davsim::Tag<davsim::convert_mode(position)>());
}
DAVSIM_C_RETURNING(asc_exp_sub_half2float, 4, vector_f32)

template <asc_position_mode position>
void asc_mul_scalar_float2half_rn(vector_f16& dst, const vector_f32& src, float value, DAVSIM_MASK mask,
                                  std::integral_constant<asc_position_mode, position> /*dst_pos*/) {
    vmulscvt(dst, src, value, mask, davsim::Tag<davsim::convert_mode(position)>());
}
DAVSIM_C_RETURNING(asc_mul_scalar_float2half_rn, 4, vector_f16)

/// `src2` is the addend. It is taken by value, so the caller's register is unchanged.
template <typename R>
davsim::VectorOf<R> asc_fma(const R& src0, DAVSIM_VECTOR src1, davsim::VectorOf<R> src2, DAVSIM_MASK mask) {
    DAVSIM_REQUIRE_TYPE(asc_fma, davsim::LaneType<R>, DAVSIM_FLOATS);
    vmula(src2, src0, src1, mask);
    return src2;
}

inline void asc_not(vector_bool& dst, DAVSIM_MASK src, DAVSIM_MASK mask) { pnot(dst, src, mask); }
DAVSIM_UNARY(asc_not, vnot(dst, src, mask))
DAVSIM_LOGIC(asc_and, vand, pand)
DAVSIM_LOGIC(asc_or, vor, por)
DAVSIM_LOGIC(asc_xor, vxor, pxor)
DAVSIM_LOGIC(asc_select, vsel, psel)
DAVSIM_SHIFT(asc_shiftleft, vshl)
DAVSIM_SHIFT(asc_shiftright, vshr)
DAVSIM_SHIFT(asc_shiftleft_scalar, vshls)
DAVSIM_SHIFT(asc_shiftright_scalar, vshrs)
DAVSIM_COMPARISON(eq) DAVSIM_COMPARISON(ne) DAVSIM_COMPARISON(lt)
DAVSIM_COMPARISON(le) DAVSIM_COMPARISON(gt) DAVSIM_COMPARISON(ge)

DAVSIM_REDUCTION(asc_reduce_sum, SumResult, vcadd)
DAVSIM_REDUCTION(asc_reduce_max, VectorOf, vcmax)
DAVSIM_REDUCTION(asc_reduce_min, VectorOf, vcmin)
DAVSIM_REDUCTION(asc_reduce_sum_datablock, SumResult, vcgadd)
DAVSIM_REDUCTION(asc_reduce_max_datablock, VectorOf, vcgmax)
DAVSIM_REDUCTION(asc_reduce_min_datablock, VectorOf, vcgmin)
DAVSIM_REDUCTION(asc_pair_reduce_sum, VectorOf, vcpadd)
DAVSIM_TAGGED(asc_frequency_histogram_bin0, 3, dhistv2, Bin_N0)
DAVSIM_TAGGED(asc_frequency_histogram_bin1, 3, dhistv2, Bin_N1)
DAVSIM_TAGGED(asc_cumulative_histogram_bin0, 3, chistv2, Bin_N0)
DAVSIM_TAGGED(asc_cumulative_histogram_bin1, 3, chistv2, Bin_N1)

DAVSIM_UNARY_TO(asc_copy, vmov(dst, src, mask))
inline void asc_copy(vector_bool& dst, DAVSIM_MASK src) { pmov(dst, src); }
inline void asc_copy(vector_bool& dst, DAVSIM_MASK src, DAVSIM_MASK mask) { pmov(dst, src, mask); }
template <typename R>
void asc_copy(vector_bool& dst, const R& src, int16_t part) { movvp(dst, src, part); }
template <typename R, typename... Mask>
davsim::RegisterOf<R> asc_mask(const R& src, const Mask&... mask) {
    davsim::RegisterOf<R> dst;
    asc_copy(dst, src, mask...);
    return dst;
}
template <typename R>
vector_bool asc_extract_mask(const R& src, int16_t part) {
    vector_bool dst;
    movvp(dst, src, part);
    return dst;
}

DAVSIM_UNARY(asc_duplicate, vdup(dst, src, mask, POS_LOWEST))
DAVSIM_TAGGED(asc_duplicate_merge, 3, vdup, POS_LOWEST, MODE_MERGING)
DAVSIM_TAGGED(asc_duplicate_highest, 3, vdup, POS_HIGHEST, MODE_ZEROING)
DAVSIM_TAGGED(asc_duplicate_highest_merge, 3, vdup, POS_HIGHEST, MODE_MERGING)
DAVSIM_TAGGED(asc_duplicate_scalar_merge, 3, vdup, MODE_MERGING)
DAVSIM_CALL(asc_duplicate_scalar, (R& dst, DAVSIM_SCALAR value), vbr(dst, value))
DAVSIM_CALL(asc_duplicate_scalar, (R& dst, DAVSIM_SCALAR value, DAVSIM_MASK mask), vdup(dst, value, mask))
template <typename T, typename... Mask, std::enable_if_t<!davsim::kIsVector<T>, int> = 0>
davsim::VectorRegister<T> asc_duplicate_scalar(T value, const Mask&... mask) {
    davsim::VectorRegister<T> dst;
    asc_duplicate_scalar(dst, value, mask...);
    return dst;
}
DAVSIM_RANGE(asc_arange, INC_ORDER)
DAVSIM_RANGE(asc_arange_descend, DEC_ORDER)

DAVSIM_CALL(asc_intlv, (R& dst0, davsim::VectorOf<R>& dst1, DAVSIM_VECTOR src0, DAVSIM_VECTOR src1),
            vintlv(dst0, dst1, src0, src1))
DAVSIM_CALL(asc_deintlv, (R& dst0, davsim::VectorOf<R>& dst1, DAVSIM_VECTOR src0, DAVSIM_VECTOR src1),
            vdintlv(dst0, dst1, src0, src1))
DAVSIM_UNARY(asc_squeeze, vsqz(dst, src, mask))
DAVSIM_UNARY_TO(asc_squeeze_with_status, vsqz(dst, src, mask, MODE_STORED))
DAVSIM_C_ALIAS(asc_squeeze_v2, asc_squeeze_with_status)
DAVSIM_CALL(asc_unsqueeze, (R& dst, DAVSIM_MASK mask), vusqz(dst, mask))
DAVSIM_RESIZE(asc_pack_to_low, PackResult, pack, LOWER)
DAVSIM_RESIZE(asc_pack_to_high, PackResult, pack, HIGHER)
DAVSIM_RESIZE(asc_unpack_lower, UnpackResult, unpack, LOWER)
DAVSIM_RESIZE(asc_unpack_upper, UnpackResult, unpack, HIGHER)
DAVSIM_C_ALIAS(asc_pack, asc_pack_to_low)
DAVSIM_C_ALIAS(asc_pack_v2, asc_pack_to_high)

DAVSIM_BY_WIDTH(8) DAVSIM_BY_WIDTH(16) DAVSIM_BY_WIDTH(32)
inline vector_bool asc_get_mask_spr_b16() { return movp_b16(); }
inline vector_bool asc_get_mask_spr_b32() { return movp_b32(); }
// clang-format on

#undef DAVSIM_VECTOR
#undef DAVSIM_SCALAR
#undef DAVSIM_MASK
#undef DAVSIM_CALL
#undef DAVSIM_UNARY_TO
#undef DAVSIM_UNARY
#undef DAVSIM_BINARY_TO
#undef DAVSIM_BINARY
#undef DAVSIM_LOGIC
#undef DAVSIM_SHIFT
#undef DAVSIM_COMPARE
#undef DAVSIM_COMPARISON
#undef DAVSIM_REDUCTION
#undef DAVSIM_CARRY
#undef DAVSIM_TAGGED
#undef DAVSIM_RESIZE
#undef DAVSIM_RANGE
#undef DAVSIM_MASK_SHUFFLE
#undef DAVSIM_BY_WIDTH
#undef DAVSIM_UNSQUEEZE
