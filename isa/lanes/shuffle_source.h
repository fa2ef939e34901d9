// The definition of every shuffle. Both the executor and the liveness analysis are derived from it.
#pragma once

#include "davsim/operation.h"

namespace davsim {

constexpr bool has_two_sources(Shuffle kind) {
    return kind == Shuffle::Even || kind == Shuffle::Odd || kind == Shuffle::ZipLow || kind == Shuffle::ZipHigh;
}

/// Returns the size in bytes of the largest unit that the shuffle moves intact.
constexpr uint32_t get_shuffle_unit_bytes(Shuffle kind, uint32_t width) {
    if (kind == Shuffle::Copy || kind == Shuffle::Block || kind == Shuffle::UpperHalf) return 8;
    if (kind == Shuffle::Narrow4) return width >= 4 ? width / 4 : 1;
    if (kind == Shuffle::NarrowLow || kind == Shuffle::NarrowHigh) return width >= 2 ? width / 2 : 1;
    return width;
}

/// Returns the source of the result byte at `byte_offset`: 0-255 in the first source, 256-511 in the second, or -1 for
/// zero.
constexpr int get_shuffle_source(Shuffle kind, uint32_t width, uint32_t byte_offset) {
    const int unit = static_cast<int>(get_shuffle_unit_bytes(kind, width));
    const int count = static_cast<int>(kVectorBytes) / unit;
    const int units_per_block = count / 8;
    const int middle = count / 2;
    const int i = static_cast<int>(byte_offset) / unit;
    const int source = [&] {
        switch (kind) {
            case Shuffle::Copy: return i;
            case Shuffle::First: return 0;
            case Shuffle::Last: return count - 1;
            case Shuffle::Block: return i % units_per_block;
            case Shuffle::ElementToBlock: return i / units_per_block;
            case Shuffle::Duplicate: return i / 2;
            case Shuffle::Even: return 2 * i;
            case Shuffle::Odd: return 2 * i + 1;
            case Shuffle::ZipLow: return i / 2 + i % 2 * count;
            case Shuffle::ZipHigh: return middle + i / 2 + i % 2 * count;
            case Shuffle::WidenLow: return i % 2 == 0 ? i / 2 : -1;
            case Shuffle::WidenHigh: return i % 2 == 0 ? middle + i / 2 : -1;
            case Shuffle::Widen4: return i % 4 == 0 ? i / 4 : -1;
            case Shuffle::NarrowLow: return i < middle ? 2 * i : -1;
            case Shuffle::NarrowHigh: return i < middle ? -1 : 2 * (i - middle);
            case Shuffle::Narrow4: return i < count / 4 ? 4 * i : -1;
            case Shuffle::UpperHalf: return i < middle ? middle + i : -1;
        }
        return -1;
    }();
    return source < 0 ? -1 : source * unit + static_cast<int>(byte_offset) % unit;
}

}  // namespace davsim
