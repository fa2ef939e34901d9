// Tensor calls that move elements by index or by position.
#pragma once

#include "basic_api/system.h"
#include "basic_api/tensor/lanes.h"
#include "davsim/rules.h"

namespace davsim {

/// Gather and Scatter of 8-bit and 16-bit elements have 16-bit element indices.
constexpr uint32_t kMaxNarrowIndex = UINT16_MAX;

/// The address of `tensor` plus `base_offset` bytes, rounded down to an element. 64-bit elements move as 32-bit words.
template <typename T>
uint64_t get_base_address(const AscendC::LocalTensor<T>& tensor, uint32_t base_offset) {
    return tensor.GetPhyAddr() + base_offset - base_offset % (sizeof(T) < 4 ? sizeof(T) : 4);
}

/// Loads one register of byte offsets and rounds each down to an index of elements of type T.
template <typename T>
library::UInts load_element_indices(const AscendC::LocalTensor<uint32_t>& offsets, uint32_t first) {
    if constexpr (sizeof(T) == 1) return library::load_lanes(offsets, first);
    else return library::load_lanes(offsets, first) >> __builtin_ctz(sizeof(T));
}

/// Offsets are 32 bits wide, so a register of narrower elements is gathered in parts.
template <typename T>
void gather_tensor(const AscendC::LocalTensor<T>& dst, uint64_t base, const AscendC::LocalTensor<uint32_t>& offsets,
                   Extent extent, uint32_t dst_repeat_stride) {
    using namespace AscendC::Reg;
    constexpr uint32_t kWidth = sizeof(T) < 4 ? 4 : sizeof(T);
    RepeatLoop<T> repeats(extent);
    const auto gather_part = [&](auto& self, uint32_t first, const MaskReg& mask, auto width) -> RegTensor<T> {
        RegTensor<T> result;
        if constexpr (width() == kWidth) {
            library::UInts index = load_element_indices<T>(offsets, first);
            // Gather narrows an index by truncation.
            if constexpr (sizeof(T) < 4) index = index & kMaxNarrowIndex;
            record_operation(
                make_move_operation(Opcode::Gather, kWidth, 4, Operation::kUnaligned, sizeof(T) | sizeof(T) << 8),
                result, kNoRegister, get_register_id(index), get_register_id(mask), base);
        } else {
            MaskReg low, high;
            UnPack<HighLowPart::LOWEST>(low, mask);
            UnPack<HighLowPart::HIGHEST>(high, mask);
            constexpr std::integral_constant<uint32_t, 2 * width()> kWider;
            const RegTensor<T> a = self(self, first, low, kWider);
            const RegTensor<T> b = self(self, first + kVectorBytes / kWider(), high, kWider);
            record_operation(make_move_operation(Opcode::Move, width(), Shuffle::Even), result, get_register_id(a),
                             get_register_id(b), kFullMask);
        }
        return result;
    };
    for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
        repeats.store(dst,
                      gather_part(gather_part, i * repeats.kLaneCount, repeats.get_repeat_mask(i),
                                  std::integral_constant<uint32_t, sizeof(T)>{}),
                      i, 1, dst_repeat_stride);
    }
}

/// Scatters `values`, whose lanes are `width` bytes wide. Lanes narrower than the 32-bit offsets are scattered in
/// parts.
template <typename T, uint32_t width = sizeof(T)>
void scatter_part(uint64_t base, const library::Lanes<T>& values, const AscendC::LocalTensor<uint32_t>& offsets,
                  uint32_t first, const library::Mask& mask) {
    using namespace library;
    if constexpr (width >= 4) {
        UInts index = load_element_indices<T>(offsets, first);
        // Scatter narrows an index with saturation.
        if constexpr (sizeof(T) < 4) index = min(index, kMaxNarrowIndex);
        davsim_record_effect(
            make_move_operation(Opcode::Scatter, width, 4, Operation::kUnaligned | Operation::kUniqueInCall,
                                sizeof(T) | sizeof(T) << 8),
            get_register_id(values), get_register_id(index), get_register_id(mask), base);
    } else {
        for (const Shuffle widening : {Shuffle::WidenLow, Shuffle::WidenHigh}) {
            Mask wider_mask;
            record_operation(make_move_operation(Opcode::Move, 1, widening), wider_mask, get_register_id(mask),
                             kNoRegister, kFullMask);
            scatter_part<T, 2 * width>(base, shuffle_lanes(widening, values, {}, width), offsets, first, wider_mask);
            first += kVectorBytes / (2 * width);
        }
    }
}

template <typename T>
void scatter_tensor(uint64_t base, const AscendC::LocalTensor<T>& src, const AscendC::LocalTensor<uint32_t>& offsets,
                    Extent extent, uint32_t src_repeat_stride) {
    RepeatLoop<T> repeats(extent);
    for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
        scatter_part(base, library::load_lanes(src, i * src_repeat_stride * kBlockBytes / sizeof(T)), offsets,
                     i * repeats.kLaneCount, repeats.get_repeat_mask(i));
    }
}

/// Calls `filter_lanes(values, repeat, offset, get_lane_count)`, which moves the selected elements to the front of
/// `values` and returns their count. Stores them contiguously in `dst` and returns the total count.
template <typename T, typename Params, typename Filter>
uint64_t compact_tensor(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                        uint32_t elements_per_repeat, const Params& p, Filter filter_lanes) {
    using namespace library;
    const VectorScope scope(true);
    uint32_t kept_count = 0;
    for (uint32_t repeat = 0; repeat < p.repeatTimes; ++repeat) {
        for_each_register<T>(elements_per_repeat, [&](uint32_t offset, uint32_t lane_count) {
            Lanes<T> values;
            record_operation(make_move_operation(Opcode::LoadBlocks, sizeof(T), 0, 0, p.src0BlockStride), values,
                             kNoRegister, kNoRegister, get_prefix_mask(sizeof(T), lane_count),
                             src.GetPhyAddr(offset * p.src0BlockStride) + repeat * p.src0RepeatStride * kBlockBytes);
            const uint32_t count = filter_lanes(values, repeat, offset, lane_count);
            store_lanes(dst, kept_count, values, count);
            kept_count += count;
        });
    }
    return kept_count;
}

template <typename T>
void fill_sequence(const AscendC::LocalTensor<T>& dst, T first, Extent extent, uint32_t block_stride,
                   uint32_t repeat_stride) {
    RepeatLoop<T> repeats(extent);
    AscendC::Reg::RegTensor<T> values;
    AscendC::Reg::Arange(values, first);
    for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
        repeats.store(dst, values, i, block_stride, repeat_stride);
        AscendC::Reg::Adds(values, values, repeats.kLaneCount, AscendC::Reg::CreateMask<T>());
    }
}

}  // namespace davsim

namespace AscendC {

struct BrcbRepeatParams {
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};
using GatherRepeatParams = BrcbRepeatParams;

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseOffset, uint32_t count) {
    davsim::require_block_alignment("the source of Gather", src.GetPhyAddr());
    davsim::gather_tensor(dst, davsim::get_base_address(src, srcBaseOffset), srcOffset,
                          davsim::make_count_extent(count), DEFAULT_REPEAT_STRIDE);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseOffset, davsim::MaskArgument mask, davsim::RepeatCount repeatTime, uint16_t dstRepStride) {
    DAVSIM_CHECK(Tensor, Gather, masked_size, sizeof(T));
    davsim::require_block_alignment("the source of Gather", src.GetPhyAddr());
    const davsim::Extent extent = mask.resolve_extent<T>(true, repeatTime);
    // Unlike other calls, Gather also passes an integer mask through the mask register.
    if (extent.kind == davsim::Extent::kLanes &&
        (davsim_get_registers()->control & davsim::ControlRegisters::kCounterMode) == 0)
        SetVectorMask<T>(static_cast<int32_t>(extent.mask[0]));
    davsim::gather_tensor(dst, davsim::get_base_address(src, srcBaseOffset), srcOffset, extent, dstRepStride);
}

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
             davsim::RepeatCount repeatTime, const GatherRepeatParams& p) {
    davsim::RepeatLoop<T> repeats(davsim::make_count_extent(repeatTime * VECTOR_REG_WIDTH / sizeof(T)));
    Reg::RegTensor<uint32_t> index;
    Reg::RegTensor<T> blocks;
    for (uint32_t i = 0; i < repeatTime; ++i) {
        Reg::LoadAlign(index, davsim::get_element_pointer(offset, i * DEFAULT_BLK_NUM));
        Reg::GatherB(blocks, davsim::get_element_pointer(src), index, Reg::CreateMask<uint32_t>());
        repeats.store(dst, blocks, i, p.dstBlkStride, p.dstRepStride);
    }
}

template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, uint32_t count) {
    davsim::scatter_tensor(davsim::get_base_address(dst, dstBaseAddr), src, dstOffset, davsim::make_count_extent(count),
                           DEFAULT_REPEAT_STRIDE);
}

template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, davsim::MaskArgument mask, davsim::RepeatCount repeatTime, uint8_t srcRepStride) {
    DAVSIM_CHECK(Tensor, Scatter, masked_size, sizeof(T));
    davsim::scatter_tensor(davsim::get_base_address(dst, dstBaseAddr), src, dstOffset,
                           mask.resolve_extent<T>(true, repeatTime), srcRepStride);
}

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V1;

struct GatherMaskParams {
    GatherMaskParams() = default;
    GatherMaskParams(uint8_t src0Block, uint16_t repeats, uint16_t src0Repeat, uint8_t src1Repeat)
        : src0BlockStride(src0Block),
          repeatTimes(repeats),
          src0RepeatStride(src0Repeat),
          src1RepeatStride(src1Repeat) {}

    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& p, uint64_t& rsvdCnt) {
    DAVSIM_CHECK(Tensor, GatherMask, element, T);
    DAVSIM_CHECK_PAIR(Tensor, GatherMask, size_pattern, davsim::forms::Bytes<sizeof(T)>, U);
    using namespace davsim;
    using namespace davsim::library;
    const auto filter_lanes = [&](Lanes<T>& values, uint32_t repeat, uint32_t offset, uint32_t lane_count) {
        const auto bits = src1Pattern.template ReinterpretCast<uint8_t>();
        Mask selected;
        record_operation(make_move_operation(Opcode::MaskOfBits, sizeof(T)), selected,
                         get_register_id(load_lanes(bits, repeat * p.src1RepeatStride * kBlockBytes + offset / 8)),
                         kNoRegister, kFullMask);
        selected = selected & make_prefix_lane_mask<T>(lane_count);
        record_operation(make_move_operation(Opcode::Squeeze, sizeof(T)), values, get_register_id(values), kNoRegister,
                         get_register_id(selected));
        return davsim_count_lanes(get_register_id(selected), sizeof(T));
    };
    rsvdCnt = compact_tensor(dst, src0, reduceMode ? mask : Lanes<T>::kCount, p, filter_lanes);
}

/// Patterns 1 and 2 keep one element of every two, 3 to 6 one of every four, and 7 all.
template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& p, uint64_t& rsvdCnt) {
    using namespace davsim::library;
    if (src1Pattern < 1 || src1Pattern > 7)
        return davsim::report_rule<davsim::rule::kBadParameterRange>("src1Pattern", src1Pattern, 1, 7);
    const uint32_t period = src1Pattern == 7 ? 1 : src1Pattern < 3 ? 2 : 4, first = (src1Pattern + 1) % period;
    if (sizeof(T) > 1 && period > 1) {
        // The pattern passes through the mask register and stays there.
        const uint64_t pattern_bits = ~0ULL / ((1U << period) - 1) << first;
        SetVectorMask<T>(sizeof(T) == 2 ? pattern_bits : 0, pattern_bits);
    }
    const auto filter_lanes = [&](Lanes<T>& values, uint32_t /*repeat*/, uint32_t /*offset*/, uint32_t lane_count) {
        for (uint32_t bit = 1; bit < period; bit *= 2)
            values = shuffle_lanes((first & bit) != 0 ? davsim::Shuffle::Odd : davsim::Shuffle::Even, values);
        return (lane_count + period - 1 - first) / period;
    };
    rsvdCnt = davsim::compact_tensor(dst, src0, reduceMode ? mask : Lanes<T>::kCount, p, filter_lanes);
}

/// Each vertical step sums `hRepeat` registers of gathered blocks, with one weight per block if `repeatMode` is set,
/// else one per register.
template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                           davsim::MaskArgument mask, uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride,
                           uint16_t vROffset, uint8_t vRepeat, const LocalTensor<uint8_t>& /*sharedTmpBuffer*/) {
    DAVSIM_CHECK(Tensor, BilinearInterpolation, element, T);
    using namespace davsim;
    RepeatLoop<T> repeats(mask.resolve_extent<T>(true, vRepeat));
    Reg::RegTensor<T> sum, blocks, weights;
    for (uint32_t v = 0; v < vRepeat; ++v) {
        Reg::Duplicate(sum, 0);
        for (uint32_t i = v * hRepeat; i < (v + 1) * hRepeat; ++i) {
            record_operation(make_move_operation(Opcode::GatherBlocks, 4), blocks, kNoRegister,
                             get_register_id(library::load_lanes(src0Offset, 8 * i)), kFullMask, src0.GetPhyAddr());
            record_operation(
                make_move_operation(Opcode::Load, sizeof(T), repeatMode ? Shuffle::ElementToBlock : Shuffle::First),
                weights, kNoRegister, kNoRegister, kFullMask, src1.GetPhyAddr(repeatMode ? 8 * i : i));
            Reg::Mul(blocks, blocks, weights, repeats.get_repeat_mask(v));
            Reg::Add(sum, sum, blocks, repeats.get_repeat_mask(v));
        }
        repeats.store(dst[v * vROffset], sum, 0, dstBlkStride, 0);
    }
}

/// Each repeat takes eight elements and fills a block with each.
template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, davsim::RepeatCount repeatTime,
          const BrcbRepeatParams& p) {
    using namespace davsim;
    RepeatLoop<T> repeats(make_count_extent(repeatTime * VECTOR_REG_WIDTH / sizeof(T)));
    Reg::RegTensor<T> blocks;
    for (uint32_t i = 0; i < repeatTime; ++i) {
        record_operation(make_move_operation(Opcode::Load, sizeof(T), Shuffle::ElementToBlock), blocks, kNoRegister,
                         kNoRegister, kFullMask, src.GetPhyAddr(i * DEFAULT_BLK_NUM));
        repeats.store(dst, blocks, i, p.dstBlkStride, p.dstRepStride);
    }
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, davsim::NonDeduced<T> firstValue, uint32_t count) {
    DAVSIM_CHECK(Tensor, CreateVecIndex, count, T);
    davsim::fill_sequence(dst, firstValue, davsim::make_count_extent(count), 1, DEFAULT_REPEAT_STRIDE);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, davsim::NonDeduced<T> firstValue, davsim::MaskArgument mask,
                    davsim::RepeatCount repeatTime, uint16_t dstBlkStride, uint8_t dstRepStride) {
    DAVSIM_CHECK(Tensor, CreateVecIndex, masked, T);
    davsim::fill_sequence(dst, firstValue, mask.resolve_extent<T>(true, repeatTime), dstBlkStride, dstRepStride);
}

}  // namespace AscendC
