// Compile-time helpers that the vendor's headers declare for their own use, and that kernels use too.
#pragma once

#include "basic_api/tensor.h"

namespace AscendC {

template <bool value>
struct BoolInst : std::bool_constant<value> {
    using Type = BoolInst;
};
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

template <typename... Types>
struct Tuple {};

template <auto value, auto... candidates>
constexpr bool SupportEnum() {
    return ((value == candidates) || ...);
}

template <typename T>
constexpr bool IsHalfByteDataType() {
    return davsim::kIsPacked<T>;
}

template <typename T>
struct SizeOfBits : std::integral_constant<uint32_t, std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T)> {};

union NotNumUnion {
    float f;
    uint32_t i;
};
union HalfUnion {
    half f;
    uint16_t i;
};

constexpr Hardware GetPhyType(TPosition pos) {
    switch (pos) {
        case TPosition::GM:
        case TPosition::CO2: return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::SPM:
        case TPosition::TSCM: return Hardware::L1;
        case TPosition::A2: return Hardware::L0A;
        case TPosition::B2: return Hardware::L0B;
        case TPosition::CO1: return Hardware::L0C;
        case TPosition::C2: return Hardware::BIAS;
        case TPosition::C2PIPE2GM: return Hardware::FIXBUF;
        default: return Hardware::UB;
    }
}

}  // namespace AscendC
