// Converts the running kernel's shadow call stack to an interned CallStack.
#pragma once

#include <array>

#include "isa/instruction.h"

namespace davsim::machine {

/// One core's cache in front of the process-wide table of call stacks, which needs a lock.
class CallStackInterner {
public:
    const CallStack* capture_call_stack();

private:
    const CallStack* intern_frame(const SourceLocation* site, const CallStack* caller);

    std::array<const CallStack*, 256> recent_stacks_{};
    /// The most recent call stack at each depth.
    std::array<const CallStack*, KernelContext::kMaxDepth + 1> latest_stacks_{};
};

}  // namespace davsim::machine
