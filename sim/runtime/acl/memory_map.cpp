#include "sim/runtime/acl/memory_map.h"

#include <fmt/core.h>

#include <iterator>

#include "sim/machine/memory/address_window.h"

extern "C" {
uint8_t davsim_watched_granules[davsim::kGranuleCount];
}

namespace davsim::runtime::acl {
namespace {

static_assert(machine::kMappingMargin == 1ULL << kGranuleShift, "two allocations must not share a granule");

/// Returns the entry with the greatest key below `limit`, or null.
template <typename Map>
const Map::value_type* find_entry_below(const Map& map, uint64_t limit) {
    const auto above = map.lower_bound(limit);
    return above == map.begin() ? nullptr : &*std::prev(above);
}

}  // namespace

std::string MemoryBlock::format_name() const {
    if (kind == MemoryKind::Device) return fmt::format("GM '{}'", allocation->get_name());
    if (kind == MemoryKind::Freed) return freed->name;
    if (kind == MemoryKind::Pageable) return "pageable host memory";
    return fmt::format("a {} host buffer of {} bytes", kind == MemoryKind::Pinned ? "pinned" : "registered", size);
}

MemoryBlock MemoryMap::find_block(uint64_t address) const {
    if (machine::Allocation* const allocation = global_memory_.find_nearest_allocation(address))
        return {MemoryKind::Device, allocation->get_address(), allocation->size(), allocation};
    if (const auto* entry = find_entry_below(pinned_sizes, address + machine::kMappingMargin + 1);
        entry != nullptr && machine::is_within_margins(address, entry->first, entry->second))
        return {MemoryKind::Pinned, entry->first, entry->second};
    if (const auto* entry = find_registration(address))
        return {MemoryKind::Registered, entry->first, entry->second.size};
    if (const auto* entry = find_entry_below(freed_blocks, address + machine::kMappingMargin);
        entry != nullptr && machine::is_within_margins(address, entry->first, entry->second.size))
        return {MemoryKind::Freed, entry->first, entry->second.size, nullptr, &entry->second};
    return {};
}

const std::pair<const uint64_t, Registration>* MemoryMap::find_registration(uint64_t address,
                                                                            uint64_t byte_count) const {
    const auto* const entry = find_entry_below(registrations, address + byte_count);
    return entry != nullptr && address < entry->first + entry->second.size ? entry : nullptr;
}

uint64_t MemoryMap::translate_mirror_address(uint64_t address) const {
    const machine::Allocation* const allocation = global_memory_.find_nearest_allocation(address);
    const auto entry = mirrored_addresses.find(allocation == nullptr ? 0 : allocation->get_address());
    return entry == mirrored_addresses.end() ? address : entry->second + (address - entry->first);
}

void set_range_watched(uint64_t address, uint64_t byte_count, bool is_watched) {
    for (uint64_t granule = address >> kGranuleShift; granule << kGranuleShift < address + byte_count; ++granule)
        davsim_watched_granules[granule % kGranuleCount] = is_watched ? 1 : 0;
}

}  // namespace davsim::runtime::acl
