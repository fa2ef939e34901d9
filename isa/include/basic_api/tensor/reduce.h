// Tensor reductions: per pair, per block, per repeat, and over the whole tensor.
#pragma once

#include "basic_api/tensor/call.h"

namespace AscendC {
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
}

namespace davsim {

template <typename T>
using IndexLane = std::conditional_t<sizeof(T) == 2, int16_t, std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>;

struct ReduceStrides {
    int32_t dst_repeat;
    int32_t src_block;
    int32_t src_repeat;
};

/// Reduces each repeat by `group` and stores `result_count` elements per repeat.
template <typename T, typename U>
void reduce_repeats(Opcode code, Group group, uint32_t result_count, const AscendC::LocalTensor<T>& dst,
                    const AscendC::LocalTensor<U>& src, Extent extent, ReduceStrides strides,
                    AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_VALUE_INDEX) {
    using AscendC::ReduceOrder;
    RepeatLoop<U> repeats(extent);
    AscendC::Reg::RegTensor<T> result, swapped;
    for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
        record_reduction(code, group, result, repeats.load(src, i, strides.src_block, strides.src_repeat),
                         get_register_id(repeats.get_repeat_mask(i)));
        if (order == ReduceOrder::ORDER_INDEX_VALUE || order == ReduceOrder::ORDER_ONLY_INDEX) {
            record_operation(make_move_operation(Opcode::Move, sizeof(T), Shuffle::Odd), swapped,
                             get_register_id(result), get_register_id(result), kFullMask);
            if (order == ReduceOrder::ORDER_ONLY_INDEX) result = swapped;
            else
                record_operation(make_move_operation(Opcode::Move, sizeof(T), Shuffle::ZipLow), result,
                                 get_register_id(swapped), get_register_id(result), kFullMask);
        }
        store_first_elements(dst.GetPhyAddr(i * strides.dst_repeat * result_count), result, sizeof(T), result_count);
    }
}

/// Sums pairwise within each repeat, then sums the partial results, which are stored in `scratch`.
template <typename T>
void sum_tensor(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                const AscendC::LocalTensor<T>& scratch, Extent extent, int32_t repeat_stride) {
    using namespace AscendC::Reg;
    RepeatLoop<T> repeats(extent);
    const uint32_t count = repeats.get_repeat_count();
    // The Ascend C API reference makes an exception for 64-bit integers and small counts: their repeats are first added
    // element-wise.
    if (count <= 1 || sizeof(T) == 8 || (extent.kind == Extent::kCount && count <= 4)) {
        const auto add_repeats = [&](uint32_t begin, uint32_t end) {
            RegTensor<T> partial;
            Duplicate(partial, 0);
            for (uint32_t i = begin; i < end; ++i)
                Add<T, MaskMergeMode::MERGING>(partial, partial, repeats.load(src, i, 1, repeat_stride),
                                               repeats.get_repeat_mask(i));
            return partial;
        };
        // The vendor's library adds exactly four repeats as two pairs, which matters only for rounding.
        const bool adds_pairs = count == 4 && !std::is_integral_v<T>;
        RegTensor<T> sum = add_repeats(0, adds_pairs ? 2 : count);
        if (adds_pairs) Add(sum, sum, add_repeats(2, 4), CreateMask<T>());
        Reduce(sum, sum, CreateMask<T>());
        if (count > 0) store_first_elements(dst.GetPhyAddr(), sum, sizeof(T), 1);
        return;
    }
    reduce_repeats(Opcode::ReduceSum, Group::Register, 1, scratch, src, extent, {1, 1, repeat_stride});
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    for (uint32_t remaining_count = count; remaining_count > 1;
         remaining_count = (remaining_count + repeats.kLaneCount - 1) / repeats.kLaneCount) {
        reduce_repeats(Opcode::ReduceSum, Group::Register, 1, remaining_count <= repeats.kLaneCount ? dst : scratch,
                       scratch, make_count_extent(remaining_count), {1, 1, 8});
        LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    }
}

/// Finds the first maximum or minimum, and its index if `with_index` is set. A NaN is treated as the extremum.
/// It equals no element, so its index is the -2 that the vendor's library leaves.
template <AscendC::ReduceType type, typename T>
void find_extremum(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, Extent extent,
                   int32_t repeat_stride, bool with_index) {
    using namespace AscendC::Reg;
    using AscendC::CMPMODE;
    RepeatLoop<T> repeats(extent);
    if (repeats.get_repeat_count() == 0) return;
    const MaskReg full_mask = CreateMask<T>();
    constexpr Operation kMinOrMax =
        make_operation<T>(type == ReduceType::MAX ? Opcode::Max : Opcode::Min, 0, Operation::kMerging);
    RegTensor<T> best = repeats.load(src, 0, 1, repeat_stride);
    for (uint32_t i = 1; i < repeats.get_repeat_count(); ++i)
        record_operation(kMinOrMax, best, get_register_id(best),
                         get_register_id(repeats.load(src, i, 1, repeat_stride)),
                         get_register_id(repeats.get_repeat_mask(i)));
    Reduce<type>(best, best, repeats.get_repeat_mask(0));
    store_first_elements(dst.GetPhyAddr(), best, sizeof(T), 1);
    if (!with_index) return;

    RegTensor<std::make_unsigned_t<IndexLane<T>>> indices, first_index;
    MaskReg equal;
    Duplicate(best, best, full_mask);
    Duplicate(first_index, -2);
    for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
        const RegTensor<T> values = repeats.load(src, i, 1, repeat_stride);
        Compare<T, CMPMODE::EQ>(equal, values, best, repeats.get_repeat_mask(i));
        Arange(reinterpret_cast<RegTensor<IndexLane<T>>&>(indices), i * repeat_stride * kBlockBytes / sizeof(T));
        Min<DefaultType, MaskMergeMode::MERGING>(first_index, first_index, indices, equal);
    }
    Reduce<ReduceType::MIN>(first_index, first_index, full_mask);
    store_first_elements(dst.GetPhyAddr(1), first_index, sizeof(T), 1);
}

}  // namespace davsim

namespace AscendC {

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::MaskArgument mask, int32_t repeatTime,
                  int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    DAVSIM_CHECK(Tensor, ReduceRepeat, element, U);
    if constexpr (reduceType == ReduceType::SUM) {
        DAVSIM_CHECK(Tensor, ReduceRepeat, sum, T);
    } else {
        static_assert(std::is_same_v<T, U>,
                      "ReduceRepeat: dst and src must have the same element type for MAX and MIN");
    }
    if (reduceType == ReduceType::SUM) order = ReduceOrder::ORDER_ONLY_VALUE;
    uint32_t result_count = order == ReduceOrder::ORDER_ONLY_VALUE ? 1 : 2;
    if (order == ReduceOrder::ORDER_ONLY_INDEX) result_count = Std::max(sizeof(uint32_t) / sizeof(T), 1U);
    davsim::reduce_repeats(davsim::get_reduce_opcode(reduceType), davsim::Group::Register, result_count, dst, src,
                           mask.resolve_extent<U>(isSetMask, repeatTime), {dstRepStride, srcBlkStride, srcRepStride},
                           order);
}

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::MaskArgument mask,
                     int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    DAVSIM_CHECK_PAIR(Tensor, ReduceDataBlock, dst_src, T, U);
    davsim::reduce_repeats(davsim::get_reduce_opcode(reduceType), davsim::Group::Block, DEFAULT_BLK_NUM, dst, src,
                           mask.resolve_extent<U>(isSetMask, repeatTime), {dstRepStride, srcBlkStride, srcRepStride});
}

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::MaskArgument mask, int32_t repeatTime,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    DAVSIM_CHECK_PAIR(Tensor, ReducePairElem, dst_src, T, U);
    DAVSIM_CHECK(Tensor, ReducePairElem, reduction, reduceType);
    davsim::reduce_repeats(davsim::get_reduce_opcode(reduceType), davsim::Group::Pair, VECTOR_REG_WIDTH / sizeof(U) / 2,
                           dst, src, mask.resolve_extent<U>(isSetMask, repeatTime),
                           {dstRepStride, srcBlkStride, srcRepStride});
}

// Legacy names. The block and pair forms take the repeat count before the mask.
#define DAVSIM_WHOLE_REDUCE(Name, type)                                                                        \
    template <typename T, bool isSetMask = true, typename U, typename... Rest>                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::MaskArgument mask, Rest... rest) { \
        ReduceRepeat<ReduceType::type, T, U, isSetMask>(dst, src, mask, rest...);                              \
    }
#define DAVSIM_PART_REDUCE(Name, Current, type)                                                                    \
    template <typename T, bool isSetMask = true, typename... Strides>                                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, davsim::MaskArgument mask, \
              Strides... strides) {                                                                                \
        Current<ReduceType::type, T, T, isSetMask>(dst, src, mask, repeatTime, strides...);                        \
    }
#define DAVSIM_EXTREME(Name, type)                                                                                 \
    template <typename T>                                                                                          \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*sharedTmpBuffer*/,     \
              int32_t count, bool calIndex = false) {                                                              \
        DAVSIM_CHECK(Tensor, Name, count, T);                                                                      \
        davsim::find_extremum<ReduceType::type>(dst, src, davsim::make_count_extent(count), DEFAULT_REPEAT_STRIDE, \
                                                calIndex);                                                         \
    }                                                                                                              \
    template <typename T>                                                                                          \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /*sharedTmpBuffer*/,     \
              davsim::MaskArgument mask, int32_t repeatTime, int32_t srcRepStride, bool calIndex = false) {        \
        DAVSIM_CHECK(Tensor, Name, masked, T);                                                                     \
        davsim::find_extremum<ReduceType::type>(dst, src, mask.resolve_extent<T>(true, repeatTime), srcRepStride,  \
                                                calIndex);                                                         \
    }
// clang-format off
DAVSIM_WHOLE_REDUCE(WholeReduceSum, SUM)
DAVSIM_WHOLE_REDUCE(WholeReduceMax, MAX)
DAVSIM_WHOLE_REDUCE(WholeReduceMin, MIN)
DAVSIM_PART_REDUCE(BlockReduceSum, ReduceDataBlock, SUM)
DAVSIM_PART_REDUCE(BlockReduceMax, ReduceDataBlock, MAX)
DAVSIM_PART_REDUCE(BlockReduceMin, ReduceDataBlock, MIN)
DAVSIM_PART_REDUCE(PairReduceSum, ReducePairElem, SUM)
DAVSIM_EXTREME(ReduceMax, MAX)
DAVSIM_EXTREME(ReduceMin, MIN)
// clang-format on
#undef DAVSIM_WHOLE_REDUCE
#undef DAVSIM_PART_REDUCE
#undef DAVSIM_EXTREME

template <typename T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
               int32_t count) {
    DAVSIM_CHECK(Tensor, ReduceSum, count, T);
    davsim::sum_tensor(dst, src, sharedTmpBuffer, davsim::make_count_extent(count), DEFAULT_REPEAT_STRIDE);
    if constexpr (SupportType<T, half, float>()) {
        // The vendor's code waits for the sum and saves it, so scalar code may read `dst` without further
        // synchronization.
        davsim_sync_pipes(davsim::Pipe::V, davsim::Pipe::S);
        if (count > 0) davsim_get_registers()->last_sum = davsim::get_bits(davsim::read_scalar<T>(dst.GetPhyAddr()));
    }
}

template <typename T>
T GetReduceRepeatSumSpr() {
    T sum;
    __builtin_memcpy(&sum, &davsim_get_registers()->last_sum, sizeof sum);
    return sum;
}
template <typename T>
T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}

template <typename T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
               davsim::MaskArgument mask, int32_t repeatTime, int32_t srcRepStride) {
    DAVSIM_CHECK(Tensor, ReduceSum, masked, T);
    davsim::sum_tensor(dst, src, sharedTmpBuffer, mask.resolve_extent<T>(true, repeatTime), srcRepStride);
}

}  // namespace AscendC
