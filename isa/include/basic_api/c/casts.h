// The C API's casts. A name consists of the two types, the rounding mode, `sat`, and the position within a wide lane.
#pragma once

#include "basic_api/c/cast_forms.h"
#include "intrinsics/core/scalar.h"

DAVSIM_C_GENERIC_CAST(asc_cast, Mode_Zeroing_Type)

// The scalar unit's casts.
inline half asc_float2half_ro(float value) { return conv_f322f16o(value); }
inline int32_t asc_float2int32_rn(float value) { return conv_f322s32r(value); }
inline int32_t asc_float2int32_rna(float value) { return conv_f322s32a(value); }
inline int32_t asc_float2int32_rd(float value) { return conv_f322s32f(value); }
inline int32_t asc_float2int32_ru(float value) { return conv_f322s32c(value); }

// Each macro appends one component to the name and invokes the next macro.
#define DAVSIM_PARTS_1(name, ...) DAVSIM_C_CAST(name, __VA_ARGS__, 0)
#define DAVSIM_PARTS_2(name, ...) DAVSIM_PARTS_1(name, __VA_ARGS__) DAVSIM_C_CAST(name##_v2, __VA_ARGS__, 1)
#define DAVSIM_PARTS_4(name, ...) \
    DAVSIM_PARTS_2(name, __VA_ARGS__) DAVSIM_C_CAST(name##_v3, __VA_ARGS__, 2) DAVSIM_C_CAST(name##_v4, __VA_ARGS__, 3)
#define DAVSIM_WRAP(name, To, From, rounding, parts) DAVSIM_PARTS_##parts(name, To, From, rounding, 0)
#define DAVSIM_BOTH(name, To, From, rounding, parts) \
    DAVSIM_WRAP(name, To, From, rounding, parts)     \
    DAVSIM_PARTS_##parts(name##_sat, To, From, rounding, davsim::Operation::kSaturate)
#define DAVSIM_EXACT(name, To, From, overflow, parts) DAVSIM_##overflow(name, To, From, NearestEven, parts)

// clang-format off
#define DAVSIM_ROUNDED(name, To, From, overflow, parts) \
    DAVSIM_##overflow(name##_rn, To, From, NearestEven, parts) \
    DAVSIM_##overflow(name##_rna, To, From, NearestAway, parts) \
    DAVSIM_##overflow(name##_rd, To, From, Floor, parts) \
    DAVSIM_##overflow(name##_ru, To, From, Ceil, parts) \
    DAVSIM_##overflow(name##_rz, To, From, Truncate, parts)

DAVSIM_ROUNDED(half2bfloat16, bfloat16_t, half, WRAP, 1)
DAVSIM_ROUNDED(int162half, half, int16_t, WRAP, 1)
DAVSIM_ROUNDED(int322float, float, int32_t, WRAP, 1)
DAVSIM_ROUNDED(half2int32, int32_t, half, WRAP, 2)
DAVSIM_ROUNDED(int642float, float, int64_t, WRAP, 2)
DAVSIM_ROUNDED(bfloat162e1m2x2, fp4x2_e1m2_t, bfloat16_t, WRAP, 4)
DAVSIM_ROUNDED(bfloat162e2m1x2, fp4x2_e2m1_t, bfloat16_t, WRAP, 4)
DAVSIM_ROUNDED(bfloat162half, half, bfloat16_t, BOTH, 1)
DAVSIM_ROUNDED(float2int32, int32_t, float, BOTH, 1)
DAVSIM_ROUNDED(half2int16, int16_t, half, BOTH, 1)
DAVSIM_ROUNDED(bfloat162int32, int32_t, bfloat16_t, BOTH, 2)
DAVSIM_ROUNDED(float2bfloat16, bfloat16_t, float, BOTH, 2)
DAVSIM_ROUNDED(float2half, half, float, BOTH, 2)
DAVSIM_ROUNDED(float2int16, int16_t, float, BOTH, 2)
DAVSIM_ROUNDED(float2int64, int64_t, float, BOTH, 2)
DAVSIM_ROUNDED(half2int8, int8_t, half, BOTH, 2)
DAVSIM_ROUNDED(half2uint8, uint8_t, half, BOTH, 2)
DAVSIM_ROUNDED(half2int4x2, int4x2_t, half, BOTH, 4)
DAVSIM_BOTH(float2half_ro, half, float, Odd, 2)
DAVSIM_BOTH(float2e4m3_rn, fp8_e4m3fn_t, float, NearestEven, 4)
DAVSIM_BOTH(float2e5m2_rn, fp8_e5m2_t, float, NearestEven, 4)
DAVSIM_BOTH(float2hif8_rna, hifloat8_t, float, NearestAway, 4)
DAVSIM_BOTH(float2hif8_rh, hifloat8_t, float, Hybrid, 4)
DAVSIM_BOTH(half2hif8_rna, hifloat8_t, half, NearestAway, 2)
DAVSIM_BOTH(half2hif8_rh, hifloat8_t, half, Hybrid, 2)
DAVSIM_EXACT(bfloat162float, float, bfloat16_t, WRAP, 2)
DAVSIM_EXACT(half2float, float, half, WRAP, 2)
DAVSIM_EXACT(hif82half, half, hifloat8_t, WRAP, 2)
DAVSIM_EXACT(int162float, float, int16_t, WRAP, 2)
DAVSIM_EXACT(int162int32, int32_t, int16_t, WRAP, 2)
DAVSIM_EXACT(int162uint32, uint32_t, int16_t, WRAP, 2)
DAVSIM_EXACT(int322int64, int64_t, int32_t, WRAP, 2)
DAVSIM_EXACT(int82half, half, int8_t, WRAP, 2)
DAVSIM_EXACT(int82int16, int16_t, int8_t, WRAP, 2)
DAVSIM_EXACT(uint162uint32, uint32_t, uint16_t, WRAP, 2)
DAVSIM_EXACT(uint82half, half, uint8_t, WRAP, 2)
DAVSIM_EXACT(uint82uint16, uint16_t, uint8_t, WRAP, 2)
DAVSIM_EXACT(e1m2x22bfloat16, bfloat16_t, fp4x2_e1m2_t, WRAP, 4)
DAVSIM_EXACT(e2m1x22bfloat16, bfloat16_t, fp4x2_e2m1_t, WRAP, 4)
DAVSIM_EXACT(e4m32float, float, fp8_e4m3fn_t, WRAP, 4)
DAVSIM_EXACT(e5m22float, float, fp8_e5m2_t, WRAP, 4)
DAVSIM_EXACT(hif82float, float, hifloat8_t, WRAP, 4)
DAVSIM_EXACT(int4x22bfloat16, bfloat16_t, int4x2_t, WRAP, 4)
DAVSIM_EXACT(int4x22half, half, int4x2_t, WRAP, 4)
DAVSIM_EXACT(int4x22int16, int16_t, int4x2_t, WRAP, 4)
DAVSIM_EXACT(int82int32, int32_t, int8_t, WRAP, 4)
DAVSIM_EXACT(uint82uint32, uint32_t, uint8_t, WRAP, 4)
DAVSIM_EXACT(int162uint8, uint8_t, int16_t, BOTH, 2)
DAVSIM_EXACT(int322int16, int16_t, int32_t, BOTH, 2)
DAVSIM_EXACT(int322uint16, uint16_t, int32_t, BOTH, 2)
DAVSIM_EXACT(int642int32, int32_t, int64_t, BOTH, 2)
DAVSIM_EXACT(uint162uint8, uint8_t, uint16_t, BOTH, 2)
DAVSIM_EXACT(uint322int16, int16_t, uint32_t, BOTH, 2)
DAVSIM_EXACT(uint322uint16, uint16_t, uint32_t, BOTH, 2)
DAVSIM_EXACT(int322uint8, uint8_t, int32_t, BOTH, 4)
DAVSIM_EXACT(uint322uint8, uint8_t, uint32_t, BOTH, 4)
// clang-format on

#undef DAVSIM_PARTS_1
#undef DAVSIM_PARTS_2
#undef DAVSIM_PARTS_4
#undef DAVSIM_WRAP
#undef DAVSIM_BOTH
#undef DAVSIM_EXACT
#undef DAVSIM_ROUNDED
