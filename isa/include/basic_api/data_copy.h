// Copies between GM and UB, and within UB.
#pragma once

#include "basic_api/limits.h"
#include "basic_api/tensor.h"
#include "davsim/rules.h"
#include "intrinsics/core/copies.h"

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct DataCopyParams {
    DataCopyParams() = default;
    DataCopyParams(uint16_t count, uint16_t len, uint16_t srcStrideIn, uint16_t dstStrideIn)
        : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn) {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcStride = 0;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride = 0;
        uint16_t dstGap;
    };
};

struct DataCopyExtParams {
    DataCopyExtParams() = default;
    DataCopyExtParams(uint16_t count, uint32_t len, int64_t srcStrideIn, int64_t dstStrideIn, uint32_t rsvIn)
        : blockCount(count), blockLen(len), srcStride(srcStrideIn), dstStride(dstStrideIn), rsv(rsvIn) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    int64_t srcStride = 0;
    int64_t dstStride = 0;
    uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    /// 8-bit and 4-bit formats take their padding value as a raw byte.
    using TYPE = std::conditional_t<std::is_class_v<T> && sizeof(T) == 1, uint8_t, T>;

    DataCopyPadExtParams() = default;
    DataCopyPadExtParams(bool isPadIn, uint8_t left, uint8_t right, T value)
        : isPad(isPadIn), leftPadding(left), rightPadding(right), paddingValue(__builtin_bit_cast(TYPE, value)) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    TYPE paddingValue = {};
};

struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

struct LoopModeParams {
    LoopModeParams() = default;
    LoopModeParams(uint32_t size1, uint32_t size2, uint64_t src1, uint64_t dst1, uint64_t src2, uint64_t dst2)
        : loop1Size(size1),
          loop2Size(size2),
          loop1SrcStride(src1),
          loop1DstStride(dst1),
          loop2SrcStride(src2),
          loop2DstStride(dst2) {}

    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;
};

}  // namespace AscendC

namespace davsim {

constexpr int64_t align_up_to_block(int64_t byte_count) {
    return (byte_count + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

template <typename T>
bool bypasses_l2(const AscendC::GlobalTensor<T>& tensor) {
    return tensor.cacheMode_ == AscendC::CacheMode::CACHE_MODE_DISABLE;
}

template <typename T>
void issue_copy(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src, Transfer transfer) {
    // The vendor's library loads 64-bit elements as 32-bit ones, so their padding repeats half of the first element.
    constexpr DType kType = sizeof(T) == 8 ? DType::U32 : get_storage_type<T>();
    issue_transfer(Pipe::MTE2, transfer, dst.GetPhyAddr(), get_address(src.GetPhyAddr()), kType, bypasses_l2(src));
}

template <typename T>
void issue_copy(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src, Transfer transfer) {
    issue_transfer(Pipe::MTE3, transfer, get_address(dst.GetPhyAddr()), src.GetPhyAddr(), get_storage_type<T>(),
                   bypasses_l2(dst));
}

template <typename T>
void issue_copy(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, Transfer transfer) {
    issue_transfer(Pipe::V, transfer, dst.GetPhyAddr(), src.GetPhyAddr(), get_storage_type<T>());
}

inline AscendC::DataCopyExtParams to_ext_params(const AscendC::DataCopyParams& params) {
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride, 0};
}

/// The number of whole blocks in `count` elements, which is all that DataCopy copies.
template <typename T>
uint32_t count_whole_blocks(uint32_t count) {
    const uint32_t block_count = count_bytes<T>(count) / kBlockBytes;
    if (count_bytes<T>(count) % kBlockBytes != 0)
        davsim_note_truncated_copy(count, block_count * (2 * kBlockBytes / count_bytes<T>(2)));
    return block_count;
}

/// A warning only: DataCopyPad, which takes any GM address, issues the same instruction.
template <typename T>
void check_element_alignment(const AscendC::GlobalTensor<T>& tensor) {
    if (const uint64_t offset = get_address(tensor.GetPhyAddr()) % sizeof(T); offset != 0)
        report_rule<rule::kMisalignedGmAddress>(sizeof(T), offset);
}
/// The bounds checker reports misaligned UB addresses.
template <typename T>
void check_element_alignment(const AscendC::LocalTensor<T>& /*tensor*/) {}

/// `is_load` selects the stride that applies to GM: `srcStride` if true, else `dstStride`.
inline void check_padded_copy(const AscendC::DataCopyExtParams& params, uint32_t width, bool is_load, bool compact) {
    if (params.blockCount == 0 || params.blockLen == 0) return;
    require_range("blockCount", params.blockCount, 0, kMaxBurstCount);
    require_range("blockLen", params.blockLen, 0, kMaxCopyField);
    if (params.blockLen % width != 0) report_rule<rule::kBadParameterBlockLength>(params.blockLen, width);
    // The strides are unused if there is only one burst.
    if (params.blockCount == 1) return;
    if (is_load) require_range("srcStride", params.srcStride, -int64_t{params.blockLen}, kMaxGmStride);
    else require_range("dstStride", params.dstStride, 0, kMaxGmStride);
    if (!compact)
        require_range(is_load ? "dstStride" : "srcStride", is_load ? params.dstStride : params.srcStride, 0,
                      UINT16_MAX);
}

/// Writes the one register that SetPadValue and a DataCopyPad with `isPad` share. `width` is the element's size.
inline void set_pad_register(uint64_t bits, uint32_t width) {
    // The chip pads in 32-bit words, so a 64-bit value is still correct if its two halves are equal.
    if (width == 8 && bits != 0) report_rule_as<rule::kBadParameterPaddingValue>(bits >> 32U != (bits & UINT32_MAX));
    set_mov_pad_val(bits);
}

template <typename Pad>
Transfer make_padded_load(const AscendC::DataCopyExtParams& params, const Pad& pad, uint32_t width, bool compact) {
    const uint32_t left_bytes = compact ? 0 : pad.leftPadding * width;
    const uint32_t right_bytes = compact ? 0 : pad.rightPadding * width;
    check_padded_copy(params, width, true, compact);
    require_range("leftPadding in bytes", left_bytes, 0, kBlockBytes);
    require_range("rightPadding in bytes", right_bytes, 0, kBlockBytes);
    const int64_t pitch =
        compact ? params.blockLen
                : align_up_to_block(left_bytes + params.blockLen + right_bytes) + params.dstStride * kBlockBytes;
    Transfer transfer =
        make_burst_transfer(params.blockCount, params.blockLen, params.blockLen + params.srcStride, pitch);
    if (pad.isPad) set_pad_register(get_bits(pad.paddingValue), width);
    set_load_padding(transfer, left_bytes, right_bytes, pad.isPad, compact);
    return transfer;
}

}  // namespace davsim

namespace AscendC {

// `count` is in elements. The size in bytes is rounded down to a multiple of 32, as on the chip.
#define DAVSIM_COPIES(To, From)                                                                                   \
    template <typename T>                                                                                         \
    void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params) {                           \
        davsim::check_element_alignment(dst);                                                                     \
        davsim::check_element_alignment(src);                                                                     \
        davsim::issue_copy(                                                                                       \
            dst, src,                                                                                             \
            davsim::make_block_transfer(params.blockCount, params.blockLen, params.srcStride, params.dstStride)); \
    }                                                                                                             \
    template <typename T>                                                                                         \
    void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count) {                                         \
        DataCopy(dst, src, DataCopyParams(1, davsim::count_whole_blocks<T>(count), 0, 0));                        \
    }
DAVSIM_COPIES(LocalTensor, GlobalTensor)
DAVSIM_COPIES(GlobalTensor, LocalTensor)
DAVSIM_COPIES(LocalTensor, LocalTensor)
#undef DAVSIM_COPIES

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& pad) {
    davsim::issue_copy(dst, src, davsim::make_padded_load(params, pad, sizeof(T), mode == PaddingMode::Compact));
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad) {
    davsim::issue_copy(
        dst, src,
        davsim::make_padded_load(davsim::to_ext_params(params), pad, sizeof(T), mode == PaddingMode::Compact));
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
    davsim::check_padded_copy(params, sizeof(T), false, mode == PaddingMode::Compact);
    const int64_t pitch = mode == PaddingMode::Compact
                              ? params.blockLen
                              : davsim::align_up_to_block(params.blockLen) + params.srcStride * ONE_BLK_SIZE;
    davsim::issue_copy(
        dst, src,
        davsim::make_burst_transfer(params.blockCount, params.blockLen, pitch, params.blockLen + params.dstStride));
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    DataCopyPad<T, mode>(dst, src, davsim::to_ext_params(params));
}

template <typename T, TPosition pos = TPosition::MAX>
void SetPadValue(T paddingValue) {
    davsim::set_pad_register(davsim::get_bits(paddingValue), sizeof(T));
}

inline void SetLoopModePara(const LoopModeParams& params, DataCopyMVType type) {
    const bool is_load = type == DataCopyMVType::OUT_TO_UB;
    const auto check_loop = [](uint32_t size, uint32_t size_bits, uint64_t ub_stride, uint64_t gm_stride) {
        davsim::require_range("a loop's size", size, 0, (1 << size_bits) - 1);
        // The vendor asserts the alignment at any loop size. Whether the chip traps on an unused stride is not known.
        if (ub_stride % ONE_BLK_SIZE != 0)
            davsim::report_rule_as<davsim::rule::kMisalignedLoopStride>(size > 1, ub_stride);
        if (size < 2) return;
        davsim::require_range("a loop's stride in UB", static_cast<int64_t>(ub_stride), 0, davsim::kMaxCopyField);
        davsim::require_range("a loop's stride in GM", static_cast<int64_t>(gm_stride), 0, davsim::kMaxGmStride);
    };
    check_loop(params.loop1Size, 21, is_load ? params.loop1DstStride : params.loop1SrcStride,
               is_load ? params.loop1SrcStride : params.loop1DstStride);
    check_loop(params.loop2Size, 22, is_load ? params.loop2DstStride : params.loop2SrcStride,
               is_load ? params.loop2SrcStride : params.loop2DstStride);
    auto& loops = is_load ? davsim_get_registers()->load_loops : davsim_get_registers()->store_loops;
    loops[0] = {params.loop1Size, static_cast<int64_t>(params.loop1SrcStride),
                static_cast<int64_t>(params.loop1DstStride)};
    loops[1] = {params.loop2Size, static_cast<int64_t>(params.loop2SrcStride),
                static_cast<int64_t>(params.loop2DstStride)};
}

inline void ResetLoopModePara(DataCopyMVType type) { SetLoopModePara({1, 1, 0, 0, 0, 0}, type); }

}  // namespace AscendC
