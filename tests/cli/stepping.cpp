// End-to-end tests of the stepper with a command file and with a terminal, and of running under gdb.
#include <fmt/core.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/algorithm/string.hpp>
#include <random>
#include <regex>

#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

constexpr std::string_view kPrompt = "(davsim) ";

std::string get_stepper_test_path(const std::string& name) { return get_source_path("tests/stepper/" + name); }

Arguments split_output_lines(const std::string& text) {
    Arguments lines;
    boost::split(lines, boost::trim_right_copy(text), boost::is_any_of("\n"));
    return lines;
}

/// Runs `davsim step` with `commands`. The working directory is tests/stepper, so that printed paths are short.
support::ProcessResult run_stepper_commands(const Arguments& arguments, const std::string& commands) {
    const TemporaryDirectory temporary_directory;
    const std::string program = kDavsimPath;
    Arguments command_line = {"env",
                              "-C",
                              get_stepper_test_path(""),
                              program,
                              "step",
                              "--commands",
                              temporary_directory.create_file("commands", commands)};
    command_line.insert(command_line.end(), arguments.begin(), arguments.end());
    return support::run_command(command_line);
}

/// An ellipsis in `expected` is a wildcard for text that depends on the timing model or on uninitialized data.
bool matches_transcript_line(const std::string& expected, const std::string& actual) {
    static const std::regex metacharacter_pattern(R"([\\^$.|?*+()\[\]{}])");
    std::string pattern = std::regex_replace(expected, metacharacter_pattern, R"(\$&)");
    boost::replace_all(pattern, "…", ".*");
    return std::regex_match(actual, std::regex(pattern));
}

/// Returns the part of `output` between the lines that end in `begin_marker` and `end_marker`.
std::string extract_between_markers(const std::string& output, const std::string& begin_marker,
                                    const std::string& end_marker) {
    const size_t begin = output.find(begin_marker + '\n') + begin_marker.size();
    return output.substr(begin, output.find(end_marker + '\n') - begin);
}

class PseudoTerminal {
public:
    explicit PseudoTerminal(const std::string& target)
        : child_pid_(forkpty(&master_descriptor_, nullptr, nullptr, nullptr)) {
        if (child_pid_ != 0) return;
        setenv("TERM", "xterm", 1);
        execl(kDavsimPath, "davsim", "step", target.c_str(), nullptr);
        _exit(127);
    }
    ~PseudoTerminal() { close(master_descriptor_); }

    /// Sends `keys`, and returns whether `expected_text` is printed and followed by a prompt.
    bool send_and_expect(std::string_view keys, const std::string& expected_text) {
        if (!keys.empty() && !send_keys(keys)) return false;
        screen.clear();
        while (screen.find(kPrompt, screen.find(expected_text)) == std::string::npos) {
            std::array<char, 4096> bytes{};
            pollfd poll_request{master_descriptor_, POLLIN, 0};
            const ssize_t count =
                poll(&poll_request, 1, 120'000) == 1 ? read(master_descriptor_, bytes.data(), bytes.size()) : 0;
            if (count <= 0) return false;
            screen.append(bytes.data(), count);
        }
        return true;
    }

    int send_and_wait_for_exit(std::string_view keys) const {
        int status = -1;
        if (send_keys(keys)) waitpid(child_pid_, &status, 0);
        return status;
    }

    std::string screen;

private:
    /// Waits for noncanonical mode before writing `keys`. libedit prints its prompt before it sets that mode, and until
    /// then the terminal driver would do the line editing.
    bool send_keys(std::string_view keys) const {
        termios attributes{};
        for (int attempt_count = 0; attempt_count < 10'000 && tcgetattr(master_descriptor_, &attributes) == 0 &&
                                    (attributes.c_lflag & ICANON) != 0;
             ++attempt_count)
            usleep(1000);
        return write(master_descriptor_, keys.data(), keys.size()) > 0;
    }

    int master_descriptor_ = -1;
    pid_t child_pid_;
};

}  // namespace

TEST_CASE("the stepper reproduces each stored transcript", "[stepper]") {
    const std::string name = GENERATE("navigation", "values", "witness", "deadlock", "cores", "invalid_commands");
    const Arguments expected = split_output_lines(support::read_file(get_stepper_test_path(name + ".txt")));
    Arguments arguments;
    boost::split(arguments, expected[0].substr(std::strlen("$ davsim step ")), boost::is_space());
    std::string commands;
    for (const std::string& line : expected) {
        if (line.starts_with(kPrompt)) commands += line.substr(kPrompt.size()) + '\n';
    }
    const support::ProcessResult result = run_stepper_commands(arguments, commands);
    const Arguments actual =
        split_output_lines(fmt::format("{}\n{}$ exit {}", expected[0], result.output, result.status));
    INFO(result.output);
    for (size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) {
        INFO(name << ".txt:" << i + 1 << "\n" << expected[i] << "\n" << actual[i]);
        REQUIRE(matches_transcript_line(expected[i], actual[i]));
    }
    CHECK(actual.size() == expected.size());
}

TEST_CASE("the transcripts use every command that help lists", "[stepper]") {
    std::string transcripts;
    for (const auto& file : fs::directory_iterator(get_stepper_test_path("")))
        transcripts += support::read_file(file.path());
    const Arguments help = split_output_lines(
        extract_between_markers(run_stepper_commands({"flags.asc"}, "help\n# end").output, "help", "(davsim) # end")
            .substr(1));
    CHECK(help.size() > 20);
    for (const std::string& line : help) {
        INFO(line);
        CHECK(transcripts.find(std::string(kPrompt) + line.substr(0, line.find(' '))) != std::string::npos);
    }
}

TEST_CASE("stepping back N events and forward N events restores the state", "[stepper]") {
    const std::string schedule = GENERATE("issue", "random:3");
    const std::string inspection_commands =
        "frame\ninfo pipes\ninfo flags\ninfo queues\ninfo cores\nprint inQueue\nprint outQueue\nprint yDevice\n"
        "who yDevice\nwhy MTE3\n";
    constexpr int kTrialCount = 30;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    std::string commands = "core all\n";
    for (int i = 0; i < kTrialCount; ++i) {
        const uint32_t forward_count = 1 + random() % 140;
        const uint32_t backward_count = 1 + random() % forward_count;
        commands += fmt::format("launch 0\nstep {1}\n# a{0}\n{3}# b{0}\nreverse-step {2}\n# c{0}\n{3}# d{0}\n", i,
                                forward_count, backward_count, inspection_commands);
        commands += fmt::format("step {1}\n# e{0}\n{2}# f{0}\n", i, backward_count, inspection_commands);
    }
    const std::string output = run_stepper_commands({"queues.asc", "--schedule", schedule}, commands).output;
    for (int i = 0; i < kTrialCount; ++i) {
        const auto get_section = [&](char marker) {
            return extract_between_markers(output, fmt::format("# {}{}", marker, i),
                                           fmt::format("# {:c}{}", marker + 1, i));
        };
        CHECK(get_section('a') == get_section('e'));
        CHECK(get_section('a') != get_section('c'));
    }
}

TEST_CASE("commands give the same transcript with a byte-order mark and CRLF", "[stepper]") {
    const std::string expected = run_stepper_commands({"flags.asc"}, "step 3\nprint tile[0]").output;
    CHECK(expected.contains("flags.asc:"));
    CHECK(run_stepper_commands({"flags.asc"}, "\xef\xbb\xbfstep 3\r\n\r\nprint tile[0]\r\n").output == expected);
}

TEST_CASE("malformed commands never terminate the stepper", "[stepper]") {
    const Arguments command_names = {"s",      "rs",     "n",    "rn", "si",    "rsi",      "c", "rc",
                                     "cycle",  "launch", "core", "b",  "watch", "d",        "i", "p",
                                     "p/half", "who",    "why",  "bt", "l",     "timeline", "h"};
    const Arguments argument_fragments = {
        " ",          " ",  "0", "1",      "3",   "39",   "0x",    "-",       "18446744073709551615",
        "4294967296", "[",  "]", ":",      "@",   "+",    "ub",    "inQueue", "yDevice",
        "r0",         "r1", "V", "MTE2_V", "all", "regs", "int64", "bool",    "queues.asc",
        "\xff",       "{}", "%s"};
    std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
    std::string commands;
    for (int line = 0; line < 3000; ++line) {
        commands += command_names[random() % command_names.size()] + ' ';
        for (uint32_t count = random() % 5; count > 0; --count)
            commands += argument_fragments[random() % argument_fragments.size()];
        commands += '\n';
    }
    const support::ProcessResult result = run_stepper_commands({"queues.asc"}, commands + "# end\n");
    INFO(result.output.substr(result.output.size() - std::min<size_t>(result.output.size(), 500)));
    CHECK(result.is_success());
    CHECK(result.output.ends_with("# end\n"));
}

TEST_CASE("a terminal has line editing, history and completion", "[stepper]") {
    PseudoTerminal terminal(get_stepper_test_path("flags.asc"));
    REQUIRE(terminal.send_and_expect("", "events"));
    CHECK(terminal.send_and_expect("bre\tMTE2_V\r", "breakpoint 1: MTE2_V"));
    CHECK(terminal.send_and_expect("ontinue\001c\r", "set SetFlag MTE2_V"));
    CHECK(terminal.send_and_expect("\r", "wait WaitFlag MTE2_V"));
    CHECK(terminal.send_and_expect("print til\t\177[3]\r", "tile[3] = 3 (float32)"));
    CHECK(terminal.send_and_expect("\033[A\177\1775]\r", "tile[5] = 5 (float32)"));
    CHECK(terminal.send_and_expect("half a line\003", "\n"));
    CHECK(terminal.send_and_expect("print tile[7]\r", "tile[7] = 7 (float32)"));
    CHECK(terminal.send_and_wait_for_exit("\004") == 0);
}

TEST_CASE("an overlong command is rejected, and the session continues", "[stepper]") {
    const std::string digits(200'000, '1');
    const support::ProcessResult result =
        run_stepper_commands({"flags.asc"}, fmt::format("break {0}\nprint ub[{0}\nstep\n", digits));
    CHECK(result.is_success());
    CHECK(boost::contains(result.output, "error: a command has at most 1024 bytes\n(davsim) step\ncycle "));
}

TEST_CASE("gdb stops in a kernel's scalar code, and does not change the exit status", "[stepper]") {
    const auto run_under_gdb = [](const Arguments& commands, const Arguments& target) {
        Arguments command_line = {
            "gdb", "-q", "-nx", "-batch", "-return-child-result", "-ex", "set breakpoint pending on"};
        for (const std::string& command : commands) command_line.insert(command_line.end(), {"-ex", command});
        command_line.insert(command_line.end(), {"--args", kDavsimPath, "run", "--debug"});
        command_line.insert(command_line.end(), target.begin(), target.end());
        const support::ProcessResult result = support::run_command(command_line);
        return RunOutcome{result.status, result.output, {}, {}};
    };
    const RunOutcome clean =
        run_under_gdb({"break queues.asc:34 if offset == 40", "run", "print x[offset + 1]", "continue"},
                      {get_stepper_test_path("queues.asc")});
    INFO(clean.output);
    CHECK(clean.output_contains("$1 = 41"));
    CHECK(clean.output_contains("all 80 values are right"));
    CHECK(clean.status == 0);

    const RunOutcome deadlocked = run_under_gdb({"run"}, {get_stepper_test_path("flags.asc"), "-DHANG"});
    CHECK(deadlocked.output_contains("[deadlock]"));
    CHECK(deadlocked.status == 1);
}
