#include <fmt/core.h>

#include <regex>

#include "sim/checkers/finding_log.h"
#include "tools/debugger/debug_session.h"
#include "tools/debugger/value_formatting.h"

namespace davsim::stepper {
namespace {

/// Whether the last event is its instruction's first event on its pipe. This is true once per instruction.
bool is_first_pipe_event(const DebugPosition& position) {
    return position.executed_op_count == 0 && !position.get_launch()[position.get_last_event().ref].ends_kernel &&
           position.history.get_event_indices(position.get_last_event().ref).start == position.executed_event_count - 1;
}

/// Creates a breakpoint at every instruction or register instruction whose source location satisfies
/// `matches_location`. If `includes_callers`, the callers' locations are tested too.
Breakpoint make_location_breakpoint(std::string text, bool includes_callers,
                                    const std::function<bool(const RecordedLocation&)>& matches_location) {
    return {.text = std::move(text), .is_hit = [=](const DebugPosition& position) {
                const Recording& launch = position.get_launch();
                if (position.executed_op_count > 0) {
                    const std::vector<uint32_t>& location_indices = position.get_program()->location_indices;
                    const uint32_t location_index = location_indices[position.executed_op_count - 1];
                    return location_index != kNone && matches_location(launch.locations[location_index]);
                }
                for (uint32_t call = launch[position.get_last_event().ref].call; call != kNone;
                     call = launch.calls[call].caller_index) {
                    if (matches_location(launch.locations[launch.calls[call].location_index]))
                        return is_first_pipe_event(position);
                    if (!includes_callers) break;
                }
                return false;
            }};
}

bool has_matching_location(const RecordedRun& run,
                           const std::function<bool(const RecordedLocation&)>& matches_location) {
    return std::ranges::any_of(
        run.launches, [&](const Recording& launch) { return std::ranges::any_of(launch.locations, matches_location); });
}

Breakpoint make_line_breakpoint(const RecordedRun& run, const DebugPosition& position, std::string file,
                                uint64_t line) {
    if (file.empty() && !position.get_block().instructions.empty()) {
        const bool is_selected_block =
            position.executed_event_count > 0 && position.get_last_event().ref.block == position.block;
        file = position.get_launch()
                   .get_location(is_selected_block ? position.get_launch()[position.get_last_event().ref]
                                                   : position.get_block().instructions[0])
                   .file;
    }
    const auto matches_location = [line, file, path_suffix = '/' + file,
                                   displayed_path = support::format_path(fs::absolute(file.empty() ? "." : file))](
                                      const RecordedLocation& location) {
        return location.line == line &&
               (location.file == file || location.file == displayed_path || location.file.ends_with(path_suffix));
    };
    if (!has_matching_location(run, matches_location))
        throw support::BadInput(fmt::format("no instruction comes from {}:{}", file, line));
    return make_location_breakpoint(fmt::format("{}:{}", file, line), true, matches_location);
}

}  // namespace

Breakpoint Breakpoint::parse_breakpoint(const RecordedRun& run, const DebugPosition& position,
                                        const std::string& text) {
    static const std::regex line_pattern(R"((?:(.+):)?(\d+))");
    if (std::smatch match; std::regex_match(text, match, line_pattern))
        return make_line_breakpoint(run, position, match[1], parse_unsigned_integer(match.str(2)));

    if (const auto* name = std::ranges::find(Event::kNames, text); name != Event::kNames.end()) {
        return {.text = text, .is_hit = [kind = name - Event::kNames.begin()](const DebugPosition& candidate_position) {
                    return candidate_position.executed_op_count == 0 &&
                           candidate_position.get_last_event().kind == kind;
                }};
    }
    for (const Pipe from : kPipes) {
        for (const Pipe to : kPipes) {
            if (text != checkers::format_event_name({Channel::kFlag, from, to})) continue;
            return {.text = text, .is_hit = [from, to](const DebugPosition& candidate_position) {
                        const Channel channel =
                            candidate_position.get_launch()[candidate_position.get_last_event().ref].channel;
                        return (candidate_position.get_last_event().kind == Event::kSet ||
                                candidate_position.get_last_event().kind == Event::kWait) &&
                               (channel.kind == Channel::kFlag || channel.kind == Channel::kAutoSync) &&
                               channel.from == from && channel.to == to;
                    }};
        }
    }
    if (text == "finding" || std::ranges::count(run.report.findings, text, &diagnostics::Finding::kind) > 0)
        return {.text = text, .finding_kind = text};
    const auto matches_callee = [text](const RecordedLocation& location) { return location.callee == text; };
    if (has_matching_location(run, matches_callee)) return make_location_breakpoint(text, false, matches_callee);
    throw support::BadInput(
        fmt::format("this run has no line, event, instruction or kind of finding called '{}'", text));
}

Breakpoint Breakpoint::parse_watchpoint(const DebugPosition& position, const std::string& text,
                                        std::optional<DType> type) {
    const ElementRange elements = ElementRange::parse_range(position, text, type);
    // A watchpoint applies only to this launch, since tensor indices and the UB layout differ between launches.
    const auto is_written = [region = elements.region,
                             launch = &position.get_launch()](const DebugPosition& candidate_position) {
        return &candidate_position.get_launch() == launch &&
               candidate_position.get_last_event().kind == Event::kFinish &&
               std::ranges::any_of(candidate_position.get_block().get_accesses(
                                       candidate_position.get_launch()[candidate_position.get_last_event().ref]),
                                   [&](const RecordedAccess& access) { return region.is_written_by(access); });
    };
    return {.text = "a write to " + text,
            .is_hit = is_written,
            .stops_on_any_core = elements.region.space == MemorySpace::GM,
            .format_detail = [elements](const DebugPosition& candidate_position) {
                return format_value_change(candidate_position, elements);
            }};
}

}  // namespace davsim::stepper
