#include "sim/machine/sync/cross_core_flags.h"

#include <algorithm>
#include <ranges>

namespace davsim::machine {

void CrossCoreFlags::detach_block(uint32_t block) {
    BlockState& state = blocks_[block];
    if (std::ranges::any_of(*state.counters, &CrossCoreFlagCounter::has_arrived))
        state.retired_counters = std::make_unique<CrossCoreFlagCounters>(*state.counters);
    state.counters = state.retired_counters.get();
}

void CrossCoreFlags::deliver_flags(std::span<const uint32_t> running_blocks) {
    const BlockRange all_blocks{0, static_cast<uint32_t>(blocks_.size())};
    for (uint8_t flag = 0; flag < kCrossCoreFlagCount; ++flag) {
        for (const uint32_t block : running_blocks) {
            const BlockRange pair{block / 2 * 2, std::min(block / 2 * 2 + 2, all_blocks.end)};
            deliver_flag(flag, {pair, pair, true});
        }
        // Blocks that are still waiting for a free core can never reach an all-core barrier.
        if (all_blocks.end == core_count_) deliver_flag(flag, {all_blocks, all_blocks, false});
    }
}

bool CrossCoreFlags::is_ready(uint8_t flag, const Route& route) const {
    const auto has_arrived = [&](uint32_t block) {
        return blocks_[block].counters != nullptr && (*blocks_[block].counters)[flag].has_arrived();
    };
    return std::ranges::all_of(std::views::iota(route.senders.begin, route.senders.end), has_arrived) &&
           (*blocks_[route.senders.begin].counters)[flag].pair_only == route.pair_only;
}

void CrossCoreFlags::deliver_flag(uint8_t flag, const Route& route) {
    const auto get_counter = [&](uint32_t block) -> CrossCoreFlagCounter& { return (*blocks_[block].counters)[flag]; };
    while (is_ready(flag, route)) {
        const auto senders = std::ranges::to<std::vector>(std::views::iota(route.senders.begin, route.senders.end));
        // Every route's receivers are also senders, so they have counters.
        const auto receivers =
            std::ranges::to<std::vector>(std::views::iota(route.receivers.begin, route.receivers.end));
        handle_release_({flag, get_counter(senders.front()).delivered_count, senders, receivers});
        for (const uint32_t block : senders) ++get_counter(block).delivered_count;
        for (const uint32_t block : receivers) ++get_counter(block).release_count;
    }
}

}  // namespace davsim::machine
