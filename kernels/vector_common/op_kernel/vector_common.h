// What the example kernels share. They all compute in float, whatever type their tensors have.
#pragma once

#include "kernel_operator.h"

namespace examples {

using namespace AscendC;
using Reg::MaskReg;
using Reg::RegTensor;

/// Floats in a register.
constexpr uint32_t kLanes = VECTOR_REG_WIDTH / sizeof(float);

constexpr Reg::CastTrait kWiden = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                                   RoundMode::UNKNOWN};
constexpr Reg::CastTrait kNarrow = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                    RoundMode::CAST_RINT};

template <typename T>
__simd_callee__ inline void LoadFloats(RegTensor<float>& to, __ubuf__ T* from, MaskReg& mask) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::LoadAlign(to, from);
    } else {
        RegTensor<T> narrow;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, from);
        Reg::Cast<float, T, kWiden>(to, narrow, mask);
    }
}

/// One element, into every lane.
template <typename T>
__simd_callee__ inline void BroadcastFloat(RegTensor<float>& to, __ubuf__ T* from, MaskReg& mask) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::LoadAlign<T, Reg::LoadDist::DIST_BRC_B32>(to, from);
    } else {
        RegTensor<T> narrow;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_BRC_B16>(narrow, from);
        Reg::Cast<float, T, kWiden>(to, narrow, mask);
    }
}

template <typename T>
__simd_callee__ inline void StoreFloats(__ubuf__ T* to, RegTensor<float>& from, MaskReg& mask) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::StoreAlign(to, from, mask);
    } else {
        RegTensor<T> narrow;
        Reg::Cast<T, float, kNarrow>(narrow, from, mask);
        Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(to, narrow, mask);
    }
}

template <typename T>
__aicore__ inline __ubuf__ T* Address(const LocalTensor<T>& tensor) {
    return reinterpret_cast<__ubuf__ T*>(tensor.GetPhyAddr());
}

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

/// How many of `total` items fall into the tile of `size` that begins at `start`.
__aicore__ inline uint32_t TileLength(int64_t start, int64_t size, int64_t total) {
    return total - start < size ? total - start : size;
}

/// A rectangle to copy, in elements. Its rows are `stride` apart in GM, and `pitch` (whole blocks) apart in UB.
struct Rows {
    uint32_t count;
    uint32_t length;
    int64_t stride = 0;
    uint32_t pitch = 0;
};

template <typename T>
__aicore__ inline DataCopyExtParams CopyParams(const Rows& rows, bool toUb) {
    const uint32_t bytes = rows.length * sizeof(T);
    if (rows.count == 1) return {1, bytes, 0, 0, 0};
    // The gap between rows counts bytes in GM, but blocks in UB.
    const int64_t gmGap = (rows.stride - rows.length) * sizeof(T);
    const int64_t ubGap = (rows.pitch - rows.length) * sizeof(T) / ONE_BLK_SIZE;
    return {static_cast<uint16_t>(rows.count), bytes, toUb ? gmGap : ubGap, toUb ? ubGap : gmGap, 0};
}

template <typename T>
__aicore__ inline void CopyRows(const LocalTensor<T>& to, const GlobalTensor<T>& from, const Rows& rows) {
    DataCopyPad(to, from, CopyParams<T>(rows, true), DataCopyPadExtParams<T>{});
}

template <typename T>
__aicore__ inline void CopyRows(const GlobalTensor<T>& to, const LocalTensor<T>& from, const Rows& rows) {
    DataCopyPad(to, from, CopyParams<T>(rows, false));
}

}  // namespace examples
