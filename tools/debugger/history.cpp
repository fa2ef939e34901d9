#include "tools/debugger/history.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/checkers/range_map.h"
#include "sim/trace/event_format.h"

namespace davsim::stepper {
namespace {

/// Assigns cycles to events, in the order in which the machine produced them. It uses the timing model's cycles, but
/// preserves the recorded data flow: if a racing access executed first, the other access's pipe is delayed until that
/// one has finished.
class EventClock {
public:
    explicit EventClock(const Recording& launch) : launch_(launch), blocks_(launch.blocks.size()) {
        for (size_t i = 0; i < blocks_.size(); ++i) blocks_[i].cycles.resize(launch.blocks[i].instructions.size());
    }

    void schedule_issue(InstructionRef ref) {
        get_cycles(ref).issue =
            apply_delay(ref.block, Pipe::S, launch_[ref].cycles.issue, blocks_[ref.block].free_cycles[Pipe::S]);
    }

    void schedule_start(InstructionRef ref) {
        const RecordedInstruction& entry = launch_[ref];
        uint64_t& free_cycle = blocks_[ref.block].free_cycles[entry.pipe];
        const uint64_t earliest_cycle =
            std::max({get_cycles(ref).issue, free_cycle, is_dma(entry.pipe) ? 0 : find_last_conflict_cycle(ref)});
        free_cycle = get_cycles(ref).start = apply_delay(ref.block, entry.pipe, entry.cycles.start, earliest_cycle);
    }

    void schedule_finish(InstructionRef ref) {
        const RecordedInstruction& entry = launch_[ref];
        BlockClock& block = blocks_[ref.block];
        uint64_t earliest_cycle = std::max(get_cycles(ref).start, find_last_conflict_cycle(ref));
        if (entry.is_signal() || entry.kind == RecordedInstruction::kBarrier)
            earliest_cycle = std::max(earliest_cycle, block.finish_cycles[entry.pipe]);
        if (entry.cause) earliest_cycle = std::max(earliest_cycle, get_cycles(entry.cause).finish);
        for (const uint32_t signal : entry.signals) {
            if (signal != kNone) earliest_cycle = std::max(earliest_cycle, block.cycles[signal].finish);
        }
        const uint64_t cycle = get_cycles(ref).finish =
            apply_delay(ref.block, entry.pipe, entry.cycles.finish, earliest_cycle);
        block.finish_cycles[entry.pipe] = std::max(block.finish_cycles[entry.pipe], cycle);
        if (entry.is_blocking()) block.free_cycles[entry.pipe] = cycle;
        for_each_accessed_range(ref, [&](AccessMode mode, LastAccessCycles& access_cycles) {
            uint64_t& last_cycle = access_cycles[static_cast<size_t>(mode)];
            last_cycle = std::max(last_cycle, cycle);
        });
    }

    Phases<uint64_t>& get_cycles(InstructionRef ref) { return blocks_[ref.block].cycles[ref.index]; }
    bool has_delayed_events() const { return has_delayed_events_; }

private:
    /// The cycle of the last access to a range, indexed by access mode.
    using LastAccessCycles = std::array<uint64_t, 3>;
    struct BlockClock {
        std::vector<Phases<uint64_t>> cycles;
        PerPipe<uint64_t> delays{};
        PerPipe<uint64_t> free_cycles{};
        PerPipe<uint64_t> finish_cycles{};
    };

    uint64_t apply_delay(uint32_t block, Pipe pipe, uint64_t modeled_cycle, uint64_t earliest_cycle) {
        uint64_t& delay = blocks_[block].delays[pipe];
        if (modeled_cycle + delay < earliest_cycle) delay = earliest_cycle - modeled_cycle;
        has_delayed_events_ = has_delayed_events_ || delay > 0;
        return modeled_cycle + delay;
    }

    template <typename Visitor>
    void for_each_accessed_range(InstructionRef ref, Visitor visitor) {
        for (const RecordedAccess& access : launch_.blocks[ref.block].get_accesses(launch_[ref])) {
            checkers::RangeMap<LastAccessCycles>& access_ranges =
                access_ranges_[{access.space, access.space == MemorySpace::UB ? ref.block : access.memory_index}];
            for (uint32_t i = 0; i < access.count; ++i) {
                if (access.get_run_offset(i) < 0) continue;
                access_ranges.update(access.get_run_offset(i), access.get_run_offset(i) + access.bytes,
                                     [&](uint64_t /*begin*/, uint64_t /*end*/, LastAccessCycles& access_cycles) {
                                         visitor(access.mode, access_cycles);
                                     });
            }
        }
    }

    uint64_t find_last_conflict_cycle(InstructionRef ref) {
        uint64_t conflict_cycle = 0;
        for_each_accessed_range(ref, [&](AccessMode mode, const LastAccessCycles& access_cycles) {
            for (const AccessMode other_mode : {AccessMode::Read, AccessMode::Write, AccessMode::Atomic}) {
                if (other_mode != mode || mode == AccessMode::Write)
                    conflict_cycle = std::max(conflict_cycle, access_cycles[static_cast<size_t>(other_mode)]);
            }
        });
        return conflict_cycle;
    }

    const Recording& launch_;
    std::vector<BlockClock> blocks_;
    std::map<std::pair<MemorySpace, uint32_t>, checkers::RangeMap<LastAccessCycles>> access_ranges_;
    bool has_delayed_events_ = false;
};

/// Returns every issue, start and finish in the machine's order, followed by each pipe's first blocking instruction
/// that never started.
std::vector<Event> collect_phase_events(const Recording& launch) {
    // An event's tick is its index in the machine's order, so no sorting is needed.
    std::vector<Event> phase_events(launch.tick_count);
    for (uint32_t block = 0; block < launch.blocks.size(); ++block) {
        PerPipe<bool> is_blocked{};
        for (uint32_t index = 0; const RecordedInstruction& entry : launch.blocks[block].instructions) {
            const InstructionRef ref{block, index++};
            const auto store_event = [&](uint32_t tick, Event::Kind kind) {
                phase_events[tick] = {0, tick, ref, kind};
            };
            store_event(entry.ticks.issue, Event::kIssue);
            if (entry.ticks.start != kNone) store_event(entry.ticks.start, Event::kStart);
            else if (!std::exchange(is_blocked[entry.pipe], true) && entry.is_blocking())
                phase_events.push_back({0, kNone, ref, Event::kStart});
            if (entry.is_finished()) store_event(entry.ticks.finish, Event::kFinish);
        }
    }
    std::erase_if(phase_events, [](const Event& phase_event) { return !phase_event.ref; });
    return phase_events;
}

}  // namespace

EventHistory::EventHistory(const Recording& recording) : launch(recording) {
    EventClock clock(launch);
    const std::vector<Event> phase_events = collect_phase_events(launch);
    for (const Event& phase_event : phase_events) {
        if (phase_event.kind == Event::kIssue) clock.schedule_issue(phase_event.ref);
        else if (phase_event.kind == Event::kStart) clock.schedule_start(phase_event.ref);
        else clock.schedule_finish(phase_event.ref);
    }
    has_delayed_events = clock.has_delayed_events();

    events.reserve(phase_events.size());
    for (const Event& phase_event : phase_events) {
        const RecordedInstruction& entry = launch[phase_event.ref];
        const Phases<uint64_t>& cycles = clock.get_cycles(phase_event.ref);
        const auto add_event = [&](uint64_t cycle, Event::Kind kind) {
            events.push_back({cycle, phase_event.tick, phase_event.ref, kind});
        };
        if (phase_event.kind == Event::kIssue) {
            add_event(cycles.issue, Event::kIssue);
        } else if (entry.kind == RecordedInstruction::kWork) {
            add_event(phase_event.kind == Event::kStart ? cycles.start : cycles.finish, phase_event.kind);
            if (phase_event.kind == Event::kFinish &&
                std::ranges::any_of(launch.blocks[phase_event.ref.block].get_accesses(entry),
                                    [](const RecordedAccess& access) { return access.mode != AccessMode::Read; }))
                writers.push_back(phase_event.ref);
        } else if (phase_event.kind == Event::kFinish) {
            add_event(cycles.finish, entry.is_signal() ? Event::kSet : Event::kWait);
        } else if (entry.is_blocking() && (!entry.is_finished() || cycles.finish > cycles.start)) {
            add_event(cycles.start, Event::kStall);
        }
    }
    std::ranges::sort(events, {}, [](const Event& event) { return std::tuple(event.cycle, event.tick, event.ref); });

    for (const Block& block : launch.blocks)
        event_indices_.emplace_back(block.instructions.size(), Phases{kNone, kNone, kNone});
    for (uint32_t event_index = 0; const Event& event : events) {
        Phases<uint32_t>& phases = event_indices_[event.ref.block][event.ref.index];
        if (event.kind == Event::kIssue) phases.issue = event_index;
        else phases.start = std::min(phases.start, event_index);
        if (event.kind == Event::kFinish || event.kind == Event::kSet || event.kind == Event::kWait)
            phases.finish = event_index;
        ++event_index;
    }
}

uint32_t DebugPosition::count_issued_instructions() const {
    uint32_t count = 0;
    while (count < get_block().instructions.size() && is_issued({block, count})) ++count;
    return count;
}

std::vector<InstructionRef> DebugPosition::find_pending_instructions(Pipe pipe) const {
    std::vector<InstructionRef> pending_instructions;
    for (InstructionRef ref{block, 0}; ref.index < get_block().instructions.size() && is_issued(ref); ++ref.index) {
        if (!is_finished(ref) && get_launch()[ref].pipe == pipe) pending_instructions.push_back(ref);
    }
    return pending_instructions;
}

const Program* DebugPosition::get_program() const {
    if (executed_event_count == 0 || get_last_event().kind != Event::kStart) return nullptr;
    const uint32_t function_index = get_launch()[get_last_event().ref].function;
    if (function_index == kNone) return nullptr;
    return &get_launch().programs[get_launch().blocks[get_last_event().ref.block].functions[function_index].program];
}

uint32_t find_current_block(const EventHistory& history, uint32_t core, uint32_t executed_event_count) {
    const Recording& launch = history.launch;
    core %= launch.core_count;
    uint32_t current_block = core;
    for (uint32_t block = current_block; block < launch.blocks.size(); ++block) {
        if (launch.blocks[block].core == core && !launch.blocks[block].instructions.empty() &&
            history.get_event_indices({block, 0}).issue < executed_event_count)
            current_block = block;
    }
    return current_block;
}

std::string describe_instruction(const Recording& launch, InstructionRef ref) {
    return fmt::format("{} {} {} (#{})", format_label(launch, launch[ref]), launch[ref].ends_kernel ? "after" : "at",
                       launch.get_location(launch[ref]).to_string(), ref.index + 1);
}

}  // namespace davsim::stepper
