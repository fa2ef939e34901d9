// Quantization, anti-quantization and dequantization. Each has a current call and several legacy calls, and all share
// one loop.
#pragma once

#include "adv_api/call.h"
#include "davsim/rules.h"

namespace AscendC {

enum class QuantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };
using AntiQuantizePolicy = QuantizePolicy;
using DequantizePolicy = QuantizePolicy;
using AscendQuantPolicy = QuantizePolicy;
using AscendAntiQuantPolicy = QuantizePolicy;
using AscendDeQuantPolicy = QuantizePolicy;

struct QuantizeParams {
    uint32_t m, n, groupSize = 0;
};
using AntiQuantizeParams = QuantizeParams;
using DequantizeParams = QuantizeParams;

struct AscendQuantParam {
    uint32_t m, n, calCount, groupSize = 0;
};
using AscendAntiQuantParam = AscendQuantParam;
using AscendDeQuantParam = AscendQuantParam;

struct QuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset;
    RoundMode roundMode = RoundMode::CAST_RINT;
    int32_t kDim = 1;
};

struct AntiQuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset = false;
    int32_t kDim = 1;
};
using DequantizeConfig = AntiQuantizeConfig;

struct AscendQuantConfig {
    constexpr AscendQuantConfig(bool offset, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : hasOffset(offset), kDim(axis), roundMode(mode) {}
    constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t work, bool offset = false,
                                int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : calcCount(count),
          offsetCount(offsets),
          scaleCount(scales),
          workLocalSize(work),
          hasOffset(offset),
          kDim(axis),
          roundMode(mode) {}

    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
    bool hasOffset;
    int32_t kDim;
    RoundMode roundMode;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {false};

struct AscendAntiQuantConfig {
    bool hasOffset;
    bool isTranspose;
    int32_t kDim = 1;
};
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

struct AscendDeQuantConfig {
    bool hasOffset;
    int32_t kDim = 1;
};
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
    uint32_t m, n, calCount;
};

}  // namespace AscendC

namespace davsim::library {

/// The shape of a matrix, and of the tiles whose elements share a scale and an offset.
struct ScaleLayout {
    static constexpr uint32_t kUnbounded = 1U << 30U;
    uint32_t row_count, column_count;
    uint32_t tile_height = kUnbounded, tile_width = 1;
    uint32_t src_pitch = column_count, dst_pitch = column_count;

    static ScaleLayout from_policy(AscendC::QuantizePolicy policy, bool groups_columns, uint32_t row_count,
                                   uint32_t column_count, uint32_t group_size) {
        using Policy = AscendC::QuantizePolicy;
        if (policy == Policy::PER_TOKEN) return {row_count, column_count, 1, kUnbounded};
        if (policy != Policy::PER_GROUP) return {row_count, column_count};
        return {row_count, column_count, groups_columns ? 1 : group_size, groups_columns ? group_size : 1};
    }

    /// Loads the scales or offsets for one register of `row`, starting at `column`. `source` is a tensor or a scalar.
    template <typename Source>
    Floats load_factors(const Source& source, uint32_t row, uint32_t column, uint32_t lane_count) const {
        if constexpr (!kIsTensor<Source>) {
            return static_cast<float>(source);
        } else {
            using S = typename Source::PrimType;
            const uint32_t first = row / tile_height * AscendC::DivCeil(column_count, tile_width);
            const auto make_indices = [&] { return make_lane_indices<uint32_t>(column) / tile_width; };
            if constexpr (sizeof(S) == 8) {
                return gather_lanes(source.template ReinterpretCast<float>(), 2 * first, make_indices() * 2,
                                    lane_count);
            } else {
                const Lanes<S> raw = tile_width == 1 ? load_lanes<4>(source, first + column)
                                                     : gather_lanes(source, first, make_indices(), lane_count);
                if constexpr (std::is_same_v<S, fp8_e8m0_t>)
                    return (raw.template as<uint32_t>() << 23).template as<float>();
                else return convert_lanes<float>(raw);
            }
        }
    }
};

// 4-bit elements are converted through bfloat16, two at a time.

template <typename T>
Floats load_quantized_lanes(TensorRef<T> src, uint32_t offset) {
    if constexpr (!kIsPacked<T>) {
        return load_floats(src, offset);
    } else {
        Lanes<bfloat16_t> pairs;
        record_operation({Opcode::Cast, DType::BF16x2, 0, 0, encode_cast_detail(get_dtype<T>(), 0)}, pairs,
                         get_register_id(load_lanes<4>(src.template ReinterpretCast<uint8_t>(), offset / 2)),
                         kNoRegister, kFullMask);
        return convert_lanes<float>(shuffle_lanes(Shuffle::WidenLow, pairs));
    }
}

template <typename T>
void store_quantized_lanes(TensorRef<T> dst, uint32_t offset, Floats value, Rounding mode, uint32_t lane_count) {
    if constexpr (!kIsPacked<T>) {
        store_lanes<4>(dst, offset, convert_lanes<T>(std::move(value), mode), lane_count);
    } else {
        Lanes<uint8_t> pairs;
        record_operation(
            make_operation<T>(Opcode::Cast, mode, Operation::kSaturate, encode_cast_detail(DType::BF16x2, 0)), pairs,
            get_register_id(shuffle_lanes(Shuffle::NarrowLow, convert_lanes<bfloat16_t>(value), {}, 4)), kNoRegister,
            kFullMask);
        store_lanes<4>(dst.template ReinterpretCast<uint8_t>(), offset / 2, pairs, lane_count / 2);
    }
}

/// dst = formula(x, scale, offset).
template <typename D, typename S, typename Scale, typename Offset, typename Formula>
void apply_scale_and_offset(TensorRef<D> dst, TensorRef<S> src, const Scale& scale, const Offset& offset,
                            bool has_offset, const ScaleLayout& layout, Rounding mode, Formula formula) {
    if (layout.tile_height == 0 || layout.tile_width == 0) return report_rule<rule::kBadParameterEmptyGroup>();
    if (uint64_t{layout.row_count} * layout.column_count > 2 * davsim_get_registers()->ub_bytes)
        return report_rule<rule::kOutOfBoundsShape>();
    const VectorScope scope(true);
    for (uint32_t row = 0; row < layout.row_count; ++row) {
        for_each_register<float>(layout.column_count, [&](uint32_t column, uint32_t lane_count) {
            Floats y = formula(load_quantized_lanes(src, row * layout.src_pitch + column),
                               layout.load_factors(scale, row, column, lane_count),
                               has_offset ? layout.load_factors(offset, row, column, lane_count) : 0);
            store_quantized_lanes(dst, row * layout.dst_pitch + column, std::move(y), mode, lane_count);
        });
    }
}

/// Returns the rounding for `mode`, or the default rounding of `T` if `T` does not support `mode`.
template <typename T>
constexpr Rounding get_quantize_rounding(AscendC::RoundMode mode) {
    if (std::is_same_v<T, hifloat8_t>)
        return mode == AscendC::RoundMode::CAST_HYBRID ? Rounding::Hybrid : Rounding::NearestAway;
    return AscendC::SupportType<T, fp8_e4m3fn_t, fp8_e5m2_t>() ? Rounding::NearestEven : get_rounding(mode);
}

/// Per-tensor and per-channel quantization to int8_t is computed in half precision.
template <typename D, typename S, typename Scale, typename Offset>
void quantize_tensor(TensorRef<D> dst, TensorRef<S> src, const Scale& scale, const Offset& offset, bool has_offset,
                     const ScaleLayout& layout, AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT) {
    const bool in_half = std::is_same_v<D, int8_t> && layout.tile_height == ScaleLayout::kUnbounded;
    const auto round_intermediate = [=](const Floats& x) {
        return in_half ? convert_lanes<float>(convert_lanes<half>(x)) : x;
    };
    apply_scale_and_offset(
        dst, src, scale, offset, has_offset && !kIsPacked<D>, layout, get_quantize_rounding<D>(mode),
        [&](const Floats& x, const Floats& s, const Floats& o) {
            return round_intermediate(round_intermediate(round_intermediate(x) * round_intermediate(s)) +
                                      round_intermediate(o));
        });
}

template <typename D, typename S, typename Scale, typename Offset>
void dequantize_tensor(TensorRef<D> dst, TensorRef<S> src, const Scale& scale, const Offset& offset, bool has_offset,
                       const ScaleLayout& layout) {
    apply_scale_and_offset(dst, src, scale, offset, has_offset && !kIsPacked<S>, layout, Rounding::NearestEven,
                           [](const Floats& x, const Floats& s, const Floats& o) { return (x + o) * s; });
}

/// For the legacy calls. `trailing_counts` holds the scale count and the offset count, if those are tensors, then the
/// element count.
template <typename D, typename S, typename Scale, typename Offset, typename... Counts>
void quantize_channels(TensorRef<D> dst, TensorRef<S> src, const Scale& scale, const Offset& offset,
                       Counts... trailing_counts) {
    uint32_t count = src.GetSize(), channel_count = get_first_tensor_size(scale);
    if constexpr (sizeof...(trailing_counts) > 0) {
        const uint32_t counts[] = {static_cast<uint32_t>(trailing_counts)...};
        count = counts[sizeof...(trailing_counts) - 1];
        if (kIsTensor<Scale>) channel_count = counts[0];
    }
    quantize_tensor(dst, src, scale, offset, true,
                    channel_count == 0 ? ScaleLayout{1, count} : ScaleLayout{count / channel_count, channel_count});
}

/// `k` is the length of the axis along which scales are shared: rows, or columns if the source is transposed.
template <bool transposed, typename D, typename S, typename Scale, typename Offset>
void dequantize_groups(TensorRef<D> dst, TensorRef<S> src, const Scale& scale, const Offset& offset, bool has_offset,
                       uint32_t k, const AscendC::AntiQuantShapeInfo& shape) {
    ScaleLayout layout = {1, src.GetSize()};
    if constexpr (kIsTensor<Scale>) {
        const uint32_t n = src.GetSize() / k;
        uint32_t group_count = transposed ? shape.scaleWidth : shape.scaleHeight;
        if (group_count == 0)
            group_count = kIsPacked<S> ? AscendC::DivCeil(k, 32) : scale.GetShapeInfo().shape[transposed];
        if (group_count == 0) group_count = AscendC::Std::max(scale.GetSize() / n, 1U);
        const uint32_t group_size = kIsPacked<S> ? 32 : k / group_count;
        layout = transposed ? ScaleLayout{n, k, 1, group_size} : ScaleLayout{k, n, group_size, 1};
    }
    dequantize_tensor(dst, src, scale, offset, has_offset, layout);
}

template <AscendC::DeQuantMode mode, typename D, typename Scale>
void dequantize_rows(TensorRef<D> dst, TensorRef<int32_t> src, const Scale& scale, AscendC::DequantParams params) {
    constexpr uint32_t kElementsPerBlock = kBlockBytes / sizeof(D);
    if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 && params.calCount > 0 &&
        params.calCount % kElementsPerBlock == 0 && params.n % params.calCount == 0)
        params = {params.n / params.calCount, params.calCount, params.calCount};
    dequantize_tensor(dst, src, scale, 0, false,
                      {params.m, params.calCount, ScaleLayout::kUnbounded, 1, params.n,
                       AscendC::AlignUp(params.n, kElementsPerBlock)});
}

template <typename... Counts>
using EnableIfCounts = std::enable_if_t<(std::is_arithmetic_v<Counts> && ...)>;
template <typename Scale>
using EnableIfFactor = std::enable_if_t<!std::is_same_v<Scale, Scratch>>;

}  // namespace davsim::library

namespace AscendC {

// None of these uses its scratch memory on this architecture.
// clang-format off
#define DAVSIM_NEWER(Config, Name) (template <const Config& config, typename D, typename S, typename Scale, typename Offset> void Name)
#define DAVSIM_TILES ScaleLayout::from_policy(DAVSIM_CONFIG.policy, DAVSIM_CONFIG.kDim == 1, p.m, p.n, p.groupSize)
DAVSIM_CALL(DAVSIM_NEWER(QuantizeConfig, Quantize), (davsim::TensorRef<D> dst, davsim::TensorRef<S> src),
            (const Scale& scale, const Offset& offset, const QuantizeParams& p),
            DAVSIM_CHECK(Tensor, Quantize, dst, D); DAVSIM_CHECK(Tensor, Quantize, src, S);
            quantize_tensor(dst, src, scale, offset, DAVSIM_CONFIG.hasOffset, DAVSIM_TILES, DAVSIM_CONFIG.roundMode))
DAVSIM_CALL(DAVSIM_NEWER(AntiQuantizeConfig, AntiQuantize),
            (davsim::TensorRef<D> dst, davsim::TensorRef<S> src, const Scale& scale, const Offset& offset), (const QuantizeParams& p),
            DAVSIM_CHECK(Tensor, AntiQuantize, dst, D); DAVSIM_CHECK(Tensor, AntiQuantize, src, S);
            dequantize_tensor(dst, src, scale, offset, DAVSIM_CONFIG.hasOffset, DAVSIM_TILES))
DAVSIM_CALL(DAVSIM_NEWER(DequantizeConfig, Dequantize),
            (davsim::TensorRef<D> dst, davsim::TensorRef<S> src, const Scale& scale, const Offset& offset), (const QuantizeParams& p),
            DAVSIM_CHECK(Tensor, Dequantize, dst, D); DAVSIM_CHECK(Tensor, Dequantize, src, S);
            dequantize_tensor(dst, src, scale, offset, false, DAVSIM_TILES))
#undef DAVSIM_NEWER
#undef DAVSIM_TILES

#define DAVSIM_TILES(groups_columns) \
    ScaleLayout::from_policy(DAVSIM_CONSTANT(policy), groups_columns, p.calCount / p.n, p.n, p.groupSize)
DAVSIM_CALL((template <typename D, typename S, typename Scale, bool isReuseSource = false,
                       const AscendQuantConfig& config, const AscendQuantPolicy& policy, typename Offset>
             void AscendQuant), (davsim::TensorRef<D> dst, davsim::TensorRef<S> src),
            (davsim::TensorRef<Scale> scale, const Offset& offset, const AscendQuantParam& p),
            DAVSIM_CHECK(Tensor, AscendQuant, dst, D); DAVSIM_CHECK(Tensor, AscendQuant, src, S);
            quantize_tensor(dst, src, scale, offset, DAVSIM_CONFIG.hasOffset,
                     DAVSIM_TILES(DAVSIM_CONFIG.kDim == 1), DAVSIM_CONFIG.roundMode))
DAVSIM_CALL((template <typename D, typename S, typename Scale, const AscendAntiQuantConfig& config,
                       const AscendAntiQuantPolicy& policy> void AscendAntiQuant),
            (davsim::TensorRef<D> dst, davsim::TensorRef<S> src, davsim::TensorRef<Scale> scale, davsim::TensorRef<Scale> offset),
            (const AscendAntiQuantParam& p),
            DAVSIM_CHECK(Tensor, AscendAntiQuant, dst, D); DAVSIM_CHECK(Tensor, AscendAntiQuant, src, S);
            dequantize_tensor(dst, src, scale, offset, DAVSIM_CONFIG.hasOffset,
                     DAVSIM_TILES((DAVSIM_CONFIG.kDim == 1) != DAVSIM_CONFIG.isTranspose)))
DAVSIM_CALL((template <typename D, typename S, typename Scale, const AscendDeQuantConfig& config,
                       const AscendDeQuantPolicy& policy> void AscendDequant),
            (davsim::TensorRef<D> dst, davsim::TensorRef<S> src, davsim::TensorRef<Scale> scale, davsim::TensorRef<Scale> offset),
            (const AscendDeQuantParam& p),
            DAVSIM_CHECK(Tensor, AscendDequant, dst, D); DAVSIM_CHECK(Tensor, AscendDequant, src, S);
            dequantize_tensor(dst, src, scale, offset, false, DAVSIM_TILES(DAVSIM_CONFIG.kDim == 1)))
#undef DAVSIM_TILES

#define DAVSIM_CHANNELS(Dst, ...)                                                                                \
    DAVSIM_CALL((template <__VA_ARGS__, typename Scale, typename Offset, typename... Counts,                     \
                           typename = davsim::library::EnableIfCounts<Counts...>, typename = davsim::library::EnableIfFactor<Scale>> \
                 void AscendQuant), (davsim::TensorRef<Dst> dst, davsim::TensorRef<S> src),                                     \
                (const Scale& scale, const Offset& offset, Counts... counts), \
                DAVSIM_CHECK(Tensor, AscendQuant, dst, Dst); DAVSIM_CHECK(Tensor, AscendQuant, src, S); \
                quantize_channels(dst, src, scale, offset, counts...))
DAVSIM_CHANNELS(int8_t, typename S, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG)
DAVSIM_CHANNELS(D, typename D, typename S, bool isReuseSource = false)
#undef DAVSIM_CHANNELS

#define DAVSIM_GROUPS(offset, has_offset, ...)                                                                   \
    DAVSIM_CALL((template <typename S, typename D, bool isTranspose, typename Scale> void AscendAntiQuant),      \
                (davsim::TensorRef<D> dst, davsim::TensorRef<S> src, __VA_ARGS__), (uint32_t k, const AntiQuantShapeInfo& shape = {}), \
                DAVSIM_CHECK(Tensor, AscendAntiQuant, dst, D); DAVSIM_CHECK(Tensor, AscendAntiQuant, src, S); \
                dequantize_groups<isTranspose>(dst, src, scale, offset, has_offset, k, shape))
DAVSIM_GROUPS(offset, true, const Scale& offset, const Scale& scale)
DAVSIM_GROUPS(0, false, const Scale& scale)
#undef DAVSIM_GROUPS

#define DAVSIM_ROWS (template <typename D, typename Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> void AscendDequant)
DAVSIM_CALL(DAVSIM_ROWS, (davsim::TensorRef<D> dst, davsim::TensorRef<int32_t> src, davsim::TensorRef<Scale> deqScale),
            (DequantParams params),
            DAVSIM_CHECK(Tensor, AscendDequant, dst, D);
            dequantize_rows<mode>(dst, src, deqScale, params))
DAVSIM_CALL(DAVSIM_ROWS, (davsim::TensorRef<D> dst, davsim::TensorRef<int32_t> src, Scale deqScale),
            (DequantParams params),
            DAVSIM_CHECK(Tensor, AscendDequant, dst, D);
            dequantize_rows<mode>(dst, src, deqScale, params))
DAVSIM_CALL(DAVSIM_ROWS, (davsim::TensorRef<D> dst, davsim::TensorRef<int32_t> src, davsim::TensorRef<Scale> deqScale),
            (uint32_t calCount = 0),
            DAVSIM_CHECK(Tensor, AscendDequant, dst, D);
            dequantize_rows<mode>(dst, src, deqScale, {1, src.GetSize(), calCount != 0 ? calCount : deqScale.GetSize()}))
#undef DAVSIM_ROWS
// clang-format on

}  // namespace AscendC
