// Padding, masking and layout conversion. None of these calls uses its scratch memory on this architecture.
#pragma once

#include "adv_api/logic.h"
#include "basic_api/tensor/transpose.h"
#include "davsim/rules.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

struct PadParams {
    PadParams(uint16_t left = 0, uint16_t right = 0, int32_t value = 0)
        : leftPad(left), rightPad(right), padValue(value) {}
    uint16_t leftPad, rightPad;
    int32_t padValue;
};
struct UnPadParams {
    UnPadParams(uint16_t left = 0, uint16_t right = 0) : leftPad(left), rightPad(right) {}
    uint16_t leftPad, rightPad;
};

struct DropOutShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;

template <typename... Lengths>
using Shape = std::tuple<Lengths...>;
template <typename... Steps>
using Stride = std::tuple<Steps...>;

template <typename... Lengths>
constexpr Shape<Lengths...> MakeShape(const Lengths&... lengths) {
    return {lengths...};
}
template <typename... Steps>
constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
    return {steps...};
}

template <typename S, typename T>
struct Layout {
    constexpr Layout(const S& shape = {}, const T& stride = {}) : shape_(shape), stride_(stride) {}
    constexpr const S& GetShape() const { return shape_; }
    constexpr const T& GetStride() const { return stride_; }

private:
    S shape_;
    T stride_;
};
template <typename S, typename T>
constexpr Layout<S, T> MakeLayout(const S& shape, const T& stride) {
    return {shape, stride};
}

template <typename T, typename U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};

}  // namespace AscendC

namespace davsim::library {

/// Stores `count` elements from `generate_lanes(row, column)` in each row of `dst`, beginning at column `start`.
template <typename T, typename Generator>
void fill_rows(TensorRef<T> dst, uint32_t row_count, uint32_t pitch, uint32_t start, uint32_t count,
               Generator generate_lanes) {
    if (uint64_t{row_count} * pitch > davsim_get_registers()->ub_bytes) return report_rule<rule::kOutOfBoundsShape>();
    const VectorScope scope(true);
    for (uint32_t row = 0; row < row_count; ++row) {
        for_each_register<T>(count, [&](uint32_t column, uint32_t lane_count) {
            store_lanes(dst, row * pitch + start + column, generate_lanes(row, column), lane_count);
        });
    }
}

template <typename T>
auto make_matrix_loader(TensorRef<T> src, uint32_t pitch) {
    return [=](uint32_t row, uint32_t column) { return load_lanes(src, row * pitch + column); };
}

/// If a row is a multiple of 32 bytes, it keeps its length and the padding overwrites its end. Otherwise the padding
/// extends the row.
template <typename T>
void pad_rows(TensorRef<T> dst, TensorRef<T> src, const AscendC::PadParams& params, const PadTiling& tiling) {
    const bool grows = tiling.srcWidth * sizeof(T) % kBlockBytes != 0;
    const uint32_t left = grows ? params.leftPad : 0,
                   pitch = grows ? left + tiling.srcWidth + params.rightPad : tiling.srcWidth;
    const VectorScope scope(true);
    const auto make_padding = [&](uint32_t /*row*/, uint32_t /*column*/) { return Lanes<T>(params.padValue); };
    fill_rows(dst, tiling.srcHeight, pitch, left, tiling.srcWidth, make_matrix_loader(src, tiling.srcWidth));
    record_memory_barrier();
    fill_rows(dst, tiling.srcHeight, pitch, 0, left, make_padding);
    fill_rows(dst, tiling.srcHeight, pitch, left + tiling.srcOriWidth, params.rightPad, make_padding);
}

/// `mask` has one byte per element in modes 1 and 2, and one bit in modes 3 and 4. In modes 1 and 4 its rows are
/// padded.
template <typename T>
void apply_dropout(TensorRef<T> dst, TensorRef<T> src, const Scratch& mask, float keep_probability,
                   AscendC::DropOutShapeInfo shape, uint32_t mode) {
    if (mode == 0 && shape.srcLastAxis <= shape.maskLastAxis) mode = shape.srcLastAxis < shape.maskLastAxis ? 1 : 2;
    if (mode == 0) mode = shape.srcLastAxis == 8 * shape.maskLastAxis ? 3 : 4;
    if (mode == 2 || mode == 3) shape = {1, shape.firstAxis * shape.srcLastAxis};
    fill_rows(dst, shape.firstAxis, shape.srcLastAxis, 0, shape.srcLastAxis, [&](uint32_t row, uint32_t column) {
        const uint32_t start = row * shape.maskLastAxis;
        Mask keep_mask;
        if (mode <= 2) keep_mask = make_nonzero_mask<uint8_t, sizeof(T)>(mask, start + column);
        else
            record_operation(make_move_operation(Opcode::MaskOfBits, sizeof(T)), keep_mask,
                             get_register_id(load_lanes(mask, start + column / 8)), kNoRegister, kFullMask);
        return select<T>(keep_mask, load_lanes(src, row * shape.srcLastAxis + column) * (1 / keep_probability), 0);
    });
}

template <typename T, typename U>
void select_by_byte_mask(TensorRef<T> dst, TensorRef<T> src, T scalar, bool scalar_if_set, TensorRef<U> mask,
                         const AscendC::DropOutShapeInfo& shape) {
    const VectorScope scope(true);
    for (uint32_t row = 0; row < shape.firstAxis; ++row) {
        for_each_register<float>(shape.srcLastAxis, [&](uint32_t column, uint32_t lane_count) {
            const Mask is_set = make_nonzero_mask<U, 4>(mask, row * shape.maskLastAxis + column);
            const UInts x = load_lanes<4>(src, row * shape.srcLastAxis + column).template as<uint32_t>(),
                        scalar_bits = get_bits(scalar);
            const UInts y =
                scalar_if_set ? select<uint32_t>(is_set, scalar_bits, x) : select<uint32_t>(is_set, x, scalar_bits);
            store_lanes<4>(dst, row * shape.srcLastAxis + column, y.as<T>(), lane_count);
        });
    }
}

/// An NZ source consists of batches of heads. Each head has S rows, stored in strips of 16 columns.
inline StridedView make_transpose_view(AscendC::TransposeType type, const ConfusionTransposeTiling& tiling) {
    using Type = AscendC::TransposeType;
    const uint32_t a = tiling.param0, b = tiling.param1, c = tiling.param2, width = tiling.param3;
    if (type == Type::TRANSPOSE_ND2ND_ONLY) return {{c, 1}, {b, c}};
    if (type == Type::TRANSPOSE_ND2ND_021) return {{a, b * c}, {c, 1}, {b, c}};
    if (type == Type::TRANSPOSE_ND2ND_102) return {{b, c}, {a, b * c}, {c, 1}};
    if (type == Type::TRANSPOSE_ND2ND_210) return {{c, 1}, {b, c}, {a, b * c}};
    if (width % 16 != 0) davsim_abort_unsupported("a Transpose of heads whose width is not a multiple of 16");
    const bool swaps_axes = type == Type::TRANSPOSE_NZ2ND_0213 || type == Type::TRANSPOSE_NZ2NZ_0213;
    const uint32_t s =
        swaps_axes ? tiling.param4 : 16 * (type == Type::TRANSPOSE_NZ2NZ_012_WITH_N ? tiling.param7 : tiling.param6);
    const StridedView::Axis batches = {b, c * s * width}, heads = {c, s * width}, rows = {s, 16},
                            strips = {width / 16, 16 * s}, columns = {16, 1};
    switch (type) {
        case Type::TRANSPOSE_NZ2ND_0213:
        case Type::TRANSPOSE_NZ2ND_012_WITHOUT_N: return {batches, rows, heads, strips, columns};
        case Type::TRANSPOSE_NZ2NZ_0213: return {batches, rows, strips, heads, columns};
        case Type::TRANSPOSE_NZ2ND_012_WITH_N: return {batches, heads, rows, strips, columns};
        case Type::TRANSPOSE_NZ2NZ_012_WITH_N:
        case Type::TRANSPOSE_NZ2NZ_012_WITHOUT_N: return {batches, heads, strips, rows, columns};
        default: davsim_abort_unsupported("this TransposeType");
    }
}

/// Converts between NCDHW, whose images are padded to whole blocks, and a layout with channels in groups of 16. Padding
/// is filled with zeros.
template <typename T, typename Shape>
void convert_channel_blocking(TensorRef<T> ncdhw, TensorRef<T> blocked, const Shape& shape, bool fractal,
                              bool to_blocked) {
    const uint32_t n = std::get<0>(shape), c = std::get<1>(shape), d = std::get<2>(shape);
    const uint32_t pixel_count = std::get<3>(shape) * std::get<4>(shape),
                   image_pitch = AscendC::AlignUp(pixel_count, 16);
    const uint32_t group_count = AscendC::DivCeil(c, 16), batch_size = fractal ? AscendC::AlignUp(n, 16) : n;
    const uint32_t step = fractal ? 16 * batch_size : 16;
    const VectorScope scope(true);
    const UInts indices = make_lane_indices<uint32_t>() * step;
    for (uint32_t i = 0; i < batch_size * 16 * group_count * d; ++i) {
        const uint32_t batch_index = i / (16 * group_count * d), channel = i / d % (16 * group_count), depth = i % d;
        const bool exists = batch_index < n && channel < c;
        const uint32_t start = ((batch_index * c + channel) * d + depth) * image_pitch;
        const uint32_t first = ((fractal ? 0 : batch_index * d) + depth) * group_count * pixel_count * step +
                               channel / 16 * pixel_count * step + (fractal ? 16 * batch_index : 0) + channel % 16;
        for_each_register<float>(pixel_count, [&](uint32_t column, uint32_t lane_count) {
            if (to_blocked)
                scatter_lanes(blocked, first + column * step, indices,
                              exists ? load_lanes<4>(ncdhw, start + column) : Lanes<T>(0), lane_count);
            else if (exists)
                store_lanes<4>(ncdhw, start + column, gather_lanes(blocked, first + column * step, indices, lane_count),
                               AscendC::AlignUp(lane_count, 16));
        });
    }
}

}  // namespace davsim::library

namespace AscendC {

// clang-format off
DAVSIM_CALL((template <typename T> void Pad), (davsim::TensorRef<T> dst, davsim::TensorRef<T> src, const PadParams& padParams),
            (const PadTiling& tiling),
            DAVSIM_CHECK(Tensor, Pad, element, T);
            pad_rows(dst, src, padParams, tiling))

DAVSIM_CALL((template <typename T> void UnPad), (davsim::TensorRef<T> dst, davsim::TensorRef<T> src, const UnPadParams& unPadParams),
            (const UnPadTiling& tiling),
            DAVSIM_CHECK(Tensor, UnPad, element, T);
            const uint32_t width = tiling.srcWidth - unPadParams.rightPad;
            fill_rows(dst, tiling.srcHeight, width, 0, width, make_matrix_loader(src, tiling.srcWidth)))

DAVSIM_CALL((template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0> void DropOut),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> src, davsim::TensorRef<uint8_t> mask),
            (float keepProb, const DropOutShapeInfo& info),
            DAVSIM_CHECK(Tensor, DropOut, element, T);
            apply_dropout(dst, src, mask, keepProb, info, dropOutMode))

// The first source is taken where the mask is zero.
#define DAVSIM_SELECT(Name)                                                                                     \
    template <typename T, typename U, bool isReuseMask = true>                                                  \
    void Name(davsim::TensorRef<T> dst, davsim::TensorRef<T> src0, davsim::NonDeduced<T> src1, davsim::TensorRef<U> mask,             \
              davsim::TensorRef<uint8_t> /*sharedTmpBuffer*/, const SelectWithBytesMaskShapeInfo& info) {              \
    DAVSIM_CHECK(Tensor, Name, byte_masked, T); \
    DAVSIM_CHECK(Tensor, Name, condition, U); \
        davsim::library::select_by_byte_mask(dst, src0, src1, true, mask, info);                                    \
    }                                                                                                           \
    template <typename T, typename U, bool isReuseMask = true>                                                  \
    void Name(davsim::TensorRef<T> dst, davsim::NonDeduced<T> src0, davsim::TensorRef<T> src1, davsim::TensorRef<U> mask,             \
              davsim::TensorRef<uint8_t> /*sharedTmpBuffer*/, const SelectWithBytesMaskShapeInfo& info) {              \
    DAVSIM_CHECK(Tensor, Name, byte_masked, T); \
    DAVSIM_CHECK(Tensor, Name, condition, U); \
        davsim::library::select_by_byte_mask(dst, src1, src0, false, mask, info);                                   \
    }
DAVSIM_SELECT(Select)
DAVSIM_SELECT(SelectWithBytesMask)
#undef DAVSIM_SELECT

#define DAVSIM_TRANSPOSE(Name)                                                                                  \
    DAVSIM_CALL((template <typename T> void Name), (davsim::TensorRef<T> dst, davsim::TensorRef<T> src),                      \
                (TransposeType transposeType, const ConfusionTransposeTiling& tiling), \
                DAVSIM_CHECK(Tensor, Name, tiled, T); \
                make_transpose_view(transposeType, tiling).copy_elements(dst, src))
DAVSIM_TRANSPOSE(Transpose)
DAVSIM_TRANSPOSE(ConfusionTranspose)
#undef DAVSIM_TRANSPOSE

DAVSIM_CALL((template <const TransDataConfig& config, typename T, typename U, typename S> void TransData),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> src), (const TransDataParams<U, S>& params),
            DAVSIM_CHECK(Tensor, TransData, element, T);
            if constexpr (config.srcFormat == DataFormat::NCDHW)
                convert_channel_blocking(src, dst, params.srcLayout.GetShape(),
                               DAVSIM_CONFIG.dstFormat == DataFormat::FRACTAL_Z_3D, true);
            else
                convert_channel_blocking(dst, src, params.dstLayout.GetShape(),
                               DAVSIM_CONFIG.srcFormat == DataFormat::FRACTAL_Z_3D, false))
// clang-format on

}  // namespace AscendC
