// Element-wise arithmetic and comparisons.
#pragma once

#include "intrinsics/reg/elementwise.h"

DAVSIM_UNARY_INTRINSIC(vabs, Abs, int8_t, int16_t, int32_t, half, float)
DAVSIM_UNARY_INTRINSIC(vneg, Neg, int8_t, int16_t, int32_t, half, float)
DAVSIM_UNARY_INTRINSIC(vrelu, Relu, int32_t, half, float)
DAVSIM_UNARY_INTRINSIC(vexp, Exp, half, float)
DAVSIM_UNARY_INTRINSIC(vln, Ln, half, float)
DAVSIM_UNARY_INTRINSIC(vsqrt, Sqrt, half, float)

DAVSIM_BINARY_INTRINSIC(vadd, Add, DAVSIM_LANE_NUMBERS)
DAVSIM_BINARY_INTRINSIC(vsub, Sub, DAVSIM_LANE_NUMBERS)
DAVSIM_BINARY_INTRINSIC(vmul, Mul, DAVSIM_INT16, DAVSIM_INT32, DAVSIM_FLOATS)
DAVSIM_BINARY_INTRINSIC(vdiv, Div, DAVSIM_INT16, DAVSIM_INT32, half, float)
DAVSIM_BINARY_INTRINSIC(vmax, Max, DAVSIM_LANE_NUMBERS)
DAVSIM_BINARY_INTRINSIC(vmin, Min, DAVSIM_LANE_NUMBERS)
DAVSIM_BINARY_INTRINSIC(vabsdif, AbsSub, half, float)
DAVSIM_BINARY_INTRINSIC(vprelu, Prelu, half, float)
DAVSIM_BINARY_INTRINSIC(vmula, MulAddDst, DAVSIM_INT16, DAVSIM_INT32, DAVSIM_FLOATS)
DAVSIM_BINARY_INTRINSIC(vmadd, MulDstAdd, DAVSIM_FLOATS)

DAVSIM_SCALAR_INTRINSIC(vadds, Add, DAVSIM_LANE_NUMBERS)
#ifdef DAVSIM_HAS_fused_forms
DAVSIM_SCALAR_INTRINSIC(vmuls, Mul, DAVSIM_INT16, DAVSIM_INT32, DAVSIM_FLOATS)
#else
DAVSIM_SCALAR_INTRINSIC(vmuls, Mul, DAVSIM_INT16, DAVSIM_INT32, half, float)
#endif
DAVSIM_SCALAR_INTRINSIC(vmaxs, Max, DAVSIM_LANE_NUMBERS)
DAVSIM_SCALAR_INTRINSIC(vmins, Min, DAVSIM_LANE_NUMBERS)
DAVSIM_SCALAR_INTRINSIC(vlrelu, Prelu, half, float)
DAVSIM_SCALAR_INTRINSIC(vaxpy, MulAddDst, half, float)

#define DAVSIM_COMPARISON(suffix, code)                                                                               \
    template <typename R>                                                                                             \
    void vcmp_##suffix(vector_bool& dst, R&& src0, const davsim::VectorOf<R>& src1, const vector_bool& mask) {        \
        using namespace davsim;                                                                                       \
        DAVSIM_REQUIRE_TYPE(vcmp_##suffix, LaneType<R>, DAVSIM_LANE_NUMBERS);                                         \
        record_operation(make_operation<LaneType<R>>(Opcode::code), dst, get_register_id(src0), src1.id, mask.id);    \
    }                                                                                                                 \
    template <typename R>                                                                                             \
    void vcmps_##suffix(vector_bool& dst, R&& src, davsim::LaneType<R> scalar, const vector_bool& mask) {             \
        using namespace davsim;                                                                                       \
        DAVSIM_REQUIRE_TYPE(vcmps_##suffix, LaneType<R>, DAVSIM_LANE_NUMBERS);                                        \
        record_operation(make_operation<LaneType<R>>(Opcode::code, 0, Operation::kScalar), dst, get_register_id(src), \
                         kNoRegister, mask.id, get_bits(scalar));                                                     \
    }
DAVSIM_COMPARISON(eq, Equal)
DAVSIM_COMPARISON(ne, NotEqual)
DAVSIM_COMPARISON(lt, Less)
DAVSIM_COMPARISON(le, LessEqual)
DAVSIM_COMPARISON(gt, Greater)
DAVSIM_COMPARISON(ge, GreaterEqual)
#undef DAVSIM_COMPARISON
