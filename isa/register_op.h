// One recorded register instruction, and the properties that the executor and the liveness analysis share.
#pragma once

#include <cstring>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "davsim/abi.h"
#include "isa/byte_set.h"
#include "isa/opcodes.h"

namespace davsim {

struct RegisterOp : Operation {
    RegisterId dst;
    RegisterId a;
    RegisterId b;
    RegisterId mask;
    /// A UB address, or an index into the call's scalars. Scalar values are stored separately so that tiles share one
    /// program.
    uint64_t operand;
    const SourceLocation* site;  ///< null inside a tensor call

    DataflowKind get_dataflow_kind() const { return get_opcode_info(code).dataflow_kind; }
    uint32_t get_width() const { return get_element_size(type); }
    bool has_flag(Flag flag) const { return (flags & flag) != 0; }
    Shuffle get_shuffle() const { return static_cast<Shuffle>(variant); }
    DType get_cast_source_type() const { return static_cast<DType>(detail & 0xffU); }
    uint32_t get_cast_layout() const { return detail >> 8U; }
    bool reads_destination() const {
        return !has_flag(kNewDestination) && (has_flag(kMerging) || get_dataflow_kind() == DataflowKind::Accumulate);
    }
    bool has_indices() const {
        return code == Opcode::Gather || code == Opcode::GatherBlocks || code == Opcode::Scatter ||
               code == Opcode::Lookup;
    }
    /// Returns the number of words that this instruction appends to a Trace.
    uint32_t get_trace_word_count() const {
        return ((mask >= kFirstWritable ? sizeof(ByteSet) : 0) + (has_indices() ? kVectorBytes : 0)) / sizeof(uint64_t);
    }
};
static_assert(std::has_unique_object_representations_v<RegisterOp>, "programs are compared as bytes");

/// The masks and indices that are known only at execution, in program order. For each instruction it holds the mask,
/// unless that is a constant, and then the index register.
using Trace = std::vector<uint64_t>;

/// Returns the number of register bytes that a store of this `kind` packs into one byte of UB.
constexpr uint32_t get_store_ratio(Shuffle kind) {
    if (kind == Shuffle::NarrowLow) return 2;
    return kind == Shuffle::Narrow4 ? 4 : 1;
}

constexpr uint32_t get_group_bytes(Group group, uint32_t width) {
    if (group == Group::Pair) return 2 * width;
    return group == Group::Block ? kBlockBytes : kVectorBytes;
}

/// Returns the register bytes that the gather or scatter `op` transfers under `mask`.
inline ByteSet compute_moved_bytes(const RegisterOp& op, const ByteSet& mask) {
    const ByteSet lanes = mask.expand_selected_lanes(op.get_width());
    if (op.code == Opcode::LoadBlocks) return lanes.expand_to_lanes(kBlockBytes);
    if (op.code == Opcode::StoreBlocks) return lanes & ~ByteSet::make_prefix(op.variant);
    if (op.code != Opcode::GatherBlocks) return lanes;
    ByteSet blocks;
    for (uint32_t block = 0; block < 8; ++block) {
        if (mask.test(4 * block)) blocks |= ByteSet::make_range(block * kBlockBytes, kBlockBytes);
    }
    return blocks;
}

/// Calls `visit(offset in the result, offset in the source)` for each lane that a permutation copies.
template <typename Visit>
void for_each_move(const RegisterOp& op, const ByteSet& mask, const uint8_t* indices, Visit visit) {
    const uint32_t width = op.get_width();
    for (uint32_t offset = 0, kept_count = 0; offset < kVectorBytes; offset += width) {
        // Indices wrap around, so the low byte is sufficient.
        if (op.code == Opcode::Lookup) visit(offset, indices[offset] * width % kVectorBytes);
        else if (mask.test(offset)) visit(width * kept_count++, offset);
    }
}

inline bool is_element_gather_scatter(const RegisterOp& op) {
    return op.code == Opcode::Gather || op.code == Opcode::Scatter;
}

/// The byte offset from the base address of each lane of an element gather or scatter, ignoring the mask.
struct LaneOffsets : std::array<int32_t, kVectorBytes> {
    LaneOffsets(const RegisterOp& op, const uint8_t* indices)
        : lane_count(kVectorBytes >> std::countr_zero(op.get_width())) {
        const auto scale_indices = [&, count = lane_count, step = op.detail & 0xffU](const auto* index) {
            for (size_t lane = 0; lane < count; ++lane) data()[lane] = static_cast<int32_t>(index[lane] * step);
        };
        if (op.variant == 2) scale_indices(reinterpret_cast<const uint16_t*>(indices));
        else if (op.variant == 4) scale_indices(reinterpret_cast<const uint32_t*>(indices));
        else scale_indices(reinterpret_cast<const uint64_t*>(indices));
    }

    /// Compacts the array to the offsets of the lanes in `selected`, and returns them.
    std::span<const int32_t> filter_lanes(const ByteSet& selected, uint32_t width) {
        if (selected == ByteSet::make_full()) return {data(), lane_count};
        size_t kept_count = 0;
        for (uint32_t lane = 0; lane < lane_count; ++lane) {
            data()[kept_count] = data()[lane];
            kept_count += selected.test(lane * width) ? 1 : 0;
        }
        return {data(), kept_count};
    }

    uint32_t lane_count;
};

/// Calls `visit(offset in the register, byte count, UB address)` for each contiguous segment of a gather or scatter
/// within `selected`.
template <typename Visit>
void for_each_segment(const RegisterOp& op, const ByteSet& selected, const uint8_t* indices, Visit visit) {
    if (is_element_gather_scatter(op)) {
        const LaneOffsets offsets(op, indices);
        for (uint32_t lane = 0, offset = 0; lane < offsets.lane_count; ++lane, offset += op.get_width()) {
            if (selected.test(offset)) visit(offset, op.detail >> 8U, op.operand + offsets[lane]);
        }
        return;
    }
    const auto* const offsets = reinterpret_cast<const uint32_t*>(indices);
    for (uint32_t block = 0; block < 8; ++block) {
        const uint32_t begin = block * kBlockBytes;
        const uint64_t address =
            op.operand + static_cast<int32_t>(op.code == Opcode::GatherBlocks ? offsets[block] : begin * op.detail);
        (selected & ByteSet::make_range(begin, kBlockBytes)).for_each_run([&](uint32_t offset, uint32_t byte_count) {
            visit(offset, byte_count, address + offset - begin);
        });
    }
}

}  // namespace davsim
