#include "sim/operator/crash_guard.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <sys/time.h>
#include <unistd.h>

#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <regex>

#include "sim/compiler/cache.h"
#include "sim/compiler/toolchain.h"
#include "sim/operator/system_header.h"
#include "sim/support/errors.h"
#include "sim/support/process.h"
#include "sim/support/run_status.h"

namespace davsim::operators {
namespace {

constexpr std::array kGuardedSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF, SIGALRM};

sigjmp_buf crash_jump_buffer;
std::array<void*, 32> crash_backtrace;
int crash_frame_count = 0;

void handle_crash_signal(int signal) {
    crash_frame_count = backtrace(crash_backtrace.data(), crash_backtrace.size());
    siglongjmp(crash_jump_buffer, signal);
}

/// Returns the frames of `crash_backtrace` that are located in user code.
std::vector<diagnostics::Frame> symbolize_crash_stack() {
    std::vector<std::string> command = {compiler::get_llvm_tool_path("llvm-symbolizer")};
    // Frames 0 and 1 are the handler and the signal trampoline, frame 2 is the faulting instruction, and the rest are
    // return addresses.
    for (int i = 2; i < crash_frame_count; ++i) {
        Dl_info module{};
        if (dladdr(crash_backtrace[i], &module) == 0 ||
            !std::string_view(module.dli_fname).starts_with(compiler::get_cache_directory().native()))
            continue;
        const ptrdiff_t offset =
            static_cast<char*>(crash_backtrace[i]) - static_cast<char*>(module.dli_fbase) - (i > 2 ? 1 : 0);
        command.push_back(fmt::format("\"{}\" {:#x}", module.dli_fname, offset));
    }
    if (command.size() == 1) return {};
    const std::string text = support::run_command(command).output;
    static const std::regex frame_pattern(R"(([^\n(]*)[^\n]*\n([^\n]+):(\d+):(\d+)\n)");
    std::vector<diagnostics::Frame> stack;
    for (auto match = std::sregex_iterator(text.begin(), text.end(), frame_pattern); match != std::sregex_iterator();
         ++match) {
        const fs::path file = fs::path(match->str(2)).lexically_normal();
        if (fs::exists(file) && !is_system_header(file.native()))
            stack.push_back({support::format_path(file), static_cast<uint32_t>(std::stoul(match->str(3))),
                             static_cast<uint32_t>(std::stoul(match->str(4))), match->str(1)});
    }
    return stack;
}

/// SIGPROF comes after `seconds` of CPU time. SIGALRM comes much later, for code that blocks. 0 cancels both.
void set_timers(unsigned timeout_seconds) {
    const itimerval timer = {{}, {timeout_seconds, 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
    alarm(timeout_seconds == 0 ? 0 : 4 * timeout_seconds + 20);
}

/// For its lifetime, each of `kGuardedSignals` jumps to `crash_jump_buffer`. SIGALRM is raised after `timeout_seconds`.
class ScopedSignalHandlers {
public:
    explicit ScopedSignalHandlers(double timeout_seconds) {
        // The handler uses an alternate stack, so that it also catches a stack overflow.
        const stack_t stack = {stack_.data(), 0, stack_.size()};
        sigaltstack(&stack, &previous_stack_);
        struct sigaction action{};
        action.sa_handler = handle_crash_signal;
        action.sa_flags = SA_ONSTACK;
        for (size_t i = 0; i < kGuardedSignals.size(); ++i)
            sigaction(kGuardedSignals[i], &action, &previous_actions_[i]);
        set_timers(static_cast<unsigned>(std::ceil(timeout_seconds)));
    }
    ~ScopedSignalHandlers() {
        set_timers(0);
        for (size_t i = 0; i < kGuardedSignals.size(); ++i)
            sigaction(kGuardedSignals[i], &previous_actions_[i], nullptr);
        sigaltstack(&previous_stack_, nullptr);
    }
    ScopedSignalHandlers(const ScopedSignalHandlers&) = delete;
    ScopedSignalHandlers& operator=(const ScopedSignalHandlers&) = delete;

private:
    std::vector<char> stack_ = std::vector<char>(1U << 17U);
    stack_t previous_stack_{};
    std::array<struct sigaction, kGuardedSignals.size()> previous_actions_{};
};

}  // namespace

std::optional<diagnostics::Finding> run_with_crash_guard(const diagnostics::Message& stage, double timeout_seconds,
                                                         const std::function<void()>& function) {
    const ScopedSignalHandlers signal_handlers(timeout_seconds);
    if (const int signal = sigsetjmp(crash_jump_buffer, 1); signal != 0) {
        set_timers(0);
        if (signal == SIGALRM) {
            support::get_run_status().is_out_of_time = true;
            throw Unsupported(
                fmt::format("{} that is blocked or suspended for longer than --timeout allows", stage.to_string()));
        }
        diagnostics::FindingSite site;
        site.stack = symbolize_crash_stack();
        if (signal == SIGPROF)
            return diagnostics::make_finding(
                make_message<rule::kTilingTimeout>({{"stage", stage}, {"seconds", timeout_seconds}}), {site});
        if (signal == SIGFPE)
            return diagnostics::make_finding(make_message<rule::kTilingCrashDivision>({{"stage", stage}}), {site});
        return diagnostics::make_finding(
            make_message<rule::kTilingCrash>({{"stage", stage}, {"signal", strsignal(signal)}}), {site});
    }
    try {
        function();
    } catch (const support::BadInput&) {
        throw;
    } catch (const Unsupported&) {
        throw;
    } catch (const std::exception& error) {
        return diagnostics::make_finding(
            make_message<rule::kTilingException>({{"stage", stage}, {"reason", error.what()}}));
    }
    return std::nullopt;
}

}  // namespace davsim::operators
