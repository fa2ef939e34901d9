#include "tools/debugger/debug_session.h"

#include <fmt/core.h>

#include "sim/diagnostics/text.h"
#include "sim/trace/event_format.h"
#include "tools/debugger/state_formatting.h"

namespace davsim::stepper {
namespace {

/// Returns the number of executed events at which `finding` is reported. A race is reported once both instructions have
/// been issued and one has started, so that its effect can still be observed. A deadlock or timeout is reported at the
/// block's last event, and a finding without an instruction at the end of the launch.
uint32_t compute_finding_position(const EventHistory& history, const diagnostics::Finding& finding) {
    uint32_t event_count = 0;
    uint32_t first_start = kNone;
    for (const diagnostics::FindingSite& site : finding.sites) {
        const InstructionRef ref = find_instruction(history.launch, site);
        if (!ref) continue;
        const Phases<uint32_t>& event_indices = history.get_event_indices(ref);
        const bool needs_start = site.instruction != 0 && event_indices.start != kNone;
        if (needs_start && finding.kind == finding_kind::kRace)
            first_start = std::min(first_start, event_indices.start);
        event_count = std::max(
            event_count,
            (needs_start && finding.kind != finding_kind::kRace ? event_indices.start : event_indices.issue) + 1);
        if (finding.kind != finding_kind::kDeadlock && finding.kind != finding_kind::kTimeout) continue;
        for (uint32_t event_index = event_count; event_index < history.events.size(); ++event_index) {
            if (history.events[event_index].ref.block == ref.block) event_count = event_index + 1;
        }
    }
    if (first_start != kNone) event_count = std::max(event_count, first_start + 1);
    return event_count == 0 ? history.events.size() : event_count;
}

}  // namespace

DebugSession::DebugSession(const RecordedRun& recorded_run) : run(recorded_run), launches_(run.launches.size()) {
    breakpoints[0] = {.text = "any finding", .finding_kind = "finding"};
    const std::vector<Event>& events = load_launch(0).history.events;
    if (run.launches[0].blocks[0].instructions.empty() && !events.empty())
        followed_core_ = run.launches[0].blocks[events[0].ref.block].core;
}

DebugSession::LoadedLaunch& DebugSession::load_launch(size_t launch_index) {
    std::unique_ptr<LoadedLaunch>& launch = launches_[launch_index];
    if (launch != nullptr) return *launch;
    launch = std::make_unique<LoadedLaunch>(LoadedLaunch{EventHistory(run.launches[launch_index]), {}});
    for (const diagnostics::Finding& finding : run.report.findings) {
        if (finding.launch == run.launches[launch_index].launch)
            launch->findings.emplace(compute_finding_position(launch->history, finding), &finding);
    }
    return *launch;
}

DebugPosition DebugSession::get_event_position() const {
    const EventHistory& history = launches_[position_.launch_index]->history;
    return {history, position_.executed_event_count, position_.executed_op_count,
            position_.executed_event_count == 0 ? 0 : history.events[position_.executed_event_count - 1].ref.block};
}

DebugPosition DebugSession::get_position() const {
    DebugPosition position = get_event_position();
    if (followed_core_ && (position.executed_event_count == 0 || !is_on_followed_core(position)))
        position.block = find_current_block(position.history, *followed_core_, position.executed_event_count);
    return position;
}

bool DebugSession::is_on_followed_core(const DebugPosition& position) const {
    return !followed_core_ || position.get_block().core == *followed_core_ % position.get_launch().core_count;
}

bool DebugSession::move_one_step(Direction direction, bool enters_functions) {
    const auto get_op_count = [&]() -> uint32_t {
        const DebugPosition position = get_event_position();
        return enters_functions && position.get_program() != nullptr && is_on_followed_core(position)
                   ? position.get_program()->ops.size()
                   : 0;
    };
    const auto get_event_count = [&](size_t launch_index) -> uint32_t {
        return load_launch(launch_index).history.events.size();
    };
    if (direction == Direction::Forward) {
        if (position_.executed_op_count < get_op_count()) return ++position_.executed_op_count, true;
        for (RecordingPosition next_position{position_.launch_index, position_.executed_event_count + 1};
             next_position.launch_index < launches_.size(); next_position = {next_position.launch_index + 1, 1}) {
            if (next_position.executed_event_count <= get_event_count(next_position.launch_index))
                return position_ = next_position, true;
        }
        return false;
    }
    if (position_.executed_op_count > 0)
        return position_.executed_op_count = enters_functions ? position_.executed_op_count - 1 : 0, true;
    if (position_.executed_event_count > 0) --position_.executed_event_count;
    while (position_.executed_event_count == 0 && position_.launch_index > 0)
        position_ = {position_.launch_index - 1, get_event_count(position_.launch_index - 1)};
    position_.executed_op_count = get_op_count();
    return position_.executed_event_count > 0;
}

std::string DebugSession::format_stop_message(bool is_at_end, Direction direction) const {
    std::string text = format_position(get_event_position());
    if (launches_.size() > 1 && position_.executed_event_count > 0)
        text = fmt::format("launch {}, {}", get_position().get_launch().launch, text);
    if (!is_at_end || direction == Direction::Backward) return text;
    return text + fmt::format("no more events{}; the verdict is {}\n",
                              followed_core_ ? fmt::format(" for core {}", *followed_core_) : "",
                              run.report.get_verdict());
}

std::string DebugSession::repeat_steps(Direction direction, uint64_t count, bool enters_functions,
                                       const std::function<bool(const DebugPosition&)>& is_counted) {
    std::string passed_findings;
    RecordingPosition last_followed_position = position_;
    while (count > 0 && move_one_step(direction, enters_functions)) {
        const DebugPosition position = get_event_position();
        const auto [first, end] =
            launches_[position_.launch_index]->findings.equal_range(position.executed_event_count);
        for (auto entry = first; entry != end && position.executed_op_count == 0; ++entry)
            passed_findings += fmt::format("{} at cycle {}: {}\n", entry->second->kind, position.get_cycle(),
                                           entry->second->message.to_string());
        if (!is_on_followed_core(position)) continue;
        last_followed_position = position_;
        if (is_counted(position)) --count;
    }
    // Other cores may have later events, but the position stays at the followed core's last event.
    if (count > 0 && direction == Direction::Forward) position_ = last_followed_position;
    return passed_findings + format_stop_message(count > 0, direction);
}

std::string DebugSession::step_events(Direction direction, uint64_t count, std::optional<Pipe> pipe) {
    return repeat_steps(direction, count, false, [&](const DebugPosition& position) {
        return !pipe || position.get_launch()[position.get_last_event().ref].pipe == pipe;
    });
}

std::string DebugSession::step_lines(Direction direction, uint64_t count) {
    const DebugPosition start_position = get_position();
    const uint32_t issued_count = start_position.count_issued_instructions();
    std::string line = issued_count == 0 ? ""
                                         : start_position.get_launch()
                                               .get_location(start_position.get_block().instructions[issued_count - 1])
                                               .to_string();
    return repeat_steps(direction, count, false, [&](const DebugPosition& position) {
        if (position.get_last_event().kind != Event::kIssue) return false;
        const std::string current_line =
            position.get_launch().get_location(position.get_launch()[position.get_last_event().ref]).to_string();
        return std::exchange(line, current_line) != current_line;
    });
}

std::string DebugSession::step_register_ops(Direction direction, uint64_t count) {
    return repeat_steps(direction, count, true,
                        [](const DebugPosition& position) { return position.executed_op_count > 0; });
}

std::string DebugSession::run_to_breakpoint(Direction direction) {
    const bool enters_functions =
        std::ranges::any_of(breakpoints, [](const auto& entry) { return bool(entry.second.is_hit); });
    while (move_one_step(direction, enters_functions)) {
        const DebugPosition position = get_event_position();
        std::string stop_message;
        std::string detail;
        const auto [first, end] =
            launches_[position_.launch_index]->findings.equal_range(position.executed_event_count);
        for (auto entry = first; entry != end && position.executed_op_count == 0; ++entry) {
            const auto matches_finding = [&](const auto& breakpoint) {
                return breakpoint.second.finding_kind == "finding" ||
                       breakpoint.second.finding_kind == entry->second->kind;
            };
            if (std::ranges::any_of(breakpoints, matches_finding))
                stop_message += diagnostics::format_finding(*entry->second, false);
        }
        for (const auto& [number, breakpoint] : breakpoints) {
            if (!breakpoint.is_hit || !(breakpoint.stops_on_any_core || is_on_followed_core(position)) ||
                !breakpoint.is_hit(position))
                continue;
            stop_message += fmt::format("breakpoint {}, {}\n", number, breakpoint.text);
            if (breakpoint.format_detail) detail += breakpoint.format_detail(position);
        }
        if (stop_message.empty()) continue;
        if (!is_on_followed_core(position)) stop_message += follow_core(position.get_block().core);
        return stop_message + format_stop_message(false, direction) + detail;
    }
    return format_stop_message(true, direction);
}

std::string DebugSession::go_to_cycle(uint64_t cycle) {
    const std::vector<Event>& events = get_position().history.events;
    position_ = {position_.launch_index,
                 static_cast<uint32_t>(std::ranges::upper_bound(events, cycle, {}, &Event::cycle) - events.begin())};
    while (position_.executed_event_count > 0 && !is_on_followed_core(get_event_position()))
        --position_.executed_event_count;
    return format_stop_message(false, Direction::Forward);
}

std::string DebugSession::go_to_launch(uint64_t number) {
    const auto recording = std::ranges::find(run.launches, number, &Recording::launch);
    if (recording == run.launches.end())
        throw support::BadInput(fmt::format("launch {} was not recorded; 'info launches' lists them", number));
    position_ = {static_cast<size_t>(recording - run.launches.begin())};
    load_launch(position_.launch_index);
    return format_stop_message(false, Direction::Forward);
}

std::string DebugSession::follow_core(std::optional<uint64_t> core) {
    const Recording& launch = get_position().get_launch();
    if (core && *core >= launch.core_count)
        throw support::BadInput(fmt::format("this launch has cores 0 to {}", launch.core_count - 1));
    if (core && launch.blocks[*core].instructions.empty())
        throw support::BadInput(fmt::format("core {} was not recorded", *core));
    followed_core_ = core;
    return core ? fmt::format("following {}\n", format_core(launch, get_position().block)) : "following all cores\n";
}

}  // namespace davsim::stepper
