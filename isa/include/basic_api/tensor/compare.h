// Comparisons of tensors, which give a bit per element, and selection by such bits.
#pragma once

#include "basic_api/tensor/call.h"
#include "davsim/rules.h"

namespace davsim {

constexpr TensorOperand kCompareMaskOperand = {0, TensorOperand::kCompareMask};

template <typename T>
TensorOperand make_bit_operand(const AscendC::LocalTensor<T>& tensor,
                               AscendC::SELMODE mode = AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE) {
    return {tensor.GetPhyAddr(),
            mode == AscendC::SELMODE::VSEL_CMPMASK_SPR ? TensorOperand::kSameBits : TensorOperand::kBitPerLane};
}

/// Returns a source operand of Select. If both sources are tensors, the mode and the config determine `may_be_scalar`.
template <typename T, typename Source>
TensorOperand make_select_source(Source source, bool may_be_scalar, uint16_t block_stride = 1,
                                 int32_t repeat_stride = -1) {
    if constexpr (kIsTensor<Source>) {
        if (!may_be_scalar) return make_tensor_operand(source, block_stride, repeat_stride);
    }
    return make_scalar_operand<T>(source);
}

/// The default `config` of Select. It is a separate object, so that a call that names a config can be recognized.
inline constexpr AscendC::BinaryConfig kImplicitConfig;

/// Which of the vendor's overloads a Select resolves to. With two tensors, only one that names a config or
/// BinaryDefaultType treats a source as a scalar, and that one ignores `selMode`.
template <typename T0, typename T1, const AscendC::BinaryConfig& config, typename A, typename B>
struct SelectOverload {
    using Default = AscendC::BinaryDefaultType;
    static constexpr bool kNamesConfig =
        &config != &kImplicitConfig || (std::is_same_v<T0, Default> && !std::is_same_v<T1, Default>);
    static constexpr bool kHasScalar = !kIsTensor<A> || !kIsTensor<B> || kNamesConfig;
    static constexpr int kScalarTensorIndex =
        kIsTensor<A> && kIsTensor<B> && kNamesConfig ? config.scalarTensorIndex : -1;

    /// An overload with a scalar takes one bit of `selector` for each element.
    template <typename T>
    static TensorOperand make_selector_operand(const AscendC::LocalTensor<T>& selector, AscendC::SELMODE mode) {
        if (!kHasScalar && mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE)
            report_rule<rule::kBadParameterSelectMode>();
        return kHasScalar ? make_bit_operand(selector) : make_bit_operand(selector, mode);
    }
};

}  // namespace davsim

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             uint32_t count) {
    DAVSIM_CHECK(Tensor, Compare, count, T);
    DAVSIM_CHECK(Tensor, Compare, bits, U);
    using namespace davsim;
    issue_tensor_call({make_operation<T>(get_compare_opcode(cmpMode))}, make_count_extent(count), make_bit_operand(dst),
                      make_tensor_operand(src0), make_tensor_operand(src1));
}

template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             davsim::MaskArgument mask, davsim::RepeatCount repeatTime, const BinaryRepeatParams& p) {
    DAVSIM_CHECK(Tensor, Compare, masked, T);
    DAVSIM_CHECK(Tensor, Compare, bits, U);
    using namespace davsim;
    issue_tensor_call({make_operation<T>(get_compare_opcode(cmpMode))}, mask.resolve_extent<T>(isSetMask, repeatTime),
                      make_bit_operand(dst), make_tensor_operand(src0, p.src0BlkStride, p.src0RepStride),
                      make_tensor_operand(src1, p.src1BlkStride, p.src1RepStride));
}

template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode, davsim::MaskArgument mask,
             const BinaryRepeatParams& p) {
    DAVSIM_CHECK(Tensor, Compare, spr, T);
    using namespace davsim;
    issue_tensor_call({make_operation<T>(get_compare_opcode(cmpMode))}, mask.resolve_extent<T>(isSetMask, 1),
                      kCompareMaskOperand, make_tensor_operand(src0, p.src0BlkStride, p.src0RepStride),
                      make_tensor_operand(src1, p.src1BlkStride, p.src1RepStride));
}

#define DAVSIM_COMPARE_WITH_SCALAR(Name)                                                                             \
    template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,               \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V>                \
    void Name(const LocalTensor<U>& dst, S src0, V src1, CMPMODE cmpMode, uint32_t count) {                          \
        DAVSIM_CHECK(Tensor, Name, count, typename davsim::MixedSources<config.scalarTensorIndex, S, V>::Type);      \
        DAVSIM_CHECK(Tensor, Name, bits, U);                                                                         \
        using namespace davsim;                                                                                      \
        const MixedSources<config.scalarTensorIndex, S, V> sources(src0, src1);                                      \
        /* For double, the vendor's library tests equality in every mode. */                                         \
        if (sources.a.type == DType::F64) cmpMode = CMPMODE::EQ;                                                     \
        issue_tensor_call({{get_compare_opcode(cmpMode), sources.a.type}}, make_count_extent(count),                 \
                          make_bit_operand(dst), sources.a, sources.b);                                              \
    }                                                                                                                \
    template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,               \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V>                \
    void Name(const LocalTensor<U>& dst, S src0, V src1, CMPMODE cmpMode, davsim::MaskArgument mask,                 \
              davsim::RepeatCount repeatTime, const UnaryRepeatParams& p) {                                          \
        using namespace davsim;                                                                                      \
        using Sources = MixedSources<config.scalarTensorIndex, S, V>;                                                \
        if constexpr (kIsTensor<S> && kIsTensor<V>) {                                                                \
            DAVSIM_CHECK(Tensor, Name, masked_tensors, typename Sources::Type);                                      \
        } else {                                                                                                     \
            DAVSIM_CHECK(Tensor, Name, masked, typename Sources::Type);                                              \
        }                                                                                                            \
        DAVSIM_CHECK(Tensor, Name, bits, U);                                                                         \
        const Sources sources(src0, src1, p.srcBlkStride, p.srcRepStride);                                           \
        issue_tensor_call({{get_compare_opcode(cmpMode), sources.a.type}},                                           \
                          mask.resolve_extent<typename Sources::Type>(isSetMask, repeatTime), make_bit_operand(dst), \
                          sources.a, sources.b);                                                                     \
    }
// clang-format off
DAVSIM_COMPARE_WITH_SCALAR(Compares)
DAVSIM_COMPARE_WITH_SCALAR(CompareScalar)
// clang-format on
#undef DAVSIM_COMPARE_WITH_SCALAR

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst) {
    using namespace davsim;
    const VectorScope scope(true);
    davsim_record_effect(make_move_operation(Opcode::Store, 1), kCompareRegister, kNoRegister, get_prefix_mask(1, 16),
                         dst.GetPhyAddr());
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src) {
    using namespace davsim;
    const VectorScope scope(true);
    davsim_record_instruction(make_move_operation(Opcode::Load, 1), kCompareRegister, kNoRegister, kNoRegister,
                              kFullMask, src.GetPhyAddr());
}

template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType,
          const BinaryConfig& config = davsim::kImplicitConfig, typename T, typename U, typename S, typename V>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, S src0, V src1, SELMODE selMode, uint32_t count) {
    DAVSIM_CHECK(Tensor, Select, count, T);
    DAVSIM_CHECK(Tensor, Select, bits, U);
    using Overload = davsim::SelectOverload<T0, T1, config, S, V>;
    using namespace davsim;
    issue_tensor_call({make_operation<T>(Opcode::Select)}, make_count_extent(count), make_tensor_operand(dst),
                      make_select_source<T>(src0, Overload::kScalarTensorIndex == 0),
                      make_select_source<T>(src1, Overload::kScalarTensorIndex == 1),
                      Overload::make_selector_operand(selMask, selMode));
}

template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = davsim::kImplicitConfig, typename T, typename U, typename S, typename V>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, S src0, V src1, SELMODE selMode,
            davsim::MaskArgument mask, davsim::RepeatCount repeatTime, const BinaryRepeatParams& p) {
    DAVSIM_CHECK(Tensor, Select, masked, T);
    DAVSIM_CHECK(Tensor, Select, bits, U);
    using Overload = davsim::SelectOverload<T0, T1, config, S, V>;
    using namespace davsim;
    issue_tensor_call({make_operation<T>(Opcode::Select)}, mask.resolve_extent<T>(isSetMask, repeatTime),
                      make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride),
                      make_select_source<T>(src0, Overload::kScalarTensorIndex == 0, p.src0BlkStride, p.src0RepStride),
                      make_select_source<T>(src1, Overload::kScalarTensorIndex == 1, p.src1BlkStride, p.src1RepStride),
                      Overload::make_selector_operand(selMask, selMode));
}

template <typename T, SELMODE selMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            davsim::RepeatCount repeatTime, const BinaryRepeatParams& p) {
    DAVSIM_CHECK(Tensor, Select, masked, T);
    using namespace davsim;
    if (selMode != SELMODE::VSEL_CMPMASK_SPR) davsim_abort_unsupported("Select with the selector's address in CMPMASK");
    issue_tensor_call({make_operation<T>(Opcode::Select)}, {Extent::kMaskState, repeatTime, {}},
                      make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride),
                      make_tensor_operand(src0, p.src0BlkStride, p.src0RepStride),
                      make_tensor_operand(src1, p.src1BlkStride, p.src1RepStride), kCompareMaskOperand);
}

}  // namespace AscendC
