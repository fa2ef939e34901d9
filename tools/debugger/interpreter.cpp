#include "tools/debugger/interpreter.h"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <sstream>

#include "sim/checkers/finding_log.h"
#include "sim/diagnostics/text.h"
#include "tools/debugger/state_formatting.h"
#include "tools/debugger/value_formatting.h"
#include "tools/timeline/views.h"

namespace davsim::stepper {
namespace {

Arguments split_tokens(const std::string& line) {
    std::istringstream stream(line);
    return {std::istream_iterator<std::string>(stream), {}};
}

std::optional<Pipe> find_pipe_by_name(const std::string& token) {
    const auto* pipe_name = std::ranges::find_if(kPipeNames, [&](std::string_view name) {
        return boost::iequals(token, name) || boost::iequals(token, fmt::format("PIPE_{}", name));
    });
    return pipe_name == kPipeNames.end() ? std::nullopt : std::optional(kPipes[pipe_name - kPipeNames.begin()]);
}

uint64_t parse_count_argument(const Arguments& arguments) {
    return arguments.empty() ? 1 : parse_unsigned_integer(arguments[0]);
}
std::optional<DType> parse_type_argument(const Arguments& arguments) {
    return arguments.size() > 1 ? std::optional(parse_element_type(arguments[1])) : std::nullopt;
}

template <Direction kDirection>
std::string handle_step(DebugSession& session, const Arguments& arguments) {
    std::optional<Pipe> pipe;
    uint64_t count = 1;
    for (const std::string& token : arguments) {
        if (find_pipe_by_name(token)) pipe = find_pipe_by_name(token);
        else count = parse_unsigned_integer(token);
    }
    return session.step_events(kDirection, count, pipe);
}

template <std::string (DebugSession::*kStepMethod)(Direction, uint64_t), Direction kDirection>
std::string handle_counted_step(DebugSession& session, const Arguments& arguments) {
    return (session.*kStepMethod)(kDirection, parse_count_argument(arguments));
}

template <Direction kDirection>
std::string handle_continue(DebugSession& session, const Arguments& /*arguments*/) {
    return session.run_to_breakpoint(kDirection);
}

template <std::string (*kFormatter)(const DebugPosition&)>
std::string handle_show(DebugSession& session, const Arguments& /*arguments*/) {
    return kFormatter(session.get_position());
}

std::string add_breakpoint(DebugSession& session, Breakpoint breakpoint) {
    const uint64_t number = session.next_breakpoint_number++;
    return fmt::format("breakpoint {}: {}\n", number, (session.breakpoints[number] = std::move(breakpoint)).text);
}

std::string handle_break(DebugSession& session, const Arguments& arguments) {
    return add_breakpoint(session, Breakpoint::parse_breakpoint(session.run, session.get_position(),
                                                                fmt::to_string(fmt::join(arguments, " "))));
}

std::string handle_watch(DebugSession& session, const Arguments& arguments) {
    return add_breakpoint(
        session, Breakpoint::parse_watchpoint(session.get_position(), arguments[0], parse_type_argument(arguments)));
}

std::string handle_delete(DebugSession& session, const Arguments& arguments) {
    if (arguments.empty()) std::erase_if(session.breakpoints, [](const auto& entry) { return entry.first != 0; });
    else if (session.breakpoints.erase(parse_unsigned_integer(arguments[0])) == 0)
        throw support::BadInput("there is no breakpoint " + arguments[0]);
    return "";
}

std::string handle_print(DebugSession& session, const Arguments& arguments) {
    const DebugPosition position = session.get_position();
    if (auto text = format_register(position, arguments[0], parse_type_argument(arguments))) return *text;
    return format_values(position, ElementRange::parse_range(position, arguments[0], parse_type_argument(arguments)));
}

std::string handle_who(DebugSession& session, const Arguments& arguments) {
    return format_writers(session.get_position(), ElementRange::parse_range(session.get_position(), arguments[0],
                                                                            parse_type_argument(arguments)));
}

std::string handle_why(DebugSession& session, const Arguments& arguments) {
    const std::optional<Pipe> pipe = find_pipe_by_name(arguments[0]);
    if (!pipe)
        throw support::BadInput(
            fmt::format("'{}' is not one of the pipes {}", arguments[0], fmt::join(kPipeNames, ", ")));
    return explain_stall(session.get_position(), *pipe);
}

std::string handle_cycle(DebugSession& session, const Arguments& arguments) {
    return session.go_to_cycle(parse_unsigned_integer(arguments[0]));
}
std::string handle_launch(DebugSession& session, const Arguments& arguments) {
    return session.go_to_launch(parse_unsigned_integer(arguments[0]));
}

std::string handle_core(DebugSession& session, const Arguments& arguments) {
    return session.follow_core(arguments[0] == "all" ? std::nullopt
                                                     : std::optional(parse_unsigned_integer(arguments[0])));
}

std::string handle_timeline(DebugSession& session, const Arguments& arguments) {
    const DebugPosition position = session.get_position();
    return format_text_timeline(position.get_launch(), position.get_block().core,
                                arguments.empty() ? CycleWindow{} : CycleWindow::parse_window(arguments[0]),
                                position.get_cycle());
}

std::string list_breakpoints(DebugSession& session, const Arguments& /*arguments*/) {
    std::string text;
    for (const auto& [number, breakpoint] : session.breakpoints)
        text += fmt::format("{}: {}\n", number, breakpoint.text);
    return text.empty() ? "no breakpoints\n" : text;
}

std::string list_findings(DebugSession& session, const Arguments& /*arguments*/) {
    std::string text;
    for (const diagnostics::Finding& finding : session.run.report.findings)
        text += diagnostics::format_finding(finding, false);
    return text.empty() ? "no findings\n" : text;
}

std::string list_launches(DebugSession& session, const Arguments& /*arguments*/) {
    std::string text;
    for (const Recording& recording : session.run.launches) {
        text += fmt::format("{} {}: {}, blocks: {}, cycles: {}\n",
                            &recording == &session.get_position().get_launch() ? '*' : ' ', recording.launch,
                            recording.kernel, recording.blocks.size(), recording.cycles);
    }
    return text;
}

using Handler = std::string (*)(DebugSession&, const Arguments&);

constexpr std::pair<std::string_view, Handler> kInfoTopics[] = {
    {"pipes", handle_show<format_pipes>},
    {"flags", handle_show<format_flags>},
    {"queues", handle_show<format_queues>},
    {"buffers", handle_show<format_buffers>},
    {"regs", handle_show<format_registers>},
    {"cores", handle_show<format_cores>},
    {"findings", list_findings},
    {"breakpoints", list_breakpoints},
    {"launches", list_launches},
};

std::string handle_info(DebugSession& session, const Arguments& arguments) {
    std::vector<std::string_view> names;
    for (const auto& [name, handler] : kInfoTopics) {
        if (name.starts_with(arguments[0])) return handler(session, {});
        names.push_back(name);
    }
    throw support::BadInput(fmt::format("the topics of info are {}", fmt::join(names, ", ")));
}

std::string handle_help(DebugSession& session, const Arguments& arguments);

struct Command {
    std::string_view name;
    std::string_view short_name;
    std::string_view operands;  ///< operands in brackets are optional
    Handler handler;
    std::string_view summary;
};

constexpr Direction kForward = Direction::Forward;
constexpr Direction kBackward = Direction::Backward;
// clang-format off
constexpr Command kCommands[] = {
    {"step", "s", "[N] [PIPE]", handle_step<kForward>, "advance by N events, or by N events of one pipe"},
    {"reverse-step", "rs", "[N] [PIPE]", handle_step<kBackward>, "the same, backwards"},
    {"next", "n", "[N]", handle_counted_step<&DebugSession::step_lines, kForward>, "advance until S issues from another source line"},
    {"reverse-next", "rn", "[N]", handle_counted_step<&DebugSession::step_lines, kBackward>, "the same, backwards"},
    {"stepi", "si", "[N]", handle_counted_step<&DebugSession::step_register_ops, kForward>, "execute one register instruction of a vector function"},
    {"reverse-stepi", "rsi", "[N]", handle_counted_step<&DebugSession::step_register_ops, kBackward>, "the same, backwards"},
    {"continue", "c", "", handle_continue<kForward>, "run to a breakpoint, a finding or the end"},
    {"reverse-continue", "rc", "", handle_continue<kBackward>, "the same, backwards"},
    {"cycle", "until", "N", handle_cycle, "go to a cycle, earlier or later"},
    {"launch", "", "N", handle_launch, "go to the start of a launch"},
    {"core", "", "N|all", handle_core, "follow another core, or all of them"},
    {"break", "b", "WHAT...", handle_break, "stop at FILE:LINE, MTE2_V, stall, DataCopy, race and so on"},
    {"watch", "", "WHERE [TYPE]", handle_watch, "stop at a write to NAME, NAME[3], NAME[3:8] or ub+0x400@16"},
    {"delete", "d", "[N]", handle_delete, "delete a breakpoint, or all that you set"},
    {"info", "i", "TOPIC", handle_info, "pipes, flags, queues, buffers, regs, cores, findings, breakpoints, launches"},
    {"print", "p", "WHERE [TYPE]", handle_print, "show values of a buffer, a tensor or a register"},
    {"who", "", "WHERE [TYPE]", handle_who, "show which instruction last wrote each element"},
    {"why", "", "PIPE", handle_why, "follow a stall back to its cause"},
    {"backtrace", "bt", "", handle_show<format_backtrace>, "show the calls that led here"},
    {"list", "l", "", handle_show<format_source_listing>, "show the source around here"},
    {"frame", "f", "", handle_show<format_position>, "show the last event again"},
    {"timeline", "", "[FIRST-LAST]", handle_timeline, "draw this core's pipes"},
    {"help", "h", "[COMMAND]", handle_help, "show this"},
    {"quit", "q", "", nullptr, "exit the stepper"},
};
// clang-format on

const Command* find_command_by_name(std::string_view token) {
    const auto* match = std::ranges::find_if(
        kCommands, [&](const Command& candidate) { return candidate.name == token || candidate.short_name == token; });
    return match == std::end(kCommands) ? nullptr : match;
}

const Command& get_command_or_throw(std::string_view token) {
    const Command* command = find_command_by_name(token);
    if (command == nullptr) throw support::BadInput(fmt::format("unknown command '{}'; 'help' lists them", token));
    return *command;
}

std::string handle_help(DebugSession& /*session*/, const Arguments& arguments) {
    std::string text;
    for (const Command& command : kCommands) {
        if (arguments.empty() || &command == &get_command_or_throw(arguments[0]))
            text += fmt::format("{:25}{:6}{}\n", fmt::format("{} {}", command.name, command.operands),
                                command.short_name, command.summary);
    }
    return text;
}

}  // namespace

std::optional<std::string> execute_command(DebugSession& session, const std::string& line) {
    Arguments arguments = split_tokens(line);
    if (arguments.empty() || arguments[0].starts_with('#')) return "";
    // std::regex recurses once per character, so a longer command could overflow the stack.
    constexpr size_t kMaxCommandLength = 1024;
    if (line.size() > kMaxCommandLength)
        throw support::BadInput(fmt::format("a command has at most {} bytes", kMaxCommandLength));
    std::string name = arguments[0];
    arguments.erase(arguments.begin());
    // Accepts gdb's syntax for a type: print/float16 x.
    if (const size_t slash = name.find('/'); slash != std::string::npos && !arguments.empty()) {
        arguments.push_back(name.substr(slash + 1));
        name.resize(slash);
    }
    const Command& command = get_command_or_throw(name);
    const size_t max_operand_count = split_tokens(std::string(command.operands)).size();
    const size_t min_operand_count = max_operand_count - std::ranges::count(command.operands, '[');
    if (arguments.size() < min_operand_count ||
        (arguments.size() > max_operand_count && !command.operands.ends_with("...")))
        throw support::BadInput(fmt::format("usage: {} {}", command.name, command.operands));
    if (command.handler == nullptr) return std::nullopt;
    return command.handler(session, arguments);
}

Arguments list_completions(const DebugSession& session, const std::string& preceding_text) {
    const Arguments arguments = split_tokens(preceding_text);
    const Command* command = arguments.empty() ? nullptr : find_command_by_name(arguments[0]);
    const std::string_view operands = command == nullptr ? "" : command->operands;
    const DebugPosition position = session.get_position();
    std::set<std::string> candidates;
    if (arguments.empty() || operands == "[COMMAND]") {
        for (const Command& candidate : kCommands) candidates.emplace(candidate.name);
    } else if (operands == "TOPIC") {
        for (const auto& [name, handler] : kInfoTopics) candidates.emplace(name);
    } else if (operands.find("PIPE") != std::string_view::npos) {
        for (const std::string_view name : kPipeNames) candidates.emplace(name);
    } else if (operands.starts_with("WHERE")) {
        for (const Buffer& buffer : position.get_block().buffers) candidates.insert(buffer.name);
        for (const Tensor& tensor : position.get_launch().tensors) candidates.insert(tensor.name);
    } else if (operands.starts_with("WHAT")) {
        for (const std::string_view name : Event::kNames) candidates.emplace(name);
        for (const RecordedLocation& location : position.get_launch().locations)
            candidates.insert({location.callee, fs::path(location.file).filename()});
        for (const diagnostics::Finding& finding : session.run.report.findings) candidates.insert(finding.kind);
        for (const Pipe from : kPipes) {
            for (const Pipe to : kPipes) candidates.insert(checkers::format_event_name({Channel::kFlag, from, to}));
        }
        candidates.erase("");
    }
    return {candidates.begin(), candidates.end()};
}

}  // namespace davsim::stepper
