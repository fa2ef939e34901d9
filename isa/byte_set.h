#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "davsim/operation.h"

namespace davsim {

/// A subset of the 256 bytes of a register. This is also the hardware representation of a mask.
struct ByteSet {
    std::array<uint64_t, 4> words{};

    static constexpr ByteSet make_prefix(uint32_t count) {
        ByteSet set;
        for (uint32_t i = 0; i < 4 && count > 64 * i; ++i) {
            set.words[i] = count - 64 * i >= 64 ? ~0ULL : (1ULL << (count - 64 * i)) - 1;
        }
        return set;
    }
    static constexpr ByteSet make_full() { return make_prefix(kVectorBytes); }
    static constexpr ByteSet make_range(uint32_t begin, uint32_t count) {
        return make_prefix(begin + count) & ~make_prefix(begin);
    }

    constexpr bool test(uint32_t byte) const { return (words[byte / 64] >> (byte % 64) & 1U) != 0; }
    constexpr void set(uint32_t byte) { words[byte / 64] |= 1ULL << (byte % 64); }
    constexpr bool any() const { return (words[0] | words[1] | words[2] | words[3]) != 0; }

    /// Returns the first member at or after `byte`, or 256 if there is none.
    constexpr uint32_t find_next(uint32_t byte) const {
        for (; byte < kVectorBytes; byte = (byte / 64 + 1) * 64) {
            if (const uint64_t remaining_bits = words[byte / 64] >> (byte % 64); remaining_bits != 0)
                return byte + std::countr_zero(remaining_bits);
        }
        return kVectorBytes;
    }

    /// Calls `visit(begin, count)` for each run of members.
    template <typename Visit>
    constexpr void for_each_run(Visit visit) const {
        const ByteSet gaps = ~*this;
        for (uint32_t begin = find_next(0); begin < kVectorBytes;) {
            const uint32_t end = gaps.find_next(begin);
            visit(begin, end - begin);
            begin = find_next(end);
        }
    }

    /// Treats the set as a mask, and returns all bytes of each `width`-byte lane whose byte `byte_offset` is a member.
    constexpr ByteSet expand_selected_lanes(uint32_t width, uint32_t byte_offset = 0) const {
        constexpr std::array kFirstBytes = {~0ULL,        ~0ULL / 3,      ~0ULL / 0xf,
                                            ~0ULL / 0xff, ~0ULL / 0xffff, ~0ULL / 0xffffffff};
        const uint64_t first_byte_mask = kFirstBytes[std::countr_zero(width)];
        return transform_words(
            [&](uint64_t word) { return (word >> byte_offset & first_byte_mask) * ((1ULL << width) - 1); });
    }

    /// Returns all bytes of each `width`-byte lane that contains a member.
    constexpr ByteSet expand_to_lanes(uint32_t width) const {
        return transform_words([&](uint64_t word) {
                   for (uint32_t shift = 1; shift < width; shift *= 2) word |= word >> shift;
                   return word;
               })
            .expand_selected_lanes(width);
    }

    constexpr ByteSet operator~() const {
        return transform_words([](uint64_t word) { return ~word; });
    }
    constexpr ByteSet& operator|=(const ByteSet& other) {
        for (uint32_t i = 0; i < 4; ++i) words[i] |= other.words[i];
        return *this;
    }
    friend constexpr ByteSet operator|(ByteSet a, const ByteSet& b) { return a |= b; }
    friend constexpr ByteSet operator&(const ByteSet& a, const ByteSet& b) { return ~(~a | ~b); }
    bool operator==(const ByteSet&) const = default;

private:
    template <typename Function>
    constexpr ByteSet transform_words(Function function) const {
        ByteSet result;
        std::ranges::transform(words, result.words.begin(), function);
        return result;
    }
};

}  // namespace davsim
