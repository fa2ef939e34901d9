// Data movement controlled by indices or a mask. The offset of each lane is computed first, then the SIMD target's
// native instruction moves the elements.
#include <algorithm>
#include <cstring>

#include "isa/lanes/lanes.h"
#include "isa/lanes/number.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/lanes/gather.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace davsim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using number::Bits;

/// The SIMD targets cannot gather or scatter elements narrower than 32 bits.
template <uint32_t width>
using Word = Bits<std::max(width, 4U)>;
template <uint32_t width>
using Offset = std::make_signed_t<Word<width>>;

template <uint32_t width>
DAVSIM_LANE bool is_lane_active(const uint8_t* mask, uint32_t lane) {
    return (reinterpret_cast<const Bits<width>*>(mask)[lane] & 1U) != 0;
}

/// Lanes that are masked off or out of range get the offset `addressing.limit`.
template <uint32_t width>
void compute_offsets(Offset<width>* offsets, const uint8_t* mask, IndexedAddressing addressing) {
    const auto compute_all = [&]<typename Index>(const Index* indices) HWY_ATTR {
#pragma clang loop vectorize(assume_safety)
        for (uint32_t i = 0; i < kVectorBytes / width; ++i) {
            const uint32_t offset = addressing.start + static_cast<uint32_t>(indices[i]) * addressing.step;
            offsets[i] = is_lane_active<width>(mask, i) && offset < addressing.limit ? offset : addressing.limit;
        }
    };
    if (addressing.index_bytes == 2) compute_all(reinterpret_cast<const uint16_t*>(addressing.indices));
    else if (addressing.index_bytes == 4) compute_all(reinterpret_cast<const uint32_t*>(addressing.indices));
    else compute_all(reinterpret_cast<const uint64_t*>(addressing.indices));
}

template <uint32_t width>
void load_elements(Word<width>* elements, const uint8_t* memory, const Offset<width>* offsets) {
    const hn::ScalableTag<Word<width>> tag;
    for (size_t i = 0; i < kVectorBytes / width; i += hn::Lanes(tag)) {
        const auto lane_offsets = hn::LoadU(hn::RebindToSigned<decltype(tag)>(), offsets + i);
        hn::StoreU(hn::GatherOffset(tag, reinterpret_cast<const Word<width>*>(memory), lane_offsets), tag,
                   elements + i);
    }
}

template <uint32_t width>
void gather_lanes(uint8_t* dst, const uint8_t* memory, const uint8_t* mask, IndexedAddressing addressing) {
    constexpr uint32_t kLaneCount = kVectorBytes / width;
    Offset<width> offsets[kLaneCount];
    Word<width> elements[kLaneCount];
    compute_offsets<width>(offsets, mask, addressing);
    load_elements<width>(elements, memory, offsets);
    const auto element_mask = static_cast<Word<width>>(~0ULL >> (64 - 8 * addressing.element_bytes));
#pragma clang loop vectorize(assume_safety)
    for (uint32_t i = 0; i < kLaneCount; ++i)
        reinterpret_cast<Bits<width>*>(dst)[i] = is_lane_active<width>(mask, i) ? elements[i] & element_mask : 0;
}

/// Each index is taken modulo the lane count.
template <uint32_t width>
void look_up_lanes(uint8_t* dst, const uint8_t* table, const uint8_t* indices) {
    constexpr uint32_t kLaneCount = kVectorBytes / width;
    uint8_t padded[kVectorBytes + sizeof(Word<width>)] = {};
    std::memcpy(padded, table, kVectorBytes);
    Offset<width> offsets[kLaneCount];
    Word<width> elements[kLaneCount];
    for (uint32_t i = 0; i < kLaneCount; ++i)
        offsets[i] = reinterpret_cast<const Bits<width>*>(indices)[i] % kLaneCount * width;
    load_elements<width>(elements, padded, offsets);
    for (uint32_t i = 0; i < kLaneCount; ++i) reinterpret_cast<Bits<width>*>(dst)[i] = elements[i];
}

template <uint32_t width>
void compress_lanes(uint8_t* dst, const uint8_t* src, const uint8_t* mask) {
    const hn::ScalableTag<Bits<width>> tag;
    Bits<width> compressed[kVectorBytes / width] = {};
    size_t count = 0;
    for (size_t offset = 0; offset < kVectorBytes; offset += hn::Lanes(tag) * width) {
        const auto load_vector = [&](const uint8_t* source) HWY_ATTR {
            return hn::LoadU(tag, reinterpret_cast<const Bits<width>*>(source + offset));
        };
        count += hn::CompressStore(load_vector(src), hn::TestBit(load_vector(mask), hn::Set(tag, 1)), tag,
                                   compressed + count);
    }
    for (uint32_t i = 0; i < kVectorBytes / width; ++i)
        reinterpret_cast<Bits<width>*>(dst)[i] = i < count ? compressed[i] : 0;
}

/// No SIMD target can scatter 8-bit or 16-bit elements. If lanes have the same index, the last lane's value is stored.
template <uint32_t width>
void scatter_lanes(uint8_t* memory, const uint8_t* src, const uint8_t* mask, IndexedAddressing addressing) {
    constexpr uint32_t kLaneCount = kVectorBytes / width;
    Offset<width> offsets[kLaneCount];
    compute_offsets<width>(offsets, mask, addressing);
    if (width >= 4 && addressing.element_bytes == width) {
        const hn::ScalableTag<Word<width>> tag;
        auto* const elements = reinterpret_cast<Word<width>*>(memory);
        for (size_t i = 0; i < kLaneCount; i += hn::Lanes(tag)) {
            hn::ScatterOffset(hn::LoadU(tag, reinterpret_cast<const Word<width>*>(src) + i), tag, elements,
                              hn::LoadU(hn::RebindToSigned<decltype(tag)>(), offsets + i));
        }
    } else if (addressing.element_bytes == 2) {
        for (size_t i = 0; i < kLaneCount; ++i) std::memcpy(memory + offsets[i], src + i * width, 2);
    } else {
        for (size_t i = 0; i < kLaneCount; ++i) memory[offsets[i]] = src[i * width];
    }
}

}  // namespace

void define_gathers(LaneTable& table) {
    table.gathers = {gather_lanes<1>, gather_lanes<2>, gather_lanes<4>, gather_lanes<8>};
    table.lookups = {look_up_lanes<1>, look_up_lanes<2>, look_up_lanes<4>, look_up_lanes<8>};
    table.compressions = {compress_lanes<1>, compress_lanes<2>, compress_lanes<4>, compress_lanes<8>};
    table.scatters = {scatter_lanes<1>, scatter_lanes<2>, scatter_lanes<4>, scatter_lanes<8>};
}

}  // namespace davsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace davsim {

HWY_EXPORT(define_gathers);
void add_gathers(LaneTable& table) { HWY_DYNAMIC_DISPATCH(define_gathers)(table); }

}  // namespace davsim
#endif
