// Child processes. No command goes through a shell, and every child is killed when davsim exits.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace davsim::support {

struct ProcessResult {
    int status = 0;  ///< The exit status, or 0 if a signal terminated the process.
    int signal = 0;
    bool timed_out = false;
    std::string output;

    /// Returns whether an external signal (user, resource limit or OOM killer) terminated the child, as opposed to a
    /// crash or timeout.
    bool was_killed() const;
    bool is_success() const { return status == 0 && signal == 0; }
};

/// Like fork, but the child receives SIGKILL when the calling thread terminates for any reason.
pid_t fork_with_death_signal();

/// Runs `body` in a forked child, which exits with what it returns. What it writes to the given descriptor is the
/// output. `timeout_seconds` counts the time for which the child runs or sleeps, and is more than doubled while
/// `may_overrun` returns true.
ProcessResult run_in_child_process(const std::function<int(int output)>& body,
                                   std::optional<double> timeout_seconds = {},
                                   const std::function<bool()>& may_overrun = {});

/// Like `run_in_child_process` with the roles swapped, because a debugger stays attached to the parent: this process
/// runs `body`, and a child returns to the caller. This process then exits with the child's status.
ProcessResult run_in_parent(const std::function<int(int output)>& body);

/// Returns a null-terminated argv array that points into `arguments`.
std::vector<char*> make_argv(std::vector<std::string>& arguments);

/// The result's `output` combines the command's stdout and stderr. Its `status` is 127 if the command could not be
/// started.
ProcessResult run_command(std::vector<std::string> arguments, std::optional<double> timeout_seconds = {});

}  // namespace davsim::support
