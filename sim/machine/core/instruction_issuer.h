// Issues instructions in program order: numbers them, asks the schedule for their times, and pushes them to their
// pipes.
#pragma once

#include "isa/prefetcher.h"
#include "sim/machine/core/instruction_pool.h"

namespace davsim::machine {

class AutoSync;
class CoreContext;
class Pipes;
class ScalarUnit;
class SyncPatcher;
class Watchdog;

class InstructionIssuer {
public:
    InstructionIssuer(CoreContext& core, InstructionPool& pool, Pipes& pipes, ScalarUnit& scalar_unit,
                      SyncPatcher& sync_patcher, AutoSync& auto_sync, Watchdog& watchdog, Prefetcher& prefetcher)
        : core_(core),
          pool_(pool),
          pipes_(pipes),
          scalar_unit_(scalar_unit),
          sync_patcher_(sync_patcher),
          auto_sync_(auto_sync),
          watchdog_(watchdog),
          prefetcher_(prefetcher) {}

    template <typename Action>
    Instruction& prepare_instruction(Pipe pipe, Action action) {
        Instruction& instruction = allocate_instruction(pipe);
        instruction.action = std::move(action);
        return instruction;
    }
    /// Returns when the scalar unit can continue.
    void issue_instruction(Instruction& instruction);
    void issue_vector_call(ProgramCache::Program program, std::vector<uint64_t>& scalars, Trace* trace = nullptr,
                           size_t executed_op_count = 0);

    /// Executes the pipes' next enabled step even if it is not due. Returns false if there is none.
    bool force_next_step();
    void wait_until_empty(Pipe pipe);
    /// Defers the core if the schedule delays it before its next instruction.
    void stall_for_late_schedule();

    uint32_t get_issued_count() const { return issued_count_; }
    size_t get_slot_count() const { return pool_.get_slot_count(); }
    /// Leaves `count` scalar operations out of the next instruction's `scalar_operation_count`.
    void exclude_operations(uint64_t count) { counted_operation_count_ += count; }
    void record_reset();

private:
    Instruction& allocate_instruction(Pipe pipe);

    CoreContext& core_;
    InstructionPool& pool_;
    Pipes& pipes_;
    ScalarUnit& scalar_unit_;
    SyncPatcher& sync_patcher_;
    AutoSync& auto_sync_;
    Watchdog& watchdog_;
    Prefetcher& prefetcher_;
    uint32_t issued_count_ = 0;
    PerPipe<PipePosition> positions_{};
    uint64_t counted_operation_count_ = 0;
};

}  // namespace davsim::machine
