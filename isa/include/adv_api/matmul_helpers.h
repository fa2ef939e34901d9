// The names that a Matmul header adds to kernel_operator.h. They are separate because kernels without Matmul define
// them themselves.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

enum class McgShfMode { SINGLE_DST_MODE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N, RESERVED };

/// The number of elements in a 32-byte block.
template <typename T>
constexpr int32_t AuxGetC0Size() {
    return 2 * ONE_BLK_SIZE / davsim::count_bytes<T>(2);
}

template <typename T>
constexpr T Ceil(T num1, T num2) {
    return (num1 + num2 - 1) / num2;
}
template <typename T>
constexpr T CeilT(T num1, T num2) {
    return Ceil<T>(num1, num2);
}
template <typename T>
constexpr T CeilAlign(T num1, T num2) {
    return CeilT(num1, num2) * num2;
}
template <typename T>
constexpr T CeilAlignT(T num1, T num2) {
    return CeilT(num1, num2) * num2;
}
constexpr uint16_t CeilDiv(uint16_t num1, uint16_t num2) { return CeilT(num1, num2); }
constexpr uint16_t CeilAlign(uint16_t num1, uint16_t num2) { return CeilAlignT(num1, num2); }

}  // namespace AscendC
