// Records the register instructions of the vector function that the kernel is executing.
#pragma once

#include <span>

#include "isa/register_op.h"

namespace davsim::machine {

class CoreContext;
class InstructionExecutor;
class InstructionIssuer;
class ScalarUnit;
class Watchdog;

class VectorFunctionRecorder {
public:
    VectorFunctionRecorder(CoreContext& core, InstructionIssuer& issuer, InstructionExecutor& executor,
                           ScalarUnit& scalar_unit, Watchdog& watchdog)
        : core_(core), issuer_(issuer), executor_(executor), scalar_unit_(scalar_unit), watchdog_(watchdog) {}

    /// Nested functions are merged into the outermost one, which becomes one V instruction.
    void begin_function(bool is_tensor_call);
    void end_function();
    /// Reports memory instructions that were recorded outside any vector function as unsupported.
    void reject_unscoped_accesses() const;
    bool is_active() const { return depth_ > 0; }

    /// Returns the initial instruction buffer of the core's context. Kernel code writes to it directly.
    InstructionBuffer make_empty_buffer() { return make_buffer_view(0, 0); }
    /// Implements `davsim_grow_instruction_buffer`.
    RegisterId grow_instruction_buffer(bool needs_register);

    uint64_t add_scalars(std::span<const uint64_t> values);
    void release_register(RegisterId id) { free_registers_[free_register_count_++ % free_registers_.size()] = id; }

    /// A raw UB access must see the function's earlier stores, so this executes all instructions recorded so far.
    void record_scalar_access(uint64_t pointer, uint32_t byte_count, bool is_write, const SourceLocation* site);

    /// Executes the recorded instructions unless `mask` is a constant, because scalar code needs the count immediately.
    uint32_t count_lanes(RegisterId mask, uint32_t width);

private:
    static constexpr size_t kInitialCapacity = 256;

    void execute_pending_ops();
    std::span<const RegisterOp> get_recorded_ops() const {
        return {ops_.data(), reinterpret_cast<const RegisterOp*>(davsim_context.instruction_buffer.next)};
    }
    /// Returns an instruction buffer that points into `ops_` and `scalars_`, which may have been reallocated.
    InstructionBuffer make_buffer_view(size_t op_count, uint64_t scalar_count);

    CoreContext& core_;
    InstructionIssuer& issuer_;
    InstructionExecutor& executor_;
    ScalarUnit& scalar_unit_;
    Watchdog& watchdog_;
    std::vector<RegisterOp> ops_{kInitialCapacity};
    /// Has one free element for each free element of `ops_`.
    std::vector<uint64_t> scalars_;
    std::vector<uint64_t> issued_scalars_;
    Trace trace_;
    size_t executed_op_count_ = 0;

    uint32_t depth_ = 0;
    bool is_tensor_call_ = false;
    const SourceLocation* site_ = nullptr;
    uint64_t start_operation_count_ = 0;

    std::array<RegisterId, kRegisterCount> free_registers_{};
    size_t free_register_count_ = 0;
    RegisterId next_register_ = kFirstAllocated;
};

}  // namespace davsim::machine
