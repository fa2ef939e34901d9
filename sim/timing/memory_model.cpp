#include "sim/timing/memory_model.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace davsim::timing {

MemoryModel::MemoryModel(const platform::Platform& platform)
    : platform_(platform),
      l2_cycles_per_byte_(platform.clock_mhz / 1000 / platform.l2_gb_per_s),
      memory_cycles_per_byte_(platform.clock_mhz / 1000 / platform.memory_gb_per_s) {}

double MemoryModel::access_chunk(Chunk& chunk, uint64_t sector_mask, const MemoryTraffic& traffic) {
    const uint64_t missed_bytes = std::popcount(sector_mask & ~chunk.present_mask) * kSectorBytes;
    // A write allocates in L2, and accesses main memory only on eviction.
    uint64_t direct_bytes = traffic.is_write ? 0 : missed_bytes;
    uint64_t write_back_bytes = 0;
    if (traffic.bypass_l2) {
        direct_bytes = missed_bytes;
    } else {
        if (chunk.present_mask == 0) resident_chunks_.push_back(&chunk);
        chunk.present_mask |= sector_mask;
        if (traffic.is_write) chunk.dirty_mask |= sector_mask;
        resident_bytes_ += missed_bytes;
        for (const double l2_capacity = static_cast<double>(platform_.l2_bytes) * platform_.timing.l2_usable_fraction;
             static_cast<double>(resident_bytes_) > l2_capacity; resident_chunks_.pop_front()) {
            Chunk& oldest = *resident_chunks_.front();
            resident_bytes_ -= std::popcount(oldest.present_mask) * kSectorBytes;
            write_back_bytes += std::popcount(oldest.dirty_mask) * kSectorBytes;
            oldest = {};
        }
    }
    memory_bytes_ += static_cast<double>(direct_bytes + write_back_bytes);
    return static_cast<double>(direct_bytes) + static_cast<double>(write_back_bytes) * platform_.timing.write_back_cost;
}

MemoryModel::ServiceTime MemoryModel::serve_request(const MemoryTraffic& traffic, double cycle) {
    std::deque<Chunk>& chunks = chunks_[traffic.allocation_index];
    double weighted_memory_bytes = 0;
    uint64_t sector_count = 0;
    for (uint32_t burst = 0; burst < traffic.burst_count; ++burst) {
        const uint64_t begin = traffic.offset + burst * traffic.stride;
        const uint64_t end = (begin + traffic.burst_bytes + kSectorBytes - 1) / kSectorBytes;
        if (end / 64 >= chunks.size()) chunks.resize(end / 64 + 1);
        for (uint64_t sector = begin / kSectorBytes; sector < end;) {
            const uint64_t chunk_sector_count = std::min(end - sector, 64 - sector % 64);
            weighted_memory_bytes +=
                access_chunk(chunks[sector / 64], ~0ULL >> (64 - chunk_sector_count) << (sector % 64), traffic);
            sector += chunk_sector_count;
            sector_count += chunk_sector_count;
        }
    }
    l2_free_cycle_ =
        std::max(l2_free_cycle_, cycle) + static_cast<double>(sector_count * kSectorBytes) * l2_cycles_per_byte_;
    if (weighted_memory_bytes == 0) return {l2_free_cycle_, 0};
    const double service_cycles = weighted_memory_bytes * memory_cycles_per_byte_;
    memory_free_cycle_ = std::max(memory_free_cycle_, cycle) + service_cycles;
    // Real memory has many channels, and a request waits for the busiest one, so latency rises well before saturation.
    const double averaging_window = platform_.timing.loaded_latency_cycles;
    const double elapsed = memory_free_cycle_ - std::exchange(utilization_cycle_, memory_free_cycle_);
    utilization_ = (utilization_ * averaging_window + service_cycles) / (averaging_window + elapsed);
    return {std::max(l2_free_cycle_, memory_free_cycle_), utilization_ * utilization_ * averaging_window};
}

}  // namespace davsim::timing
