// Transposes of sixteen blocks and of images, and the interleaving of tensors.
#pragma once

#include "basic_api/constants.h"
#include "basic_api/tensor/rearrange.h"
#include "davsim/rules.h"
#include "intrinsics/core/transpose.h"

namespace davsim::library {

/// Writes the even elements of `src` to `even` and the odd elements to `odd`, starting at `offset`.
template <typename T>
void deinterleave_elements(const LocalTensor<T>& even, const LocalTensor<T>& odd, uint32_t offset,
                           const LocalTensor<T>& src, uint32_t pair_count) {
    for_each_register<T>(pair_count, [&](uint32_t element_offset, uint32_t lane_count) {
        const Lanes<T> low = load_lanes(src, 2 * element_offset),
                       high = load_lanes(src, 2 * element_offset + Lanes<T>::kCount);
        store_lanes(even, offset + element_offset, shuffle_lanes(Shuffle::Even, low, high), lane_count);
        store_lanes(odd, offset + element_offset, shuffle_lanes(Shuffle::Odd, low, high), lane_count);
    });
}

/// Reads the 16 pointers of `list` into `pointers`, and replaces its first 32 bytes with their block indices, which is
/// the format of `ldva`. An index has 13 bits, so an address wraps at 256 KiB.
inline void pack_block_addresses(const LocalTensor<uint64_t>& list, uint64_t (&pointers)[16]) {
    constexpr uint64_t kAddressBits = 0x1fff * kBlockBytes;
    uint16_t indices[16];
    for (uint32_t i = 0; i < 16; ++i) {
        const uint64_t pointer = list.GetValue(i);
        require_alignment(pointer, kBlockBytes);
        indices[i] = (pointer & kAddressBits) / kBlockBytes;
        pointers[i] = make_ub_pointer(get_ub_buffer_id(pointer), pointer & kAddressBits);
    }
    for (uint32_t i = 0; i < 16; ++i) list.ReinterpretCast<uint16_t>().SetValue(i, indices[i]);
}

inline uint32_t get_pair_count(int32_t count) {
    if (count % 2 != 0) report_rule<rule::kBadParameterOddCount>(count);
    return count / 2;
}

}  // namespace davsim::library

namespace AscendC {

struct TransposeParamsExt {
    constexpr TransposeParamsExt() = default;
    constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstStride, uint16_t srcStride)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstStride),
          srcRepStride(srcStride) {}

    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    davsim::transpose_matrix(dst.GetPhyAddr(), src.GetPhyAddr());
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
               const TransposeParamsExt& p) {
    DAVSIM_CHECK(Tensor, Transpose, size, sizeof(T));
    using namespace davsim::library;
    if (p.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
    if (p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(dst, src);
    const bool channels_last = p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    const uint32_t pixel_count = p.hSize * p.wSize, channel_count = p.cSize;
    if ((!channels_last && p.transposeType != TransposeType::TRANSPOSE_NHWC2NCHW) || pixel_count * sizeof(T) % 32 != 0)
        return davsim::report_rule<davsim::rule::kBadParameterTransposeShape>();
    const uint32_t row_count = channels_last ? channel_count : pixel_count,
                   column_count = channels_last ? pixel_count : channel_count;
    poison_scratch(sharedTmpBuffer,
                   (channels_last ? channel_count + 2 : 2 * channel_count + 1) * (sizeof(T) == 1 ? 1024 : 512));
    using Bits = Unsigned<sizeof(T)>;
    StridedView{{p.nSize, row_count * column_count}, {column_count, 1}, {row_count, column_count}}.copy_elements(
        dst.template ReinterpretCast<Bits>(), src.template ReinterpretCast<Bits>());
}

template <typename T>
void TransDataTo5HD(const uint64_t dstList[NCHW_CONV_ADDR_LIST_SIZE], const uint64_t srcList[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& p) {
    DAVSIM_CHECK(Tensor, TransDataTo5HD, element, T);
    davsim::transpose_blocks(sizeof(T), dstList, srcList, p.repeatTimes, p.dstRepStride, p.srcRepStride, p.dstHighHalf,
                             p.srcHighHalf);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& p) {
    uint64_t to[16], from[16];
    for (uint32_t i = 0; i < 16; ++i) to[i] = dstList[i].GetPhyAddr(), from[i] = srcList[i].GetPhyAddr();
    TransDataTo5HD<T>(to, from, p);
}

/// An internal function of the vendor's library, which kernels call because it takes arrays of pointers.
template <typename T>
void TransDataTo5HDImpl(__ubuf__ T* dstList[NCHW_CONV_ADDR_LIST_SIZE], __ubuf__ T* srcList[NCHW_CONV_ADDR_LIST_SIZE],
                        const TransDataTo5HDParams& p) {
    TransDataTo5HD<T>(reinterpret_cast<const uint64_t*>(dstList), reinterpret_cast<const uint64_t*>(srcList), p);
}

/// Like the vendor's library, this overwrites the start of both address tensors.
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src, const TransDataTo5HDParams& p) {
    uint64_t to[16], from[16];
    davsim::library::pack_block_addresses(dst, to);
    davsim::library::pack_block_addresses(src, from);
    davsim_sync_pipes(davsim::Pipe::S, davsim::Pipe::V);
    TransDataTo5HD<T>(to, from, p);
}

template <typename T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count) {
    DAVSIM_CHECK(Tensor, Interleave, element, T);
    using namespace davsim::library;
    const uint32_t pair_count = get_pair_count(count);
    const davsim::VectorScope scope(true);
    for (uint32_t part = 0; part < 2; ++part) {
        for_each_register<T>(2 * pair_count, [&](uint32_t element_offset, uint32_t lane_count) {
            const uint32_t src_offset = part * pair_count + element_offset / 2;
            store_lanes(
                part == 0 ? dst0 : dst1, element_offset,
                shuffle_lanes(davsim::Shuffle::ZipLow, load_lanes(src0, src_offset), load_lanes(src1, src_offset)),
                lane_count);
        });
    }
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, int32_t count) {
    DAVSIM_CHECK(Tensor, DeInterleave, element, T);
    const uint32_t pair_count = davsim::library::get_pair_count(count);
    const davsim::VectorScope scope(true);
    davsim::library::deinterleave_elements(dst0, dst1, 0, src0, pair_count);
    davsim::library::deinterleave_elements(dst0, dst1, pair_count, src1, pair_count);
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t srcCount) {
    DAVSIM_CHECK(Tensor, DeInterleave, element, T);
    const davsim::VectorScope scope(true);
    davsim::library::deinterleave_elements(dst0, dst1, 0, src, davsim::library::get_pair_count(srcCount));
}

}  // namespace AscendC
