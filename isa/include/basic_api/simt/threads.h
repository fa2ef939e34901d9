// SIMT thread launch, thread indices, barriers, and accesses that bypass the SIMT cache.
#pragma once

#include "basic_api/atomic.h"
#include "basic_api/cache.h"
#include "davsim/printing.h"
#include "intrinsics/simt.h"

namespace AscendC::Simt {

using Dim3 = dim3;

template <auto function, typename... Args>
void VF_CALL(Dim3 threads, Args... args) {
    cce::async_invoke<function>(threads, args...);
}

template <int32_t dim = 0>
uint32_t GetThreadIdx() {
    return dim == 0 ? threadIdx.x : dim == 1 ? threadIdx.y : threadIdx.z;
}
template <int32_t dim = 0>
uint32_t GetThreadNum() {
    return dim == 0 ? blockDim.x : dim == 1 ? blockDim.y : blockDim.z;
}
inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }
constexpr int32_t GetWarpSize() { return warpSize; }
inline void ThreadBarrier() { __sync_workitems(); }
inline void ThreadFence() { __threadfence(); }

using ::printf, __asc_aicore::PRINTF;

}  // namespace AscendC::Simt

template <auto function, typename... Args>
void asc_vf_call(dim3 threads, Args... args) {
    AscendC::Simt::VF_CALL<function>(threads, args...);
}

inline void asc_syncthreads() { __sync_workitems(); }
inline void asc_threadfence() { __threadfence(); }
inline void asc_threadfence_block() { __threadfence_block(); }
inline void asc_nop() { __nop(); }

/// The SIMT API and the scalar unit's C API both have this name.
inline void asc_dcci_single(const volatile void* dst) { dcci(dst, SINGLE_CACHE_LINE); }
inline void asc_dcci_entire(const volatile void* dst) { dcci(dst, ENTIRE_DATA_CACHE); }

template <typename T>
auto asc_ldca(T* address) {
    return __ldg<LD_L2CacheType::L2_CACHE_HINT_NORMAL_FV, L1CacheType::CACHEABLE>(address);
}
template <typename T>
auto asc_ldcg(T* address) {
    return __ldg<LD_L2CacheType::L2_CACHE_HINT_NORMAL_FV, L1CacheType::NON_CACHEABLE>(address);
}
template <typename T>
void asc_stwt(T* address, davsim::AtomicValue<T> value) {
    __stg<ST_L2CacheType::L2_CACHE_HINT_NORMAL_FV, L1CacheType::CACHEABLE>(address, value);
}
template <typename T>
void asc_stcg(T* address, davsim::AtomicValue<T> value) {
    __stg<ST_L2CacheType::L2_CACHE_HINT_NORMAL_FV, L1CacheType::NON_CACHEABLE>(address, value);
}
