// The control register, which holds the saturation, atomic and mask modes, and the vector mask register.
#pragma once

#include "davsim/language.h"

inline int64_t get_ctrl() { return static_cast<int64_t>(davsim_get_registers()->control); }
inline void set_ctrl(uint64_t config) { davsim_get_registers()->control = config; }

namespace davsim {

/// The reset value of the register. No public source says what bit 3 does.
constexpr uint64_t kDefaultControl = ControlRegisters::kGlobalCastModes | 1U << 3U;

constexpr uint64_t make_control_mask(int first_bit, int last_bit) {
    return ~0ULL >> (63 - last_bit + first_bit) << first_bit;
}

inline uint64_t get_control_field(uint64_t field_mask) {
    return (davsim_get_registers()->control & field_mask) >> __builtin_ctzll(field_mask);
}

inline void set_control_field(uint64_t field_mask, uint64_t value) {
    uint64_t& control = davsim_get_registers()->control;
    control = (control & ~field_mask) | (value << __builtin_ctzll(field_mask) & field_mask);
}

/// Enables atomic mode, with the most recently selected operation.
inline void set_atomic_type(DType type) {
    for (uint32_t i = 0; i < 6; ++i) {
        if (ControlRegisters::kAtomicTypes[i] == type) return set_control_field(ControlRegisters::kAtomicType, i + 1);
    }
}

/// The value with which the vendor's library initializes the register of the scalar unit's atomic stores.
constexpr uint64_t kDefaultStoreAtomicConfig = 0x24;

}  // namespace davsim

inline void set_atomic_none() { davsim::set_control_field(davsim::ControlRegisters::kAtomicType, 0); }
inline void set_atomic_f32() { davsim::set_atomic_type(davsim::DType::F32); }
inline void set_atomic_f16() { davsim::set_atomic_type(davsim::DType::F16); }
inline void set_atomic_bf16() { davsim::set_atomic_type(davsim::DType::BF16); }
inline void set_atomic_s32() { davsim::set_atomic_type(davsim::DType::I32); }
inline void set_atomic_s16() { davsim::set_atomic_type(davsim::DType::I16); }
inline void set_atomic_s8() { davsim::set_atomic_type(davsim::DType::I8); }
inline void set_atomic_add() { davsim::set_control_field(davsim::ControlRegisters::kAtomicOperation, 0); }
inline void set_atomic_max() { davsim::set_control_field(davsim::ControlRegisters::kAtomicOperation, 1); }
inline void set_atomic_min() { davsim::set_control_field(davsim::ControlRegisters::kAtomicOperation, 2); }

enum atomic_type_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t { ATOMIC_SUM };

inline int64_t get_st_atomic_cfg() { return davsim::kDefaultStoreAtomicConfig; }
inline void set_st_atomic_cfg(uint64_t config) {
    if (config != davsim::kDefaultStoreAtomicConfig)
        davsim_abort_unsupported("SetStoreAtomicConfig, for the scalar unit's atomic stores");
}
inline void set_st_atomic_cfg(atomic_type_t type, atomic_op_t op) { set_st_atomic_cfg(type | op << 4U); }

inline void set_mask_count() { davsim_get_registers()->control |= davsim::ControlRegisters::kCounterMode; }
inline void set_mask_norm() { davsim_get_registers()->control &= ~davsim::ControlRegisters::kCounterMode; }

/// In counter mode, `low` is the element count.
inline void set_vector_mask(uint64_t high, uint64_t low) {
    uint64_t* const mask = davsim_get_registers()->mask;
    mask[0] = low;
    mask[1] = high;
}
