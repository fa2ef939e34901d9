// Liveness analysis: finds the UB bytes that a vector function uses. A load has no mask and often reads past its data,
// so only the lanes that reach a store count as read.
#pragma once

#include <functional>
#include <span>

#include "isa/footprint.h"
#include "isa/register_op.h"

namespace davsim {

/// Whether the footprint of `ops` depends on the trace. If not, masks computed at run time can be treated as all ones.
bool needs_trace(std::span<const RegisterOp> ops);

using UseVisitor = std::function<void(const RegisterOp& op, AccessMode mode, uint64_t address, uint32_t byte_count)>;

/// Calls `visit` for each run of used bytes, in reverse instruction order. `trace` may be null unless
/// `needs_trace(ops)`.
void for_each_use(std::span<const RegisterOp> ops, const Trace* trace, const UseVisitor& visit);

/// The mask and indices that execution recorded for one instruction.
struct TraceEntry {
    ByteSet mask;
    const uint8_t* indices = nullptr;
};
/// Reads the trace entry of `op` at `cursor`, and advances `cursor` past it.
TraceEntry read_trace(const RegisterOp& op, const uint64_t*& cursor);

/// Maps `bytes` from lanes of `from` bytes to the same lanes with `to` bytes each.
ByteSet rescale_bytes(const ByteSet& bytes, uint32_t from, uint32_t to);

/// Returns the bytes of the index register that address the `moved` bytes of a gather or scatter.
ByteSet get_index_bytes(const RegisterOp& op, const ByteSet& moved);

/// Returns the number of bytes that the load `op` reads from its address, regardless of which lanes are used.
uint32_t compute_load_extent(const RegisterOp& op);

/// The positions of a cast's source and result elements within its wide lanes.
struct CastLanes {
    uint32_t from;
    uint32_t to;
    uint32_t wide_width;
    uint32_t mask_offset;
    ByteSet sources;
    ByteSet results;
};
CastLanes compute_cast_lanes(const RegisterOp& op);

Footprint compute_footprint(std::span<const RegisterOp> ops, const Trace* trace);

}  // namespace davsim
