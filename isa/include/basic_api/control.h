// The control register: saturation modes, and the atomic mode of copies to GM.
#pragma once

#include "basic_api/supported_forms.h"
#include "intrinsics/core/control.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };
enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };
enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr() {
    return static_cast<int64_t>(davsim::get_control_field(davsim::make_control_mask(startBit, endBit)));
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value) {
    davsim::set_control_field(davsim::make_control_mask(startBit, endBit), value);
}

/// Resets the bits to the hardware defaults, in which half saturates. A kernel starts with that saturation disabled.
template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr() {
    SetCtrlSpr<startBit, endBit>(davsim::kDefaultControl >> startBit);
}

}  // namespace AscendC

namespace davsim {

/// Indexed by SaturationMode. The INT bit enables saturation when set; the others disable it.
constexpr uint64_t kSaturationBits[] = {ControlRegisters::kFloatsOverflow, ControlRegisters::kFloat8KeepsNan,
                                        ControlRegisters::kIntegersSaturate, ControlRegisters::kCastsWrap};

}  // namespace davsim

namespace AscendC {

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat) {
    davsim::set_control_field(davsim::kSaturationBits[static_cast<int>(mode)],
                              enableSat == (mode == SaturationMode::INT));
}

template <SaturationMode mode>
bool GetSaturationFlag() {
    return davsim::get_control_field(davsim::kSaturationBits[static_cast<int>(mode)]) == (mode == SaturationMode::INT);
}

template <OverrideStrategy strategy>
void SetSaturationStrategy() {
    davsim::set_control_field(davsim::ControlRegisters::kGlobalCastModes, static_cast<uint64_t>(strategy));
}

inline OverrideStrategy GetSaturationStrategy() {
    return static_cast<OverrideStrategy>(davsim::get_control_field(davsim::ControlRegisters::kGlobalCastModes));
}

/// Setting a type enables atomic mode, with the most recently selected operation.
template <typename T>
void SetAtomicType() {
    DAVSIM_CHECK(Tensor, SetAtomicType, element, T);
    davsim::set_atomic_type(davsim::get_dtype<T>());
}

#define DAVSIM_ATOMIC_MODE(Name, intrinsic) \
    template <typename T>                   \
    void Name() {                           \
        SetAtomicType<T>();                 \
        intrinsic();                        \
    }
DAVSIM_ATOMIC_MODE(SetAtomicAdd, set_atomic_add)
DAVSIM_ATOMIC_MODE(SetAtomicMax, set_atomic_max)
DAVSIM_ATOMIC_MODE(SetAtomicMin, set_atomic_min)
#undef DAVSIM_ATOMIC_MODE

inline void SetAtomicNone() { set_atomic_none(); }
inline void DisableDmaAtomic() { SetAtomicNone(); }

template <AtomicDtype type, AtomicOp op>
void SetStoreAtomicConfig() {
    set_st_atomic_cfg(static_cast<atomic_type_t>(type), static_cast<atomic_op_t>(op));
}

}  // namespace AscendC
