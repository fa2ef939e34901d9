#pragma once

#include <vector>

#include "davsim/abi.h"

namespace davsim::timing {

/// The times of one instruction, in cycles from the start of its block.
struct InstructionTimes {
    float issue = 0;
    float start = 0;
    float finish = 0;
    Pipe pipe = Pipe::S;
    float queue_stall_cycles = 0;  ///< How long S waited for a free slot in the pipe's queue before the issue.
};

/// Indexed by block, then by position in program order.
using Timeline = std::vector<std::vector<InstructionTimes>>;

}  // namespace davsim::timing
