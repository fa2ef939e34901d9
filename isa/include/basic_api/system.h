// System variables, the scalar unit's modes, and small scalar helpers.
#pragma once

#include "basic_api/control.h"
#include "intrinsics/core/copies.h"
#include "intrinsics/core/scalar.h"
#include "intrinsics/core/system.h"

// These macros have no effect: the launch determines the number of vector cores.
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)
// Metadata for the vendor's runtime, with no effect on the kernel's code.
#define ENABLE_DETERMINISTIC()

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

inline int64_t GetBlockIdx() { return get_block_idx(); }
inline int64_t GetBlockNum() { return get_block_num(); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetTaskRatio() { return get_subblockdim(); }
inline int64_t GetTaskRation() { return GetTaskRatio(); }
inline int64_t GetSystemCycle() { return get_sys_cnt(); }
inline uint32_t GetRuntimeUBSize() { return davsim_get_registers()->ub_bytes; }
template <int count = 1>
void Nop() {
    davsim_context.operation_count += count;
}
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

constexpr int32_t CeilDivision(int32_t a, int32_t b) { return get_repeat_ceiling(a, b); }
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

template <typename T>
float ToFloat(T value) {
    return static_cast<float>(value);
}
inline bfloat16_t ToBfloat16(float value) { return static_cast<bfloat16_t>(value); }

inline void SetMaskCount() { set_mask_count(); }
inline void SetMaskNorm() { set_mask_norm(); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
    set_vector_mask(maskHigh, maskLow);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t len) {
    const auto make_low_mask = [](int32_t count) { return count >= 64 ? ~0ULL : (1ULL << Std::max(count, 0)) - 1; };
    if constexpr (mode == MaskMode::COUNTER) SetVectorMask<T>(0, len);
    else SetVectorMask<T>(make_low_mask(len - 64), make_low_mask(len));
}

inline void ResetMask() { SetVectorMask<half>(~0ULL, ~0ULL); }

inline void InitSocState() {
    davsim::ControlRegisters& state = *davsim_get_registers();
    set_ctrl(davsim::kDefaultControl | (get_ctrl() & davsim::ControlRegisters::kFloatsOverflow));
    constexpr uint64_t kSingleIterations = 1ULL << 21U | 1U;
    set_loop_size_outtoub(kSingleIterations);
    set_loop_size_ubtoout(kSingleIterations);
    state.deq_scale = 1;
    state.has_deq_scale = true;
    ResetMask();
}

}  // namespace AscendC

constexpr int32_t g_coreType = AscendC::AIV;
