// Conversions of E8M0, the scale of MX data. With this extension `vcvt` also converts 16-bit floats to FP8.
#pragma once

#include "intrinsics/reg/convert.h"

DAVSIM_NAMED_CAST(bf162e8m0, fp8_e8m0_t, bfloat16_t)
DAVSIM_NAMED_CAST(e8m02bf16, bfloat16_t, fp8_e8m0_t)
