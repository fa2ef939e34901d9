#include "sim/checkers/cross_core_clock.h"

#include <algorithm>

namespace davsim::checkers {

CrossCoreClockPool::CrossCoreClockPool(uint32_t block_count) {
    while ((block_count - 1) >> root_shift_ >= CrossCoreClock::kFanout) root_shift_ += CrossCoreClock::kIndexBits;
}

const CrossCoreClock* CrossCoreClockPool::join(const CrossCoreClock* a, const CrossCoreClock* b) {
    if (a == nullptr || a == b) return b;
    if (b == nullptr) return a;
    CrossCoreClock node = *a;
    for (uint32_t digit = 0; digit < CrossCoreClock::kFanout; ++digit) {
        if (node.shift == 0) merge_pipe_clock(node.leaves[digit], b->leaves[digit]);
        else node.children[digit] = join(a->children[digit], b->children[digit]);
    }
    if (node == *a) return a;
    return node == *b ? b : store(node);
}

const CrossCoreClock* CrossCoreClockPool::update(const CrossCoreClock* clock, std::span<const BlockClock> updates,
                                                 uint32_t shift) {
    CrossCoreClock node = clock == nullptr ? CrossCoreClock{.shift = shift} : *clock;
    while (!updates.empty()) {
        const uint32_t digit = node.get_digit(updates.front().first);
        const auto is_in_child = [&](const BlockClock& entry) { return node.get_digit(entry.first) == digit; };
        const std::span part(updates.begin(), std::ranges::find_if_not(updates, is_in_child));
        if (shift == 0) merge_pipe_clock(node.leaves[digit], part.front().second);
        else node.children[digit] = update(node.children[digit], part, shift - CrossCoreClock::kIndexBits);
        updates = updates.subspan(part.size());
    }
    return store(node);
}

const CrossCoreClock* CrossCoreClockPool::store(const CrossCoreClock& node) {
    const std::scoped_lock lock(mutex_);
    return &nodes_.emplace_back(node);
}

}  // namespace davsim::checkers
