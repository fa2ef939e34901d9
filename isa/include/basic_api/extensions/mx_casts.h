// Direct casts between the 16-bit floating-point types and the types of MX data: FP8, FP4 and the E8M0 scale.
// `Cast` itself takes these pairs on a SoC with this extension (basic_api/cast_rules.h).
#pragma once

#include "basic_api/c/cast_forms.h"
#include "intrinsics/reg/extensions/mx_casts.h"
#include "simt_api/casts.h"

#define DAVSIM_SATURABLE_CAST(name, To, From, rounding)   \
    DAVSIM_C_POSITIONED_CAST(name, To, From, rounding, 0) \
    DAVSIM_C_POSITIONED_CAST(name##_sat, To, From, rounding, davsim::Operation::kSaturate)
DAVSIM_SATURABLE_CAST(half2e4m3_rn, fp8_e4m3fn_t, half, NearestEven)
DAVSIM_SATURABLE_CAST(half2e5m2_rn, fp8_e5m2_t, half, NearestEven)
DAVSIM_SATURABLE_CAST(bfloat162e4m3_rn, fp8_e4m3fn_t, bfloat16_t, NearestEven)
DAVSIM_SATURABLE_CAST(bfloat162e5m2_rn, fp8_e5m2_t, bfloat16_t, NearestEven)
DAVSIM_SATURABLE_CAST(bfloat162e8m0_ru, fp8_e8m0_t, bfloat16_t, Ceil)
DAVSIM_SATURABLE_CAST(bfloat162e8m0_rz, fp8_e8m0_t, bfloat16_t, Truncate)
DAVSIM_C_POSITIONED_CAST(e8m02bfloat16, bfloat16_t, fp8_e8m0_t, NearestEven, 0)
#undef DAVSIM_SATURABLE_CAST

#define DAVSIM_TO_E8M0(suffix, mode, saturate)                                          \
    inline float8_e8m0x2_t __bfloat1622fp8x2_e8m0_##suffix(bfloat16x2_t x) {            \
        return davsim::simt_cast<float8_e8m0x2_t, davsim::Rounding::mode>(x, saturate); \
    }
#define DAVSIM_TO_FLOAT4(format, suffix, mode)                                          \
    inline fp4x2_##format##_t __bfloat1622fp4x2_##format##_##suffix(bfloat16x2_t x) {   \
        return davsim::pack_float4_pair<fp4x2_##format##_t>(x, davsim::Rounding::mode); \
    }
#define DAVSIM_FLOAT4_CASTS(format)            \
    DAVSIM_TO_FLOAT4(format, rn, NearestEven)  \
    DAVSIM_TO_FLOAT4(format, rna, NearestAway) \
    DAVSIM_TO_FLOAT4(format, rd, Floor)        \
    DAVSIM_TO_FLOAT4(format, ru, Ceil)         \
    DAVSIM_TO_FLOAT4(format, rz, Truncate)     \
    inline bfloat16x2_t __fp4x2_##format##2bfloat162(fp4x2_##format##_t x) { return davsim::unpack_float4_pair(x); }
DAVSIM_TO_E8M0(ru, Ceil, false)
DAVSIM_TO_E8M0(ru_sat, Ceil, true)
DAVSIM_TO_E8M0(rz, Truncate, false)
DAVSIM_TO_E8M0(rz_sat, Truncate, true)
DAVSIM_FLOAT4_CASTS(e1m2)
DAVSIM_FLOAT4_CASTS(e2m1)
#undef DAVSIM_TO_E8M0
#undef DAVSIM_TO_FLOAT4
#undef DAVSIM_FLOAT4_CASTS

inline bfloat16x2_t __fp8x2_e8m02bfloat162(float8_e8m0x2_t x) {
    return davsim::simt_cast<bfloat16x2_t, davsim::Rounding::NearestEven>(x, false);
}
