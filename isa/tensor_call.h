// Expands an element-wise tensor call into register instructions. On the chip, such a call is also a vector function.
#pragma once

#include <vector>

#include "isa/register_op.h"

namespace davsim {

/// Resolves `extent` against the mask state to a count, a lane count or a bit mask, and sets its repeat count.
void resolve_extent(Extent& extent, uint32_t lane_count, const ControlRegisters& state);

inline uint32_t get_lanes_per_repeat(const TensorCall& call) {
    return kVectorBytes >> std::countr_zero(std::max({get_element_size(call.dst.type), get_element_size(call.a.type),
                                                      get_element_size(call.b.type)}));
}

/// Moves the call's scalars and mask bits into `scalars`, so that calls which differ only in those share a program.
void extract_scalars(TensorCall& call, std::vector<uint64_t>& scalars);

std::vector<RegisterOp> expand_tensor_call(const TensorCall& call);

/// A cast of a 4-bit type processes the two elements of a byte in each lane. Converts the resolved `call` to such
/// lanes.
void pair_four_bit_lanes(TensorCall& call);

}  // namespace davsim
