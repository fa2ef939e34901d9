// The failed checks of scalar code (davsim/scalar_abi.h), kept until a checker reports them.
#pragma once

#include <vector>

#include "davsim/scalar_abi.h"
#include "isa/instruction.h"

namespace davsim::machine {

struct ScalarFault {
    const ScalarCheck* check;
    const SourceLocation* site;        ///< the check's own, or the user's call if the check is in library code
    const CallStack* stack = nullptr;  ///< null in host code
    int64_t index = 0;                 ///< of the first access that was out of bounds
    bool is_write = false;
    /// An out-of-bounds access uses this memory instead, so that it corrupts nothing.
    uint8_t* substitute = nullptr;
    uint64_t substitute_byte_count = 0;

    /// Also true if the element was written through a reference, which the compiler pass cannot see.
    bool has_written() const;
};

/// The values that scalar code on this thread reads from uninitialized local variables and from outside its arrays.
struct ScalarPoison {
    uint8_t uninitialized = kStackPoison;
    /// Differs from kStackPoison, so that such a read does not also count as uninitialized.
    uint8_t out_of_bounds = 0xb5;
};

void set_scalar_poison(ScalarPoison poison);

/// The faults of host code since the previous call.
std::vector<ScalarFault> take_host_scalar_faults();

}  // namespace davsim::machine
