// The assignment of a launch's blocks to the chip's cores.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "sim/platform/platform.h"

namespace davsim::machine {

/// Under both policies, core `c` starts with block `c`.
class BlockScheduler {
public:
    enum class Policy : uint8_t {
        /// Core `c` runs blocks `c`, `c + core_count`, and so on. Execution uses this, because it has no cycle counts
        /// and must not depend on the speed of host threads.
        RoundRobin,
        /// The core that asks first gets the next block. The timing model uses this.
        FirstFreeCore,
    };

    /// Returns the number of blocks that run concurrently.
    static uint32_t count_cores(uint32_t block_count, const platform::Platform& platform) {
        return std::min(block_count, platform.vector_core_count);
    }

    BlockScheduler(uint32_t block_count, const platform::Platform& platform, Policy policy)
        : block_count_(block_count), policy_(policy), taken_counts_(count_cores(block_count, platform)) {}

    uint32_t get_core_count() const { return taken_counts_.size(); }
    uint32_t get_round_robin_core(uint32_t block) const { return block % get_core_count(); }

    /// Returns the next block of the idle `core`, if it has one. Under RoundRobin, calls for different cores may be
    /// concurrent.
    std::optional<uint32_t> take_next_block(uint32_t core) {
        const uint32_t earlier_count = taken_counts_[core];
        const bool is_round_robin = policy_ == Policy::RoundRobin || earlier_count == 0;
        const uint32_t block = is_round_robin ? core + earlier_count * get_core_count() : next_queued_block_;
        if (block >= block_count_) return std::nullopt;
        ++taken_counts_[core];
        if (!is_round_robin) ++next_queued_block_;
        return block;
    }

private:
    uint32_t block_count_;
    Policy policy_;
    std::vector<uint32_t> taken_counts_;  ///< for each core
    uint32_t next_queued_block_ = get_core_count();
};

}  // namespace davsim::machine
