// The scratch sizes that host code reserves for each high-level call. The values are the vendor's, so that tile sizes
// match those on the chip; many date from older chips and exceed what the call uses.
#pragma once

#include <algorithm>

#include "adv_api/scratch_sizes.h"
#include "host_api/platform.h"
#include "host_api/types.h"

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

namespace davsim::sizes {

using library::round_up;
using PlatformRef = const platform_ascendc::PlatformAscendC&;
using ShapeRef = const ge::Shape&;

struct SizeRange {
    SizeRange(uint64_t byte_count) : max_bytes(byte_count), min_bytes(byte_count) {}
    SizeRange(uint64_t max_value, uint64_t min_value) : max_bytes(max_value), min_bytes(min_value) {}
    bool store_bounds(uint32_t& max_value, uint32_t& min_value) const {
        return max_value = max_bytes, min_value = min_bytes, true;
    }

    uint32_t max_bytes, min_bytes;
};

inline uint32_t get_element_count(ShapeRef shape) { return shape.GetShapeSize(); }
inline uint32_t get_last_dim(ShapeRef shape) { return shape.GetDim(shape.GetDimNum() - 1); }
inline uint32_t get_row_count(ShapeRef shape) {
    return get_last_dim(shape) == 0 ? 0 : get_element_count(shape) / get_last_dim(shape);
}
inline uint32_t get_type_size(ge::DataType type) { return ge::GetSizeByDataType(type); }

/// The maximum is `copy_count` copies of the source, and the minimum is `copy_count` registers.
inline SizeRange compute_copies_range(uint32_t copy_count, ShapeRef shape, uint32_t size) {
    return {copy_count * std::max(get_element_count(shape) * size, 256U), copy_count * 256};
}

inline SizeRange compute_angle_reduction_range(ShapeRef shape) {
    return 8 * round_up(get_element_count(shape), 32) + 32;
}

/// Returns the largest power of two below `length`, which is the length after the first level of a pairwise reduction.
inline uint32_t get_folded_length(uint32_t length) { return length <= 2 ? 1 : 1U << (31 - __builtin_clz(length - 1)); }
inline uint32_t get_folded_row_length(ShapeRef shape) {
    return get_folded_length(get_last_dim(shape) + (shape.GetDim(0) > 1 ? 0 : 1));
}
inline SizeRange compute_column_reduction_range(ShapeRef shape, uint32_t size) {
    return get_folded_length(shape.GetDim(0)) * round_up(get_last_dim(shape) * size, 32);
}

inline SizeRange compute_sum_range(ShapeRef shape, ge::DataType /*type*/, bool by_rows, bool reuses) {
    if (reuses || (by_rows && get_last_dim(shape) <= 64)) return 0;
    return by_rows ? SizeRange(4 * shape.GetDim(0) * get_folded_row_length(shape))
                   : compute_column_reduction_range(shape, 4);
}

inline SizeRange compute_min_max_range(ShapeRef shape, ge::DataType type, bool by_rows, bool reuses) {
    const uint32_t size =
        type == ge::DT_FLOAT || type == ge::DT_INT32 || type == ge::DT_FLOAT16 ? get_type_size(type) : 1;
    if (reuses || (by_rows && get_last_dim(shape) * size <= 32)) return 0;
    return by_rows ? SizeRange(shape.GetDim(0) * (get_last_dim(shape) * size < 256 ? 32 : 256))
                   : compute_column_reduction_range(shape, size);
}

inline SizeRange compute_any_all_range(ShapeRef shape, ge::DataType type, bool by_rows, bool reuses) {
    if (type != ge::DT_UINT8 || !by_rows) return compute_min_max_range(shape, type, by_rows, reuses);
    return 2 * round_up(get_last_dim(shape), 32) + 32 * shape.GetDim(0);
}

inline SizeRange compute_product_range(ShapeRef shape, ge::DataType type, bool by_rows, bool reuses) {
    if (!by_rows) return compute_min_max_range(shape, type, false, reuses);
    return 256 + (reuses ? 0 : 4 * std::max(get_folded_row_length(shape), 8U) + 32 * shape.GetDim(0));
}

inline SizeRange compute_select_range(ShapeRef src0, ShapeRef src1, ShapeRef mask, uint32_t mask_size,
                                      bool reuses_mask) {
    ShapeRef src = src0.GetDimNum() == 0 || get_element_count(src0) == 1 ? src1 : src0;
    const bool repacks = get_last_dim(mask) != get_last_dim(src) && !reuses_mask && get_last_dim(mask) > 1;
    const auto compute_bytes = [&](uint32_t element_count) {
        return std::max(2 * round_up(element_count, 32) + 512, 1024U) +
               (repacks ? round_up(get_element_count(src) * mask_size, 32) : 0);
    };
    return {compute_bytes(get_element_count(src)), compute_bytes(std::min(get_element_count(src), 4096U))};
}

inline bool is_four_bits(ge::DataType type) { return type == ge::DT_FLOAT4_E2M1 || type == ge::DT_FLOAT4_E1M2; }

inline SizeRange compute_antiquant_range(ShapeRef src, ShapeRef scale, bool transposed, ge::DataType from,
                                         ge::DataType to) {
    if (is_four_bits(from)) return transposed ? 2 * round_up(get_element_count(scale), 32) : 0;
    if (to == ge::DT_FLOAT16) return 0;
    if (get_element_count(scale) == 1) return {4 * get_element_count(src), 1024};
    return transposed ? 320 * get_element_count(scale) : 8 * get_element_count(scale) + 256 * src.GetDim(0);
}

inline SizeRange compute_transpose_range(ShapeRef shape, uint32_t size, AscendC::TransposeType type) {
    using Type = AscendC::TransposeType;
    if (type > Type::TRANSPOSE_NZ2NZ_012_WITHOUT_N) return 0;
    if (type > Type::TRANSPOSE_NZ2NZ_0213) return 512 * size;
    return {round_up(shape.GetDim(2), 16) * 16 * size, 256 * size};
}

}  // namespace davsim::sizes

/// Defines a helper that returns `range` through its last two parameters.
#define DAVSIM_RANGE(Name, range, ...)                                      \
    inline bool Name(__VA_ARGS__, uint32_t& maxValue, uint32_t& minValue) { \
        using namespace davsim::sizes;                                      \
        return SizeRange(range).store_bounds(maxValue, minValue);           \
    }
/// Defines the same helper, and one helper for each bound of `range`.
#define DAVSIM_RANGE_ENDS(Name, range, ...)                    \
    DAVSIM_RANGE(Get##Name##MaxMinTmpSize, range, __VA_ARGS__) \
    inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) {       \
        using namespace davsim::sizes;                         \
        return SizeRange(range).max_bytes;                     \
    }                                                          \
    inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) {       \
        using namespace davsim::sizes;                         \
        return SizeRange(range).min_bytes;                     \
    }
#define DAVSIM_SOURCE davsim::sizes::ShapeRef shape, uint32_t size
#define DAVSIM_CHIP davsim::sizes::PlatformRef

namespace AscendC {

// A factor is the number of copies of the source that are live at the same time.
#define DAVSIM_FACTOR(Name, nodes, extra, ...)                                                                \
    inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) { \
        maxLiveNodeCount = nodes, extraBuf = extra;                                                           \
    }
#define DAVSIM_MATH(Name, range, halves, floats)                              \
    DAVSIM_RANGE(Get##Name##MaxMinTmpSize, range, DAVSIM_SOURCE, bool reuses) \
    DAVSIM_FACTOR(Name, size == 4 ? floats : halves, 0, uint32_t size)
#define DAVSIM_COPIES(Name, halves, floats) \
    DAVSIM_MATH(Name, compute_copies_range(size == 4 ? floats : halves, shape, size), halves, floats)
#define DAVSIM_NONE(Name)                                                       \
    DAVSIM_RANGE(Get##Name##MaxMinTmpSize, 0, DAVSIM_CHIP, DAVSIM_SOURCE, bool) \
    DAVSIM_FACTOR(Name, 0, 0, DAVSIM_CHIP, uint32_t)
#define DAVSIM_CIRCULAR(Name)                                                                                    \
    DAVSIM_MATH(Name, compute_copies_range(size == 2 ? 8 : reuses ? 2 : 3, shape, size), 8, 3)                   \
    DAVSIM_RANGE(Get##Name##MaxMinTmpSize,                                                                       \
                 config.algo == Name##Algo::RADIAN_REDUCTION ? compute_angle_reduction_range(shape) : 0,         \
                 const Name##Config& config, DAVSIM_SOURCE, bool)                                                \
    DAVSIM_FACTOR(Name, config.algo == Name##Algo::RADIAN_REDUCTION ? 8 / size : 0,                              \
                  config.algo == Name##Algo::RADIAN_REDUCTION && size == 4 ? 32 : 0, const Name##Config& config, \
                  uint32_t size)
#define DAVSIM_REDUCTION(Name, formula)                                                                      \
    DAVSIM_RANGE(GetReduce##Name##MaxMinTmpSize, formula(shape, type, pattern == ReducePattern::AR, reuses), \
                 davsim::sizes::ShapeRef shape, ge::DataType type, ReducePattern pattern, bool, bool reuses)

// clang-format off
DAVSIM_COPIES(Acos, 6, 2)    DAVSIM_COPIES(Asin, 6, 2)    DAVSIM_COPIES(Asinh, 3, 3)   DAVSIM_COPIES(Atan, 12, 5)
DAVSIM_COPIES(Atanh, 4, 1)   DAVSIM_COPIES(Ceil, 2, 1)    DAVSIM_COPIES(Cosh, 6, 2)    DAVSIM_COPIES(Erf, 8, 3)
DAVSIM_COPIES(Erfc, 16, 7)   DAVSIM_COPIES(Floor, 2, 0)   DAVSIM_COPIES(Fmod, 8, 1)    DAVSIM_COPIES(Frac, 4, 0)
DAVSIM_COPIES(GeGLU, 4, 0)   DAVSIM_COPIES(Hypot, 0, 0)   DAVSIM_COPIES(Log, 0, 0)     DAVSIM_COPIES(Log10, 0, 0)
DAVSIM_COPIES(Sigmoid, 1, 1) DAVSIM_COPIES(Sign, 3, 3)    DAVSIM_COPIES(Sinh, 4, 1)    DAVSIM_COPIES(Tan, 10, 4)
DAVSIM_COPIES(Tanh, 4, 1)    DAVSIM_COPIES(Trunc, 2, 1)   DAVSIM_COPIES(Xor, 1, 1)
DAVSIM_NONE(BitwiseAnd) DAVSIM_NONE(BitwiseNot) DAVSIM_NONE(BitwiseOr) DAVSIM_NONE(BitwiseXor) DAVSIM_NONE(Fma)
DAVSIM_NONE(IsInf) DAVSIM_NONE(IsNan) DAVSIM_NONE(LogicalAnd) DAVSIM_NONE(LogicalAnds) DAVSIM_NONE(LogicalNot)
DAVSIM_NONE(LogicalOr) DAVSIM_NONE(LogicalOrs) DAVSIM_NONE(LogicalXor) DAVSIM_NONE(Rint) DAVSIM_NONE(Round)
DAVSIM_NONE(Where)
DAVSIM_CIRCULAR(Sin) DAVSIM_CIRCULAR(Cos)
DAVSIM_MATH(Acosh, SizeRange(std::max(4 * get_element_count(shape), 256 * size), 1024 / size), 2, 1)
DAVSIM_MATH(ReGlu, size == 4 ? SizeRange(256) : SizeRange(12 * get_element_count(shape), 1536), 6, 0)
DAVSIM_MATH(Axpy, compute_copies_range(size == 4 ? 0 : 4, shape, size), 4, 1)
DAVSIM_MATH(Clamp, SizeRange(std::max(get_element_count(shape), 256 / size), 256 / size), 1, 1)
DAVSIM_MATH(Digamma, compute_copies_range(size == 4 ? 0 : 4, shape, size).max_bytes, 4, 0)
DAVSIM_MATH(Exp, compute_copies_range(size == 2 ? 4 : reuses ? 2 : 3, shape, 4), 8, 3)
DAVSIM_MATH(Lgamma, 4 * get_element_count(shape), 13, 8)
DAVSIM_MATH(Log2, compute_copies_range(size == 2 ? 1 : 0, shape, 4), 2, 0)
DAVSIM_RANGE(GetSinCosMaxMinTmpSize, compute_angle_reduction_range(shape), DAVSIM_CHIP, DAVSIM_SOURCE, bool)
DAVSIM_FACTOR(SinCos, 8 / size, size == 4 ? 32 : 0, DAVSIM_CHIP, uint32_t size)
DAVSIM_RANGE(GetPowerMaxMinTmpSize, integers ? 0 : 12 * (get_element_count(base) > 1 ? get_element_count(base) : get_element_count(exponent)),
             davsim::sizes::ShapeRef base, davsim::sizes::ShapeRef exponent, bool integers, uint32_t, bool)
DAVSIM_FACTOR(Power, integers ? 0 : 12 / size, 0, bool, bool, bool integers, uint32_t size)
DAVSIM_RANGE(GetSiluTmpSize, 0, DAVSIM_SOURCE, bool)
DAVSIM_RANGE(GetSwishTmpSize, 0, DAVSIM_SOURCE, bool)
DAVSIM_RANGE_ENDS(Gelu, compute_copies_range(3, shape, 4), DAVSIM_SOURCE)
DAVSIM_FACTOR(SwiGLU, size == 4 ? 0 : 6, 0, uint32_t size)
DAVSIM_RANGE(GetCumSumMaxMinTmpSize,
             by_rows ? SizeRange(round_up(shape.GetDim(0), 16) * get_last_dim(shape) * (size + 4), 16 * get_last_dim(shape) * (size + 4))
                     : SizeRange(size == 2 ? 4 * get_element_count(shape) : 0),
             DAVSIM_SOURCE, bool by_rows, bool)

DAVSIM_REDUCTION(Sum, compute_sum_range)     DAVSIM_REDUCTION(Mean, compute_sum_range)    DAVSIM_REDUCTION(Prod, compute_product_range)
DAVSIM_REDUCTION(Max, compute_min_max_range) DAVSIM_REDUCTION(Min, compute_min_max_range)
DAVSIM_REDUCTION(Any, compute_any_all_range)   DAVSIM_REDUCTION(All, compute_any_all_range)
DAVSIM_RANGE(GetReduceXorSumMaxMinTmpSize, compute_copies_range(reuses ? 2 : 3, shape, size).max_bytes, DAVSIM_SOURCE, bool reuses)
DAVSIM_RANGE(GetSumMaxMinTmpSize, round_up(round_up(n * size, 256) / 256 * size, 32), uint32_t n, uint32_t size, bool)
DAVSIM_RANGE(GetMeanMaxMinTmpSize,
             round_up(round_up(n * std::max(size, sum_size), 256) / 256, 32) + (size < sum_size ? 4 * round_up(n, 16) : 0),
             uint32_t n, uint32_t size, uint32_t sum_size, bool)
DAVSIM_FACTOR(Mean, 1, 0, uint32_t)

DAVSIM_RANGE(GetBroadCastMaxMinTmpSize,
             size == 1 && (get_element_count(from) == get_element_count(to) || get_element_count(from) == 1)
                 ? 2 * (round_up(get_element_count(from), 16) + round_up(get_element_count(to), 16)) + 32 : 0,
             DAVSIM_CHIP, davsim::sizes::ShapeRef from, davsim::sizes::ShapeRef to, uint32_t size, bool)
DAVSIM_RANGE(GetPadMaxMinTmpSize, SizeRange(64 * round_up(get_element_count(shape), 16), 1024), DAVSIM_SOURCE)
DAVSIM_RANGE(GetUnPadMaxMinTmpSize, 0, DAVSIM_CHIP, DAVSIM_SOURCE)
DAVSIM_RANGE(GetTransposeMaxMinTmpSize, compute_transpose_range(shape, size, TransposeType(type)), DAVSIM_SOURCE, uint32_t type)
DAVSIM_RANGE(GetConfusionTransposeMaxMinTmpSize, compute_transpose_range(shape, size, TransposeType(type)), DAVSIM_SOURCE, uint32_t type)
DAVSIM_RANGE_ENDS(DropOut, compute_copies_range(2, shape, 4), DAVSIM_SOURCE, bool)
#define DAVSIM_SELECT(Name)                                                                                      \
    DAVSIM_RANGE_ENDS(Name, compute_select_range(src0, src1, mask, mask_size, reuses), davsim::sizes::ShapeRef src0,           \
                      davsim::sizes::ShapeRef src1, uint32_t, davsim::sizes::ShapeRef mask, uint32_t mask_size, bool reuses)
DAVSIM_SELECT(Select) DAVSIM_SELECT(SelectWithBytesMask)

#define DAVSIM_QUANTIZE(Name, Inverse)                                                                            \
    DAVSIM_RANGE(Get##Name##MaxMinTmpSize, SizeRange(round_up(std::max(2 * get_element_count(shape), 512U), 32), 512), DAVSIM_SOURCE) \
    inline void Get##Name##TmpBufferFactorSize(uint32_t& nodes, uint32_t& extraBuf) { nodes = 2, extraBuf = 0; }  \
    DAVSIM_RANGE(Get##Inverse##MaxMinTmpSize,                                                                     \
                 SizeRange(4 * (72 + get_element_count(shape) + get_last_dim(shape)), 4 * (72 + 2 * get_last_dim(shape))), DAVSIM_SOURCE)         \
    DAVSIM_FACTOR(Inverse, shape.GetDimNum() == 2 ? 1 : 2, 72 + shape.GetDim(1), davsim::sizes::ShapeRef shape)
DAVSIM_QUANTIZE(Quantize, Dequantize) DAVSIM_QUANTIZE(AscendQuant, AscendDequant)
#define DAVSIM_SCALED davsim::sizes::ShapeRef shape, davsim::sizes::ShapeRef scale
DAVSIM_RANGE(GetAntiQuantizeMaxMinTmpSize, 0, DAVSIM_SCALED, bool, ge::DataType, ge::DataType)
DAVSIM_FACTOR(AntiQuantize, 0, 0, DAVSIM_SCALED, ge::DataType, ge::DataType)
DAVSIM_RANGE_ENDS(AscendAntiQuant, compute_antiquant_range(shape, scale, transposed, from, to), DAVSIM_SCALED, bool transposed,
                  ge::DataType from, ge::DataType to)
inline void GetAscendAntiQuantTmpBufferFactorSize(DAVSIM_SCALED, bool transposed, ge::DataType from, ge::DataType to,
                                                  uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    using namespace davsim::sizes;
    maxLiveNodeCount = !is_four_bits(from) && to != ge::DT_FLOAT16 && get_element_count(scale) == 1;
    extraBuf = maxLiveNodeCount == 0 ? compute_antiquant_range(shape, scale, transposed, from, to).max_bytes : 0;
}

// In a program, the SortConfig of the vendor's library lacks the two index fields.
#ifndef DAVSIM_DEVKIT
DAVSIM_RANGE(GetSortMaxMinTmpSize, davsim::library::compute_sort_scratch_bytes(get_element_count(shape), get_type_size(values), get_type_size(indices), reuses, config.type, config.hasSrcIndex, config.hasDstIndex),
             davsim::sizes::ShapeRef shape, ge::DataType values, ge::DataType indices, bool reuses, const SortConfig& config)
#endif
DAVSIM_RANGE(GetTopKMaxMinTmpSize, davsim::library::compute_merge_top_k_scratch_bytes(inner, outer, has_indices, mode), DAVSIM_CHIP,
             int32_t inner, int32_t outer, bool, bool has_indices, TopKMode mode, bool, uint32_t)
// clang-format on

inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex,
                                 TopKMode mode, bool isLargest, ge::DataType type, const TopKConfig& config,
                                 uint32_t& maxValue, uint32_t& minValue) {
    using namespace davsim::library;
    if (inner % 32 != 0 || k < 1 || k > inner) return false;
    const uint32_t size = davsim::sizes::get_type_size(type);
    const bool is_unsigned =
        type == ge::DT_UINT8 || type == ge::DT_UINT16 || type == ge::DT_UINT32 || type == ge::DT_UINT64;
    uint32_t byte_count = compute_radix_top_k_scratch_bytes(inner, size);
    if (!isReuseSource && !(is_unsigned && isLargest)) byte_count += size * inner;
    if (!isInitIndex) byte_count += 4 * inner * (mode == TopKMode::TOPK_NORMAL ? 1 : outter);
    if (config.sorted) byte_count += compute_sort_scratch_bytes(k, size, 4, false, SortType::RADIX_SORT, true, true);
    return davsim::sizes::SizeRange(byte_count).store_bounds(maxValue, minValue);
}

inline uint32_t GetConcatTmpSize(DAVSIM_CHIP, uint32_t /*elemCount*/, uint32_t /*dataTypeSize*/) { return 0; }
inline uint32_t GetSortTmpSize(DAVSIM_CHIP, uint32_t elemCount, uint32_t /*dataTypeSize*/) { return 8 * elemCount; }
inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetSwiGLUMaxMinTmpSize(DAVSIM_SOURCE, uint32_t& maxValue, uint32_t& minValue, bool /*isReuseSource*/) {
    davsim::sizes::compute_copies_range(size == 4 ? 0 : 6, shape, size).store_bounds(maxValue, minValue);
}

#undef DAVSIM_FACTOR
#undef DAVSIM_MATH
#undef DAVSIM_COPIES
#undef DAVSIM_NONE
#undef DAVSIM_CIRCULAR
#undef DAVSIM_REDUCTION
#undef DAVSIM_SELECT
#undef DAVSIM_QUANTIZE
#undef DAVSIM_SCALED

}  // namespace AscendC
