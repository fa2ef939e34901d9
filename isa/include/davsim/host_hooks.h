// What the compiler pass makes host code store and call, so that davsim knows its source lines and memory accesses.
#pragma once

#include "davsim/abi.h"

namespace davsim {

/// What the caller does with the result of a call.
enum class ResultUse : uint32_t { Used, Ignored, Returned };

/// The source location of a call or a memory access in host code.
struct HostSite {
    SourceLocation location;
    const HostSite* inlined_at;
    ResultUse result_use;
};

/// The active calls of one thread, outermost first. The call at depth `d` is in `sites[d % kMaxDepth]`.
struct HostCallStack {
    static constexpr uint64_t kMaxDepth = 64;
    uint64_t depth;
    const HostSite* sites[kMaxDepth];
};

/// The 47-bit address space is divided into granules of 64 MiB, each with a byte in davsim_watched_granules.
constexpr uint64_t kGranuleShift = 26;
constexpr uint64_t kGranuleCount = uint64_t{1} << (47 - kGranuleShift);

}  // namespace davsim

extern "C" {
extern __thread __attribute__((tls_model("initial-exec"))) davsim::HostCallStack davsim_host_stack;
/// Host code calls davsim_host_access only for an address whose granule has a nonzero byte here.
extern uint8_t davsim_watched_granules[davsim::kGranuleCount];
void davsim_host_access(const void* address, uint64_t byte_count, uint32_t is_write);
}
