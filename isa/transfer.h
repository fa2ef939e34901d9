// The footprint and the execution of a DMA copy.
#pragma once

#include <functional>
#include <optional>

#include "isa/footprint.h"
#include "isa/unified_buffer.h"

namespace davsim {

uint64_t count_bursts(const Transfer& transfer);

/// Calls `visit(source, destination, bytes of padding after the data)` for each burst.
void for_each_burst(const Transfer& transfer, const std::function<void(uint64_t, uint64_t, uint32_t)>& visit);

/// Reads the offsets of an indexed `transfer` from `ub` into `offsets`, which must outlive it. Before this, its
/// footprint contains only the offset list.
void read_offsets(Transfer& transfer, UnifiedBuffer ub, std::vector<uint64_t>& offsets);

/// The first destination address that two bursts write, in an order that the chip does not define. An indexed copy
/// counts only if the bursts' bytes in `ub` differ there, and an atomic copy never does.
std::optional<uint64_t> find_destination_overlap(const Transfer& transfer, ConstUnifiedBuffer ub);

void add_footprint(const Transfer& transfer, CopyRoute route, Footprint& footprint);

/// Returns the host address of a range, or null if any part of the range is out of bounds.
using MemoryMap = std::function<uint8_t*(MemorySpace space, AccessMode mode, uint64_t address, uint64_t byte_count)>;

/// Performs the copy, skipping out-of-bounds bytes.
void execute_transfer(const Transfer& transfer, CopyRoute route, const MemoryMap& map);

}  // namespace davsim
