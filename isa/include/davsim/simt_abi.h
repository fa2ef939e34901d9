// The part of the C ABI that is specific to SIMT code. See also davsim/abi.h.
#pragma once

#include "davsim/abi.h"

namespace davsim {

constexpr uint32_t kWarpSize = 32;
constexpr uint32_t kPathCounterCount = 64;

struct Dim3 {
    // Implicit, because kernels pass an integer where a Dim3 is expected.
    constexpr Dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1) : x(width), y(height), z(depth) {}
    constexpr uint64_t get_volume() const { return uint64_t{x} * y * z; }

    uint32_t x;
    uint32_t y;
    uint32_t z;
};

struct SimtFunction {
    BlockFunction body;  ///< what each thread runs
    Dim3 threads;
    Dim3 grid;
};

/// The operands that the participating lanes pass to a warp operation.
struct WarpValues {
    uint32_t active_mask;
    uint64_t lane_values[kWarpSize];
};

}  // namespace davsim

extern "C" {

#define DAVSIM_THREAD_LOCAL extern __thread __attribute__((tls_model("initial-exec")))
DAVSIM_THREAD_LOCAL davsim::Dim3 threadIdx;
DAVSIM_THREAD_LOCAL davsim::Dim3 blockDim;
DAVSIM_THREAD_LOCAL davsim::Dim3 blockIdx;
DAVSIM_THREAD_LOCAL davsim::Dim3 gridDim;
/// A function with `__launch_bounds__` stores its bound here on entry.
DAVSIM_THREAD_LOCAL uint32_t davsim_launch_bound;
/// The control register, as it was when the function was issued.
DAVSIM_THREAD_LOCAL uint64_t davsim_thread_control;
/// The operation count of each basic block, indexed by a number that the compiler pass assigns. It measures warp
/// divergence.
DAVSIM_THREAD_LOCAL uint32_t davsim_path_counts[davsim::kPathCounterCount];
/// The location of the latest atomic whose result is unused.
DAVSIM_THREAD_LOCAL const davsim::SourceLocation* davsim_unused_atomic_site;
#undef DAVSIM_THREAD_LOCAL

/// Issues `function` to the V pipe, with a copy of the `byte_count` bytes of `closure`.
void davsim_issue_simt_call(const davsim::SimtFunction* function, const void* closure, uint64_t byte_count);
void davsim_wait_thread_barrier();
void davsim_issue_thread_fence();
/// The result is valid until the thread's next call into davsim.
const davsim::WarpValues* davsim_warp_exchange(uint64_t value);
/// Reconverges divergent lanes at the end of an iteration of a loop that contains warp operations.
void davsim_warp_converge();
bool davsim_is_simt_thread();
/// 0 if the build's options make SIMT code keep subnormals, else 1.
int32_t davsim_flushes_subnormals();
/// Invalidates lines of the SIMT cache, so that the thread sees other agents' writes.
void davsim_invalidate_simt_cache();
/// Returns the start of `extern __ubuf__` memory, whose size the launch sets with `davsim_set_dynamic_bytes`.
void* davsim_get_dynamic_array();
void davsim_set_dynamic_bytes(uint64_t byte_count);
/// Called before device code writes a global variable that all blocks share.
void davsim_handle_shared_store();
}
