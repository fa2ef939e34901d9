// Selects one of the legal execution orders of a launch. A schedule only requests a time for each instruction; the
// pipes never violate an order that flags and locks impose.
#pragma once

#include <string>
#include <vector>

#include "isa/instruction.h"

namespace davsim::machine {

/// The times, on one core's local clock, at which an instruction is issued and at which it should execute.
struct ScheduledTimes {
    static constexpr uint64_t kDelayed = ~0ULL;
    uint64_t issue_time = 0;
    uint64_t due_time = 0;
};

struct Schedule {
    enum Kind : uint8_t {
        kIssue,
        kTimed,
        kRandom,
        kHold,      ///< one instruction is delayed as long as legal, relative to its own core and to the others
        kLate,      ///< one block's scalar unit stalls before an instruction, as long as other cores can run
        kOvertake,  ///< a load or store in a vector function precedes an earlier one, or SIMT threads run in reverse
    };
    /// The delay limit, in time slices. Spinning cores may be waiting for the delayed instruction.
    static constexpr uint32_t kMaxDelaySlices = 64;

    static Schedule make_targeted_schedule(Kind kind, uint32_t block, uint32_t seq);
    static Schedule make_random(uint64_t seed);

    /// Throws BadInput.
    static Schedule from_string(const std::string& text);
    std::string to_string() const;

    bool has_target() const { return kind >= kHold; }
    bool targets_instruction(Kind expected_kind, uint32_t block, uint32_t seq) const {
        return kind == expected_kind && block == target_block && seq == target_seq;
    }
    ScheduledTimes compute_times(uint32_t block, const Instruction& instruction) const;
    /// Returns the order in which the cores run within a round.
    std::vector<uint32_t> compute_core_order(uint32_t core_count) const;

    Kind kind = kIssue;
    uint64_t seed = 0;
    uint32_t target_launch = 0;
    uint32_t target_block = 0;
    uint32_t target_seq = 0;
    /// For kOvertake: indices into the function's list of register instructions.
    uint32_t earlier_op = 0;
    uint32_t later_op = 0;
    /// For kTimed: times from an earlier run of the same launch, indexed by block and sequence number.
    std::vector<std::vector<ScheduledTimes>> recorded_times;
};

}  // namespace davsim::machine
