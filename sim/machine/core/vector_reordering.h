// Loads and stores in a vector function execute out of order. This module moves one of them before an earlier one.
#pragma once

#include "isa/vector_unit.h"

namespace davsim::machine {

/// Like `VectorUnit::execute_ops`, except that `ops[later]` takes effect before `ops[earlier]` on the bytes that both
/// access.
void execute_reordered_ops(VectorUnit& unit, UnifiedBuffer ub, std::span<const RegisterOp> ops, size_t earlier,
                           size_t later, VectorUnit::Arguments arguments, Trace& trace);

}  // namespace davsim::machine
