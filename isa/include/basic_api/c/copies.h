// The C API's copies between GM and UB, and the registers that configure them.
#pragma once

#include "basic_api/c/overloads.h"
#include "intrinsics/core.h"

enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_KEEP = 4,
    NOTALLOC_CLEAN,
    NOTALLOC_DROP,
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_CLEAN = 4,
    WT_SHARE_FIRST_VICTIM = 12,
};

/// Sizes and strides are in bytes. A stride is the distance between the starts of consecutive bursts.
template <typename T, typename CacheMode>
void asc_copy_gm2ub_align(__ubuf__ T* dst, const __gm__ void* src, uint32_t burst_count, uint32_t burst_len,
                          uint8_t left_padding_num, uint8_t right_padding_num, bool enable_constant_pad,
                          CacheMode l2_cache_mode, uint64_t src_stride, uint32_t dst_stride) {
    copy_gm_to_ubuf_align_v2(dst, src, 0, burst_count, burst_len, left_padding_num, right_padding_num,
                             enable_constant_pad, static_cast<uint8_t>(l2_cache_mode), src_stride, dst_stride);
}
template <typename T>
void asc_copy_gm2ub_align(__ubuf__ T* dst, const __gm__ void* src, uint32_t size) {
    asc_copy_gm2ub_align(dst, src, 1, size, 0, 0, false, 0, 0, 0);
}

template <typename CacheMode>
void asc_copy_ub2gm_align(__gm__ void* dst, const __ubuf__ void* src, uint32_t burst_count, uint32_t burst_len,
                          CacheMode l2_cache_mode, uint64_t dst_stride, uint32_t src_stride) {
    copy_ubuf_to_gm_align_v2(dst, src, 0, burst_count, burst_len, static_cast<uint8_t>(l2_cache_mode), dst_stride,
                             src_stride);
}
inline void asc_copy_ub2gm_align(__gm__ void* dst, const __ubuf__ void* src, uint32_t size) {
    asc_copy_ub2gm_align(dst, src, 1, size, 0, 0, 0);
}

inline void asc_copy_gm2ub(__ubuf__ void* dst, const __gm__ void* src, uint32_t burst_count, uint32_t burst_len,
                           uint64_t src_stride, uint32_t dst_stride) {
    asc_copy_gm2ub_align(static_cast<__ubuf__ uint8_t*>(dst), src, burst_count, burst_len, 0, 0, false, 0, src_stride,
                         dst_stride);
}
inline void asc_copy_gm2ub(__ubuf__ void* dst, const __gm__ void* src, uint32_t size) {
    asc_copy_gm2ub(dst, src, 1, size, 0, 0);
}

inline void asc_copy_ub2gm(__gm__ void* dst, const __ubuf__ void* src, uint32_t burst_count, uint32_t burst_len,
                           uint64_t dst_stride, uint32_t src_stride) {
    asc_copy_ub2gm_align(dst, src, burst_count, burst_len, 0, dst_stride, src_stride);
}
inline void asc_copy_ub2gm(__gm__ void* dst, const __ubuf__ void* src, uint32_t size) {
    asc_copy_ub2gm(dst, src, 1, size, 0, 0);
}

/// Unlike the other copies, this one takes its length and gaps in 32-byte blocks.
inline void asc_copy_ub2ub(__ubuf__ void* dst, const __ubuf__ void* src, uint16_t burst_count, uint16_t burst_len,
                           uint16_t src_gap, uint16_t dst_gap) {
    copy_ubuf_to_ubuf(dst, src, burst_count, burst_len, src_gap, dst_gap);
}
inline void asc_copy_ub2ub(__ubuf__ void* dst, const __ubuf__ void* src, uint32_t size) {
    asc_copy_ub2ub(dst, src, 1, size / davsim::kBlockBytes, 0, 0);
}

DAVSIM_C_THEN_SYNC(asc_copy_gm2ub_align)
DAVSIM_C_THEN_SYNC(asc_copy_ub2gm_align)
DAVSIM_C_THEN_SYNC(asc_copy_ub2ub)

// These two truncate `size` to 16 bits, as the vendor's do.
inline void asc_copy_gm2ub_sync(__ubuf__ void* dst, const __gm__ void* src, uint32_t size) {
    asc_copy_gm2ub(dst, src, static_cast<uint16_t>(size));
    pipe_barrier(PIPE_ALL);
}
inline void asc_copy_ub2gm_sync(__gm__ void* dst, const __ubuf__ void* src, uint32_t size) {
    asc_copy_ub2gm(dst, src, static_cast<uint16_t>(size));
    pipe_barrier(PIPE_ALL);
}

template <typename T>
void asc_set_copy_pad_val(T pad_value) {
    davsim::set_pad_register(davsim::get_bits(pad_value), sizeof(T));
}
inline void asc_set_gm2ub_pad(uint32_t pad_val) { set_pad_val_outtoub(pad_val); }

// The two outer loops of a copy. A stride register has the stride in GM in its low 40 bits, and that in UB above them.
inline void asc_set_gm2ub_loop_size(uint64_t loop1_size, uint64_t loop2_size) {
    set_loop_size_outtoub(loop2_size << 21U | davsim::extract_field(loop1_size, 0, 21));
}
inline void asc_set_ub2gm_loop_size(uint32_t loop1_size, uint32_t loop2_size) {
    set_loop_size_ubtoout(uint64_t{loop2_size} << 21U | loop1_size);
}
#define DAVSIM_LOOP_STRIDES(loop)                                                                  \
    inline void asc_set_gm2ub_##loop##_stride(uint64_t src_stride, uint64_t dst_stride) {          \
        set_##loop##_stride_outtoub(dst_stride << 40U | davsim::extract_field(src_stride, 0, 40)); \
    }                                                                                              \
    inline void asc_set_ub2gm_##loop##_stride(uint64_t src_stride, uint64_t dst_stride) {          \
        set_##loop##_stride_ubtoout(src_stride << 40U | dst_stride);                               \
    }
DAVSIM_LOOP_STRIDES(loop1)
DAVSIM_LOOP_STRIDES(loop2)
#undef DAVSIM_LOOP_STRIDES

// NDDMA. Sizes and strides count elements.

union asc_ndim_pad_count_config {
    uint64_t config = 0;
    struct {
        uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
        uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
    };
};
constexpr uint64_t ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE = 0;
constexpr asc_ndim_pad_count_config ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG;

inline void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& config) { set_pad_cnt_nddma(config.config); }
template <typename T>
void asc_set_ndim_pad_value(T pad_value) {
    set_pad_val_nddma(davsim::get_bits(pad_value));
}
inline void asc_ndim_copy_dci() { nd_dma_dci(); }

#define DAVSIM_ND_STRIDE(loop)                                                                   \
    inline void asc_set_ndim_##loop##_stride(uint64_t dst_stride, uint64_t src_stride) {         \
        set_##loop##_stride_nddma(src_stride << 20U | davsim::extract_field(dst_stride, 0, 20)); \
    }
DAVSIM_ND_STRIDE(loop0)
DAVSIM_ND_STRIDE(loop1)
DAVSIM_ND_STRIDE(loop2)
DAVSIM_ND_STRIDE(loop3)
DAVSIM_ND_STRIDE(loop4)
#undef DAVSIM_ND_STRIDE

template <typename T, typename CacheMode>
void asc_ndim_copy_gm2ub(__ubuf__ T* dst, const __gm__ void* src, uint32_t loop0_size, uint32_t loop1_size,
                         uint32_t loop2_size, uint32_t loop3_size, uint32_t loop4_size, uint8_t loop0_lp_count,
                         uint8_t loop0_rp_count, bool padding_mode, CacheMode l2_cache_mode) {
    davsim::copy_nd_elements(dst, src, loop0_size, loop1_size, loop2_size, loop3_size, loop4_size, loop0_lp_count,
                             loop0_rp_count, padding_mode, static_cast<uint8_t>(l2_cache_mode));
}

// The atomic mode of copies to GM.

inline void asc_set_atomic_none() { set_atomic_none(); }
inline void asc_disable_dma_atomic() { set_atomic_none(); }

#define DAVSIM_ATOMIC_MODE(operation, name, type)       \
    inline void asc_set_atomic_##operation##_##name() { \
        set_atomic_##operation();                       \
        set_atomic_##type();                            \
    }
#define DAVSIM_ATOMIC_MODES(name, type) \
    DAVSIM_ATOMIC_MODE(add, name, type) DAVSIM_ATOMIC_MODE(max, name, type) DAVSIM_ATOMIC_MODE(min, name, type)
DAVSIM_ATOMIC_MODES(float, f32)
DAVSIM_ATOMIC_MODES(float16, f16)
DAVSIM_ATOMIC_MODES(bfloat, bf16)
DAVSIM_ATOMIC_MODES(int, s32)
DAVSIM_ATOMIC_MODES(int32, s32)
DAVSIM_ATOMIC_MODES(int16, s16)
DAVSIM_ATOMIC_MODES(int8, s8)
#undef DAVSIM_ATOMIC_MODE
#undef DAVSIM_ATOMIC_MODES
