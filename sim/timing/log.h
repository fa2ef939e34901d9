// A log of each block's instructions, reduced to what determines their timing. Cores share the memory system, so cycles
// can be computed only after all logs are complete.
#pragma once

#include <map>

#include "isa/instruction.h"
#include "sim/timing/memory_model.h"

namespace davsim::timing {

struct TimingStep {
    enum Kind : uint8_t {
        kNeverStarted,
        kWork,  ///< Occupies its pipe for `cycles`.
        kCopy,  ///< Like kWork, but also waits for the memory system to serve its traffic.
        kSignal,
        kWait,
        kBarrier,
        kArrive,
        kAwait,
    };
    float scalar_cycles = 0;  ///< The scalar cycles spent before this step is issued.
    float cycles = 0;
    /// The index of a copy's first `traffic` entry or a wait's first `awaited_signals` entry, a signal's number, or a
    /// cross-core flag's round.
    uint32_t index = 0;
    Kind kind : 4 = kNeverStarted;
    Pipe pipe : 4 = Pipe::S;
    uint32_t count : 24 = 0;  ///< The number of those entries, or the cross-core flag's ID.
};

struct BlockLog {
    std::vector<TimingStep> steps;
    std::vector<uint32_t> awaited_signals;
    std::vector<MemoryTraffic> traffic;
    uint32_t signal_count = 0;
    /// Maps a cross-core flag and round to an index into the launch's `barrier_releases`.
    std::map<std::pair<uint32_t, uint32_t>, size_t> barrier_releases;
    double conflict_cycles = 0;
    /// The call stack of each step. Empty unless a profile was requested.
    std::vector<const CallStack*> stacks;
};

struct LaunchLog {
    std::vector<BlockLog> blocks;
    struct BarrierRelease {
        size_t sender_count;
        std::vector<uint32_t> receivers;
    };
    std::vector<BarrierRelease> barrier_releases;
};

}  // namespace davsim::timing
