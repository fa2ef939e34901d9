#pragma once

#include <boost/context/fiber.hpp>
#include <csetjmp>
#include <functional>

#include "sim/machine/sanitizers.h"

namespace davsim::machine {

/// A fiber that runs kernel code. It must stay on the thread that first resumes it.
class Fiber {
public:
    explicit Fiber(size_t stack_bytes);
    ~Fiber();
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;

    /// Discards the previous body's frames without unwinding, since their destructors would issue instructions.
    void start(std::function<void()> body);
    /// Runs until the body yields or returns, and gives 0. If it faults instead, gives the signal.
    /// A fault in davsim's own code ends the process with exit status 3.
    int resume();
    void yield();

    uintptr_t get_stack_low() const { return reinterpret_cast<uintptr_t>(stack_); }
    size_t get_stack_bytes() const { return stack_bytes_; }

private:
    union NonUnwindingFiber {
        NonUnwindingFiber() : fiber() {}
        ~NonUnwindingFiber() {}  // Does not unwind the fiber.
        boost::context::fiber fiber;
    };

    char* stack_;
    size_t stack_bytes_;
    std::function<void()> body_;
    NonUnwindingFiber kernel_context_;
    NonUnwindingFiber caller_context_;
    sanitizers::FiberStack sanitizer_stack_;
};

}  // namespace davsim::machine
