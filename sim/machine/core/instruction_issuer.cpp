#include "sim/machine/core/instruction_issuer.h"

#include <utility>

#include "sim/machine/core/core_context.h"
#include "sim/machine/core/pipes.h"
#include "sim/machine/core/scalar_unit.h"
#include "sim/machine/core/watchdog.h"
#include "sim/machine/sync/auto_sync.h"
#include "sim/machine/sync/sync_patcher.h"

namespace davsim::machine {
namespace {

/// Host memory delivers about this many cache lines while one instruction is simulated.
constexpr uint32_t kLinesPerIssue = 20;

}  // namespace

Instruction& InstructionIssuer::allocate_instruction(Pipe pipe) {
    scalar_unit_.flush_accesses();
    Instruction& instruction = pool_.acquire_instruction();
    instruction.pipe = pipe;
    instruction.core_kind = core_.get_kind();
    instruction.stack = core_.capture_call_stack();
    instruction.footprint = &instruction.footprint_storage;
    if (instruction.accesses_memory()) instruction.footprint_storage.clear();
    return instruction;
}

void InstructionIssuer::issue_instruction(Instruction& instruction) {
    const Pipe pipe = instruction.pipe;
    if (auto* call = std::get_if<VectorCall>(&instruction.action)) sync_patcher_.patch_vector_call(*call);
    if (instruction.accesses_memory() && pipe != Pipe::S) sync_patcher_.handle_access(pipe, instruction.stack->site);
    // The hardware queue depths are uncertain, so a full queue constrains schedules but never causes a deadlock.
    while (!pipes_.is_idle() && pipes_.get_occupancy(pipe) >= core_.get_launch().platform->get_queue_depth(pipe) &&
           force_next_step()) {}

    instruction.seq = ++issued_count_;
    PipePosition position = positions_[pipe];
    if (const auto* wait = instruction.get_if<Wait>(); wait != nullptr && wait->follows_unlock) ++position.lock_count;
    instruction.position = position;
    positions_[pipe] = {position.index + 1, position.lock_count, position.reset_count};
    instruction.scalar_operation_count =
        davsim_context.operation_count - std::exchange(counted_operation_count_, davsim_context.operation_count);
    const ScheduledTimes times = core_.get_launch().schedule.compute_times(core_.get_block(), instruction);
    instruction.due_time = instruction.accesses_memory() ? times.due_time : 0;
    core_.get_observers().notify_issue(instruction);
    prefetcher_.prefetch_lines(kLinesPerIssue);
    pipes_.push_instruction(instruction, times.issue_time);
    if (pipe == Pipe::S) wait_until_empty(Pipe::S);
    if (issued_count_ % Watchdog::kCheckInterval == 0) watchdog_.check_limits();
    stall_for_late_schedule();
}

void InstructionIssuer::issue_vector_call(ProgramCache::Program program, std::vector<uint64_t>& scalars, Trace* trace,
                                          size_t executed_op_count) {
    if (program->is_tensor_call()) {
        for (const auto& [pointer, is_write] : program->get_buffers())
            auto_sync_.record_access(Pipe::V, MemorySpace::UB, pointer, is_write);
    }
    Instruction& instruction =
        prepare_instruction(Pipe::V, VectorCall{std::move(program), core_.get_vector_control(), executed_op_count});
    instruction.scalars.clear();
    instruction.trace.clear();
    instruction.scalars.swap(scalars);
    if (trace != nullptr) instruction.trace.swap(*trace);
    issue_instruction(instruction);
}

bool InstructionIssuer::force_next_step() {
    const Pipes::Step step = pipes_.find_next_step();
    if (step.instruction == nullptr) return false;
    if (step.due_time == ScheduledTimes::kDelayed) {
        step.instruction->due_time = 0;
        core_.suspend_kernel(CoreContext::State::Deferred);
    } else {
        pipes_.execute_step(step);
    }
    return true;
}

void InstructionIssuer::wait_until_empty(Pipe pipe) {
    while (pipes_.get_occupancy(pipe) > 0) {
        if (!force_next_step()) core_.suspend_kernel(CoreContext::State::Blocked);
    }
}

void InstructionIssuer::stall_for_late_schedule() {
    if (core_.get_launch().schedule.targets_instruction(Schedule::kLate, core_.get_block(), issued_count_ + 1))
        core_.suspend_kernel(CoreContext::State::Deferred);
}

void InstructionIssuer::record_reset() {
    for (PipePosition& position : positions_) ++position.reset_count;
}

}  // namespace davsim::machine
