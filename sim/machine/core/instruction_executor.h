// Applies the effect of each instruction when its pipe completes it, and notifies the observers.
#pragma once

#include <memory>
#include <span>

#include "isa/prefetcher.h"
#include "sim/machine/core/pipes.h"

namespace davsim::machine {

class CoreContext;
class InstructionPool;
class ScalarUnit;
class SimtUnit;
class Watchdog;

class InstructionExecutor final : public Pipes::Client {
public:
    InstructionExecutor(CoreContext& core, InstructionPool& pool, ScalarUnit& scalar_unit, Watchdog& watchdog,
                        Prefetcher& prefetcher);
    ~InstructionExecutor();

    void start_instruction(Instruction& instruction) override;
    void complete_instruction(Instruction& instruction) override;
    /// Executes `ops`, part of the vector function being recorded. V must be empty. This adds no happens-before edge.
    void execute_recorded_ops(std::span<const RegisterOp> ops, std::span<const uint64_t> scalars, Trace& trace);
    bool is_in_simt_call() const { return simt_unit_ != nullptr; }

private:
    void execute_instruction(Instruction& instruction);

    CoreContext& core_;
    InstructionPool& pool_;
    ScalarUnit& scalar_unit_;
    Watchdog& watchdog_;
    Prefetcher& prefetcher_;
    /// Not stored on the fiber's stack, whose frames are discarded if the core stops inside the SIMT function.
    std::unique_ptr<SimtUnit> simt_unit_;
};

}  // namespace davsim::machine
