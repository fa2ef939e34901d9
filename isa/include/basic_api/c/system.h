// The C API's system registers, control modes and scalar operations. basic_api/atomic.h and basic_api/cache.h have the
// atomics and the control of the data cache, which need no include.
#pragma once

#include "basic_api/c/copies.h"
#include "basic_api/system.h"
#include "intrinsics/core.h"

inline void asc_init() { AscendC::InitSocState(); }

inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }
inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
inline int64_t asc_get_program_counter() { return get_pc(); }
inline uint64_t asc_get_phy_buf_addr(uint64_t offset) { return get_imm(offset); }
inline void asc_get_arch_ver(uint32_t& core_version) { core_version = __NPU_ARCH__; }
constexpr int64_t asc_get_vf_len() { return CCE_VL; }
inline int64_t asc_get_system_cycle() { return get_sys_cnt(); }
/// Returns microseconds. The vendor's library takes the counter to run at 1 GHz.
inline int64_t asc_get_system_clock() { return get_sys_cnt() / 1000; }

// These abort directly, rather than in their intrinsic, so that `davsim api` lists them as not modeled.
#define DAVSIM_REGISTER(Result, name) DAVSIM_UNSUPPORTED_INTRINSIC(Result, name, "which reads a system register")
DAVSIM_REGISTER(int64_t, asc_get_core_id)
DAVSIM_REGISTER(int64_t, asc_get_status)
DAVSIM_REGISTER(int64_t, asc_get_smmu_tag_version)
DAVSIM_REGISTER(int64_t, asc_get_phy_stack_base)
DAVSIM_REGISTER(int64_t, asc_get_sys_virtual_base)
DAVSIM_REGISTER(uint8_t, asc_get_pipe_v_idle_slot_count)
DAVSIM_REGISTER(uint8_t, asc_get_pipe_mte2_idle_slot_count)
DAVSIM_REGISTER(uint8_t, asc_get_pipe_mte3_idle_slot_count)
#undef DAVSIM_REGISTER

// The control register.

/// Each value is the index of a bit in the register.
enum class asc_saturation_mode : uint8_t { FLOAT = 48, FLOAT8 = 50, INT = 53, CAST = 59 };
enum class asc_override_strategy : uint8_t { USE_API, USE_GLOBAL };

namespace davsim {

constexpr uint64_t kScalarLoadCacheMode = make_control_mask(16, 19);
constexpr uint64_t kScalarStoreCacheMode = make_control_mask(20, 23);

}  // namespace davsim

inline int64_t asc_get_ctrl() { return get_ctrl(); }
inline void asc_set_ctrl(uint64_t config) { set_ctrl(config); }
inline void asc_set_vector_mask(uint64_t mask_high, uint64_t mask_low) { set_vector_mask(mask_high, mask_low); }

/// The bit of INT enables saturation, and each other bit disables it.
inline void asc_set_saturation_flag(asc_saturation_mode mode, bool enable_sat) {
    davsim::set_control_field(1ULL << static_cast<int>(mode), enable_sat == (mode == asc_saturation_mode::INT));
}
inline bool asc_get_saturation_flag(asc_saturation_mode mode) {
    return (davsim::get_control_field(1ULL << static_cast<int>(mode)) != 0) == (mode == asc_saturation_mode::INT);
}

inline void asc_set_saturation_strategy(asc_override_strategy strategy) {
    davsim::set_control_field(davsim::ControlRegisters::kGlobalCastModes, static_cast<uint64_t>(strategy));
}
inline asc_override_strategy asc_get_saturation_strategy() {
    return static_cast<asc_override_strategy>(davsim::get_control_field(davsim::ControlRegisters::kGlobalCastModes));
}

#define DAVSIM_SCALAR_CACHE_MODE(access, field)                                             \
    inline void asc_set_scalar_cache_mode(asc_##access##_l2_cache_mode l2_cache_mode) {     \
        davsim::set_control_field(field, static_cast<uint64_t>(l2_cache_mode));             \
    }                                                                                       \
    inline asc_##access##_l2_cache_mode asc_get_scalar_##access##_cache_mode() {            \
        return static_cast<asc_##access##_l2_cache_mode>(davsim::get_control_field(field)); \
    }
DAVSIM_SCALAR_CACHE_MODE(load, davsim::kScalarLoadCacheMode)
DAVSIM_SCALAR_CACHE_MODE(store, davsim::kScalarStoreCacheMode)
#undef DAVSIM_SCALAR_CACHE_MODE

// The scalar unit's atomic stores.

union asc_store_atomic_config {
    uint64_t config = 0;
    struct {
        uint64_t atomic_type : 3, atomic_op : 2, reserved1 : 59;
    };
};
constexpr uint64_t ASC_STORE_ATOMIC_DEFAULT_VALUE = 0;
constexpr asc_store_atomic_config ASC_STORE_ATOMIC_DEFAULT_CFG;

inline void asc_get_store_atomic_config(asc_store_atomic_config& config) { config.config = get_st_atomic_cfg(); }
inline void asc_set_store_atomic_config_v2(uint16_t type, uint16_t op) { set_st_atomic_cfg(type | op << 4U); }

// The caches.

DAVSIM_UNSUPPORTED_INTRINSIC(void, asc_dci, "which discards the dirty lines of the data cache")
inline void asc_ub_dcci_single(__ubuf__ void* dst) { dcci(dst, SINGLE_CACHE_LINE, CACHELINE_UB); }
inline void asc_icache_preload(const void* addr, int64_t prefetch_len) { preload(addr, prefetch_len); }
inline int64_t asc_get_icache_preload_status() { return get_icache_prl_st(); }

template <typename T>
std::remove_cv_t<T> asc_load_dev(__gm__ T* addr) {
    return ld_dev(addr, 0);
}
template <typename T>
void asc_store_dev(__gm__ T* addr, std::remove_cv_t<T> value) {
    st_dev(value, addr, 0);
}

// Bit operations.

inline int64_t asc_clz(uint64_t value) { return clz(value); }
inline int64_t asc_popc(uint64_t value) { return bcnt1(value); }
inline int64_t asc_zero_bits_cnt(uint64_t value) { return bcnt0(value); }
inline int64_t asc_ffs(uint64_t value) { return sff1(value); }
inline int64_t asc_ffz(uint64_t value) { return sff0(value); }
inline int64_t asc_sflbits(int64_t value) { return sflbits(value); }
inline uint64_t asc_set_nthbit(uint64_t bits, int64_t idx) { return sbitset1(bits, idx); }
inline uint64_t asc_clear_nthbit(uint64_t bits, int64_t idx) { return sbitset0(bits, idx); }
