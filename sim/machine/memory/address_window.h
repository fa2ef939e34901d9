// Maps memory at widely spaced addresses, in a part of the address space that nothing else in the process uses.
// The margins between the mappings are not reserved, so they do not count toward `ulimit -v`.
#pragma once

#include <cstdint>

namespace davsim::machine {

/// The minimum count of unmapped bytes on each side of a mapping, and the alignment of a mapping.
constexpr uint64_t kMappingMargin = 64ULL << 20U;

/// Returns zero-filled memory, or null if the host has none. An address is reused only after the whole window has
/// been used, so that a dangling pointer does not refer to a newer mapping.
uint8_t* map_with_margins(uint64_t byte_count);
/// `mapping` must be a result of map_with_margins.
void unmap_with_margins(uint8_t* mapping);

/// Whether `address` is in the `byte_count` bytes at `base` or in one of their margins.
constexpr bool is_within_margins(uint64_t address, uint64_t base, uint64_t byte_count) {
    const uint64_t mapping = base / kMappingMargin * kMappingMargin;
    return address - (mapping - kMappingMargin) < (base - mapping) + byte_count + 2 * kMappingMargin;
}

}  // namespace davsim::machine
