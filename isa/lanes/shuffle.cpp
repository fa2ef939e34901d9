// Instructions that only move bytes. Each shuffle is a formula for the source index of an element, which the compiler
// turns into the SIMD target's permute instructions.
#include <cstring>
#include <utility>

#include "isa/lanes/lanes.h"
#include "isa/lanes/number.h"
#include "isa/lanes/shuffle_source.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/lanes/shuffle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace davsim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Shuffle kind, uint32_t width>
struct Permutation {
    static constexpr uint32_t kUnitBytes = get_shuffle_unit_bytes(kind, width);
    static constexpr int kUnitCount = kVectorBytes / kUnitBytes;
    using Element = number::Bits<kUnitBytes>;
    // An alias would drop the attribute from a dependent type.
    typedef Element Vector __attribute__((vector_size(kVectorBytes)));

    /// A shuffle that produces zeros reads only its first source, so the second source supplies the zeros.
    static constexpr int get_source_index(int i) {
        const int source = get_shuffle_source(kind, width, i * kUnitBytes);
        return source < 0 ? kUnitCount : source / static_cast<int>(kUnitBytes);
    }

    template <int... i>
    static void apply_indices(uint8_t* dst, const uint8_t* a, const uint8_t* b,
                              std::integer_sequence<int, i...> /*lanes*/) {
        Vector x;
        Vector y = {};
        std::memcpy(&x, a, kVectorBytes);
        if constexpr (has_two_sources(kind)) std::memcpy(&y, b, kVectorBytes);
        const Vector result = __builtin_shufflevector(x, y, get_source_index(i)...);
        std::memcpy(dst, &result, kVectorBytes);
    }

    static void shuffle_register(uint8_t* dst, const uint8_t* a, const uint8_t* b) {
        apply_indices(dst, a, b, std::make_integer_sequence<int, kUnitCount>{});
    }
};

template <uint32_t width>
void fill_register(uint8_t* dst, uint64_t bits) {
    const hn::ScalableTag<number::Bits<width>> tag;
    auto* lanes = reinterpret_cast<number::Bits<width>*>(dst);
    for (size_t i = 0; i < kVectorBytes / width; i += hn::Lanes(tag))
        hn::StoreU(hn::Set(tag, static_cast<number::Bits<width>>(bits)), tag, lanes + i);
}

ByteSet pack_mask(const uint8_t* mask) {
    const hn::CappedTag<uint8_t, 64> tag;
    ByteSet set;
    for (size_t i = 0; i < kVectorBytes; i += hn::Lanes(tag)) {
        uint64_t bits = 0;
        hn::StoreMaskBits(tag, hn::TestBit(hn::LoadU(tag, mask + i), hn::Set(tag, 1)),
                          reinterpret_cast<uint8_t*>(&bits));
        set.words[i / 64] |= bits << (i % 64);
    }
    return set;
}

template <uint32_t width, size_t... kind>
void define_width(LaneTable& table, std::index_sequence<kind...> /*kinds*/) {
    constexpr int kWidthLog2 = std::countr_zero(width);
    ((table.shuffles[kind][kWidthLog2] = Permutation<static_cast<Shuffle>(kind), width>::shuffle_register), ...);
    table.splats[kWidthLog2] = fill_register<width>;
}

}  // namespace

void define_shuffles(LaneTable& table) {
    constexpr std::make_index_sequence<kShuffleCount> kKinds;
    define_width<1>(table, kKinds);
    define_width<2>(table, kKinds);
    define_width<4>(table, kKinds);
    define_width<8>(table, kKinds);
    table.pack_mask = pack_mask;
}

}  // namespace davsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace davsim {

HWY_EXPORT(define_shuffles);
void add_shuffles(LaneTable& table) { HWY_DYNAMIC_DISPATCH(define_shuffles)(table); }

}  // namespace davsim
#endif
