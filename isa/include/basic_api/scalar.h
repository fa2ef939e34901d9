// Bit counts, conversions and limits for the scalar unit.
#pragma once

#include <limits>

#include "basic_api/system.h"
#include "basic_api/tensor/elementwise.h"
#include "intrinsics/core/scalar.h"

namespace AscendC {

template <int countValue>
int64_t GetBitCount(uint64_t valueIn) {
    return countValue == 1 ? bcnt1(valueIn) : bcnt0(valueIn);
}

/// The position of the lowest bit that equals `countValue`, or -1.
template <int countValue>
int64_t GetSFFValue(uint64_t valueIn) {
    return countValue == 1 ? sff1(valueIn) : sff0(valueIn);
}

inline int64_t CountLeadingZero(uint64_t valueIn) { return clz(valueIn); }
inline int64_t CountBitsCntSameAsSignBit(int64_t valueIn) { return sflbits(valueIn); }

template <int countValue>
int64_t ScalarGetCountOfValue(uint64_t valueIn) {
    return GetBitCount<countValue>(valueIn);
}
template <int countValue>
int64_t ScalarGetSFFValue(uint64_t valueIn) {
    return GetSFFValue<countValue>(valueIn);
}
inline int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }

/// Computes `magic` and `shift` such that n / divisor == (mulhi(n, magic) + n) >> shift.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    shift = divisor == 0 ? 0 : 64 - CountLeadingZero(divisor - 1);
    const __uint128_t excess = (__uint128_t{1} << shift) - divisor;
    // Kernels also call this for unused axes, where `divisor` is 0.
    magic = divisor == 0 ? 0 : static_cast<T>((excess << 8 * sizeof(T)) / divisor + 1);
}

/// The vendor's library returns 0 for a `roundMode` that has no instruction.
template <typename T, typename U, RoundMode roundMode>
U Cast(T valueIn) {
    const float value = valueIn;
    if constexpr (std::is_same_v<U, half>) {
        if (roundMode == RoundMode::CAST_ODD) return conv_f322f16o(value);
        davsim::report_rule<davsim::rule::kBadParameterCast>("a scalar Cast to half needs CAST_ODD");
    } else {
        static_assert(std::is_same_v<U, int32_t>, "a scalar Cast gives half or int32_t");
        if (roundMode == RoundMode::CAST_RINT) return conv_f322s32r(value);
        if (roundMode == RoundMode::CAST_FLOOR) return conv_f322s32f(value);
        if (roundMode == RoundMode::CAST_CEIL) return conv_f322s32c(value);
        if (roundMode == RoundMode::CAST_ROUND) return conv_f322s32a(value);
        davsim::report_rule<davsim::rule::kBadParameterCast>(
            "a scalar Cast to int32_t needs CAST_RINT, CAST_FLOOR, CAST_CEIL or CAST_ROUND");
    }
    return 0;
}
template <typename T, typename U, RoundMode roundMode>
U ScalarCast(T valueIn) {
    return Cast<T, U, roundMode>(valueIn);
}
inline bfloat16_t Cast(float value) { return ToBfloat16(value); }
template <typename T, typename U = float, typename = std::enable_if_t<!std::is_same_v<T, float>>>
U Cast(T value) {
    return static_cast<U>(ToFloat(value));
}

template <typename T, typename U>
constexpr U GetScalarBitcodeValue(T value) {
    if constexpr (sizeof(T) == sizeof(U)) return __builtin_bit_cast(U, value);
    else return static_cast<U>(davsim::get_bits(value));
}

constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }

template <typename T>
struct NumericLimits {
    // The arguments are the numeric_limits function for integers, then the bit patterns for half, bfloat16_t and float.
#define DAVSIM_LIMIT(Name, integer, f16, bf16, f32)                                                     \
    static constexpr T Name() {                                                                         \
        if constexpr (std::is_same_v<T, half>) return __builtin_bit_cast(T, uint16_t{f16});             \
        else if constexpr (std::is_same_v<T, bfloat16_t>) return __builtin_bit_cast(T, uint16_t{bf16}); \
        else if constexpr (std::is_same_v<T, float>) return __builtin_bit_cast(T, uint32_t{f32});       \
        else return std::numeric_limits<T>::integer();                                                  \
    }                                                                                                   \
    static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }
    DAVSIM_LIMIT(Max, max, 0x7bff, 0x7f7f, 0x7f7fffff)
    DAVSIM_LIMIT(Lowest, lowest, 0xfbff, 0xff7f, 0xff7fffff)
    DAVSIM_LIMIT(Min, min, 0x0400, 0x0080, 0x00800000)
    DAVSIM_LIMIT(Infinity, infinity, 0x7c00, 0x7f80, 0x7f800000)
    DAVSIM_LIMIT(NegativeInfinity, infinity, 0xfc00, 0xff80, 0xff800000)
    DAVSIM_LIMIT(QuietNaN, quiet_NaN, 0x7e00, 0x7fc0, 0x7fc00000)
    DAVSIM_LIMIT(SignalingNaN, signaling_NaN, 0x7d00, 0x7fa0, 0x7fa00000)
    DAVSIM_LIMIT(DeNormMin, denorm_min, 1, 1, 1)
#undef DAVSIM_LIMIT
};

struct AscendCUtils {
    static constexpr int32_t GetBitSize(int32_t byteSize) { return 8 * byteSize; }
    static constexpr int32_t GetC0Size() { return ONE_BLK_SIZE; }
    static constexpr int32_t GetC0Count(int32_t dtypeSize) { return ONE_BLK_SIZE / dtypeSize; }
    template <typename T, typename... Mask>
    static void SetMask(Mask... mask) {
        SetVectorMask<T>(mask...);
    }
    static void SetOverflow(uint64_t ctrlValue) { SetCtrlSpr<48, 48>(ctrlValue == 1); }
    static void ResetMask() { AscendC::ResetMask(); }
};

}  // namespace AscendC
