// Compares the timing model's L2 with a model that stores each sector separately.
#include "sim/timing/memory_model.h"

#include <random>

#include "tests/support/catch.h"

namespace davsim {
namespace {

constexpr uint64_t kSectorBytes = 128;

/// Sectors enter L2 one by one. They leave in groups of 64 neighbors, in the order in which the groups arrived.
class SectorCache {
public:
    explicit SectorCache(uint64_t capacity) : capacity_(capacity) {}

    void access_burst(const timing::MemoryTraffic& traffic, uint64_t offset) {
        const uint64_t last = (offset + traffic.burst_bytes - 1) / kSectorBytes;
        for (uint64_t index = offset / kSectorBytes; index <= last; ++index) {
            const std::pair group(traffic.allocation_index, index / 64);
            const bool is_hit = is_dirty_.contains({group, index});
            if (!is_hit && (traffic.bypass_l2 || !traffic.is_write)) memory_bytes += kSectorBytes;
            if (traffic.bypass_l2) continue;
            if (!std::ranges::contains(groups_, group)) groups_.push_back(group);
            is_dirty_[{group, index}] |= traffic.is_write;
            if (index == last || index % 64 == 63) evict_to_capacity();
        }
    }

    uint64_t memory_bytes = 0;

private:
    using Group = std::pair<uint32_t, uint64_t>;

    void evict_to_capacity() {
        for (; is_dirty_.size() * kSectorBytes > capacity_; groups_.pop_front()) {
            std::erase_if(is_dirty_, [&](const auto& sector) {
                const bool is_evicted = sector.first.first == groups_.front();
                if (is_evicted && sector.second) memory_bytes += kSectorBytes;
                return is_evicted;
            });
        }
    }

    uint64_t capacity_;
    std::map<std::pair<Group, uint64_t>, bool> is_dirty_;
    std::deque<Group> groups_;
};

TEST_CASE("the memory model moves the same bytes as a sector cache, within the bandwidth limits") {
    platform::Platform platform;
    platform.clock_mhz = 1000;
    platform.l2_gb_per_s = 64;
    platform.memory_gb_per_s = 16;
    platform.l2_bytes = 24576;
    platform.timing.l2_usable_fraction = 1;
    platform.timing.write_back_cost = 1;
    platform.timing.loaded_latency_cycles = 100;
    timing::MemoryModel model(platform);
    SectorCache expected(platform.l2_bytes);
    std::mt19937 random(4);
    const auto draw = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    double last_cycle = 0;
    uint64_t requested_bytes = 0;
    for (int step = 0; step < 1000; ++step) {
        const timing::MemoryTraffic traffic{draw(30000), draw(4000),   1 + draw(3000), 1 + draw(3),
                                            draw(2),     draw(2) == 0, draw(8) == 0};
        last_cycle = std::max(last_cycle, model.serve_request(traffic, 0).completion_cycle);
        for (uint32_t burst = 0; burst < traffic.burst_count; ++burst)
            expected.access_burst(traffic, traffic.offset + burst * traffic.stride);
        requested_bytes += uint64_t{traffic.burst_count} * traffic.burst_bytes;
        REQUIRE(model.get_memory_bytes() == static_cast<double>(expected.memory_bytes));
        REQUIRE(last_cycle * platform.memory_gb_per_s >= static_cast<double>(expected.memory_bytes));
        REQUIRE(last_cycle * platform.l2_gb_per_s >= static_cast<double>(requested_bytes));
    }
}

}  // namespace
}  // namespace davsim
