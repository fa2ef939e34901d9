// Estimates the cycles of a SIMT function from what its threads executed.
#pragma once

#include <map>

#include "isa/thread_access.h"
#include "sim/timing/log.h"

namespace davsim::machine {
class CoreView;
}

namespace davsim::timing {

class SimtModel {
public:
    SimtModel(const machine::CoreView& core, BlockLog& log);

    void add_phase(const SimtPhase& phase);
    /// Stores the cost of the phases added so far in `step`, and resets the model for the next function.
    void finish_function(const Instruction& instruction, TimingStep& step);

private:
    double compute_ub_cycles(const ThreadStream& stream);
    double compute_gm_cycles(const ThreadStream& stream, double& latency);
    void add_traffic(const Access& access, double atomic_cycles);

    const machine::CoreView& core_;
    const platform::Platform::Simt& simt_;
    BlockLog& log_;
    double cycles_ = 0;
    bool has_started_;
    /// The total cycles for which each source location's atomics occupy L2 sectors.
    std::map<const SourceLocation*, double> atomic_cycles_;
    std::vector<Access> scattered_loads_;
};

}  // namespace davsim::timing
