// Reductions of a matrix along its rows (pattern AR) or its columns (RA), and cumulative sums.
#pragma once

#include "adv_api/call.h"
#include "davsim/rules.h"

namespace AscendC {

namespace Pattern::Reduce {
struct R {};
struct RA {};
struct AR {};
struct ARA {};
struct RAR {};
struct ARAR {};
struct RARA {};
struct ARARA {};
struct RARAR {};
struct ARARAR {};
struct RARARA {};
struct ARARARA {};
struct RARARAR {};
struct ARARARAR {};
struct RARARARA {};
struct ARARARARA {};
}  // namespace Pattern::Reduce

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};
using MeanParams = SumParams;

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

}  // namespace AscendC

namespace davsim::library {

/// The largest power of two below `count`, or 1.
constexpr uint32_t get_power_of_two_below(uint32_t count) {
    return count <= 2 ? 1 : 1U << (31 - __builtin_clz(count - 1));
}

/// Combines term(0) to term(count - 1) as a balanced tree, whose first level pairs terms that are half the range apart.
template <typename Term>
auto reduce_tree(Opcode code, uint32_t count, const Term& term, uint32_t first = 0, uint32_t step = 1)
    -> decltype(term(0)) {
    if (first + step >= count) return term(first);
    const auto even = reduce_tree(code, count, term, first, 2 * step);
    return apply_opcode<decltype(term(0))>(code, even, reduce_tree(code, count, term, first + step, 2 * step));
}

/// Reduces the first `count` lanes of `value` into lane 0.
template <typename T>
Lanes<T> reduce_across_lanes(Opcode code, const Lanes<T>& value, uint32_t count) {
    if (code == Opcode::Add) return reduce_lanes(Opcode::ReduceSum, value, count);
    if (code != Opcode::Mul)
        return reduce_lanes(code == Opcode::Max ? Opcode::ReduceMax : Opcode::ReduceMin, value, count);
    Lanes<T> product = select<T>(make_prefix_lane_mask<T>(count), value, 1);
    for (; count > 1; count = (count + 1) / 2)
        product = shuffle_lanes(Shuffle::Even, product, product) * shuffle_lanes(Shuffle::Odd, product, product);
    return product;
}

/// Returns the sum of `term(offset)` over `count` elements, broadcast to every lane.
template <typename T = float, typename Term>
Lanes<T> sum_elements(uint32_t count, Term term) {
    constexpr uint32_t kLaneCount = Lanes<T>::kCount;
    const auto load_padded = [&](uint32_t i) {
        const uint32_t remaining_count = count - i * kLaneCount;
        return remaining_count >= kLaneCount
                   ? term(i * kLaneCount)
                   : select<T>(make_prefix_lane_mask<T>(remaining_count), term(i * kLaneCount), 0);
    };
    return shuffle_lanes(
        Shuffle::First,
        reduce_lanes(Opcode::ReduceSum, reduce_tree(Opcode::Add, (count + kLaneCount - 1) / kLaneCount, load_padded)));
}

/// A group is a row (AR) or one register of columns (RA), and its terms are the registers to combine. As in the
/// vendor's code, the first level of the tree is stored in `scratch` if the rows are block-aligned.
template <typename Pattern, typename T, typename Finalizer>
void reduce_matrix(Opcode code, const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,
                   bool in_place, const uint32_t shape[], Finalizer finalize_result) {
    using AscendC::Std::min;
    constexpr bool kReducesRows = std::is_same_v<Pattern, AscendC::Pattern::Reduce::AR>;
    static_assert(kReducesRows || std::is_same_v<Pattern, AscendC::Pattern::Reduce::RA>,
                  "the pattern must be AR or RA");
    constexpr uint32_t kLaneCount = Lanes<T>::kCount;
    const uint32_t row_count = shape[0], column_count = shape[1],
                   register_count = (column_count + kLaneCount - 1) / kLaneCount;
    if (row_count == 0 || column_count == 0) return;
    if (uint64_t{row_count} * column_count > 2 * davsim_get_registers()->ub_bytes)
        return report_rule<rule::kOutOfBoundsShape>();
    const uint32_t group_count = kReducesRows ? row_count : register_count,
                   term_count = kReducesRows ? register_count : row_count;
    const uint32_t leaf_count = get_power_of_two_below(term_count), pair_count = term_count - leaf_count;
    const auto get_offset = [&](uint32_t group, uint32_t term, uint32_t pitch) {
        return kReducesRows ? group * pitch + term * kLaneCount : term * pitch + group * kLaneCount;
    };
    const auto get_lane_count = [&](uint32_t group, uint32_t term) {
        return min(column_count - (kReducesRows ? term : group) * kLaneCount, kLaneCount);
    };
    const auto combine_pair = [&](uint32_t group, uint32_t term) {
        Lanes<T> value = load_lanes(src, get_offset(group, term, column_count));
        record_operation(make_operation<T>(code, 0, Operation::kMerging), value, get_register_id(value),
                         get_register_id(load_lanes(src, get_offset(group, term + leaf_count, column_count))),
                         get_prefix_mask(sizeof(T), get_lane_count(group, term + leaf_count)));
        return value;
    };

    const VectorScope scope(true);
    const bool spills =
        pair_count > 0 && column_count * sizeof(T) % kBlockBytes == 0 && !(in_place && pair_count == leaf_count);
    const uint32_t pitch = kReducesRows && !in_place ? pair_count * kLaneCount : column_count;
    if (spills) {
        for (uint32_t group = 0; group < group_count; ++group) {
            for (uint32_t i = 0; i < pair_count; ++i)
                store_lanes(scratch, get_offset(group, i, pitch), combine_pair(group, i), get_lane_count(group, i));
        }
        record_memory_barrier();
    }
    for (uint32_t group = 0; group < group_count; ++group) {
        Lanes<T> value = reduce_tree(code, leaf_count, [&](uint32_t i) {
            if (i >= pair_count) return load_lanes(src, get_offset(group, i, column_count));
            return spills ? load_lanes(scratch, get_offset(group, i, pitch)) : combine_pair(group, i);
        });
        if (kReducesRows)
            store_lanes(dst, group,
                        finalize_result(reduce_across_lanes(code, value, get_lane_count(group, 0)), column_count), 1);
        else
            store_lanes(dst, group * kLaneCount, finalize_result(std::move(value), row_count),
                        get_lane_count(group, 0));
    }
}

template <typename ComputeT, typename T>
void sum_rows(const LocalTensor<T>& dst, const LocalTensor<T>& src, const AscendC::SumParams& shape,
              bool computes_mean) {
    const VectorScope scope(true);
    for (uint32_t row = 0; row < shape.outter; ++row) {
        Lanes<ComputeT> sum = sum_elements<ComputeT>(
            shape.n, [&](uint32_t offset) { return load_source<ComputeT, T>(src, row * shape.inner + offset); });
        store_lanes<sizeof(ComputeT)>(dst, row,
                                      convert_lanes<T>(computes_mean ? sum * (1.f / shape.n) : std::move(sum)), 1);
    }
}

}  // namespace davsim::library

namespace AscendC {

#define DAVSIM_REDUCTION(Name, code, result)                                                                       \
    template <typename T, typename pattern, bool isReuseSource = false>                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,   \
              const uint32_t srcShape[], bool /*srcInnerPad*/) {                                                   \
        DAVSIM_CHECK(Tensor, Name, pattern, T);                                                                    \
        using namespace davsim::library;                                                                           \
        reduce_matrix<pattern>(davsim::Opcode::code, dst, src,                                                     \
                               isReuseSource ? src : sharedTmpBuffer.template ReinterpretCast<T>(), isReuseSource, \
                               srcShape, [](Lanes<T> value, uint32_t count) { return result; });                   \
    }                                                                                                              \
    template <typename T, typename pattern, bool isReuseSource = false>                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t srcShape[], bool srcInnerPad) { \
        Name<T, pattern, isReuseSource>(dst, src, davsim::get_stack_buffer(), srcShape, srcInnerPad);              \
    }
// clang-format off
DAVSIM_REDUCTION(ReduceSum, Add, value)
DAVSIM_REDUCTION(ReduceMean, Add, value * (1.f / count))
DAVSIM_REDUCTION(ReduceProd, Mul, value)
DAVSIM_REDUCTION(ReduceMax, Max, value)
DAVSIM_REDUCTION(ReduceMin, Min, value)
DAVSIM_REDUCTION(ReduceAny, Max, value)
DAVSIM_REDUCTION(ReduceAll, Min, value)
// clang-format on
#undef DAVSIM_REDUCTION

template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& sumParams) {
    DAVSIM_CHECK(Tensor, Sum, element, T);
    davsim::library::sum_rows<T>(dst, src, sumParams, false);
}
template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
         const SumParams& sumParams) {
    if (sumParams.n > davsim::library::Lanes<T>::kCount) davsim::library::poison_scratch(sharedTmpBuffer, ONE_BLK_SIZE);
    Sum(dst, src, sumParams);
}

template <typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,
          int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& meanParams) {
    DAVSIM_CHECK(Tensor, Mean, element, T);
    davsim::library::sum_rows<accType>(dst, src, meanParams, true);
}
template <typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,
          int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
          const MeanParams& meanParams) {
    if (meanParams.n > davsim::library::Lanes<T>::kCount)
        davsim::library::poison_scratch(sharedTmpBuffer, ONE_BLK_SIZE);
    Mean<T, accType>(dst, src, meanParams);
}

template <typename T, bool isReuseSource = false, typename... Rest>
void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, Rest... rest) {
    DAVSIM_CHECK(Tensor, ReduceXorSum, element, T);
    using namespace davsim::library;
    const davsim::VectorScope scope(true);
    store_lanes(dst, 0,
                sum_elements<T>(TrailingArguments(0, rest...).count,
                                [&](uint32_t offset) { return load_lanes(src0, offset) ^ load_lanes(src1, offset); }),
                1);
}

/// Accumulates sequentially in float.
template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const CumSumInfo& info) {
    DAVSIM_CHECK(Tensor, CumSum, element, T);
    using namespace davsim::library;
    const uint32_t line_count = DAVSIM_CONFIG.isLastAxis ? info.outter : info.inner,
                   line_stride = DAVSIM_CONFIG.isLastAxis ? info.inner : 1;
    const uint32_t step_count = DAVSIM_CONFIG.isLastAxis ? info.inner : info.outter,
                   step_stride = DAVSIM_CONFIG.isLastAxis ? 1 : info.inner;
    const davsim::VectorScope scope(true);
    const UInts indices = make_lane_indices<uint32_t>() * line_stride;
    for_each_register<float>(line_count, [&](uint32_t line, uint32_t lane_count) {
        Floats sum = 0;
        for (uint32_t i = 0; i < step_count; ++i) {
            sum = sum +
                  convert_lanes<float>(gather_lanes(src, line * line_stride + i * step_stride, indices, lane_count));
            scatter_lanes(dst, line * line_stride + i * step_stride, indices, convert_lanes<T>(sum), lane_count);
        }
    });
    if (!DAVSIM_CONFIG.outputLastRow) return;
    record_memory_barrier();
    map_elements<T>(lastRow, info.inner, [](Lanes<T> x) { return x; }, dst[(info.outter - 1) * info.inner]);
}
template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>& sharedTmpBuffer, const CumSumInfo& info) {
    if (DAVSIM_CONFIG.isLastAxis)
        davsim::library::poison_scratch(sharedTmpBuffer, info.outter * info.inner * sizeof(T));
    CumSum<T, config>(dst, lastRow, src, info);
}

}  // namespace AscendC
