// Synchronization through GM. A store releases its core's clock. A core acquires that clock through an atomic that
// returns a value, or through the bytes that the exit condition of a polling loop reads.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "sim/checkers/cross_core_clock.h"
#include "sim/checkers/finding_log.h"
#include "sim/checkers/range_map.h"

namespace davsim::checkers {

struct RaceAccess;

/// The state of a launch's GM bytes. It is used only in serial runs.
class GmFlags {
public:
    class Reader;

    GmFlags(const machine::PollingLoops& loops, CrossCoreClockPool& clocks) : loops_(loops), clocks_(clocks) {}

    void record_release(const Access& store, const CrossCoreClock* clock);
    /// Whether a polling loop intentionally leaves `a` and `b`, two blocks' accesses to GM [begin, end), unordered.
    bool is_intended_conflict(const RaceAccess& a, const RaceAccess& b, uint64_t begin, uint64_t end) const;

private:
    struct ByteState {
        const CrossCoreClock* released = nullptr;
        bool is_polled = false;
        /// A polling copy fetched it along with the flag, and code outside the loop then read that UB copy.
        bool is_used_as_data = false;
    };

    const machine::PollingLoops& loops_;
    CrossCoreClockPool& clocks_;
    mutable RangeMap<ByteState> byte_states_;
};

/// Tracks the reads of one block.
class GmFlags::Reader {
public:
    using AcquireCallback = std::function<void(const CrossCoreClock* released)>;

    explicit Reader(GmFlags& flags) : flags_(flags) {}

    /// Calls `acquire` with each released clock that `instruction` observes.
    void handle_completion(const Instruction& instruction, const AcquireCallback& acquire);

private:
    /// UB bytes that hold what a polling copy fetched.
    struct Fetch {
        uint64_t ub_to_gm;  ///< added to a UB offset, gives the GM address
        const CrossCoreClock* released;
    };

    bool is_in_loop(const Instruction& instruction, const Access& access) const;
    void read_gm(const Access& access, bool is_poll, const AcquireCallback& acquire);
    void read_ub(const Access& access, bool is_condition, const AcquireCallback& acquire);
    void record_fetch(const Transfer& transfer);

    GmFlags& flags_;
    RangeMap<std::optional<Fetch>> fetches_;
    /// The 32-byte blocks of GM that hold a polled flag, each with the store that wrote the flag. The rest of what
    /// that store wrote in the block is assumed to arrive together with the flag.
    std::set<std::pair<uint64_t, const CrossCoreClock*>> flag_blocks_;
};

}  // namespace davsim::checkers
