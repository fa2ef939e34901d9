// Fused multiply-adds with negated terms. The signs are those that PTO's headers state for each intrinsic.
#pragma once

#include "intrinsics/reg/elementwise.h"

namespace davsim {

/// Flipping a sign is exact, so the result still has one rounding.
template <typename T>
void record_fused_multiply_add(Opcode code, bool negates_product, bool negates_addend, Register& dst, RegisterId a,
                               RegisterId b, RegisterId mask) {
    const auto apply_sign = [](RegisterId value, bool negates) {
        return record_to_new_register(
            make_move_operation(Opcode::Xor, sizeof(T), 0, Operation::kScalar | Operation::kPaired), value, kNoRegister,
            kFullMask, negates ? 1ULL << (8 * sizeof(T) - 1) : 0);
    };
    const bool adds_dst = code == Opcode::MulAddDst;
    const Register first = apply_sign(a, negates_product);
    const Register second = apply_sign(b, negates_addend && !adds_dst);
    if (negates_addend && adds_dst) dst = apply_sign(dst.id, true);
    record_operation(make_operation<T>(code), dst, first.id, second.id, mask);
}

}  // namespace davsim

DAVSIM_BINARY_INTRINSIC(vfma, MulAddDst, DAVSIM_FLOATS)

#define DAVSIM_FUSED(name, code, product, addend)                                                                \
    template <typename R, typename M = Mode_Unknown_Type>                                                        \
    void name(R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1, const vector_bool& mask, \
              M /*mode*/ = {}) {                                                                                 \
        using namespace davsim;                                                                                  \
        DAVSIM_REQUIRE_TYPE(name, LaneType<R>, DAVSIM_FLOATS);                                                   \
        reject_merging(M::value, #name " with MODE_MERGING");                                                    \
        record_fused_multiply_add<LaneType<R>>(Opcode::code, product 1 < 0, addend 1 < 0, dst, src0.id, src1.id, \
                                               mask.id);                                                         \
    }
// The signs are those of the product and of the addend.
// clang-format off
DAVSIM_FUSED(vfms, MulAddDst, -, +)
DAVSIM_FUSED(vfnma, MulAddDst, -, -)
DAVSIM_FUSED(vfnms, MulAddDst, +, -)
DAVSIM_FUSED(vmsub, MulDstAdd, -, +)
DAVSIM_FUSED(vnmadd, MulDstAdd, -, -)
DAVSIM_FUSED(vnmsub, MulDstAdd, +, -)
// clang-format on
#undef DAVSIM_FUSED
