// The conversion built-ins of SIMT threads.
#pragma once

#include "intrinsics/extension_flags.h"
#include "intrinsics/simt/alu/floats.h"
#include "intrinsics/tags.h"

namespace davsim {

template <Rounding mode>
float round_to_integral(float x) {
    static_assert(mode < Rounding::Odd, "a cast to an integral value does not support this rounding mode");
    if constexpr (mode == Rounding::NearestEven) return rintf(x);
    else if constexpr (mode == Rounding::NearestAway) return roundf(x);
    else if constexpr (mode == Rounding::Truncate) return truncf(x);
    else return mode == Rounding::Floor ? floorf(x) : ceilf(x);
}

template <typename To, typename From>
To convert_scalar(From x, Rounding mode, bool saturate) {
    return from_bits<To>(davsim_convert_element(get_bits(x), get_dtype<From>(), get_dtype<To>(), mode, saturate));
}

/// The control register can override `saturate`.
template <typename To, Rounding mode, typename From>
To simt_cast(From x, bool saturate) {
    if constexpr (std::is_integral_v<To>) {
        return static_cast<To>(round_to_integral<mode>(x));
    } else if constexpr (std::is_integral_v<From> && sizeof(To) < 4) {
        // Rounding to odd first leaves the second rounding correct.
        return simt_cast<To, mode>(convert_scalar<float>(x, Rounding::Odd, false), saturate);
    } else {
        constexpr bool kNarrows =
            sizeof(To) < sizeof(From) || (std::is_same_v<To, half> && !std::is_same_v<From, half>);
        if (!kNarrows || (davsim_thread_control & ControlRegisters::kGlobalCastModes) != 0)
            saturate = sizeof(To) < 4 && (davsim_thread_control & ControlRegisters::kFloatsOverflow) == 0;
        if constexpr (std::is_same_v<To, From>) x = static_cast<To>(round_to_integral<mode>(x));
        if constexpr (mode == Rounding::NearestEven && sizeof(To) > 1 && sizeof(From) > 1) {
            if (!saturate) return static_cast<To>(static_cast<float>(x));
        }
        return convert_scalar<To>(x, mode, saturate);
    }
}

template <typename To, Rounding mode, typename From>
To simt_cast(ShortVector<From, 2> x, bool saturate) {
    using Element = decltype(To::x);
    return {simt_cast<Element, mode>(x.x, saturate), simt_cast<Element, mode>(x.y, saturate)};
}

/// The first element of `pair` takes the low four bits.
template <typename Packed>
Packed pack_float4_pair(bfloat16x2_t pair, Rounding mode) {
    return from_bits<Packed>(convert_scalar<Packed>(pair.x, mode, false).bits |
                             convert_scalar<Packed>(pair.y, mode, false).bits << 4U);
}

template <typename Packed>
bfloat16x2_t unpack_float4_pair(Packed packed) {
    return {convert_scalar<bfloat16_t>(packed, Rounding::NearestEven, false),
            convert_scalar<bfloat16_t>(from_bits<Packed>(packed.bits >> 4U), Rounding::NearestEven, false)};
}

constexpr Rounding convert_simt_rounding(ROUND mode) {
    constexpr Rounding kRoundings[] = {Rounding::NearestEven, Rounding::NearestAway, Rounding::Floor, Rounding::Ceil,
                                       Rounding::Truncate,    Rounding::Odd,         Rounding::Hybrid};
    return kRoundings[static_cast<int>(mode)];
}

template <typename To, ROUND mode, typename From>
To convert_builtin(From x, RoundingSaturation saturation) {
    constexpr Rounding kRounding = convert_simt_rounding(mode);
    constexpr bool kPacks = kIsOneOf<To, fp4x2_e1m2_t, fp4x2_e2m1_t>;
    constexpr bool kUnpacks = kIsOneOf<From, fp4x2_e1m2_t, fp4x2_e2m1_t>;
    if constexpr (!kHasMxCasts && (kPacks || kUnpacks || kIsOneOf<float8_e8m0x2_t, To, From>))
        report_missing_on_soc("SIMT casts of FP4 and E8M0");
    if constexpr (!kHasE6m2 && kIsOneOf<float8_e6m2x2_t, To, From>) report_missing_on_soc("SIMT casts of E6M2");
    if constexpr (kPacks) return pack_float4_pair<To>(x, kRounding);
    else if constexpr (kUnpacks) return unpack_float4_pair(x);
    else return simt_cast<To, kRounding>(x, saturation == RoundingSaturation::RS_ENABLE_VALUE);
}

}  // namespace davsim

#define DAVSIM_CVT(name, To, ...)                                                                                    \
    template <ROUND mode = ROUND::R, RoundingSaturation saturation = RoundingSaturation::RS_DISABLE_VALUE,           \
              typename From>                                                                                         \
    To name(From x) {                                                                                                \
        static_assert(davsim::kIsOneOf<From, __VA_ARGS__>, #name ": the source type must be one of: " #__VA_ARGS__); \
        return davsim::convert_builtin<To, mode>(x, saturation);                                                     \
    }
DAVSIM_CVT(__cvt_float, float, float, half, bfloat16_t, int32_t, uint32_t, int64_t, uint64_t)
DAVSIM_CVT(__cvt_half, half, float, half, bfloat16_t, int32_t, uint32_t)
DAVSIM_CVT(__cvt_bfloat16_t, bfloat16_t, float, half, bfloat16_t, int32_t, uint32_t)
DAVSIM_CVT(__cvt_int32_t, int32_t, float, half, bfloat16_t)
DAVSIM_CVT(__cvt_uint32_t, uint32_t, float, half, bfloat16_t)
DAVSIM_CVT(__cvt_int64_t, int64_t, float)
DAVSIM_CVT(__cvt_uint64_t, uint64_t, float)
DAVSIM_CVT(__cvt_float2, float2, half2, bfloat16x2_t, hifloat8x2_t, float8_e4m3x2_t, float8_e5m2x2_t)
DAVSIM_CVT(__cvt_half2, half2, float2, hifloat8x2_t)
DAVSIM_CVT(__cvt_bfloat16x2_t, bfloat16x2_t, float2)
DAVSIM_CVT(__cvt_hifloat8x2_t, hifloat8x2_t, float2, half2)
DAVSIM_CVT(__cvt_float8_e4m3x2_t, float8_e4m3x2_t, float2)
DAVSIM_CVT(__cvt_float8_e5m2x2_t, float8_e5m2x2_t, float2)
DAVSIM_CVT(__cvt_bfloat16x2, bfloat16x2_t, fp4x2_e1m2_t, fp4x2_e2m1_t, float8_e8m0x2_t, float8_e6m2x2_t)
DAVSIM_CVT(__cvt_float4_e1m2x2, fp4x2_e1m2_t, bfloat16x2_t)
DAVSIM_CVT(__cvt_float4_e2m1x2, fp4x2_e2m1_t, bfloat16x2_t)
DAVSIM_CVT(__cvt_float8_e8m0x2, float8_e8m0x2_t, bfloat16x2_t)
DAVSIM_CVT(__cvt_float8_e6m2x2, float8_e6m2x2_t, bfloat16x2_t)
#undef DAVSIM_CVT

template <ROUND mode = ROUND::R, RoundingSaturation saturation = RoundingSaturation::RS_DISABLE_VALUE>
bfloat16x2_t __rcp_cvt_bfloat16x2(float8_e6m2x2_t x) {
    static_assert(mode == ROUND::R, "__rcp_cvt_bfloat16x2: the rounding mode must be ROUND::R");
    if (!davsim::kHasE6m2) davsim::report_missing_on_soc("SIMT casts of E6M2");
    return {static_cast<bfloat16_t>(1 / static_cast<float>(x.x)), static_cast<bfloat16_t>(1 / static_cast<float>(x.y))};
}

static inline float2 __half22float2(half2 x) { return {x.x, x.y}; }
static inline half2 __float22half2_rz(float2 x) { return __cvt_half2<ROUND::Z>(x); }
