#include "sim/machine/core/vector_function_recorder.h"

#include <algorithm>

#include "davsim/hooks.h"
#include "sim/machine/core/core_context.h"
#include "sim/machine/core/instruction_executor.h"
#include "sim/machine/core/instruction_issuer.h"
#include "sim/machine/core/scalar_unit.h"
#include "sim/machine/core/watchdog.h"

namespace davsim::machine {
namespace {

/// This many instructions take over 10 ms on the chip, in a function that processes at most one UB of data.
constexpr size_t kMaxOpCount = 1U << 24U;

}  // namespace

void VectorFunctionRecorder::reject_unscoped_accesses() const {
    if (std::ranges::any_of(get_recorded_ops(),
                            [](const RegisterOp& op) { return accesses_memory(op.get_dataflow_kind()); })) {
        core_.abort_unsupported("a register load or store outside a vector function");
    }
}

void VectorFunctionRecorder::begin_function(bool is_tensor_call) {
    if (depth_++ > 0) return;
    reject_unscoped_accesses();
    scalar_unit_.clear_site_cache();
    std::ranges::fill(core_.registers.unaligned_register_counts, 0);
    is_tensor_call_ = is_tensor_call;
    davsim_context.instruction_buffer.site_mask = is_tensor_call ? 0 : ~0ULL;
    site_ = davsim_context.site;
    start_operation_count_ = davsim_context.operation_count;
}

void VectorFunctionRecorder::end_function() {
    if (--depth_ > 0) return;
    davsim_context.site = site_;
    // Scalar code inside the function runs on V's own scalar unit.
    issuer_.exclude_operations(davsim_context.operation_count - start_operation_count_);
    ProgramCache::Program program =
        core_.get_program_cache().intern_program(get_recorded_ops(), std::exchange(is_tensor_call_, false));
    issued_scalars_.assign(scalars_.data(), scalars_.data() + davsim_context.instruction_buffer.scalar_count);
    davsim_context.instruction_buffer = make_empty_buffer();
    issuer_.issue_vector_call(std::move(program), issued_scalars_, &trace_, std::exchange(executed_op_count_, 0));
}

void VectorFunctionRecorder::record_scalar_access(uint64_t pointer, uint32_t byte_count, bool is_write,
                                                  const SourceLocation* site) {
    davsim_context.site = site;
    davsim_record_effect({is_write ? Opcode::ScalarStore : Opcode::ScalarLoad, DType::U8, 0, 0, byte_count},
                         kNoRegister, kNoRegister, kFullMask, pointer);
    execute_pending_ops();
}

uint32_t VectorFunctionRecorder::count_lanes(RegisterId mask, uint32_t width) {
    if (mask >= kFirstWritable) execute_pending_ops();
    const uint8_t* const bits = core_.get_vector_unit().read_register(mask);
    uint32_t count = 0;
    for (uint32_t offset = 0; offset < kVectorBytes; offset += width) count += bits[offset] & 1U;
    return count;
}

void VectorFunctionRecorder::execute_pending_ops() {
    issuer_.wait_until_empty(Pipe::V);
    executor_.execute_recorded_ops(get_recorded_ops().subspan(executed_op_count_), scalars_, trace_);
    executed_op_count_ = get_recorded_ops().size();
}

InstructionBuffer VectorFunctionRecorder::make_buffer_view(size_t op_count, uint64_t scalar_count) {
    static_assert(sizeof(RegisterOp) == 4 * sizeof(uint64_t),
                  "RegisterOp must match the layout that davsim_record_instruction writes");
    scalars_.resize(std::max(scalars_.size(), scalar_count + ops_.size() - op_count));
    return {reinterpret_cast<uint64_t*>(ops_.data() + op_count), reinterpret_cast<uint64_t*>(ops_.data() + ops_.size()),
            scalars_.data(), scalar_count, is_tensor_call_ ? 0 : ~0ULL};
}

uint64_t VectorFunctionRecorder::add_scalars(std::span<const uint64_t> values) {
    const uint64_t first = davsim_context.instruction_buffer.scalar_count;
    davsim_context.instruction_buffer = make_buffer_view(get_recorded_ops().size(), first + values.size());
    std::ranges::copy(values, &scalars_[first]);
    return first;
}

RegisterId VectorFunctionRecorder::grow_instruction_buffer(bool needs_register) {
    const size_t count = get_recorded_ops().size();
    if (count == kMaxOpCount) {
        watchdog_.stop_with_timeout(make_message<rule::kTimeoutVectorFunction>());
    }
    if (count == ops_.size()) {
        ops_.resize(2 * count);
        davsim_context.instruction_buffer = make_buffer_view(count, davsim_context.instruction_buffer.scalar_count);
    }
    RegisterOp& last = ops_[count - 1];
    if (!needs_register) return last.dst;
    if (free_register_count_ == 0 && next_register_ == kRegisterCount)
        core_.abort_unsupported("more live vector registers than the simulated register file holds");
    last.flags |= Operation::kNewDestination;
    return last.dst = free_register_count_ == 0 ? next_register_++ : free_registers_[--free_register_count_];
}

}  // namespace davsim::machine
