// Loads and stores with cache hints, and queries of a pointer's memory space.
#pragma once

#include "intrinsics/simt/atomics.h"

enum class L1CacheType { NON_CACHEABLE, CACHEABLE };
// L2 is coherent, so its hints cannot change a result.
enum class LD_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
enum class ST_L2CacheType { L2_CACHE_HINT_NORMAL_FV };

template <LD_L2CacheType = LD_L2CacheType::L2_CACHE_HINT_NORMAL_FV, L1CacheType l1_hint = L1CacheType::CACHEABLE,
          typename T>
davsim::AtomicValue<T> __ldg(T* address) {
    return davsim::access_element(
        address, (l1_hint == L1CacheType::CACHEABLE ? 0 : davsim::kUncached) | davsim::encode_alignment(alignof(T)));
}
template <ST_L2CacheType = ST_L2CacheType::L2_CACHE_HINT_NORMAL_FV, L1CacheType l1_hint = L1CacheType::CACHEABLE,
          typename T>
void __stg(T* address, davsim::AtomicValue<T> value) {
    davsim::access_element(address, davsim::kWrites | (l1_hint == L1CacheType::CACHEABLE ? 0 : davsim::kUncached) |
                                        davsim::encode_alignment(alignof(T))) = value;
}

inline void __builtin_cce_dcci(const volatile void* /*dst*/, int /*entire*/, int /*type*/) {
    davsim_invalidate_simt_cache();
}

static inline unsigned __isUbuf(const void* pointer) {
    return davsim::get_ub_buffer_id(davsim::get_address(pointer)) != 0;
}
static inline unsigned __isLocal(const void* pointer) {
    return davsim::get_address(pointer) - davsim_context.stack_low < davsim_context.stack_bytes;
}
static inline unsigned __isGlobal(const void* pointer) {
    return pointer != nullptr && !__isUbuf(pointer) && !__isLocal(pointer);
}
static inline size_t __cvta_generic_to_global(const void* pointer) { return davsim::get_address(pointer); }
static inline size_t __cvta_generic_to_ubuf(const void* pointer) {
    return davsim::get_ub_offset(davsim::get_address(pointer));
}
static inline size_t __cvta_generic_to_local(const void* pointer) {
    return davsim::get_address(pointer) - davsim_context.stack_low;
}
static inline void* __cvta_global_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
static inline void* __cvta_ubuf_to_generic(size_t address) {
    return reinterpret_cast<void*>(davsim::make_ub_pointer(davsim::kAnonymousBuffer, address));
}
static inline void* __cvta_local_to_generic(size_t address) {
    return reinterpret_cast<void*>(davsim_context.stack_low + address);
}
