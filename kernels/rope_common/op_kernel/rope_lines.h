// The arithmetic of rotary position embedding, on lines in UB.
//
// Every mode turns pairs (a, b) into (a * cos - b * sin, b * cos + a * sin), each with the cos and sin of its own
// column. Modes differ only in where a pair lies, in x and in y: side by side, or half a line apart.
#pragma once

#include "../vector_common/vector_common.h"

namespace examples {

enum class Pairing { Adjacent, Apart };

/// Loads the i-th register of a line's pairs.
template <Pairing pairing, typename T>
__simd_callee__ inline void LoadPairs(RegTensor<float>& a, RegTensor<float>& b, __ubuf__ T* line, uint32_t halfPitch,
                                      uint16_t i) {
    MaskReg all = Reg::CreateMask<float>();
    if constexpr (pairing == Pairing::Apart) {
        LoadFloats(a, line + i * kLanes, all);
        LoadFloats(b, line + i * kLanes + halfPitch, all);
    } else {
        RegTensor<float> low, high;
        LoadFloats(low, line + 2 * i * kLanes, all);
        LoadFloats(high, line + 2 * i * kLanes + kLanes, all);
        Reg::DeInterleave(a, b, low, high);
    }
}

template <Pairing pairing, typename T>
__simd_callee__ inline void StorePairs(__ubuf__ T* line, uint32_t halfPitch, uint16_t i, RegTensor<float>& a,
                                       RegTensor<float>& b, MaskReg& mask) {
    if constexpr (pairing == Pairing::Apart) {
        StoreFloats(line + i * kLanes, a, mask);
        StoreFloats(line + i * kLanes + halfPitch, b, mask);
    } else {
        RegTensor<float> low, high;
        MaskReg lowMask, highMask;
        Reg::Interleave(low, high, a, b);
        Reg::MaskInterleave<float>(lowMask, highMask, mask, mask);
        StoreFloats(line + 2 * i * kLanes, low, lowMask);
        StoreFloats(line + 2 * i * kLanes + kLanes, high, highMask);
    }
}

/// From x to y or, backward, from dy to dx. The tables are laid out like y.
template <typename T, Pairing inX, Pairing inY, bool backward>
__simd_vf__ inline void RotateLines(__ubuf__ T* to, __ubuf__ T* from, __ubuf__ T* cos, __ubuf__ T* sin, uint16_t lines,
                                    uint32_t pairs, uint32_t halfPitch) {
    const uint16_t repeats = (pairs + kLanes - 1) / kLanes;
    RegTensor<float> a, b, cosA, cosB, sinA, sinB, newA, newB;
    for (uint16_t i = 0; i < repeats; ++i) {
        MaskReg mask = Reg::UpdateMask<float>(pairs);
        for (uint16_t line = 0; line < lines; ++line) {
            const uint32_t start = line * 2 * halfPitch;
            LoadPairs<backward ? inY : inX>(a, b, from + start, halfPitch, i);
            LoadPairs<inY>(cosA, cosB, cos + start, halfPitch, i);
            LoadPairs<inY>(sinA, sinB, sin + start, halfPitch, i);
            Reg::Neg(sinA, sinA, mask);
            Reg::Mul(newA, a, cosA, mask);
            Reg::Mul(newB, b, cosB, mask);
            // The gradient's matrix is the transpose.
            Reg::MulAddDst(newA, b, backward ? sinB : sinA, mask);
            Reg::MulAddDst(newB, a, backward ? sinA : sinB, mask);
            StorePairs<backward ? inX : inY>(to + start, halfPitch, i, newA, newB, mask);
        }
    }
}

/// Adds one copy of x's share to the tables' gradients.
template <typename T, Pairing inX, Pairing inY>
__simd_vf__ inline void AddTableGradients(__ubuf__ float* dcos, __ubuf__ float* dsin, __ubuf__ T* dy, __ubuf__ T* x,
                                          uint16_t lines, uint32_t pairs, uint32_t halfPitch) {
    const uint16_t repeats = (pairs + kLanes - 1) / kLanes;
    RegTensor<float> a, b, dyA, dyB, sumA, sumB;
    for (uint16_t i = 0; i < repeats; ++i) {
        MaskReg mask = Reg::UpdateMask<float>(pairs);
        for (uint16_t line = 0; line < lines; ++line) {
            const uint32_t start = line * 2 * halfPitch;
            LoadPairs<inX>(a, b, x + start, halfPitch, i);
            LoadPairs<inY>(dyA, dyB, dy + start, halfPitch, i);

            LoadPairs<inY>(sumA, sumB, dcos + start, halfPitch, i);
            Reg::MulAddDst(sumA, dyA, a, mask);
            Reg::MulAddDst(sumB, dyB, b, mask);
            StorePairs<inY>(dcos + start, halfPitch, i, sumA, sumB, mask);

            LoadPairs<inY>(sumA, sumB, dsin + start, halfPitch, i);
            Reg::Neg(b, b, mask);
            Reg::MulAddDst(sumA, dyA, b, mask);
            Reg::MulAddDst(sumB, dyB, a, mask);
            StorePairs<inY>(dsin + start, halfPitch, i, sumA, sumB, mask);
        }
    }
}

}  // namespace examples
