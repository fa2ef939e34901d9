// Conversions of E6M2, the base scale of HiF4 data.
#pragma once

#include "intrinsics/reg/convert.h"

DAVSIM_NAMED_CAST(bf162e6m2, fp8_e6m2_t, bfloat16_t)
DAVSIM_NAMED_CAST(e6m22bf16, bfloat16_t, fp8_e6m2_t)

/// Converts each selected element, and takes its reciprocal.
template <typename Half>
void vcvt_rcpe6m22bf16(vector_bf16& dst, const vector_f8e6m2& src, const vector_bool& mask, Half part) {
    using namespace davsim;
    vector_bf16 widened;
    vcvt_e6m22bf16(widened, src, mask, part);
    const Register result_mask = make_cast_result_mask(mask.id, 1, 2, static_cast<uint32_t>(Half::value));
    record_operation(make_operation<bfloat16_t>(Opcode::Reciprocal, 0, Operation::kPaired), dst, widened.id,
                     kNoRegister, result_mask.id);
}
