#include "sim/machine/sync/sync_patcher.h"

#include "sim/machine/core/core_context.h"
#include "sim/machine/sync/synchronizer.h"

namespace davsim::machine {

bool is_same_location(const SourceLocation* a, const SourceLocation* b) {
    if (a == b) return true;
    return a != nullptr && b != nullptr && a->line == b->line && a->column == b->column &&
           std::string_view(a->file) == b->file;
}

void SyncPatcher::apply_insertion(const SyncInsertion& insertion) {
    // The inserted instructions must not be patched recursively.
    is_active_ = false;
    if (insertion.kind == SyncInsertion::kFlag) sync_.sync_pipes(insertion.from, insertion.to);
    else if (insertion.kind == SyncInsertion::kPipeBarrier) sync_.issue_barrier(insertion.from);
    else sync_.sync_all_blocks();
    is_active_ = true;
}

void SyncPatcher::apply_due_insertions(Pipe pipe, const SourceLocation* site) {
    for (size_t i = 0; i < states_.size(); ++i) {
        const SyncInsertion& insertion = patches_.insertions[i];
        InsertionState& state = states_[i];
        const bool is_at_insertion_point = pipe == insertion.to && is_same_location(site, insertion.before);
        bool is_due = false;
        switch (insertion.kind) {
            case SyncInsertion::kFlag:
            case SyncInsertion::kPipeBarrier: is_due = is_at_insertion_point && state.is_armed; break;
            case SyncInsertion::kSyncAllOnce: is_due = is_at_insertion_point && !state.was_applied; break;
            case SyncInsertion::kSyncAllBefore: is_due = is_at_insertion_point; break;
            case SyncInsertion::kSyncAllAfter: is_due = state.is_armed; break;
            case SyncInsertion::kMemoryBarrier: break;
        }
        if (is_due) {
            apply_insertion(insertion);
            state = {.is_armed = false, .was_applied = true};
        }
        if (pipe == insertion.from && is_same_location(site, insertion.after)) state.is_armed = true;
    }
}

void SyncPatcher::patch_memory_barriers(VectorCall& call) {
    if (call.program->is_tensor_call()) return;
    const auto original = call.program->get_ops();
    std::vector<RegisterOp> ops;
    size_t executed_op_count = 0;
    for (const RegisterOp& op : original) {
        for (const SyncInsertion& insertion : patches_.insertions) {
            // One API call may record several instructions. The barrier precedes all of them.
            if (insertion.kind == SyncInsertion::kMemoryBarrier && accesses_memory(op.get_dataflow_kind()) &&
                is_same_location(op.site, insertion.before) && !op.has_flag(Operation::kPaired))
                ops.push_back({insertion.memory_barrier, kNoRegister, kNoRegister, kNoRegister, kFullMask, 0, op.site});
        }
        const auto matches_op_site = [&](const SourceLocation* site) { return is_same_location(site, op.site); };
        if (op.get_dataflow_kind() != DataflowKind::Barrier ||
            std::ranges::none_of(patches_.omitted_barriers, matches_op_site))
            ops.push_back(op);
        if (&op < original.data() + call.executed_op_count) executed_op_count = ops.size();
    }
    call.executed_op_count = executed_op_count;
    call.program = core_.get_program_cache().intern_program(ops, false);
}

bool SyncPatcher::is_omitted() const {
    return std::ranges::find(patches_.omitted_calls, core_.capture_call_stack()) != patches_.omitted_calls.end();
}

void SyncPatcher::handle_kernel_return() {
    for (size_t i = 0; i < states_.size(); ++i) {
        const SyncInsertion& insertion = patches_.insertions[i];
        if ((insertion.kind == SyncInsertion::kSyncAllOnce && !states_[i].was_applied) ||
            (insertion.kind == SyncInsertion::kSyncAllAfter && states_[i].is_armed))
            apply_insertion(insertion);
    }
    is_active_ = false;
}

}  // namespace davsim::machine
