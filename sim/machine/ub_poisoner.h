// The hook through which a re-run changes the bytes of UB that the chip leaves undefined. Observers cannot write UB.
#pragma once

#include "isa/unified_buffer.h"

namespace davsim::machine {

class UbPoisoner {
public:
    /// Called before each block starts.
    virtual void poison_initial_contents(UnifiedBuffer ub) const = 0;
    /// Called after the copy at `site` has executed, and before observers see its completion.
    virtual void poison_copy_padding(const Transfer& transfer, const SourceLocation* site, UnifiedBuffer ub) const = 0;

protected:
    ~UbPoisoner() = default;
};

}  // namespace davsim::machine
