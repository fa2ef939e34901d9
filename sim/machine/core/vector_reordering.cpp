#include "sim/machine/core/vector_reordering.h"

namespace davsim::machine {
namespace {

using Bytes = std::vector<uint8_t>;
/// Pairs of a UB offset and a byte value.
using Patch = std::vector<std::pair<uint32_t, uint8_t>>;

bool is_store(const RegisterOp& op) {
    return op.get_dataflow_kind() == DataflowKind::Store || op.get_dataflow_kind() == DataflowKind::Scatter;
}

/// Swaps the values in `patch` with the corresponding bytes of `ub`.
void swap_patch(UnifiedBuffer ub, Patch& patch) {
    for (auto& [offset, value] : patch) std::swap(ub.data[offset], value);
}

/// Returns the bytes that `store` would write now: those whose result is independent of the previous UB contents.
Patch compute_store_patch(VectorUnit& unit, UnifiedBuffer ub, const RegisterOp& store,
                          VectorUnit::Arguments arguments) {
    const Bytes before(ub.data, ub.data + ub.size);
    Trace unused_trace;
    unit.execute_ops({&store, 1}, arguments, unused_trace);
    const Bytes after(ub.data, ub.data + ub.size);
    std::ranges::transform(after, ub.data, [](uint8_t byte) { return static_cast<uint8_t>(~byte); });
    unit.execute_ops({&store, 1}, arguments, unused_trace);
    Patch patch;
    for (uint32_t offset = 0; offset < ub.size; ++offset) {
        if (ub.data[offset] == after[offset]) patch.emplace_back(offset, after[offset]);
    }
    std::ranges::copy(before, ub.data);
    return patch;
}

}  // namespace

void execute_reordered_ops(VectorUnit& unit, UnifiedBuffer ub, std::span<const RegisterOp> ops, size_t earlier,
                           size_t later, VectorUnit::Arguments arguments, Trace& trace) {
    const auto execute_range = [&](size_t begin, size_t end) {
        unit.execute_ops(ops.subspan(begin, end - begin), arguments, trace);
    };
    const auto load_with_patch = [&](Patch& patch, size_t load) {
        swap_patch(ub, patch);
        execute_range(load, load + 1);
        swap_patch(ub, patch);
    };
    // A scalar access, and all instructions before it, already executed during recording.
    if (earlier >= later || later >= ops.size()) return execute_range(0, ops.size());
    if (!is_store(ops[earlier])) {
        // The store does not depend on the load, so a trial run determines its bytes.
        const Bytes before(ub.data, ub.data + ub.size);
        Trace unused_trace;
        unit.execute_ops(ops.first(later), arguments, unused_trace);
        Patch stored = is_store(ops[later]) ? compute_store_patch(unit, ub, ops[later], arguments) : Patch{};
        std::ranges::copy(before, ub.data);
        execute_range(0, earlier);
        load_with_patch(stored, earlier);
        return execute_range(earlier + 1, ops.size());
    }
    execute_range(0, earlier);
    Patch patch = compute_store_patch(unit, ub, ops[earlier], arguments);
    const auto capture_contents = [&] {
        for (auto& [offset, value] : patch) value = ub.data[offset];
    };
    capture_contents();
    execute_range(earlier, later);
    if (is_store(ops[later])) {
        capture_contents();
        execute_range(later, later + 1);
        swap_patch(ub, patch);
    } else {
        load_with_patch(patch, later);
    }
    execute_range(later + 1, ops.size());
}

}  // namespace davsim::machine
