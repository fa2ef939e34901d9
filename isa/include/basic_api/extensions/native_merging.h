// Instructions that preserve the destination's masked-off elements. The C++ API has the MERGING mode on every SoC, so
// for that API this extension only saves the second instruction of a merging cast (basic_api/reg/cast.h).
#pragma once

#include "basic_api/c/cast_forms.h"
#include "intrinsics/reg/arithmetic.h"

#define DAVSIM_MERGING_BINARY(name)                                                                   \
    template <typename R>                                                                             \
    void asc_##name##_merge(R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1, \
                            const vector_bool& mask) {                                                \
        v##name(dst, src0, src1, mask, MODE_MERGING);                                                 \
    }
#define DAVSIM_MERGING_CAST(name, To, From, rounding) \
    DAVSIM_C_POSITIONED_CAST(name##_merge, To, From, rounding, davsim::Operation::kMerging)
#define DAVSIM_SATURABLE_CAST(name, To, From, rounding)            \
    DAVSIM_MERGING_CAST(name, To, From, rounding)                  \
    DAVSIM_C_POSITIONED_CAST(name##_sat_merge, To, From, rounding, \
                             davsim::Operation::kMerging | davsim::Operation::kSaturate)
#define DAVSIM_EACH_ROUNDING(DECLARE, name, To, From) \
    DECLARE(name##_rn, To, From, NearestEven)         \
    DECLARE(name##_rna, To, From, NearestAway)        \
    DECLARE(name##_rd, To, From, Floor)               \
    DECLARE(name##_ru, To, From, Ceil)                \
    DECLARE(name##_rz, To, From, Truncate)

DAVSIM_MERGING_BINARY(add)
DAVSIM_MERGING_BINARY(max)
DAVSIM_MERGING_BINARY(min)
DAVSIM_C_GENERIC_CAST(asc_cast_merge, Mode_Merging_Type)
DAVSIM_EACH_ROUNDING(DAVSIM_MERGING_CAST, bfloat162e1m2x2, fp4x2_e1m2_t, bfloat16_t)
DAVSIM_EACH_ROUNDING(DAVSIM_MERGING_CAST, bfloat162e2m1x2, fp4x2_e2m1_t, bfloat16_t)
DAVSIM_EACH_ROUNDING(DAVSIM_SATURABLE_CAST, float2bfloat16, bfloat16_t, float)
DAVSIM_EACH_ROUNDING(DAVSIM_SATURABLE_CAST, float2half, half, float)
DAVSIM_EACH_ROUNDING(DAVSIM_SATURABLE_CAST, half2int4x2, int4x2_t, half)
DAVSIM_EACH_ROUNDING(DAVSIM_SATURABLE_CAST, half2int8, int8_t, half)
DAVSIM_SATURABLE_CAST(float2half_ro, half, float, Odd)
DAVSIM_SATURABLE_CAST(float2hif8_rna, hifloat8_t, float, NearestAway)
DAVSIM_SATURABLE_CAST(float2hif8_rh, hifloat8_t, float, Hybrid)
DAVSIM_SATURABLE_CAST(float2e4m3_rn, fp8_e4m3fn_t, float, NearestEven)
DAVSIM_SATURABLE_CAST(float2e5m2_rn, fp8_e5m2_t, float, NearestEven)
DAVSIM_SATURABLE_CAST(half2e4m3_rn, fp8_e4m3fn_t, half, NearestEven)
DAVSIM_SATURABLE_CAST(half2e5m2_rn, fp8_e5m2_t, half, NearestEven)
DAVSIM_SATURABLE_CAST(bfloat162e4m3_rn, fp8_e4m3fn_t, bfloat16_t, NearestEven)
DAVSIM_SATURABLE_CAST(bfloat162e5m2_rn, fp8_e5m2_t, bfloat16_t, NearestEven)

#undef DAVSIM_MERGING_BINARY
#undef DAVSIM_MERGING_CAST
#undef DAVSIM_SATURABLE_CAST
#undef DAVSIM_EACH_ROUNDING
