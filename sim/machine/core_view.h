// All that an observer may see of a core. It cannot change the core's state, its UB or its registers.
#pragma once

#include "sim/machine/core/call_notes.h"
#include "sim/machine/core/core_context.h"
#include "sim/machine/core/instruction_issuer.h"
#include "sim/machine/core/pipes.h"
#include "sim/machine/memory/buffers.h"
#include "sim/machine/scalar_faults.h"
#include "sim/machine/sync/gm_flag_sync.h"

namespace davsim::machine {

class CoreView {
public:
    using State = CoreContext::State;

    CoreView(const CoreContext& context, const InstructionIssuer& issuer, const Pipes& core_pipes,
             const UbBufferTable& buffer_table, const QueueTable& queue_table, const GmFlagSync& gm_flags,
             const std::vector<ScalarFault>& faults, const CallNotes& notes)
        : registers(context.registers),
          pipes(core_pipes),
          buffers(buffer_table),
          queues(queue_table),
          gm_flag_sync(gm_flags),
          scalar_faults(faults),
          call_notes(notes),
          context_(context),
          issuer_(issuer),
          ub_(context.get_ub().as_const()),
          block_(context.get_block()) {}

    const Launch& get_launch() const { return context_.get_launch(); }
    uint32_t get_block() const { return block_; }
    CoreKind get_kind() const { return context_.get_kind(); }
    State get_state() const { return context_.get_state(); }
    /// Whether the kernel function has returned. After that, the core only drains its pipes.
    bool has_returned() const { return context_.has_returned(); }
    /// Returns the kernel's call stack at its last yield.
    const CallStack* get_last_stack() const { return context_.get_last_stack(); }
    uint32_t get_issued_count() const { return issuer_.get_issued_count(); }
    ConstUnifiedBuffer get_ub() const { return ub_; }
    const VectorUnit& get_vector_unit() const { return context_.get_vector_unit(); }
    /// The result is not const, because checkers keep shadow state in it. Observers must not write its data.
    Allocation* find_nearest_allocation(uint64_t address) const { return context_.find_nearest_allocation(address); }

    const ControlRegisters& registers;
    const Pipes& pipes;
    const UbBufferTable& buffers;
    const QueueTable& queues;
    const GmFlagSync& gm_flag_sync;
    const std::vector<ScalarFault>& scalar_faults;
    const CallNotes& call_notes;

private:
    const CoreContext& context_;
    const InstructionIssuer& issuer_;
    ConstUnifiedBuffer ub_;
    uint32_t block_;
};

}  // namespace davsim::machine
