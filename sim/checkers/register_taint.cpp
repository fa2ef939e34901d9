#include "sim/checkers/register_taint.h"

#include "isa/constant_masks.h"
#include "isa/lanes/shuffle_source.h"
#include "isa/liveness.h"

namespace davsim::checkers {
namespace {

bool is_bitwise(Opcode code) {
    return code == Opcode::And || code == Opcode::Or || code == Opcode::Xor || code == Opcode::Not;
}

/// An absent source and an unwritten register have the same ID, so only the opcode distinguishes them.
bool is_binary(const RegisterOp& op) {
    return op.get_dataflow_kind() != DataflowKind::Lanewise || get_opcode_info(op.code).source_count == 2;
}

bool reads_a(const RegisterOp& op) { return !op.has_flag(Operation::kScalar) || is_binary(op); }
bool reads_b(const RegisterOp& op) { return !op.has_flag(Operation::kScalar) && is_binary(op); }

Taint expand_taint_to_lanes(const Taint& taint, uint32_t width) {
    return taint.bytes.any() ? Taint{taint.bytes.expand_to_lanes(width), taint.origin} : taint;
}

Taint rescale_taint(const Taint& taint, uint32_t from, uint32_t to) {
    return from == to && from == 1 ? taint : Taint{rescale_bytes(taint.bytes, from, to), taint.origin};
}

Taint shuffle_taint(Shuffle kind, uint32_t width, const Taint& a, const Taint& b) {
    if (kind == Shuffle::Copy) return a;
    if (!a.bytes.any() && !b.bytes.any()) return {};
    // Loops repeat the same query, so the last result is cached.
    struct CacheEntry {
        std::array<ByteSet, 2> sources;
        std::array<ByteSet, 2> results;
    };
    thread_local CacheEntry cache[kShuffleCount][4];
    CacheEntry& entry = cache[static_cast<size_t>(kind)][std::countr_zero(width)];
    if (const std::array sources = {a.bytes, b.bytes}; entry.sources != sources) {
        entry = {sources, {}};
        for (uint32_t offset = 0; offset < kVectorBytes; ++offset) {
            const int from = get_shuffle_source(kind, width, offset);
            if (from >= 0 && sources[from / kVectorBytes].test(from % kVectorBytes))
                entry.results[from / kVectorBytes].set(offset);
        }
    }
    return Taint{entry.results[0], a.origin} | Taint{entry.results[1], b.origin};
}

bool depends_on_destination(const RegisterOp& op) {
    return op.has_flag(Operation::kMerging) || op.get_dataflow_kind() == DataflowKind::Accumulate;
}

bool has_unwritten_source(const RegisterOp& op) {
    const DataflowKind form = op.get_dataflow_kind();
    if (op.has_flag(Operation::kNewDestination) && depends_on_destination(op)) return true;
    if (form <= DataflowKind::Select)
        return (op.a == kNoRegister && reads_a(op)) || (op.b == kNoRegister && reads_b(op));
    return op.a == kNoRegister &&
           (form <= DataflowKind::Permute || form == DataflowKind::Store || form == DataflowKind::Scatter);
}

}  // namespace

bool reads_unwritten_register(std::span<const RegisterOp> ops) {
    return std::ranges::any_of(ops, has_unwritten_source);
}

void RegisterTaintTracker::propagate_function(const Instruction& instruction, std::span<const RegisterOp> ops) {
    registers_.resize(1);
    const uint64_t* trace = instruction.trace.data();
    for (const RegisterOp& op : ops) {
        const TraceEntry trace_entry = read_trace(op, trace);
        instruction_info_ = InstructionInfo::from_instruction(instruction, op.site);
        if (has_clean_result(op)) set_taint(op, {});
        else propagate_op(op, trace_entry.mask, trace_entry.indices);
    }
}

bool RegisterTaintTracker::has_clean_result(const RegisterOp& op) const {
    const auto is_tainted = [&](RegisterId id) {
        const size_t index = size_t{id} - kFirstWritable;
        return index < registers_.size() && registers_[index].bytes.any();
    };
    return !accesses_memory(op.get_dataflow_kind()) && !is_tainted(op.a) && !is_tainted(op.b) && !is_tainted(op.mask) &&
           !(depends_on_destination(op) && is_tainted(op.dst)) && !has_unwritten_source(op);
}

Taint RegisterTaintTracker::get_taint(RegisterId id) const {
    const size_t index = size_t{id} - kFirstWritable;
    return index < registers_.size() ? registers_[index] : Taint{};
}

Taint RegisterTaintTracker::read_source_taint(RegisterId id) {
    return id == kNoRegister
               ? Taint{ByteSet::make_full(), ub_.intern_ub_origin(TaintOrigin::kRegister, instruction_info_, 0)}
               : get_taint(id);
}

void RegisterTaintTracker::set_taint(const RegisterOp& op, const Taint& taint) {
    if (op.dst < kFirstWritable) return;
    const size_t index = op.dst - kFirstWritable;
    if (index >= registers_.size()) registers_.resize(index + 1);
    registers_[index] = taint;
}

void RegisterTaintTracker::set_masked_taint(const RegisterOp& op, const Taint& result, const ByteSet& selected,
                                            uint32_t width) {
    Taint taint = (result & selected) | expand_taint_to_lanes(get_taint(op.mask), width);
    if (op.has_flag(Operation::kMerging)) taint = taint | (read_destination_taint(op) & ~selected);
    set_taint(op, taint);
}

Taint RegisterTaintTracker::compute_lanewise_taint(const RegisterOp& op) {
    if (op.code == Opcode::Xor && op.a == op.b && reads_b(op)) return {};
    Taint taint = reads_a(op) ? read_source_taint(op.a) : Taint{};
    taint = taint | (reads_b(op) ? read_source_taint(op.b) : get_taint(op.b));
    if (op.get_dataflow_kind() == DataflowKind::Accumulate) taint = taint | read_destination_taint(op);
    if (!is_bitwise(op.code)) return expand_taint_to_lanes(taint, op.get_width());
    for (const RegisterId id : {op.a, op.b}) {
        if (id == kNoRegister || id >= kFirstWritable) continue;
        if (op.code == Opcode::And) taint = taint & get_constant_masks().bits[id];
        if (op.code == Opcode::Or) taint = taint & ~get_constant_masks().bits[id];
    }
    return taint;
}

Taint RegisterTaintTracker::compute_shuffle_taint(const RegisterOp& op) {
    return shuffle_taint(op.get_shuffle(), op.get_width(), read_source_taint(op.a),
                         has_two_sources(op.get_shuffle()) ? read_source_taint(op.b) : Taint{});
}

void RegisterTaintTracker::propagate_cast(const RegisterOp& op, const ByteSet& mask) {
    const CastLanes lanes = compute_cast_lanes(op);
    if (op.get_cast_layout() == kDenseLayout)
        return set_taint(op, rescale_taint(read_source_taint(op.a), lanes.from, lanes.to));
    const ByteSet selected = mask.expand_selected_lanes(lanes.wide_width, lanes.mask_offset);
    set_masked_taint(
        op, expand_taint_to_lanes(read_source_taint(op.a) & lanes.sources & selected, lanes.wide_width) & lanes.results,
        selected, lanes.wide_width);
}

Taint RegisterTaintTracker::compute_reduce_taint(const RegisterOp& op, const ByteSet& selected) {
    const uint32_t width = op.get_width();
    const Taint inputs = (read_source_taint(op.a) & selected) | (get_taint(op.mask) & ByteSet::make_full());
    if (!inputs.bytes.any()) return {};
    const bool is_sum = op.code == Opcode::ReduceSum;
    // A duplicate of an element cannot change a maximum or a minimum.
    if (!is_sum && ub_.get_origin(inputs.origin).cause == TaintOrigin::kFirstElement) return {};
    const uint32_t group = get_group_bytes(static_cast<Group>(op.variant), width);
    return rescale_taint(inputs, group, group == kVectorBytes && !is_sum ? 2 * width : width);
}

Taint RegisterTaintTracker::compute_count_taint(const RegisterOp& op, const ByteSet& selected) {
    const Taint inputs = (read_source_taint(op.a) & selected) | get_taint(op.mask);
    if (!inputs.bytes.any()) return {};
    return {op.code == Opcode::CountBefore ? ~ByteSet::make_prefix(inputs.bytes.find_next(0) + op.get_width())
                                           : ByteSet::make_full(),
            inputs.origin};
}

Taint RegisterTaintTracker::compute_permute_taint(const RegisterOp& op, const ByteSet& mask, const uint8_t* indices) {
    const uint32_t width = op.get_width();
    const Taint values = expand_taint_to_lanes(read_source_taint(op.a), width);
    const Taint selector_taint = expand_taint_to_lanes(get_taint(op.code == Opcode::Lookup ? op.b : op.mask), width);
    // After the first undefined mask lane, a squeeze moves every lane by an unknown distance.
    const uint32_t first_tainted_offset = op.code == Opcode::Squeeze ? selector_taint.bytes.find_next(0) : kVectorBytes;
    uint32_t defined_end = 0;
    Taint result{{}, values.origin};
    for_each_move(op, mask, indices, [&](uint32_t to, uint32_t from) {
        if (values.bytes.test(from)) result.bytes |= ByteSet::make_range(to, width);
        if (from < first_tainted_offset) defined_end = to + width;
    });
    return result |
           (first_tainted_offset == kVectorBytes ? selector_taint
                                                 : Taint{~ByteSet::make_prefix(defined_end), selector_taint.origin});
}

void RegisterTaintTracker::propagate_gather_scatter(const RegisterOp& op, const ByteSet& mask, const uint8_t* indices) {
    const ByteSet moved = compute_moved_bytes(op, mask);
    const Taint mask_taint = expand_taint_to_lanes(get_taint(op.mask), op.get_width());
    if (op.has_indices()) {
        const Taint index_taint = read_source_taint(op.b) & get_index_bytes(op, moved & ~mask_taint.bytes);
        if (index_taint.bytes.any()) report_(UseKind::Index, instruction_info_, index_taint.origin);
    }
    const bool is_scatter = op.get_dataflow_kind() == DataflowKind::Scatter;
    Taint taint = is_scatter ? (read_source_taint(op.a) & moved) | mask_taint : mask_taint;
    for_each_segment(op, moved, indices, [&](uint32_t offset, uint32_t byte_count, uint64_t address) {
        if (is_scatter)
            return ub_.write_taint(address - offset, ByteSet::make_range(offset, byte_count), taint, instruction_info_);
        const Taint segment_taint = ub_.read_taint(address, byte_count, instruction_info_);
        segment_taint.bytes.for_each_run([&](uint32_t from, uint32_t count) {
            taint = taint | Taint{ByteSet::make_range(offset + from, count), segment_taint.origin};
        });
    });
    set_taint(op, taint);
}

void RegisterTaintTracker::propagate_op(const RegisterOp& op, const ByteSet& mask, const uint8_t* indices) {
    const uint32_t width = op.get_width();
    const ByteSet selected = mask.expand_selected_lanes(width);
    switch (op.get_dataflow_kind()) {
        case DataflowKind::Lanewise:
        case DataflowKind::Accumulate:
        case DataflowKind::Compare: return set_masked_taint(op, compute_lanewise_taint(op), selected, width);
        case DataflowKind::Select:
            return set_taint(op, (read_source_taint(op.a) & selected) | (read_source_taint(op.b) & ~selected) |
                                     expand_taint_to_lanes(get_taint(op.mask), width));
        case DataflowKind::Cast: return propagate_cast(op, mask);
        case DataflowKind::Shuffle: return set_masked_taint(op, compute_shuffle_taint(op), selected, width);
        case DataflowKind::Reduce: return set_taint(op, compute_reduce_taint(op, selected));
        case DataflowKind::Count: return set_taint(op, compute_count_taint(op, selected));
        case DataflowKind::Permute: return set_taint(op, compute_permute_taint(op, mask, indices));
        case DataflowKind::MaskOfBits: {
            Taint bits = get_taint(op.a);
            ByteSet shifted_bits;
            (bits.bytes & ByteSet::make_range(op.detail, kBlockBytes / width))
                .for_each_run([&](uint32_t offset, uint32_t byte_count) {
                    shifted_bits |= ByteSet::make_range(offset - op.detail, byte_count);
                });
            return set_taint(op, rescale_taint({shifted_bits, bits.origin}, 1, 8 * width));
        }
        case DataflowKind::BitsOfMask: {
            // Each byte represents eight lanes. It takes the taint of the first, since a row's last byte often includes
            // padding lanes.
            const Taint lanes = get_taint(op.a);
            Taint bits{{}, lanes.origin};
            for (uint32_t offset = 0; offset < kBlockBytes / width; ++offset) {
                if (lanes.bytes.test(offset * 8 * width)) bits.bytes.set(offset);
            }
            return set_taint(op, bits);
        }
        case DataflowKind::Load: {
            const Taint low = ub_.read_taint(op.operand, kVectorBytes, instruction_info_);
            const Taint high = has_two_sources(op.get_shuffle())
                                   ? ub_.read_taint(op.operand + kVectorBytes, kVectorBytes, instruction_info_)
                                   : Taint{};
            return set_taint(op, shuffle_taint(op.get_shuffle(), width, low, high));
        }
        case DataflowKind::Store: {
            const uint32_t ratio = get_store_ratio(op.get_shuffle());
            const Taint mask_taint = rescale_taint(expand_taint_to_lanes(get_taint(op.mask), width), ratio, 1);
            const ByteSet written = ratio == 1 ? selected : rescale_bytes(selected, ratio, 1);
            return ub_.write_taint(op.operand, written | mask_taint.bytes,
                                   (compute_shuffle_taint(op) & written) | mask_taint, instruction_info_);
        }
        case DataflowKind::Gather:
        case DataflowKind::Scatter: return propagate_gather_scatter(op, mask, indices);
        case DataflowKind::ScalarAccess: {
            if (op.code == Opcode::ScalarStore) return ub_.mark_defined(op.operand, op.detail);
            const Taint taint = ub_.read_taint(op.operand, std::min(op.detail, kVectorBytes), instruction_info_);
            if (taint.bytes.any()) report_(UseKind::ScalarLoad, instruction_info_, taint.origin);
            return;
        }
        case DataflowKind::MaskOfScalars:
        case DataflowKind::Barrier: return set_taint(op, {});
    }
}

}  // namespace davsim::checkers
