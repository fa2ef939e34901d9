#include <fmt/core.h>
#include <malloc.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <filesystem>

#include "sim/support/files.h"
#include "tools/davsim/commands.h"

namespace davsim {
namespace {

struct Command {
    std::string_view name;
    support::ExitStatus (*handler)(const Arguments& arguments);
    std::string_view summary;
};

constexpr Command kCommands[] = {
    {"run", handle_run_command, "simulate a target on one SoC: values, findings and cycles"},
    {"test", handle_test_command, "run every case under some paths; with --before, prove a fix"},
    {"sweep", handle_sweep_command, "search shapes and core counts for a failure, shrink it and save it"},
    {"step", handle_step_command, "step through a target's pipeline events, forwards and backwards"},
    {"cc", handle_cc_command, "compile and link for a project's own build; the executable runs checked"},
    {"socs", handle_socs_command, "list the platforms, or show one with the source of each parameter"},
    {"api", handle_api_command, "list what is modeled on each architecture, or show one name's overloads"},
};

support::ExitStatus dispatch_command(const Arguments& arguments) {
    const std::string name = arguments.empty() ? "" : arguments.front();
    for (const Command& command : kCommands) {
        if (command.name == name) return command.handler({arguments.begin() + 1, arguments.end()});
    }
    if (name == "help" && arguments.size() == 2 && arguments[1] != "help" && !arguments[1].starts_with('-'))
        return dispatch_command({arguments[1], "--help"});
    if (name == "--version") {
        fmt::print("davsim {}\n", DAVSIM_VERSION);
        return support::ExitStatus::Pass;
    }
    std::string usage = "usage: davsim COMMAND [--help]\n";
    for (const Command& command : kCommands) usage += fmt::format("\n  {:6} {}", command.name, command.summary);
    if (name != "--help" && name != "-h" && name != "help")
        throw support::BadInput(
            fmt::format("{}\n{}", name.empty() ? "no command" : fmt::format("unknown command '{}'", name), usage));
    fmt::print("{}\n", usage);
    return support::ExitStatus::Pass;
}

}  // namespace
}  // namespace davsim

int main(int argc, char** argv) {
    using davsim::support::ExitStatus;
    // Every launch allocates and frees large logs. Keeping freed memory in the heap avoids a page fault per page on
    // reuse.
    constexpr int kMallocThresholdBytes = 32 << 20;
    mallopt(M_MMAP_THRESHOLD, kMallocThresholdBytes);
    mallopt(M_TRIM_THRESHOLD, kMallocThresholdBytes);
    // A parent process may have left SIGCHLD ignored, in which case waitpid could not report that a child has crashed.
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    try {
        spdlog::set_default_logger(spdlog::stderr_logger_mt("davsim"));
        spdlog::set_pattern("davsim: %v");
        // If the working directory has been deleted, the path is empty, and reports have absolute paths.
        std::error_code ignored_error;
        davsim::support::set_base_directory(davsim::fs::current_path(ignored_error));
        davsim::Arguments arguments(argv + 1, argv + argc);
        if (std::filesystem::path(argv[0]).filename() == "bisheng") arguments.insert(arguments.begin(), "cc");
        return static_cast<int>(davsim::dispatch_command(arguments));
    } catch (const davsim::support::BadInput& error) {
        spdlog::error("error: {}", error.what());
        return static_cast<int>(davsim::support::ExitStatus::BadInput);
    } catch (const std::exception& error) {
        spdlog::error("cannot continue: {}", error.what());
        return static_cast<int>(davsim::support::ExitStatus::Inconclusive);
    }
}
