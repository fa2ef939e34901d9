// Element-wise classification, logical operations, clamping and selection.
#pragma once

#include "adv_api/call.h"
#include "adv_api/configs.h"
#include "adv_api/formulas.h"

namespace davsim::library {

/// Returns the mask of lanes where `source` is nonzero. `source` is a tensor or a scalar; `is_scalar` selects the first
/// element of a tensor.
template <typename U, uint32_t width, typename Source>
Mask make_nonzero_mask(const Source& source, uint32_t offset, bool is_scalar = false) {
    using Bits = Unsigned<width>;
    constexpr Bits kAllBits = static_cast<Unsigned<sizeof(U)>>(~0ULL);
    if constexpr (kIsTensor<Source>) {
        const Lanes<U> value = is_scalar ? load_broadcast_element(source, 0) : load_lanes<width>(source, offset);
        return (value.template as<Bits>() & (kIsFloat<U> ? kAllBits / 2 : kAllBits)) != 0;
    } else {
        return make_prefix_lane_mask<Bits>(source != 0 ? Lanes<Bits>::kCount : 0);
    }
}

/// Stores 1 or 0 for each element, according to the mask that `test(offset)` returns for lanes of `width` bytes.
template <uint32_t width, typename T, typename Test>
void store_booleans(const LocalTensor<T>& dst, uint32_t count, Test test) {
    using Bits = Unsigned<width>;
    const VectorScope scope(true);
    for_each_register<Bits>(count, [&](uint32_t offset, uint32_t lane_count) {
        store_lanes<width>(dst, offset, select<Bits>(test(offset), get_bits(static_cast<T>(1)), 0).template as<T>(),
                           lane_count);
    });
}

template <typename A, typename B>
using TensorElement = typename std::conditional_t<kIsTensor<A>, A, B>::PrimType;

}  // namespace davsim::library

namespace AscendC {

#define DAVSIM_BITWISE(Name, NAME, op)                                                                             \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, typename T>                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint32_t count) { \
        DAVSIM_CHECK(Tensor, Name, element, T);                                                                    \
        using namespace davsim::library;                                                                           \
        map_elements<T>(dst, count, [](const Lanes<T>& x, const Lanes<T>& y) { return x op y; }, src0, src1);      \
    }
#define DAVSIM_LOGICAL(Name, NAME, op)                                                                             \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, typename T, typename U>                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count) { \
        DAVSIM_CHECK(Tensor, Name, dst, T);                                                                        \
        DAVSIM_CHECK(Tensor, Name, src, U);                                                                        \
        using namespace davsim::library;                                                                           \
        store_booleans<sizeof(U)>(dst, count, [&](uint32_t at) {                                                   \
            return make_nonzero_mask<U, sizeof(U)>(src0, at) op make_nonzero_mask<U, sizeof(U)>(src1, at);         \
        });                                                                                                        \
    }
#define DAVSIM_LOGICAL_SCALAR(Name, NAME, op)                                                           \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, typename T, typename A, typename B> \
    void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, uint32_t count) {                \
        DAVSIM_CHECK(Tensor, Name, dst, T);                                                             \
        DAVSIM_CHECK(Tensor, Name, src, davsim::library::TensorElement<A, B>);                          \
        using namespace davsim::library;                                                                \
        using U = TensorElement<A, B>;                                                                  \
        constexpr int kScalar = davsim::kIsTensor<A> && davsim::kIsTensor<B> ? config.scalarIndex : -1; \
        store_booleans<sizeof(U)>(dst, count, [&](uint32_t at) {                                        \
            return make_nonzero_mask<U, sizeof(U)>(src0, at, kScalar == 0)                              \
                op make_nonzero_mask<U, sizeof(U)>(src1, at, kScalar == 1);                             \
        });                                                                                             \
    }
#define DAVSIM_CLASSIFY(Name, NAME, test)                                                                     \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, typename T, typename U, typename... Rest> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, Rest... rest) {                           \
        DAVSIM_CHECK_PAIR(Tensor, Name, dst_src, T, U);                                                       \
        using namespace davsim::library;                                                                      \
        store_booleans<4>(dst, TrailingArguments(0, rest...).count, [&](uint32_t at) {                        \
            const Floats x = load_floats(src, at);                                                            \
            return test;                                                                                      \
        });                                                                                                   \
    }
#define DAVSIM_CLAMP(Name, Basic)                                                                                      \
    template <typename T, bool isReuseSource = false>                                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, davsim::NonDeduced<T> scalar, uint32_t calCount) { \
        DAVSIM_CHECK(Tensor, Name, element, T);                                                                        \
        Basic(dst, src, scalar, calCount);                                                                             \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& /*sharedTmpBuffer*/,   \
              davsim::NonDeduced<T> scalar, uint32_t calCount) {                                                       \
        DAVSIM_CHECK(Tensor, Name, element, T);                                                                        \
        Basic(dst, src, scalar, calCount);                                                                             \
    }
// clang-format off
DAVSIM_BITWISE(BitwiseAnd, BITWISE_AND, &)
DAVSIM_BITWISE(BitwiseOr, BITWISE_OR, |)
DAVSIM_BITWISE(BitwiseXor, BITWISE_XOR, ^)
DAVSIM_LOGICAL(LogicalAnd, LOGICAL_AND, &)
DAVSIM_LOGICAL(LogicalOr, LOGICAL_OR, |)
DAVSIM_LOGICAL(LogicalXor, LOGICAL_XOR, ^)
DAVSIM_LOGICAL_SCALAR(LogicalAnds, LOGICAL_ANDS, &)
DAVSIM_LOGICAL_SCALAR(LogicalOrs, LOGICAL_ORS, |)
DAVSIM_CLASSIFY(IsNan, IS_NAN, x != x)
DAVSIM_CLASSIFY(IsInf, IS_INF, abs(x) == kInfinity)
DAVSIM_CLAMP(ClampMax, Mins)
DAVSIM_CLAMP(ClampMin, Maxs)
// clang-format on
#undef DAVSIM_BITWISE
#undef DAVSIM_LOGICAL
#undef DAVSIM_LOGICAL_SCALAR
#undef DAVSIM_CLASSIFY
#undef DAVSIM_CLAMP

template <const BitwiseNotConfig& config = DEFAULT_BITWISE_NOT_CONFIG, typename T>
void BitwiseNot(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    DAVSIM_CHECK(Tensor, BitwiseNot, element, T);
    Not(dst, src, count);
}

template <const LogicalNotConfig& config = DEFAULT_LOGICAL_NOT_CONFIG, typename T, typename U>
void LogicalNot(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {
    DAVSIM_CHECK(Tensor, LogicalNot, dst, T);
    DAVSIM_CHECK(Tensor, LogicalNot, src, U);
    using namespace davsim::library;
    store_booleans<sizeof(U)>(dst, count, [&](uint32_t offset) {
        return make_nonzero_mask<U, sizeof(U)>(src, offset) ^ make_prefix_lane_mask<U>(~0U);
    });
}

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t calCount) {
    DAVSIM_CHECK_PAIR(Tensor, IsFinite, dst_src, U, T);
    using namespace davsim::library;
    store_booleans<4>(dst, calCount, [&](uint32_t offset) { return abs(load_floats(src, offset)) < kInfinity; });
}

/// Each bound is a tensor or a scalar.
template <const ClampConfig& config = DEFAULT_CLAMP_CONFIG, typename T, typename A, typename B>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const A& lowest, const B& highest, uint32_t count) {
    DAVSIM_CHECK(Tensor, Clamp, element, T);
    using namespace davsim::library;
    map_elements<T>(
        dst, count, [](const auto& x, const auto& low, const auto& high) { return min(max(x, low), high); }, src,
        lowest, highest);
}

/// Each source is a tensor or a scalar.
template <typename T, typename A, typename B, typename V>
void Where(const LocalTensor<T>& dst, const A& src0, const B& src1, const LocalTensor<V>& condition, uint32_t count) {
    DAVSIM_CHECK(Tensor, Where, condition, V);
    DAVSIM_CHECK(Tensor, Where, element, T);
    using namespace davsim::library;
    const davsim::VectorScope scope(true);
    for_each_register<T>(count, [&](uint32_t offset, uint32_t lane_count) {
        store_lanes(dst, offset,
                    select<T>(make_nonzero_mask<V, sizeof(T)>(condition, offset), load_source<T, T>(src0, offset),
                              load_source<T, T>(src1, offset)),
                    lane_count);
    });
}

}  // namespace AscendC
