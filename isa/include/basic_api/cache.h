// Control of the scalar unit's data cache and of the NDDMA cache.
#pragma once

#include "basic_api/supported_forms.h"
#include "basic_api/tensor.h"
#include "intrinsics/core/cache.h"

namespace AscendC {

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

}  // namespace AscendC

inline void asc_datacache_preload(uint64_t* address, int64_t offset) { dc_preload(address, offset); }
inline void asc_dcci_entire_all() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ALL); }
inline void asc_dcci_entire_atomic() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ATOMIC); }
inline void asc_dcci_entire_out() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_OUT); }
inline void asc_dcci_entire_ub() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_UB); }

namespace AscendC {

template <typename T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
    dcci(dst.GetPhyAddr(), static_cast<uint64_t>(entireType), static_cast<uint64_t>(dcciDst));
}

template <typename T, CacheLine entireType, DcciDst dcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>& dst) {
    dcci(reinterpret_cast<T*>(dst.GetPhyAddr()), static_cast<uint64_t>(entireType), static_cast<uint64_t>(dcciDst));
}

/// A hint with no effect on results. The timing of the instruction cache is not modeled.
inline void ICachePreLoad(int64_t /*preFetchLen*/) {}
#define PRELOAD(len) ::AscendC::ICachePreLoad(len)

inline void NdDmaDci() { nd_dma_dci(); }

template <typename T>
T ReadGmByPassDCache(T* addr) {
    DAVSIM_CHECK(Tensor, ReadGmByPassDCache, element, std::remove_cv_t<T>);
    return ld_dev(addr, 0);
}

template <typename T>
void WriteGmByPassDCache(T* addr, T value) {
    DAVSIM_CHECK(Tensor, WriteGmByPassDCache, element, std::remove_cv_t<T>);
    st_dev(value, addr, 0);
}

template <typename T>
T ReadGmBypassDCache(T* addr) {
    return ReadGmByPassDCache(addr);
}

template <typename T>
void WriteGmBypassDCache(T* addr, T value) {
    WriteGmByPassDCache(addr, value);
}

template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>& src, const T cacheOffset) {
    dc_preload(src.GetPhyAddr(), cacheOffset);
}

}  // namespace AscendC
