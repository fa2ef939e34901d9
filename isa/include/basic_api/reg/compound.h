// Register calls with a carry, with two results, or that fuse two operations.
#pragma once

#include "basic_api/reg/cast.h"
#include "basic_api/reg/rearrange.h"

namespace AscendC::Reg {

#define DAVSIM_CARRY_OUT(Name, subtracts)                                                                   \
    template <typename T = DefaultType, typename U>                                                         \
    void Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {         \
        DAVSIM_CHECK_MATCH(Name, T, U);                                                                     \
        DAVSIM_CHECK_REG(Name, U, carry, davsim::Element<U>);                                               \
        using namespace davsim;                                                                             \
        record_add_with_carry(subtracts, carry, dstReg, get_register_id(srcReg0), get_register_id(srcReg1), \
                              get_initial_carry(subtracts), get_register_id(mask));                         \
    }
#define DAVSIM_CARRY_THROUGH(Name, subtracts)                                                               \
    template <typename T = DefaultType, typename U>                                                         \
    void Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& carrySrc,       \
              const MaskReg& mask) {                                                                        \
        DAVSIM_CHECK_MATCH(Name, T, U);                                                                     \
        DAVSIM_CHECK_REG(Name, U, carry, davsim::Element<U>);                                               \
        using namespace davsim;                                                                             \
        record_add_with_carry(subtracts, carry, dstReg, get_register_id(srcReg0), get_register_id(srcReg1), \
                              get_register_id(carrySrc), get_register_id(mask));                            \
    }
// clang-format off
DAVSIM_CARRY_OUT(Add, false)
DAVSIM_CARRY_OUT(AddCarryOut, false)
DAVSIM_CARRY_OUT(Sub, true)
DAVSIM_CARRY_OUT(SubCarryOut, true)
DAVSIM_CARRY_THROUGH(AddC, false)
DAVSIM_CARRY_THROUGH(AddCarryOuts, false)
DAVSIM_CARRY_THROUGH(SubC, true)
DAVSIM_CARRY_THROUGH(SubCarryOuts, true)
// clang-format on
#undef DAVSIM_CARRY_OUT
#undef DAVSIM_CARRY_THROUGH

template <typename T = DefaultType, typename U>
void Mull(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Mull, T, U);
    using namespace davsim;
    record_long_multiply<Element<U>>(dstReg0, dstReg1, get_register_id(srcReg0), get_register_id(srcReg1), mask.id);
}

template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>
void ExpSub(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(ExpSub, T, S);
    DAVSIM_CHECK_MATCH(ExpSub, U, V);
    DAVSIM_CHECK_REG(ExpSub, S, dst_src, davsim::forms::Pair<davsim::Element<S>, davsim::Element<V>>);
    DAVSIM_CHECK_REG(ExpSub, S, layout, layout);
    DAVSIM_CHECK_MERGE(ExpSub, S, mode);
    davsim::forms::check_extension_Reg_ExpSub<davsim::forms::Pair<davsim::Element<S>, davsim::Element<V>>>();
    using namespace davsim;
    record_exp_difference<Element<S>, Element<V>>(static_cast<Part>(layout), dstReg, get_register_id(srcReg0),
                                                  get_register_id(srcReg1), mask.id);
}

template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>
void FusedExpSub(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask) {
    ExpSub<T, U, layout, mode>(dstReg, srcReg0, srcReg1, mask);
}

template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, RegLayout layout = RegLayout::ZERO,
          typename T3, typename T4>
void MulsCast(T3& dstReg, const T4& srcReg, T2 scalarValue, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(MulsCast, T0, T3);
    DAVSIM_CHECK_MATCH(MulsCast, T1, T4);
    DAVSIM_CHECK_REG(MulsCast, T3, dst_src, davsim::forms::Pair<davsim::Element<T3>, davsim::Element<T4>>);
    DAVSIM_CHECK_REG(MulsCast, T3, scalar, T2);
    DAVSIM_CHECK_REG(MulsCast, T3, layout, layout);
    vmulscvt(dstReg, srcReg, scalarValue, mask, davsim::Tag<static_cast<Part>(layout)>());
}

template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, RegLayout layout = RegLayout::ZERO,
          typename T3, typename T4>
void FusedMulsCast(T3& dstReg, const T4& srcReg, T2 scalarValue, const MaskReg& mask) {
    MulsCast<T0, T1, T2, layout>(dstReg, srcReg, scalarValue, mask);
}

/// The modulus of complex numbers. The results are contiguous.
template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S,
          typename V, typename = std::enable_if_t<!std::is_same_v<S, V>>>
void Abs(S& dstReg, const V& srcReg, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(Abs, T, S);
    DAVSIM_CHECK_MATCH(Abs, U, V);
    DAVSIM_CHECK_REG(Abs, S, dst_src, davsim::forms::Pair<davsim::Element<S>, davsim::Element<V>>);
    DAVSIM_CHECK_MERGE(Abs, S, mode);
    using namespace davsim;
    V modulus;
    Abs(skip_form_check(modulus), skip_form_check(srcReg), mask);
    if constexpr (kIsSplit<V>) get_register(dstReg) = static_cast<Register&&>(get_register(modulus));
    else get_register(dstReg) = record_shuffle(sizeof(Element<V>), Shuffle::NarrowLow, get_register_id(modulus));
}

}  // namespace AscendC::Reg
