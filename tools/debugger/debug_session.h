// The stepper's position in a recorded run, its breakpoints and its navigation commands.
#pragma once

#include <functional>
#include <map>

#include "tools/debugger/history.h"
#include "tools/timeline/recorded_run.h"

namespace davsim::stepper {

enum class Direction : uint8_t { Forward, Backward };

struct Breakpoint {
    /// These parse `text`, the operand of `break` or `watch`. They throw BadInput.
    static Breakpoint parse_breakpoint(const RecordedRun& run, const DebugPosition& position, const std::string& text);
    static Breakpoint parse_watchpoint(const DebugPosition& position, const std::string& text,
                                       std::optional<DType> type);

    std::string text;
    /// The finding kind to stop at on any core, or "finding" for all kinds.
    std::string finding_kind = {};
    /// Evaluated at each event and each register instruction.
    std::function<bool(const DebugPosition&)> is_hit = {};
    bool stops_on_any_core = false;
    std::function<std::string(const DebugPosition&)> format_detail = {};
};

/// Each navigation method returns the text to print.
class DebugSession {
public:
    explicit DebugSession(const RecordedRun& recorded_run);

    DebugPosition get_position() const;
    std::string step_events(Direction direction, uint64_t count, std::optional<Pipe> pipe);
    std::string step_lines(Direction direction, uint64_t count);
    std::string step_register_ops(Direction direction, uint64_t count);
    std::string run_to_breakpoint(Direction direction);
    std::string go_to_cycle(uint64_t cycle);
    std::string go_to_launch(uint64_t number);
    /// Follows all cores if `core` is nullopt.
    std::string follow_core(std::optional<uint64_t> core);

    const RecordedRun& run;
    std::map<uint64_t, Breakpoint> breakpoints;
    uint64_t next_breakpoint_number = 1;

private:
    struct RecordingPosition {
        size_t launch_index = 0;
        uint32_t executed_event_count = 0;
        uint32_t executed_op_count = 0;
    };
    struct LoadedLaunch {
        EventHistory history;
        /// Keyed by the number of executed events at which each finding is reported.
        std::multimap<uint32_t, const diagnostics::Finding*> findings;
    };

    LoadedLaunch& load_launch(size_t launch_index);
    /// Returns the current position with the last event's block selected.
    DebugPosition get_event_position() const;
    bool is_on_followed_core(const DebugPosition& position) const;
    bool move_one_step(Direction direction, bool enters_functions);
    /// Steps in `direction` until `is_counted` has been true `count` times, or to the end of the recording.
    std::string repeat_steps(Direction direction, uint64_t count, bool enters_functions,
                             const std::function<bool(const DebugPosition&)>& is_counted);
    std::string format_stop_message(bool is_at_end, Direction direction) const;

    std::vector<std::unique_ptr<LoadedLaunch>> launches_;
    RecordingPosition position_;
    std::optional<uint32_t> followed_core_ = 0;
};

}  // namespace davsim::stepper
