// The comparison standards of the vendor's test kit, as a test spec's `tolerance` and a table row select them.
#pragma once

#include "sim/runtime/output.h"

namespace davsim::runtime {

/// Sets the `tolerance` and `kit_standard` of `output`, unless its case states a tolerance. `spec_tolerance` is the
/// test spec's dictionary by dtype name, or null without a spec; `row_tolerance` has the row's `rtol`, `atol` and
/// `share`. Whatever cannot be applied is described in `notes`. Returns whether the standard needs a golden that is
/// computed from inputs of higher precision.
bool apply_kit_standard(Output& output, const support::Json& spec_tolerance, const support::Json& row_tolerance,
                        std::vector<std::string>& notes);

}  // namespace davsim::runtime
