// Host helpers for the calls that take a tiling structure. They fill the fields that davsim's calls read, and those
// that the vendor's read on these chips (--devkit). The others stay zero.
#pragma once

#include "adv_api/host/sizes.h"
#include "host_api/tiling_data.h"
#include "kernel_tiling/kernel_tiling.h"

namespace optiling {
#define DAVSIM_FIELD(type, name) TILING_DATA_FIELD_DEF(type, name)
#define DAVSIM_TILING(Name, ...) BEGIN_TILING_DATA_DEF(Name) __VA_ARGS__ END_TILING_DATA_DEF
#include "kernel_tiling/tilings.def"
}  // namespace optiling

namespace davsim::sizes {

// A helper fills either the kernel's structure or the host class of the same name.
#define DAVSIM_FIELD(type, name) to.set_##name(from.name);
#define DAVSIM_TILING(Name, ...)                                                                         \
    inline void copy_tiling(const AscendC::tiling::Name& from, AscendC::tiling::Name& to) { to = from; } \
    inline void copy_tiling(const AscendC::tiling::Name& from, optiling::Name& to) { __VA_ARGS__ }
#include "kernel_tiling/tilings.def"

template <typename Tiling>
Tiling make_softmax_tiling(ShapeRef shape, uint32_t size) {
    return {get_row_count(shape), get_last_dim(shape), get_element_count(shape),
            get_row_count(shape), 32 / size,           get_row_count(shape) * 32 / size};
}

template <typename Tiling>
Tiling make_sequence_tiling(ShapeRef shape, uint32_t original_width) {
    Tiling tiling;
    tiling.bLength = shape.GetDim(0), tiling.sLength = shape.GetDim(1), tiling.hLength = shape.GetDim(2);
    tiling.originalHLength = original_width;
    return tiling;
}

inline ::GroupNormTiling make_group_norm_tiling(ShapeRef shape, uint32_t size, uint32_t group_count) {
    const uint32_t n = shape.GetDim(0), c = shape.GetDim(1), pixel_count = shape.GetDim(2) * shape.GetDim(3);
    ::GroupNormTiling tiling{n, c, pixel_count, group_count, c / group_count, round_up(pixel_count, 32 / size)};
    tiling.dhwAlignSize = tiling.d * tiling.hwAlignSize;
    tiling.factor = 1.0F / (tiling.d * pixel_count);
    return tiling;
}

/// A row is folded at `rHeadLength`, and its mean is scaled first by a power of two, `k2Rec`, then by `k2RRec`.
inline ::LayerNormSeparateTiling make_row_norm_tiling(ShapeRef shape) {
    ::LayerNormSeparateTiling tiling{get_row_count(shape), get_last_dim(shape)};
    tiling.oneTmpSize = 31 - __builtin_clz(std::max(tiling.rLength, 64U));
    tiling.rHeadLength = 1U << tiling.oneTmpSize;
    const float scale = tiling.rHeadLength < tiling.rLength ? 2 * tiling.rHeadLength : tiling.rHeadLength;
    tiling.k2Rec = 1 / scale;
    tiling.k2RRec = scale / tiling.rLength;
    return tiling;
}

inline ::LayerNormGradTiling make_norm_gradient_tiling(ShapeRef shape) {
    auto tiling = make_sequence_tiling<::LayerNormGradTiling>(shape, shape.GetDim(3));
    tiling.lastDimValueBack = __builtin_bit_cast(uint32_t, 1.0F / tiling.originalHLength);
    tiling.lastDimValueBackMulTwo = __builtin_bit_cast(uint32_t, 2.0F / tiling.originalHLength);
    return tiling;
}

inline ::LayerNormGradBetaTiling make_beta_gradient_tiling(ShapeRef shape) {
    auto tiling = make_sequence_tiling<::LayerNormGradBetaTiling>(shape, shape.GetDim(3));
    tiling.bsLength = tiling.bLength * tiling.sLength;
    return tiling;
}

/// Each round takes as many rows as `scratch_bytes` hold, with one float for the sum of each.
inline ::RmsNormTiling make_rms_norm_tiling(ShapeRef shape, uint32_t original_width, uint32_t scratch_bytes,
                                            uint32_t size, bool is_basic_block) {
    auto tiling = make_sequence_tiling<::RmsNormTiling>(shape, original_width);
    const uint32_t row_count = tiling.bLength * tiling.sLength, width = tiling.hLength;
    uint32_t round_row_count = 1;
    while (round_row_count < (is_basic_block ? row_count : std::min(row_count, 255U)) &&
           (round_row_count + 1) * width * (4 / size) + round_up(round_row_count + 1, 8) <= scratch_bytes / 4)
        ++round_row_count;
    if (is_basic_block && round_row_count >= 8) round_row_count -= round_row_count % 8;
    tiling.reciprocalOfHLength = 1.0F / original_width;
    tiling.mainBsLength = round_row_count;
    tiling.mainBsLengthAlign = round_up(round_row_count, 8);
    tiling.mainBshLength = round_row_count * width;
    tiling.loopRound = row_count / round_row_count;
    tiling.inputTailPos = tiling.loopRound * tiling.mainBshLength;
    tiling.tailBsLength = row_count % round_row_count;
    tiling.tailBshLength = tiling.tailBsLength * width;
    return tiling;
}

inline ::BatchNormTiling make_batch_norm_tiling(ShapeRef shape, uint32_t batch_count) {
    ::BatchNormTiling tiling{batch_count, uint32_t(shape.GetDim(1) * shape.GetDim(2))};
    tiling.firstDimValueBack = 1.0F / batch_count;
    return tiling;
}

/// Offsets and sizes count elements of `size` bytes. A sorted record has 8 bytes.
inline ::TopkTiling make_top_k_tiling(int32_t inner, int32_t outer, int32_t k, uint32_t size, bool has_indices,
                                      AscendC::TopKMode mode) {
    ::TopkTiling tiling{int32_t(library::compute_merge_top_k_scratch_bytes(inner, outer, has_indices, mode) / size),
                        inner * outer};
    if (mode != AscendC::TopKMode::TOPK_NORMAL) {
        tiling.innerDataSize = inner * outer * 8 / size;
        tiling.maskOffset = outer * k;
        return tiling;
    }
    tiling.innerDataSize = inner * 8 / size;
    tiling.sortRepeat = inner / 32;
    tiling.kAlignFourBytes = round_up(k, 8);
    tiling.kAlignTwoBytes = round_up(k, 16);
    tiling.maskOffset = outer * round_up(k, 32 / size);
    tiling.maskVreducev2FourBytes = 2 * k;
    tiling.maskVreducev2TwoBytes = 4 * k;
    tiling.srcIndexOffset = has_indices ? 0 : 2 * tiling.innerDataSize;
    return tiling;
}

inline ::ConfusionTransposeTiling make_transpose_tiling(ShapeRef shape, AscendC::TransposeType type) {
    using Type = AscendC::TransposeType;
    const uint32_t a = shape.GetDim(0), b = shape.GetDim(1), c = shape.GetDim(2), d = shape.GetDim(3);
    if (shape.GetDimNum() == 2) return {1, a, b};
    if (type >= Type::TRANSPOSE_ND2ND_021) return {a, b, c};
    const uint32_t strip_count = round_up(c, 16) / 16;
    return {0, a,           b,          type <= Type::TRANSPOSE_NZ2NZ_0213 ? round_up(d, 16) : d, 16 * strip_count,
            0, strip_count, strip_count};
}

inline SizeRange compute_softmax_range(ShapeRef shape, uint32_t size, uint32_t min_row_overhead = 8) {
    const uint32_t m = get_row_count(shape), k = get_last_dim(shape);
    const auto compute_bytes = [&](uint32_t row_overhead, uint32_t extra) {
        return 4 * std::max(m * (row_overhead + k) + 256 + round_up(m, 8), m * (32 / size + k + extra));
    };
    return {compute_bytes(8, 64), compute_bytes(min_row_overhead, 0)};
}

inline SizeRange compute_flash_softmax_range(ShapeRef shape, uint32_t size, uint32_t statistic_size, bool updates,
                                             bool is_basic_block) {
    const uint32_t m = get_row_count(shape), k = get_last_dim(shape), block = 32 / statistic_size;
    if (!updates) return compute_softmax_range(shape, statistic_size, is_basic_block ? 4 : 8);
    const uint32_t min_float_count = size == 2 ? round_up(2 * m, 128) + m * (k + (statistic_size == 2 ? 2 : 3) * block)
                                               : round_up(m, 64) + 2 * m * block;
    const uint32_t half_row_overhead = k + (is_basic_block && k % 64 == 0 && m % 8 == 0 ? 0 : block);
    return {4 * (m <= 2 ? min_float_count : m * (block + 64 + (size == 2 ? half_row_overhead : 0))),
            4 * min_float_count};
}

inline SizeRange compute_softmax_gradient_range(ShapeRef shape, uint32_t size, bool front) {
    const uint32_t m = get_row_count(shape), k = get_last_dim(shape);
    return {4 * m * (size == 2 ? 96 + 3 * k : (front ? 72 : 80) + k),
            4 * (front ? round_up(m, 64) : round_up(2 * m, 128))};
}

/// The scratch holds two or three float copies of `max_element_count` or `min_element_count` elements, and two copies
/// of the moments.
inline SizeRange compute_norm_range(uint32_t max_element_count, uint32_t min_element_count, uint32_t moment_count,
                                    uint32_t size, bool reuses) {
    const auto compute_bytes = [&](uint32_t n) {
        return 4 * ((reuses && size == 4 ? 2 : 3) * round_up(n, 8) + 2 * round_up(moment_count, 8));
    };
    return {compute_bytes(max_element_count), compute_bytes(min_element_count)};
}

inline SizeRange compute_sequence_norm_range(ShapeRef shape, uint32_t size, bool reuses) {
    const uint32_t row_count = shape.GetDim(0) * shape.GetDim(1), width = shape.GetDim(2);
    return compute_norm_range(row_count * width, width, row_count, size, reuses);
}

inline SizeRange compute_group_norm_range(const ::GroupNormTiling& tiling, uint32_t size, bool reuses) {
    return compute_norm_range(tiling.n * tiling.c * tiling.hwAlignSize, tiling.d * tiling.hwAlignSize,
                              tiling.n * tiling.g, size, reuses);
}

}  // namespace davsim::sizes

namespace AscendC {

#define DAVSIM_FILL(Name, value, before, ...)                        \
    template <typename Tiling>                                       \
    bool Name(DAVSIM_UNPACK before, Tiling& tiling, ##__VA_ARGS__) { \
        using namespace davsim::sizes;                               \
        return copy_tiling(value, tiling), true;                     \
    }
#define DAVSIM_UNPACK(...) __VA_ARGS__
#define DAVSIM_TWO davsim::sizes::ShapeRef shape, davsim::sizes::ShapeRef original

// clang-format off
DAVSIM_RANGE_ENDS(SoftMax, compute_softmax_range(shape, size), DAVSIM_SOURCE, bool)
DAVSIM_RANGE_ENDS(LogSoftMax, compute_softmax_range(shape, size), DAVSIM_SOURCE, bool)
DAVSIM_RANGE_ENDS(SoftMaxGrad, compute_softmax_gradient_range(shape, size, front), DAVSIM_SOURCE, bool front, bool)
DAVSIM_FILL(SoftMaxTilingFunc, make_softmax_tiling<::SoftMaxTiling>(shape, size), (DAVSIM_SOURCE, uint32_t))
DAVSIM_FILL(LogSoftMaxTilingFunc, make_softmax_tiling<::LogSoftMaxTiling>(shape, size), (DAVSIM_SOURCE, uint32_t))
DAVSIM_FILL(SoftMaxGradTilingFunc, make_softmax_tiling<::SoftMaxTiling>(shape, size), (DAVSIM_SOURCE, uint32_t), bool = false)
DAVSIM_FILL(SoftMaxFlashV2TilingFunc, make_softmax_tiling<::SoftMaxTiling>(shape, numbers), (DAVSIM_SOURCE, uint32_t numbers, uint32_t),
            bool, bool = false, bool = false)
DAVSIM_FILL(SoftMaxFlashV3TilingFunc, make_softmax_tiling<::SoftMaxTiling>(shape, numbers), (DAVSIM_SOURCE, uint32_t numbers, uint32_t),
            bool, bool = false)

DAVSIM_RANGE(GetLayerNormMaxMinTmpSize, compute_sequence_norm_range(shape, size, reuses), DAVSIM_SOURCE, bool reuses)
DAVSIM_RANGE(GetLayerNormMaxMinTmpSize, 4 * (round_up(round_up(get_last_dim(shape), 64) / 64, 128) + shape.GetDim(0) * (rstd ? 1 : 2)),
             DAVSIM_SOURCE, bool, bool rstd, bool)
DAVSIM_RANGE(GetLayerNormGradMaxMinTmpSize, reuses && size == 4 ? 0 : 8 * round_up(shape.GetDim(2), 8), DAVSIM_SOURCE, bool reuses)
DAVSIM_RANGE(GetLayerNormGradBetaMaxMinTmpSize,
             SizeRange(32 / size * shape.GetDim(0) * shape.GetDim(1) * shape.GetDim(2), 32 / size * shape.GetDim(2)), DAVSIM_SOURCE, bool)
DAVSIM_RANGE(GetDeepNormMaxMinTmpSize, compute_sequence_norm_range(shape, size, reuses), DAVSIM_SOURCE, bool reuses, bool)
DAVSIM_RANGE(GetGroupNormMaxMinTmpSize, compute_group_norm_range(make_group_norm_tiling(shape, size, number), size, reuses), DAVSIM_SOURCE, bool reuses, uint32_t number)
DAVSIM_RANGE(GetNormalizeMaxMinTmpSize, 0, DAVSIM_SOURCE, uint32_t, bool, bool, bool)
DAVSIM_RANGE(GetWelfordUpdateMaxMinTmpSize, 0, DAVSIM_SOURCE, uint32_t, bool, bool)
DAVSIM_RANGE(GetWelfordFinalizeMaxMinTmpSize, 4 * (get_last_dim(shape) + round_up(get_folded_length(get_last_dim(shape) + 1) / 64, 128)), DAVSIM_SOURCE, bool)
DAVSIM_FILL(GetLayerNormNDTilingInfo, make_sequence_tiling<::LayerNormTiling>(shape, shape.GetDim(3)), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t, bool))
DAVSIM_FILL(GetLayerNormNDTillingInfo, make_sequence_tiling<::LayerNormTiling>(shape, shape.GetDim(3)), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t, bool))
DAVSIM_FILL(GetLayerNormNDTilingInfo, make_row_norm_tiling(shape), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t, bool, bool))
DAVSIM_FILL(GetLayerNormGradNDTilingInfo, make_norm_gradient_tiling(shape), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t, bool))
DAVSIM_FILL(GetLayerNormGradBetaNDTilingInfo, make_beta_gradient_tiling(shape), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t, bool))
DAVSIM_FILL(GetDeepNormTilingInfo, make_sequence_tiling<::DeepNormTiling>(shape, get_last_dim(original)), (DAVSIM_TWO, uint32_t, uint32_t, bool, bool))
DAVSIM_FILL(GetRmsNormTilingInfo, make_rms_norm_tiling(shape, get_last_dim(original), scratch_bytes, size, is_basic_block),
            (DAVSIM_TWO, uint32_t scratch_bytes, uint32_t size), bool is_basic_block = false)
DAVSIM_FILL(GetGroupNormNDTilingInfo, make_group_norm_tiling(shape, size, number), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t size, bool, uint32_t number))
DAVSIM_FILL(GetBatchNormNDTilingInfo, make_batch_norm_tiling(shape, original.GetDim(0)),
            (DAVSIM_TWO, uint32_t, uint32_t, bool), bool = false)

DAVSIM_FILL(PadTilingFunc, (::PadTiling{get_row_count(shape), get_last_dim(shape), get_last_dim(original)}), (DAVSIM_TWO, uint32_t, uint32_t))
DAVSIM_FILL(UnPadTilingFunc, (::UnPadTiling{get_row_count(shape), get_last_dim(shape)}), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t))
DAVSIM_FILL(GetTransposeTilingInfo, make_transpose_tiling(shape, TransposeType(type)), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t, uint32_t type))
DAVSIM_FILL(GetConfusionTransposeTilingInfo, make_transpose_tiling(shape, TransposeType(type)), (davsim::sizes::ShapeRef shape, uint32_t, uint32_t, uint32_t type))
DAVSIM_FILL(TopKTilingFunc, make_top_k_tiling(inner, outer, k, size, has_indices, mode),
            (DAVSIM_CHIP, int32_t inner, int32_t outer, int32_t k, uint32_t size, bool has_indices, TopKMode mode, bool))
// clang-format on

inline uint32_t GetSoftMaxFlashV2MaxTmpSize(DAVSIM_SOURCE, uint32_t numbers, bool isUpdate, bool isBasicBlock = false,
                                            bool = false) {
    return davsim::sizes::compute_flash_softmax_range(shape, size, numbers, isUpdate, isBasicBlock).max_bytes;
}
inline uint32_t GetSoftMaxFlashV2MinTmpSize(DAVSIM_SOURCE, uint32_t numbers, bool isUpdate, bool isBasicBlock = false,
                                            bool = false) {
    return davsim::sizes::compute_flash_softmax_range(shape, size, numbers, isUpdate, isBasicBlock).min_bytes;
}
inline void GetSoftMaxFlashV3MaxMinTmpSize(DAVSIM_SOURCE, uint32_t numbers, uint32_t& maxValue, uint32_t& minValue,
                                           bool isUpdate, bool /*isBasicBlock*/ = false) {
    using namespace davsim::sizes;
    maxValue = minValue = 4 * get_row_count(shape) * (64 + get_last_dim(shape) + (isUpdate ? 32 / numbers : 0));
}

inline bool GetRmsNormMaxMinTmpSize(DAVSIM_SOURCE, uint32_t& maxValue, uint32_t& minValue,
                                    bool /*isBasicBlock*/ = false) {
    using namespace davsim::sizes;
    const uint32_t floats = 4 / size;
    return SizeRange(4 * (floats * get_element_count(shape) + round_up(get_row_count(shape), 32 / size)),
                     4 * (floats * get_last_dim(shape) + 8))
        .store_bounds(maxValue, minValue);
}

inline bool GetBatchNormMaxMinTmpSize(DAVSIM_TWO, uint32_t size, bool /*isReuseSource*/, uint32_t& maxValue,
                                      uint32_t& minValue, bool isBasicBlock = false) {
    const uint32_t batch = original.GetDim(0), column_count = shape.GetDim(1) * shape.GetDim(2);
    return davsim::sizes::compute_norm_range(batch * column_count, batch * (isBasicBlock ? 64 : 32 / size),
                                             column_count, size, false)
        .store_bounds(maxValue, minValue);
}

// These helpers are not modeled. A call ends the run with exit status 3.
uint32_t GetSoftMaxFlashMaxTmpSize(DAVSIM_SOURCE, bool isUpdate, bool isReuseSource);
uint32_t GetSoftMaxFlashMinTmpSize(DAVSIM_SOURCE, bool isUpdate, bool isReuseSource);
void SoftMaxFlashTilingFunc(DAVSIM_SOURCE, uint32_t workspaceSize, optiling::SoftMaxTiling&, bool isUpdate = false);
void SoftMaxFlashTilingFunc(DAVSIM_SOURCE, uint32_t workspaceSize, tiling::SoftMaxTiling&, bool isUpdate = false);
bool IsBasicBlockInSoftMax(optiling::SoftMaxTiling&, uint32_t dataTypeSize = 2);
bool IsBasicBlockInSoftMax(tiling::SoftMaxTiling&, uint32_t dataTypeSize = 2);
void GetConfusionTransposeOnlyTilingInfo(DAVSIM_SOURCE, uint32_t typeSize, optiling::ConfusionTransposeTiling&);
void GetConfusionTransposeOnlyTilingInfo(DAVSIM_SOURCE, uint32_t typeSize, tiling::ConfusionTransposeTiling&);

#undef DAVSIM_FILL
#undef DAVSIM_TWO

}  // namespace AscendC
