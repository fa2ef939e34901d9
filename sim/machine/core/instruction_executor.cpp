#include "sim/machine/core/instruction_executor.h"

#include <algorithm>

#include "isa/transfer.h"
#include "isa/unsupported.h"
#include "sim/machine/core/core_context.h"
#include "sim/machine/core/instruction_pool.h"
#include "sim/machine/core/scalar_unit.h"
#include "sim/machine/core/vector_reordering.h"
#include "sim/machine/core/watchdog.h"
#include "sim/machine/simt/simt_unit.h"

namespace davsim::machine {
namespace {

const VectorPlan& get_or_build_plan(const VectorCall& call, const VectorUnit& unit) {
    const auto build_plan = [&] { return unit.make_plan(call.program->get_ops(), call.control); };
    auto& plan = call.program->get_or_compute<VectorPlan>(build_plan);
    if (!plan.is_valid_for(call.control)) plan = build_plan();
    return plan;
}

}  // namespace

InstructionExecutor::InstructionExecutor(CoreContext& core, InstructionPool& pool, ScalarUnit& scalar_unit,
                                         Watchdog& watchdog, Prefetcher& prefetcher)
    : core_(core), pool_(pool), scalar_unit_(scalar_unit), watchdog_(watchdog), prefetcher_(prefetcher) {}

InstructionExecutor::~InstructionExecutor() = default;

void InstructionExecutor::start_instruction(Instruction& instruction) {
    core_.get_observers().notify_start(instruction);
}

void InstructionExecutor::execute_recorded_ops(std::span<const RegisterOp> ops, std::span<const uint64_t> scalars,
                                               Trace& trace) {
    try {
        core_.get_vector_unit().execute_ops(ops, {scalars, core_.get_vector_control()}, trace);
    } catch (const Unsupported& error) {
        core_.abort_unsupported(error.what());
    }
}

void InstructionExecutor::execute_instruction(Instruction& instruction) {
    if (auto* copy = std::get_if<Copy>(&instruction.action)) {
        if (copy->transfer.offset_bytes != 0) {
            read_offsets(copy->transfer, core_.get_ub(), instruction.trace);
            add_footprint(copy->transfer, copy->route, instruction.footprint_storage);
        }
        execute_transfer(copy->transfer, copy->route,
                         [this](MemorySpace space, AccessMode mode, uint64_t address, uint64_t byte_count) {
                             return core_.translate_address(space, mode, address, byte_count);
                         });
        if (const UbPoisoner* const poisoner = core_.get_launch().ub_poisoner)
            poisoner->poison_copy_padding(copy->transfer, instruction.stack->site, core_.get_ub());
        const auto& accesses = instruction.footprint->accesses;
        if (const auto gm_access = std::ranges::find(accesses, MemorySpace::GM, &Access::space);
            gm_access != accesses.end())
            prefetcher_.record_copy(instruction.stack, *gm_access);
    } else if (const auto* call = instruction.get_if<VectorCall>()) {
        const auto ops = call->program->get_ops().subspan(call->executed_op_count);
        const VectorUnit::Arguments arguments{instruction.scalars, call->control};
        const Schedule& schedule = core_.get_launch().schedule;
        VectorUnit& unit = core_.get_vector_unit();
        if (schedule.targets_instruction(Schedule::kOvertake, core_.get_block(), instruction.seq))
            execute_reordered_ops(unit, core_.get_ub(), ops, schedule.earlier_op - call->executed_op_count,
                                  schedule.later_op - call->executed_op_count, arguments, instruction.trace);
        else if (call->executed_op_count > 0) unit.execute_ops(ops, arguments, instruction.trace);
        else unit.execute_ops(ops, get_or_build_plan(*call, unit), arguments, instruction.trace, prefetcher_);
        unit.finish_call();
        instruction.footprint = &call->program->get_footprint(instruction.trace);
    } else if (instruction.get_if<SimtCall>() != nullptr) {
        simt_unit_ = std::make_unique<SimtUnit>(core_, scalar_unit_, watchdog_, instruction);
        simt_unit_->run_simt_function();
        simt_unit_.reset();
    }
}

void InstructionExecutor::complete_instruction(Instruction& instruction) {
    try {
        execute_instruction(instruction);
    } catch (const Unsupported& error) {
        davsim_context.site = instruction.stack->site;
        core_.abort_unsupported(error.what());
    }
    core_.get_observers().notify_completion(instruction);
    watchdog_.handle_completion(instruction);
    pool_.release_instruction(instruction);
}

}  // namespace davsim::machine
