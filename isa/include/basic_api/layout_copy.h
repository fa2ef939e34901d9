// Copies that take a slice or change the layout. Each is split into several plain copies, as in the vendor's library.
#pragma once

#include "basic_api/data_copy.h"
#include "davsim/rules.h"
#include "intrinsics/cube.h"

namespace AscendC {

struct SliceInfo {
    uint32_t startIndex = 0;
    uint32_t endIndex = ONE_BLK_SIZE - 1;
    uint32_t stride = 0;
    uint32_t burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;

    SliceInfo() = default;
    SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t blocks, uint32_t size = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(blocks), shapeValue(size) {}
};

struct Nd2NzParams {
    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcNdMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;

    Nd2NzParams() = default;
    Nd2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t srcMatrix, uint64_t srcRow,
                uint16_t dstColumn, uint16_t dstRow, uint32_t dstMatrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(srcMatrix),
          srcDValue(srcRow),
          dstNzC0Stride(dstColumn),
          dstNzNStride(dstRow),
          dstNzMatrixStride(dstMatrix) {}
};

struct Nz2NdParamsFull {
    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;

    Nz2NdParamsFull() = default;
    Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t srcMatrix, uint16_t srcColumn,
                    uint16_t dstRow, uint16_t dstMatrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(srcMatrix),
          srcNStride(srcColumn),
          dstDStride(dstRow),
          dstNdMatrixStride(dstMatrix) {}
};

/// Used only by the cube core's copies.
struct Dn2NzParams {
    Dn2NzParams() = default;
    /// It takes exactly its eight fields, so that a braced list of another length selects another overload of DataCopy.
    Dn2NzParams(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t) {}
    int64_t dnNum, nValue, dValue, srcDnMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride;
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

/// Its fields act only on paths to and from the cube core.
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;

    DataCopyEnhancedParams() = default;
    DataCopyEnhancedParams(BlockMode block, DeqScale scale, uint64_t deq, uint8_t sid, bool relu, pad_t pad,
                           uint64_t value)
        : blockMode(block),
          deqScale(scale),
          deqValue(deq),
          sidStoreMode(sid),
          isRelu(relu),
          padMode(pad),
          padValue(value) {}
};

}  // namespace AscendC

namespace davsim {

/// The source or destination of a sliced copy. `axes` starts with the innermost dimension.
struct SliceLayout {
    const AscendC::SliceInfo* axes;
    uint32_t width;

    uint64_t get_burst_length(uint32_t axis) const { return axis == 0 ? axes[0].burstLen * kBlockBytes / width : 1; }
    uint64_t get_step(uint32_t axis) const { return get_burst_length(axis) + axes[axis].stride; }
    uint32_t get_burst_count(uint32_t axis) const {
        return get_step(axis) == 0
                   ? 0
                   : (axes[axis].endIndex - axes[axis].startIndex + 1 + axes[axis].stride) / get_step(axis);
    }
    /// Returns the offset in elements of burst `index` from the start of dimension `axis`.
    uint64_t get_offset(uint32_t axis, uint32_t index) const {
        uint64_t offset = axes[axis].startIndex + index * get_step(axis);
        for (uint32_t i = 0; i < axis; ++i) {
            if (axes[i].shapeValue == 0) davsim_abort_unsupported("a slice without a shapeValue");
            offset *= axes[i].shapeValue;
        }
        return offset;
    }
};

template <typename To, typename From>
void issue_sliced_copy(const To& dst, const From& src, SliceLayout to, SliceLayout from, uint32_t axis) {
    if (to.get_burst_count(axis) != from.get_burst_count(axis) ||
        to.get_burst_length(axis) != from.get_burst_length(axis))
        return report_rule<rule::kBadParameterSliceShape>(axis);
    if (axis == 0) {
        return issue_copy(dst[to.get_offset(0, 0)], src[from.get_offset(0, 0)],
                          make_burst_transfer(from.get_burst_count(0), from.get_burst_length(0) * from.width,
                                              from.get_step(0) * from.width, to.get_step(0) * to.width));
    }
    for (uint32_t i = 0; i < from.get_burst_count(axis); ++i)
        issue_sliced_copy(dst[to.get_offset(axis, i)], src[from.get_offset(axis, i)], to, from, axis - 1);
}

}  // namespace davsim

namespace AscendC {

#define DAVSIM_COPIES(To, From)                                                                                      \
    template <typename T>                                                                                            \
    void DataCopy(const To<T>& dst, const From<T>& src, const SliceInfo dstSliceInfo[],                              \
                  const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {                                           \
        davsim::require_range("dimValue", dimValue, 1, 8);                                                           \
        if (dimValue > 0)                                                                                            \
            davsim::issue_sliced_copy(dst, src, {dstSliceInfo, sizeof(T)}, {srcSliceInfo, sizeof(T)}, dimValue - 1); \
    }                                                                                                                \
    template <typename T>                                                                                            \
    void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params,                                \
                  const DataCopyEnhancedParams& /*enhancedParams*/) {                                                \
        DataCopy(dst, src, params);                                                                                  \
    }
DAVSIM_COPIES(LocalTensor, GlobalTensor)
DAVSIM_COPIES(GlobalTensor, LocalTensor)
DAVSIM_COPIES(LocalTensor, LocalTensor)
#undef DAVSIM_COPIES

/// Each column of blocks is one padded load for every 255 rows. This follows the vendor's library where it differs from
/// the Ascend C API reference; docs/fidelity.md lists the differences.
template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
    using namespace davsim;
    constexpr uint32_t kColumnsPerBlock = kBlockBytes / sizeof(T);
    if (enableSmallC0) davsim_abort_unsupported("a copy to NZ with enableSmallC0");
    const int64_t row_pitch = Std::max(params.dstNzNStride / kBlockBytes, 1U) * kBlockBytes;
    for (uint32_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (uint32_t column = 0; column < params.dValue; column += kColumnsPerBlock) {
            for (uint32_t row = 0; row < params.nValue; row += MAX_REPEAT_TIMES) {
                Transfer transfer = make_burst_transfer(Std::min(params.nValue - row, uint32_t{MAX_REPEAT_TIMES}),
                                                        Std::min(params.dValue - column, kColumnsPerBlock) * sizeof(T),
                                                        params.srcDValue * sizeof(T), row_pitch);
                set_load_padding(transfer, 0, 0, false, false);
                issue_copy(dst[params.dstNzMatrixStride + column * params.dstNzC0Stride + row * kColumnsPerBlock],
                           src[params.srcNdMatrixStride + column + row * params.dValue], transfer);
            }
        }
    }
}

/// In this copy a fractal is 16 elements wide, regardless of the element size.
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params) {
    using namespace davsim;
    constexpr uint32_t kFractalSize = 16;
    for (uint32_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (uint32_t column = 0; column < params.dValue; column += kFractalSize) {
            issue_copy(
                dst[matrix * params.dstNdMatrixStride + column],
                src[matrix * params.srcNdMatrixStride * kFractalSize * kFractalSize + column * params.srcNStride],
                make_burst_transfer(params.nValue, Std::min(params.dValue - column, kFractalSize) * sizeof(T),
                                    align_up_to_block(kFractalSize * sizeof(T)), params.dstDStride * sizeof(T)));
        }
    }
}

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& /*dst*/, const GlobalTensor<T>& /*src*/, const Dn2NzParams& /*params*/) {
    davsim_abort_unsupported("a copy to the cube core's memory");
}

template <typename T>
void DataCopy(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/, const Nd2NzParams& /*params*/) {
    davsim_abort_unsupported("a copy to the cube core's memory");
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/, const DataCopyExtParams& /*params*/,
                 const Nd2NzParams& /*nd2nzParams*/) {
    davsim_abort_unsupported("a copy to the cube core's memory");
}

}  // namespace AscendC
