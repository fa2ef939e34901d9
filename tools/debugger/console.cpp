#include "tools/debugger/console.h"

#include <editline/readline.h>
#include <fmt/core.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <clocale>
#include <csignal>
#include <cstring>
#include <iostream>
#include <sstream>

#include "tools/debugger/interpreter.h"

namespace davsim::stepper {
namespace {

constexpr const char* kPrompt = "(davsim) ";

/// Executes the command `line` and prints its output or error. Returns false for `quit`.
bool execute_and_print_command(DebugSession& session, const std::string& line) {
    try {
        const std::optional<std::string> output = execute_command(session, line);
        fmt::print(stderr, "{}", output.value_or(""));
        return output.has_value();
    } catch (const support::BadInput& error) {
        fmt::print(stderr, "error: {}\n", error.what());
    } catch (const Unsupported& error) {
        fmt::print(stderr, "not modelled: {}\n", error.what());
    }
    return true;
}

/// Echoes each command of `script` after the prompt, so that the output matches an interactive transcript.
void run_script(DebugSession& session, std::istream& script) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    for (std::string line; std::getline(script, line);) {
        if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
        boost::trim(line);
        if (line.empty()) continue;
        fmt::print(stderr, "{}{}\n", kPrompt, line);
        if (!execute_and_print_command(session, line)) return;
    }
}

void run_interactive_loop(DebugSession& session) {
    // libedit's callbacks take no user data pointer, so their state is static.
    static const DebugSession* completion_session = nullptr;
    static Arguments candidates;
    completion_session = &session;
    rl_attempted_completion_function = [](const char* prefix, int start, int /*end*/) {
        rl_attempted_completion_over = 1;
        candidates = list_completions(*completion_session, std::string(rl_line_buffer, start));
        std::erase_if(candidates, [&](const std::string& candidate) { return !candidate.starts_with(prefix); });
        return rl_completion_matches(prefix, [](const char* /*prefix*/, int /*state*/) -> char* {
            if (candidates.empty()) return nullptr;
            char* const next_candidate = strdup(candidates.back().c_str());
            candidates.pop_back();
            return next_candidate;
        });
    };
    static_cast<void>(std::setlocale(LC_CTYPE, ""));
    rl_outstream = stderr;
    // Ctrl-C discards the current line instead of terminating the process and losing the recording.
    static volatile std::sig_atomic_t is_interrupted = 0;
    struct sigaction action = {};
    action.sa_handler = [](int /*signal*/) { is_interrupted = 1; };
    sigaction(SIGINT, &action, nullptr);
    std::string line;
    while (true) {
        is_interrupted = 0;
        const std::unique_ptr<char, decltype(&std::free)> input(readline(kPrompt), std::free);
        if (input == nullptr) {
            fmt::print(stderr, "\n");
            if (is_interrupted == 0) return;
            continue;
        }
        // As in gdb, an empty line repeats the previous command.
        if (*input != '\0') add_history((line = input.get()).c_str());
        if (!execute_and_print_command(session, line)) return;
    }
}

}  // namespace

void run_console(const RecordedRun& run, const std::optional<std::string>& script) {
    if (run.launches.empty())
        return fmt::print(stderr, "no launch was recorded, so there is nothing to step through\n");
    DebugSession session(run);
    const DebugPosition initial_position = session.get_position();
    fmt::print(stderr, "{} on {}: {} events, {} cycles; findings: {}; launches: {}. 'help' lists the commands\n",
               initial_position.get_launch().kernel, run.report.soc, initial_position.history.events.size(),
               initial_position.get_launch().cycles, run.report.findings.size(), run.launches.size());
    for (const std::string& omission : run.omissions) fmt::print(stderr, "left out: {}\n", omission);
    if (run.report.unsupported) fmt::print(stderr, "the run stops early; not modelled: {}\n", *run.report.unsupported);
    if (initial_position.history.has_delayed_events)
        fmt::print(stderr,
                   "some events are later than in the timing model, to keep this schedule's order of accesses\n");

    std::istringstream stream(script.value_or(""));
    if (script) run_script(session, stream);
    else if (isatty(STDIN_FILENO) != 0) run_interactive_loop(session);
    else run_script(session, std::cin);
}

}  // namespace davsim::stepper
