// Estimates the cycles of a vector function with an out-of-order window over the arithmetic units and UB's ports and
// banks.
#pragma once

#include "isa/vector_program.h"
#include "sim/platform/platform.h"

namespace davsim::timing {

struct VectorCost {
    float cycles = 0;
    /// The extra cycles for which accesses occupy UB because of their internal bank conflicts.
    float conflict_cycles = 0;
};

VectorCost compute_vector_cost(const VectorProgram& program, const Trace& trace,
                               const platform::Platform::Timing& timing);

}  // namespace davsim::timing
