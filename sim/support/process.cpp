#include "sim/support/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>
#include <system_error>
#include <utility>

#include "sim/support/files.h"

namespace davsim::support {
namespace {

int check_system_call(long result, const char* call_name) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), call_name);
    return static_cast<int>(result);
}

double read_cpu_seconds(pid_t process) {
    clockid_t clock = 0;
    timespec time{};
    if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

/// False while it runs, waits for a CPU or a disk, or is suspended.
bool is_sleeping(pid_t process) {
    std::string status;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status);
    const size_t name_end = status.rfind(") ");
    return name_end == std::string::npos || !std::string_view("RDTt").contains(status[name_end + 2]);
}

/// Counts only the time for which `child` runs or sleeps, so that neither load nor a suspension uses `seconds` up.
bool wait_for_exit(pid_t child, double timeout_seconds, const std::function<bool()>& may_overrun) {
    constexpr int kSampleMilliseconds = 100;
    constexpr double kSampleSeconds = kSampleMilliseconds / 1000.0;
    const double overrun_limit = 2 * timeout_seconds + 120;
    pollfd poll_descriptor{check_system_call(syscall(SYS_pidfd_open, child, 0), "pidfd_open"), POLLIN, 0};
    bool has_ended = false;
    double cpu_seconds = 0;
    for (double used_seconds = 0; used_seconds < (may_overrun && may_overrun() ? overrun_limit : timeout_seconds);) {
        has_ended = TEMP_FAILURE_RETRY(poll(&poll_descriptor, 1, kSampleMilliseconds)) != 0;
        if (has_ended) break;
        const double previous_cpu_seconds = std::exchange(cpu_seconds, read_cpu_seconds(child));
        used_seconds +=
            is_sleeping(child) ? kSampleSeconds : std::clamp(cpu_seconds - previous_cpu_seconds, 0.0, kSampleSeconds);
    }
    close(poll_descriptor.fd);
    return has_ended;
}

}  // namespace

bool ProcessResult::was_killed() const {
    constexpr std::array kExternalSignals = {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGXFSZ};
    return !timed_out && std::ranges::count(kExternalSignals, signal) > 0;
}

pid_t fork_with_death_signal() {
    static_cast<void>(std::fflush(nullptr));
    const pid_t parent = getpid();
    const pid_t child = check_system_call(fork(), "fork");
    if (child != 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The parent may have died before `prctl` took effect.
    if (getppid() != parent) _exit(EXIT_FAILURE);
    return 0;
}

ProcessResult run_in_child_process(const std::function<int(int output)>& body, std::optional<double> timeout_seconds,
                                   const std::function<bool()>& may_overrun) {
    const int output = check_system_call(memfd_create("davsim", MFD_CLOEXEC), "memfd_create");
    const pid_t child = fork_with_death_signal();
    if (child == 0) {
        // `noexcept` stops an exception from unwinding the child into the caller's code.
        const int status = [&]() noexcept { return body(output); }();  // NOLINT(bugprone-exception-escape)
        static_cast<void>(std::fflush(nullptr));
        _exit(status);
    }
    ProcessResult result;
    result.timed_out = timeout_seconds && !wait_for_exit(child, *timeout_seconds, may_overrun);
    if (result.timed_out) kill(child, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result.output = read_file(fmt::format("/proc/self/fd/{}", output));
    close(output);
    return result;
}

ProcessResult run_in_parent(const std::function<int(int output)>& body) {
    static std::array<int, 2> status_pipe;
    static pid_t continuation_pid;
    const int output = check_system_call(memfd_create("davsim", MFD_CLOEXEC), "memfd_create");
    check_system_call(pipe2(status_pipe.data(), O_CLOEXEC), "pipe2");
    continuation_pid = fork_with_death_signal();
    if (continuation_pid == 0) {
        // Ignores SIGINT, because Ctrl-C is intended for the debugger.
        static_cast<void>(std::signal(SIGINT, SIG_IGN));
        ProcessResult result;
        check_system_call(TEMP_FAILURE_RETRY(read(status_pipe[0], &result.status, sizeof result.status)), "read");
        result.output = read_file(fmt::format("/proc/self/fd/{}", output));
        return result;
    }
    static constexpr auto kResumeInChild = [](int status, void* /*unused*/) {
        static_cast<void>(std::fflush(nullptr));
        if (write(status_pipe[1], &status, sizeof status) < 0) std::abort();
        TEMP_FAILURE_RETRY(waitpid(continuation_pid, &status, 0));
        _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
    };
    on_exit(kResumeInChild, nullptr);
    static_cast<void>(std::at_quick_exit([] { kResumeInChild(0, nullptr); }));
    std::exit(body(output));
}

std::vector<char*> make_argv(std::vector<std::string>& arguments) {
    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
    return argv;
}

ProcessResult run_command(std::vector<std::string> arguments, std::optional<double> timeout_seconds) {
    const auto exec_command = [&](int output) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        execvp(arguments[0].c_str(), make_argv(arguments).data());
        fmt::print("cannot run {}: {}\n", arguments[0], std::strerror(errno));
        return 127;
    };
    return run_in_child_process(exec_command, timeout_seconds);
}

}  // namespace davsim::support
