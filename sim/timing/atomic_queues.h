// Models how L2 serializes the atomic updates of each sector across all cores.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/timing/memory_model.h"

namespace davsim::timing {

class AtomicQueues {
public:
    explicit AtomicQueues(const platform::Platform::Simt& simt) : simt_(simt) {}

    /// Queues the atomic updates of `traffic` at `cycle`, and returns the cycle at which the last one completes.
    double schedule_updates(const MemoryTraffic& traffic, double cycle) {
        if (traffic.atomic_cycles == 0) return cycle;
        sector_free_cycles_.resize(kQueueCount);
        line_free_cycles_.resize(kQueueCount);
        const double cycles_per_byte = traffic.atomic_cycles / traffic.burst_count / traffic.burst_bytes;
        double completion_cycle = cycle;
        for (uint32_t burst = 0; burst < traffic.burst_count; ++burst) {
            const uint64_t begin = traffic.offset + burst * traffic.stride;
            for (uint64_t offset = begin, bytes = 0; offset < begin + traffic.burst_bytes; offset += bytes) {
                bytes = std::min(begin + traffic.burst_bytes - offset, simt_.line_bytes - offset % simt_.line_bytes);
                const uint64_t sector =
                    offset / simt_.line_bytes + uint64_t{traffic.allocation_index} * kAllocationStride;
                const auto reserve_queue = [&](double& free_cycle, double fraction) {
                    free_cycle = std::max(free_cycle, cycle) + static_cast<double>(bytes) * cycles_per_byte * fraction;
                    completion_cycle = std::max(completion_cycle, free_cycle);
                };
                reserve_queue(sector_free_cycles_[sector % kQueueCount], 1);
                reserve_queue(line_free_cycles_[sector / kSectorsPerLine % kQueueCount], simt_.atomic_line_fraction);
            }
        }
        return completion_cycle;
    }

private:
    static constexpr uint64_t kSectorsPerLine = 4;
    /// Distant sectors share a queue, which keeps the tables small.
    static constexpr uint64_t kQueueCount = 16384;
    static constexpr uint64_t kAllocationStride = 1237 * kSectorsPerLine;

    const platform::Platform::Simt& simt_;
    std::vector<double> sector_free_cycles_;
    std::vector<double> line_free_cycles_;
};

}  // namespace davsim::timing
