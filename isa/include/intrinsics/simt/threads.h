// The launch of SIMT threads, and their barriers and fences. davsim/simt_abi.h declares threadIdx and its kin.
#pragma once

#include "davsim/language.h"

using dim3 = davsim::Dim3;
inline constexpr int32_t warpSize = davsim::kWarpSize;

namespace cce {

using ::dim3;

/// Issues `function` to the V pipe, which runs it on each of `threads`.
template <auto function, typename... Args>
void async_invoke(dim3 threads, Args... args) {
    davsim::run_threads(threads, davsim_get_registers()->block_count, [=]() mutable { function(args...); });
}

}  // namespace cce

namespace davsim {

inline uint32_t get_thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

}  // namespace davsim

inline void __sync_workitems() { davsim_wait_thread_barrier(); }
inline void __syncthreads() { __sync_workitems(); }
inline void __threadfence() { davsim_issue_thread_fence(); }
inline void __threadfence_block() { davsim_issue_thread_fence(); }
inline void __nop() { ++davsim_context.operation_count; }
inline uint64_t __cce_simt_get_CLOCK64() { return davsim_get_clock(); }
