#include "sim/timing/banks.h"

#include <algorithm>
#include <array>

#include "isa/constant_masks.h"
#include "isa/liveness.h"

namespace davsim::timing {
namespace {

constexpr uint32_t kBankGroupCount = kVectorBytes / kBlockBytes;
constexpr uint32_t kSubBankBytes = 8;
constexpr uint32_t kSubBankCount = kVectorBytes / kSubBankBytes;

/// Each sub-bank serves one row per pass. Consecutive accesses to the same row are merged.
uint32_t count_passes(const RegisterOp& op, const ByteSet& mask, const uint8_t* indices) {
    std::array<uint32_t, kSubBankCount> last_row{};
    std::array<uint8_t, kSubBankCount> row_counts{};
    const auto count_access = [&](uint32_t address) {
        const uint32_t row = address / kBlockBytes + 1;
        const uint32_t sub_bank = address / kSubBankBytes % kSubBankCount;
        row_counts[sub_bank] += std::exchange(last_row[sub_bank], row) != row ? 1 : 0;
    };
    if (is_element_gather_scatter(op)) {
        LaneOffsets offsets(op, indices);
        const uint32_t base = get_ub_offset(op.operand);
        for (const int32_t offset : offsets.filter_lanes(compute_moved_bytes(op, mask), op.get_width()))
            count_access(base + offset);
    } else {
        for_each_segment(
            op, compute_moved_bytes(op, mask), indices,
            [&](uint32_t /*offset*/, uint32_t /*bytes*/, uint64_t pointer) { count_access(get_ub_offset(pointer)); });
    }
    return std::ranges::max(row_counts);
}

}  // namespace

BankUsage compute_bank_usage(const RegisterOp& op, uint32_t banks_per_group) {
    if (op.has_indices()) return {.bank_mask = ~0U};
    const bool is_strided =
        op.get_dataflow_kind() == DataflowKind::Gather || op.get_dataflow_kind() == DataflowKind::Scatter;
    const bool is_narrow = !is_strided && (op.get_dataflow_kind() == DataflowKind::ScalarAccess ||
                                           op.get_shuffle() == Shuffle::First || op.get_shuffle() == Shuffle::Block);
    BankUsage usage;
    for (uint32_t i = 0; i < (is_narrow ? 1 : kBankGroupCount); ++i) {
        const uint32_t block = get_ub_offset(op.operand) / kBlockBytes + i * (is_strided ? op.detail : 1);
        usage.bank_mask |= 1U << block % (kBankGroupCount * banks_per_group);
    }
    if (is_strided)
        usage.pass_count =
            count_passes(op, get_constant_masks().bits[op.mask < kFirstWritable ? op.mask : kFullMask], nullptr);
    return usage;
}

uint32_t count_index_conflicts(std::span<const RegisterOp> ops, const Trace& trace, uint32_t min_pass_count) {
    uint32_t total = 0;
    const uint64_t* next = trace.data();
    for (const RegisterOp& op : ops) {
        const auto [mask, indices] = read_trace(op, next);
        if (indices != nullptr && accesses_memory(op.get_dataflow_kind()))
            total += std::max(min_pass_count, count_passes(op, mask, indices)) - min_pass_count;
    }
    return total;
}

}  // namespace davsim::timing
