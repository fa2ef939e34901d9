#include "tools/debugger/memory_state.h"

#include <algorithm>

#include "isa/liveness.h"
#include "sim/checkers/range_map.h"
#include "sim/support/errors.h"

namespace davsim::stepper {
namespace {

void mark_undefined_ranges(std::span<const UndefinedRange> undefined_ranges, const MemoryRegion& region, int64_t begin,
                           int64_t end, std::vector<TrackedByte>& bytes) {
    for (const UndefinedRange& range : undefined_ranges) {
        for (int64_t offset = std::max(begin, range.begin); offset < std::min(end, range.end); ++offset)
            bytes[offset - region.begin].state = TrackedByte::kUndefined;
    }
}

std::vector<TrackedByte> read_initial_bytes(const DebugPosition& position, const MemoryRegion& region) {
    const bool is_ub = region.space == MemorySpace::UB;
    const uint64_t first_offset = is_ub ? position.get_block().initial_ub_offset
                                        : position.get_launch().tensors[region.tensor_index].initial_data_offset;
    std::vector<TrackedByte> bytes(region.end - region.begin);
    for (int64_t offset = region.begin; TrackedByte& byte : bytes) {
        byte.state = is_ub ? TrackedByte::kUndefined : TrackedByte::kDefined;
        if (first_offset == kNotStored) byte.state = TrackedByte::kNotRecorded;
        else byte.value = position.get_launch().values.get()[first_offset + offset++];
    }
    if (!is_ub && first_offset != kNotStored)
        mark_undefined_ranges(position.get_launch().tensors[region.tensor_index].undefined_ranges, region, region.begin,
                              region.end, bytes);
    return bytes;
}

/// Reads `region` as the finished instructions left it, by searching the writes backward until each byte's last write
/// is found.
std::vector<TrackedByte> read_committed_bytes(const DebugPosition& position, const MemoryRegion& region) {
    std::vector<TrackedByte> bytes = read_initial_bytes(position, region);
    const uint8_t* const values = position.get_launch().values.get();
    checkers::RangeMap<bool> resolved;
    int64_t remaining_count = region.end - region.begin;
    const std::vector<InstructionRef>& writers = position.history.writers;
    for (auto writer = writers.rbegin(); writer != writers.rend() && remaining_count > 0; ++writer) {
        if (!position.is_finished(*writer) || (region.space == MemorySpace::UB && writer->block != position.block))
            continue;
        const Block& block = position.get_launch().blocks[writer->block];
        for (const RecordedAccess& access : block.get_accesses(position.get_launch()[*writer])) {
            for (uint32_t i = 0; i < access.count && (i > 0 || region.is_written_by(access)); ++i) {
                const auto apply_write = [&](int64_t begin, int64_t end, bool& is_resolved) {
                    if (std::exchange(is_resolved, true)) return;
                    remaining_count -= end - begin;
                    for (int64_t offset = begin; offset < end; ++offset) {
                        TrackedByte& byte =
                            bytes[offset - region.begin] = {0, TrackedByte::kDefined, *writer, access.location_index};
                        if (access.data_offset == kNotStored) byte.state = TrackedByte::kNotRecorded;
                        else
                            byte.value =
                                values[access.data_offset + i * access.bytes + (offset - access.get_run_offset(i))];
                    }
                    mark_undefined_ranges(std::span(block.undefined_ranges)
                                              .subspan(access.first_undefined_range, access.undefined_range_count),
                                          region, begin, end, bytes);
                };
                const int64_t begin = std::max(region.begin, access.get_run_offset(i));
                const int64_t end = std::min(region.end, access.get_run_offset(i) + access.bytes);
                if (begin < end) resolved.update(begin, end, apply_write);
            }
        }
    }
    return bytes;
}

}  // namespace

bool MemoryRegion::is_written_by(const RecordedAccess& access) const {
    if (access.mode == AccessMode::Read || access.space != space ||
        (space == MemorySpace::GM && access.memory_index != tensor_index))
        return false;
    if (access.get_end_offset() <= begin || access.get_begin_offset() >= end) return false;
    for (uint32_t i = 0; i < access.count; ++i) {
        if (access.get_run_offset(i) < end && access.get_run_offset(i) + access.bytes > begin) return true;
    }
    return false;
}

std::vector<TrackedByte> read_memory(const DebugPosition& position, const MemoryRegion& region) {
    std::vector<TrackedByte> bytes = read_committed_bytes(position, region);
    if (position.executed_op_count > 0 && region.space == MemorySpace::UB &&
        position.get_last_event().ref.block == position.block)
        VectorFunctionReplay(position).apply_stores(region, bytes);
    return bytes;
}

VectorFunctionReplay::VectorFunctionReplay(const DebugPosition& position)
    : position_{position.history, position.executed_event_count, position.executed_op_count,
                position.get_last_event().ref.block},
      original_(position.get_launch().ub_bytes),
      inverted_(position.get_launch().ub_bytes) {
    const std::span<const RegisterOp> ops = std::span(position.get_program()->ops).first(position.executed_op_count);
    if (std::ranges::count(ops, Opcode::ScalarStore, &RegisterOp::code) > 0)
        throw support::BadInput(
            "this function stores through a raw pointer, so its values are known only once it has finished");
    const std::vector<TrackedByte> ub =
        read_committed_bytes(position_, {MemorySpace::UB, kNone, 0, position.get_launch().ub_bytes});
    if (std::ranges::count(ub, TrackedByte::kNotRecorded, &TrackedByte::state) > 0)
        throw support::BadInput(
            "the values here were not recorded; select less with --cores or --launch to record them");
    for (size_t i = 0; i < ub.size(); ++i) {
        original_.memory[i] = ub[i].value;
        inverted_.memory[i] = ub[i].state == TrackedByte::kUndefined ? ~ub[i].value : ub[i].value;
    }
    const FunctionCall& call =
        position_.get_block().functions[position.get_launch()[position.get_last_event().ref].function];
    for (Execution* execution : {&original_, &inverted_}) {
        for (const SavedRegister& saved : call.registers) execution->unit.write_register(saved.id, saved.bytes.data());
        execution->unit.execute_ops(ops, {call.scalars, call.control}, execution->trace);
    }
}

std::vector<TrackedByte> VectorFunctionReplay::read_register(RegisterId id) const {
    std::vector<TrackedByte> bytes(kVectorBytes);
    for (uint32_t i = 0; i < kVectorBytes; ++i) {
        bytes[i].value = original_.unit.read_register(id)[i];
        bytes[i].state =
            bytes[i].value == inverted_.unit.read_register(id)[i] ? TrackedByte::kDefined : TrackedByte::kUndefined;
    }
    return bytes;
}

void VectorFunctionReplay::apply_stores(const MemoryRegion& region, std::vector<TrackedByte>& bytes) const {
    const Program& program = *position_.get_program();
    std::vector<bool> resolved(bytes.size());
    for_each_use(std::span(program.ops).first(position_.executed_op_count), &original_.trace,
                 [&](const RegisterOp& op, AccessMode mode, uint64_t address, uint32_t byte_count) {
                     if (mode == AccessMode::Read) return;
                     const int64_t end = std::min<int64_t>(region.end, int64_t{get_ub_offset(address)} + byte_count);
                     for (int64_t offset = std::max<int64_t>(region.begin, get_ub_offset(address)); offset < end;
                          ++offset) {
                         if (resolved[offset - region.begin]) continue;
                         resolved[offset - region.begin] = true;
                         const uint8_t value = original_.memory[offset];
                         bytes[offset - region.begin] = {
                             value, value == inverted_.memory[offset] ? TrackedByte::kDefined : TrackedByte::kUndefined,
                             position_.get_last_event().ref, program.location_indices[&op - program.ops.data()]};
                     }
                 });
}

}  // namespace davsim::stepper
