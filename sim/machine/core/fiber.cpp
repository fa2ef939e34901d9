#include "sim/machine/core/fiber.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <exception>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/machine/core/fault_origin.h"
#include "sim/support/errors.h"
#include "sim/support/run_status.h"

namespace davsim::machine {
namespace {

constexpr size_t kGuardBytes = 1U << 20U;

/// Where a fault of the running fiber is reported.
struct Landing {
    sigjmp_buf buffer;
    uintptr_t guard_begin;
};

thread_local Landing* recovery_point = nullptr;
/// Unwinding a stack that the kernel has overwritten can fault in turn.
thread_local bool is_unwinding = false;

bool is_simulator_fault(int signal, const siginfo_t& info) {
    if (recovery_point == nullptr && !support::get_run_status().is_in_simulator) return false;
    const bool is_sent = info.si_code <= 0;
    if (is_sent && info.si_pid != getpid()) return true;
    // Kernels throw no exceptions.
    if (signal == SIGABRT && std::current_exception() != nullptr) return true;
    // The kernel's stack may happen to run out in one of davsim's functions.
    if (!is_sent && recovery_point != nullptr &&
        reinterpret_cast<uintptr_t>(info.si_addr) - recovery_point->guard_begin < kGuardBytes)
        return false;
    const bool is_in_davsim = !std::exchange(is_unwinding, true) && is_interrupted_in_davsim();
    is_unwinding = false;
    return is_in_davsim;
}

void handle_signal(int signal, siginfo_t* info, void* /*context*/) {
    if (is_simulator_fault(signal, *info)) {
        // The checkers' state may be inconsistent, so none of it is reported.
        for (const std::string_view text :
             {"davsim: internal error while simulating a launch: ", sigdescr_np(signal), "\n"}) {
            if (write(STDERR_FILENO, text.data(), text.size()) < 0) break;
        }
        _exit(static_cast<int>(support::ExitStatus::Inconclusive));
    }
    if (recovery_point != nullptr) siglongjmp(recovery_point->buffer, signal);
    support::get_run_status().is_in_simulator = false;
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
}

/// The handler needs an alternate signal stack, since the fault may be an overflow of the fiber's stack.
class FaultHandler {
public:
    FaultHandler() {
        const stack_t stack{.ss_sp = memory_.data(), .ss_flags = 0, .ss_size = memory_.size()};
        sigaltstack(&stack, &previous_);
        struct sigaction action = {};
        action.sa_sigaction = handle_signal;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
        for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
            sigaction(signal, &action, nullptr);
    }
    ~FaultHandler() { sigaltstack(&previous_, nullptr); }

private:
    std::vector<char> memory_ = std::vector<char>(65536);
    stack_t previous_ = {};
};

struct NonOwningStackAllocator {
    void deallocate(boost::context::stack_context& /*stack*/) noexcept {}
};

}  // namespace

Fiber::Fiber(size_t stack_bytes) : stack_bytes_(stack_bytes) {
    void* mapping = mmap(nullptr, kGuardBytes + stack_bytes, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    stack_ = static_cast<char*>(mapping) + kGuardBytes;
    mprotect(stack_, stack_bytes, PROT_READ | PROT_WRITE);
    sanitizer_stack_ = {stack_, stack_bytes};
}

Fiber::~Fiber() {
    sanitizer_stack_.release();
    sanitizers::unpoison_frames(stack_, stack_ + stack_bytes_);
    munmap(stack_ - kGuardBytes, kGuardBytes + stack_bytes_);
}

void Fiber::start(std::function<void()> body) {
    namespace context = boost::context;
    body_ = std::move(body);
    sanitizers::unpoison_frames(stack_, stack_ + stack_bytes_);
    context::stack_context stack;
    stack.sp = stack_ + stack_bytes_;
    stack.size = stack_bytes_;
    new (&kernel_context_.fiber) context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                                                NonOwningStackAllocator{}, [this](context::fiber&& caller) {
                                                    new (&caller_context_.fiber) context::fiber(std::move(caller));
                                                    body_();
                                                    return std::move(caller_context_.fiber);
                                                });
}

int Fiber::resume() {
    thread_local const FaultHandler handler;
    Landing jump_buffer;
    jump_buffer.guard_begin = get_stack_low() - kGuardBytes;
    Landing* const previous_point = std::exchange(recovery_point, &jump_buffer);
    sanitizer_stack_.swap();
    const int signal = sigsetjmp(jump_buffer.buffer, 0);
    if (signal == 0) kernel_context_.fiber = std::move(kernel_context_.fiber).resume();
    sanitizer_stack_.swap();
    recovery_point = previous_point;
    return signal;
}

void Fiber::yield() { caller_context_.fiber = std::move(caller_context_.fiber).resume(); }

}  // namespace davsim::machine
