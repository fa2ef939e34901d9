// Models the flags that the vendor's compiler inserts between a tensor's scalar accessors and the API calls on that
// tensor. Its analysis is per allocation, not per byte, and ignores raw pointers and vector functions.
#pragma once

#include "isa/instruction.h"

namespace davsim::machine {

class CoreContext;
class InstructionIssuer;
class Synchronizer;

class AutoSync {
public:
    AutoSync(CoreContext& core, InstructionIssuer& issuer, Synchronizer& sync)
        : core_(core), issuer_(issuer), sync_(sync) {}

    /// Must be called before the access is made or its instruction is prepared.
    void record_access(Pipe pipe, MemorySpace space, uint64_t address, bool is_write);

private:
    struct LastUse {
        PerPipe<uint32_t> read{};
        PerPipe<uint32_t> write{};
    };

    CoreContext& core_;
    InstructionIssuer& issuer_;
    Synchronizer& sync_;
    std::vector<LastUse> buffers_;
    std::vector<LastUse> allocations_;
};

}  // namespace davsim::machine
