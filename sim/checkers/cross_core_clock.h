// The part of a vector clock that describes other blocks.
#pragma once

#include <bit>
#include <deque>
#include <mutex>
#include <span>

#include "isa/instruction.h"

namespace davsim::checkers {

/// A host vector needs a power of two as its lane count.
constexpr size_t kPipeClockWidth = std::bit_ceil(kPipeCount);

/// For each pipe, the sequence number up to which its instructions have finished.
using PipeClock = PerPipe<uint32_t, kPipeClockWidth>;

/// The host CPU stalls when it loads a whole PipeClock that was just stored element by element, so it is updated as one
/// vector.
using PipeClockVector = uint32_t __attribute__((vector_size(sizeof(PipeClock))));

inline void merge_pipe_clock(PipeClock& clock, const PipeClock& other) {
    const auto current = std::bit_cast<PipeClockVector>(clock);
    const auto incoming = std::bit_cast<PipeClockVector>(other);
    clock = std::bit_cast<PipeClock>(current < incoming ? incoming : current);
}

/// The PipeClock of each block, as an immutable radix tree. Clocks share equal subtrees, so updating one of N blocks
/// costs O(log N). A null tree is all zeros.
struct CrossCoreClock {
    static constexpr uint32_t kIndexBits = 4;
    static constexpr uint32_t kFanout = 1U << kIndexBits;

    uint32_t shift = 0;  ///< of this node's digit in a block index; 0 in a leaf
    std::array<const CrossCoreClock*, kFanout> children{};
    std::array<PipeClock, kFanout> leaves{};

    uint32_t get_digit(uint32_t block) const { return block >> shift & (kFanout - 1); }
    bool operator==(const CrossCoreClock&) const = default;
};

inline PipeClock get_pipe_clock(const CrossCoreClock* clock, uint32_t block) {
    while (clock != nullptr && clock->shift > 0) clock = clock->children[clock->get_digit(block)];
    return clock == nullptr ? PipeClock{} : clock->leaves[clock->get_digit(block)];
}

/// Creates and owns the clocks of one launch. Thread-safe.
class CrossCoreClockPool {
public:
    using BlockClock = std::pair<uint32_t, PipeClock>;

    explicit CrossCoreClockPool(uint32_t block_count);

    /// Returns the element-wise maximum, which is `a` or `b` itself if that clock dominates the other.
    const CrossCoreClock* join(const CrossCoreClock* a, const CrossCoreClock* b);
    /// Returns `clock` with `updates` merged in. `updates` must be sorted by block.
    const CrossCoreClock* update(const CrossCoreClock* clock, std::span<const BlockClock> updates) {
        return update(clock, updates, root_shift_);
    }

private:
    const CrossCoreClock* update(const CrossCoreClock* clock, std::span<const BlockClock> updates, uint32_t shift);
    const CrossCoreClock* store(const CrossCoreClock& node);

    uint32_t root_shift_ = 0;
    std::mutex mutex_;
    std::deque<CrossCoreClock> nodes_;
};

}  // namespace davsim::checkers
