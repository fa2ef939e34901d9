// Register reductions: over the whole register, per block and per pair.
#pragma once

#include "basic_api/reg/cast.h"

namespace davsim {

template <typename S, typename V>
void record_reduction(Opcode code, Group group, S& dst, const V& src, RegisterId mask) {
    if constexpr (kIsSplit<V>) record_split_reduction(code, dst, src, mask);
    else record_lane_reduction<Element<S>, Element<V>>(code, group, dst, get_register_id(src), mask);
}

/// `mode` is a MaskMergeMode, or a pointer to a ReduceSpecificMode.
template <auto mode>
void check_reduction_mode() {
    if constexpr (std::is_pointer_v<decltype(mode)>) {
        if constexpr (mode->pos != AscendC::Reg::DistributionPos::CONTINUOUS)
            reject_unmodeled_mode("reduction with DistributionPos::DATABLOCK_DISCRETE");
    }
}

}  // namespace davsim

namespace AscendC::Reg {

#define DAVSIM_REDUCTION(Name, type, group, ...)                                                                \
    template <typename T = DefaultType, __VA_ARGS__ auto mode = MaskMergeMode::ZEROING, typename S, typename V> \
    void Name(S& dstReg, const V& srcReg, const MaskReg& mask) {                                                \
        DAVSIM_CHECK_MATCH(Name, T, S);                                                                         \
        DAVSIM_CHECK_REG(Name, S, dst_src, davsim::forms::Pair<davsim::Element<S>, davsim::Element<V>>);        \
        DAVSIM_CHECK_MERGE(Name, S, mode);                                                                      \
        davsim::check_reduction_mode<mode>();                                                                   \
        davsim::record_reduction(davsim::Opcode::type, davsim::Group::group, dstReg, srcReg,                    \
                                 davsim::get_register_id(mask));                                                \
    }
// clang-format off
DAVSIM_REDUCTION(ReduceSum, ReduceSum, Register, typename U = DefaultType,)
DAVSIM_REDUCTION(ReduceMax, ReduceMax, Register)
DAVSIM_REDUCTION(ReduceMin, ReduceMin, Register)
DAVSIM_REDUCTION(PairReduceSum, ReduceSum, Pair)
DAVSIM_REDUCTION(ReduceSumWithDataBlock, ReduceSum, Block)
DAVSIM_REDUCTION(ReduceMaxWithDataBlock, ReduceMax, Block)
DAVSIM_REDUCTION(ReduceMinWithDataBlock, ReduceMin, Block)
// clang-format on
#undef DAVSIM_REDUCTION

template <ReduceType type = ReduceType::SUM, typename T = DefaultType, typename U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>
void Reduce(S& dstReg, const V& srcReg, const MaskReg& mask) {
    if constexpr (type == ReduceType::SUM) ReduceSum<T, U, mode>(dstReg, srcReg, mask);
    else if constexpr (type == ReduceType::MAX) ReduceMax<T, mode>(dstReg, srcReg, mask);
    else ReduceMin<T, mode>(dstReg, srcReg, mask);
}

template <ReduceType type = ReduceType::SUM, typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename S, typename V>
void ReduceDataBlock(S& dstReg, const V& srcReg, const MaskReg& mask) {
    if constexpr (type == ReduceType::SUM) ReduceSumWithDataBlock<T, mode>(dstReg, srcReg, mask);
    else if constexpr (type == ReduceType::MAX) ReduceMaxWithDataBlock<T, mode>(dstReg, srcReg, mask);
    else ReduceMinWithDataBlock<T, mode>(dstReg, srcReg, mask);
}

template <ReduceType type, typename T, typename U, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>
void ReduceDataBlock(S& dstReg, const V& srcReg, const MaskReg& mask) {
    ReduceDataBlock<type, T, mode>(dstReg, srcReg, mask);
}

template <PairReduce type = PairReduce::SUM, typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename U>
void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
    PairReduceSum<T, mode>(dstReg, srcReg, mask);
}

}  // namespace AscendC::Reg
