// The events of a recorded launch, in the order in which the stepper shows them. Nothing is undone: the state at any
// position is computed from the preceding events, so it is the same when stepping forward or backward.
#pragma once

#include "sim/trace/recording.h"

namespace davsim::stepper {

using namespace trace;

struct Event {
    enum Kind : uint8_t { kIssue, kStart, kFinish, kSet, kWait, kStall };
    static constexpr std::array<std::string_view, 6> kNames = {"issue", "start", "finish", "set", "wait", "stall"};

    uint64_t cycle;
    uint32_t tick;
    InstructionRef ref;
    Kind kind;
};

class EventHistory {
public:
    explicit EventHistory(const Recording& recording);

    const Recording& launch;
    std::vector<Event> events;
    /// The instructions that wrote memory, in the order in which they took effect.
    std::vector<InstructionRef> writers;
    /// Whether any event is later than in the timing model, because the schedule ordered a racing access before it.
    bool has_delayed_events = false;

    /// Returns the indices in `events` of the phases of `ref`, or kNone. An instruction that has no start event uses
    /// the index of its finish event for both.
    const Phases<uint32_t>& get_event_indices(InstructionRef ref) const { return event_indices_[ref.block][ref.index]; }

private:
    std::vector<std::vector<Phases<uint32_t>>> event_indices_;
};

/// The stepper's position in `history`, and the selected block.
struct DebugPosition {
    const EventHistory& history;
    uint32_t executed_event_count;  ///< the number of events that have occurred
    uint32_t executed_op_count;  ///< register instructions executed in the vector function that the last event started
    uint32_t block;

    const Recording& get_launch() const { return history.launch; }
    const Block& get_block() const { return get_launch().blocks[block]; }
    const Event& get_last_event() const { return history.events[executed_event_count - 1]; }
    uint64_t get_cycle() const { return executed_event_count == 0 ? 0 : get_last_event().cycle; }
    bool is_issued(InstructionRef ref) const { return history.get_event_indices(ref).issue < executed_event_count; }
    bool is_started(InstructionRef ref) const { return history.get_event_indices(ref).start < executed_event_count; }
    bool is_finished(InstructionRef ref) const { return history.get_event_indices(ref).finish < executed_event_count; }
    uint32_t count_issued_instructions() const;
    /// Returns the selected block's instructions on `pipe` that have been issued and have not finished.
    std::vector<InstructionRef> find_pending_instructions(Pipe pipe) const;
    /// Returns the vector function that the last event started, or null.
    const Program* get_program() const;
};

/// Returns the block that `core` is running after `executed_event_count` events, or else the last one that it ran.
uint32_t find_current_block(const EventHistory& history, uint32_t core, uint32_t executed_event_count);

/// Formats the instruction `ref`, as in "DataCopy at add.asc:31 (#7)".
std::string describe_instruction(const Recording& launch, InstructionRef ref);

}  // namespace davsim::stepper
