// The UB bank conflicts of register loads and stores.
#pragma once

#include <span>

#include "isa/register_op.h"

namespace davsim::timing {

struct BankUsage {
    uint32_t bank_mask = 0;   ///< One bit for each bank that is accessed.
    uint32_t pass_count = 1;  ///< The cycles that the access needs because of its internal bank conflicts.
};

/// Computes the usage that is known statically from `op`. An indexed access is assumed to use every bank, without
/// conflicts.
BankUsage compute_bank_usage(const RegisterOp& op, uint32_t banks_per_group);

/// Returns the total passes above `min_pass_count` that the indexed gathers and scatters of one call need.
uint32_t count_index_conflicts(std::span<const RegisterOp> ops, const Trace& trace, uint32_t min_pass_count);

}  // namespace davsim::timing
