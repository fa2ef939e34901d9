// A model of L2 and main memory, which all cores share. Each serves requests serially at its bandwidth.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/platform/platform.h"

namespace davsim::timing {

/// Strided bursts in GM. `offset` is relative to the allocation, so that timing does not depend on host addresses.
struct MemoryTraffic {
    uint64_t offset;
    int64_t stride;
    uint32_t burst_bytes;
    uint32_t burst_count;
    uint32_t allocation_index;
    bool is_write;
    bool bypass_l2;
    float atomic_cycles = 0;  ///< The total cycles for which its atomic updates occupy their sectors.
};

class MemoryModel {
public:
    explicit MemoryModel(const platform::Platform& platform);

    struct ServiceTime {
        double completion_cycle;  ///< The cycle at which the last byte is served.
        double queueing_latency;  ///< The extra latency caused by memory utilization.
    };

    /// Calls must be in nondecreasing order of `cycle`.
    ServiceTime serve_request(const MemoryTraffic& traffic, double cycle);
    /// Returns the bytes transferred to or from main memory, excluding L2 hits.
    double get_memory_bytes() const { return memory_bytes_; }

private:
    static constexpr uint64_t kSectorBytes = 128;
    static constexpr uint64_t kChunkBytes = 64 * kSectorBytes;
    /// L2 residency is tracked per chunk of 64 sectors, with FIFO eviction.
    struct Chunk {
        uint64_t present_mask = 0;
        uint64_t dirty_mask = 0;
    };

    /// Returns the bytes that main memory must transfer for this access, weighted by their cost.
    double access_chunk(Chunk& chunk, uint64_t sector_mask, const MemoryTraffic& traffic);

    const platform::Platform& platform_;
    double l2_cycles_per_byte_;
    double memory_cycles_per_byte_;
    /// Keyed by allocation index. A deque keeps the pointers in `resident_chunks_` valid as it grows.
    std::map<uint32_t, std::deque<Chunk>> chunks_;
    std::deque<Chunk*> resident_chunks_;
    uint64_t resident_bytes_ = 0;
    double l2_free_cycle_ = 0;
    double memory_free_cycle_ = 0;
    double memory_bytes_ = 0;
    /// The moving average of the fraction of time that memory was busy, as of `utilization_cycle_`.
    double utilization_ = 0;
    double utilization_cycle_ = 0;
};

}  // namespace davsim::timing
