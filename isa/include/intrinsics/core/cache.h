// Control of the scalar unit's caches and of the NDDMA cache, and the scalar accesses that bypass the data cache.
#pragma once

#include "intrinsics/core/operands.h"
#include "intrinsics/extension_flags.h"

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline void dcci(const volatile void* address, uint64_t entire, uint64_t dst = CACHELINE_OUT) {
    if (davsim_is_simt_thread()) return davsim_invalidate_simt_cache();
    // Scalar accesses to UB and scalar atomics leave no line of GM in the cache.
    if (dst != CACHELINE_ALL && dst != CACHELINE_OUT) return;
    davsim_clean_cache(entire == ENTIRE_DATA_CACHE ? davsim::CacheClean::kAllLines : davsim::CacheClean::kOneLine,
                       davsim::get_gm_address(address));
}

/// Loads the line that contains `address + offset` into the cache. An invalid address does not fault.
inline void dc_preload(const volatile void* address, int64_t offset) {
    davsim_preload_cache(davsim::get_gm_address(address) + offset);
}

inline void dc_preload(const volatile void* /*address*/, int64_t /*offset*/, uint16_t /*extra_line_count*/) {
    davsim::reject_unmodeled_mode("a preload of several cache lines");
}

inline void dci() { davsim_abort_unsupported("dci, which discards the dirty lines of the data cache"); }
inline void nd_dma_dci() { davsim_clean_cache(davsim::CacheClean::kNdDma, 0); }

/// A hint with no effect on results. The timing of the instruction cache is not modeled, so a preload is never pending.
inline void preload(const void* /*code*/, int64_t /*length*/) {}
inline int64_t get_icache_prl_st() { return 0; }

template <typename T>
std::remove_cv_t<T> ld_dev(__gm__ T* address, int16_t byte_offset) {
    static_assert(std::is_integral_v<T>, "ld_dev: the element type must be an integer");
    davsim_bypass_cache(true);
    const auto value = davsim::read_scalar<std::remove_cv_t<T>>(davsim::get_gm_address(address) + byte_offset);
    davsim_bypass_cache(false);
    return value;
}

template <typename T>
void st_dev(std::remove_cv_t<T> value, __gm__ T* address, int16_t byte_offset) {
    static_assert(std::is_integral_v<T>, "st_dev: the element type must be an integer");
    davsim_bypass_cache(true);
    davsim::write_scalar(davsim::get_gm_address(address) + byte_offset, value);
    davsim_bypass_cache(false);
}
