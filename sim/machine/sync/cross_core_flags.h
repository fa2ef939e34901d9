// Delivers cross-core flags from the blocks that set them to the blocks that wait for them.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "sim/machine/observer.h"

namespace davsim::machine {

/// The last flag is internal to davsim, for a barrier that it inserts as a candidate fix.
constexpr unsigned kCrossCoreFlagCount = 17;

/// One block's state of one cross-core flag.
struct CrossCoreFlagCounter {
    uint32_t arrival_count = 0;    ///< the sets that the block has completed
    uint32_t delivered_count = 0;  ///< those of its sets that have been delivered
    uint32_t release_count = 0;    ///< the deliveries that it has received; each satisfies one wait
    bool pair_only = false;        ///< the mode of its latest set

    bool has_arrived() const { return arrival_count > delivered_count; }
};
using CrossCoreFlagCounters = std::array<CrossCoreFlagCounter, kCrossCoreFlagCount>;

class CrossCoreFlags {
public:
    using ReleaseHandler = std::function<void(const BarrierRelease&)>;

    CrossCoreFlags(uint32_t block_count, uint32_t core_count, ReleaseHandler handle_release)
        : core_count_(core_count), handle_release_(std::move(handle_release)), blocks_(block_count) {}

    /// `counters` must stay valid until `detach_block`. Both may be called concurrently for different blocks.
    void attach_block(uint32_t block, CrossCoreFlagCounters& counters) { blocks_[block].counters = &counters; }
    /// The block's undelivered sets still count afterward.
    void detach_block(uint32_t block);
    /// Delivers each flag that all of its senders have set. No core may be running.
    void deliver_flags(std::span<const uint32_t> running_blocks);

private:
    /// The blocks [begin, end).
    struct BlockRange {
        uint32_t begin;
        uint32_t end;
    };
    /// Once all `senders` have set a flag in the mode `pair_only`, all `receivers` get it.
    struct Route {
        BlockRange senders;
        BlockRange receivers;
        bool pair_only;
    };
    struct BlockState {
        /// Null if the block has not started, or has ended with no undelivered set.
        CrossCoreFlagCounters* counters = nullptr;
        std::unique_ptr<CrossCoreFlagCounters> retired_counters;
    };

    bool is_ready(uint8_t flag, const Route& route) const;
    void deliver_flag(uint8_t flag, const Route& route);

    uint32_t core_count_;
    ReleaseHandler handle_release_;
    std::vector<BlockState> blocks_;
};

}  // namespace davsim::machine
