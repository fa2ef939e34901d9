// Atomic updates. Scalar code and SIMT threads call the same built-ins.
#pragma once

#include "intrinsics/register_types.h"

namespace davsim {

template <typename T, int count>
struct ShortVector;

template <typename T>
struct RemoveQualifiers {
    using Type = __typeof_unqual__(T);
};
/// The value type for a pointer to `T`, without its address space. A parameter of this type is excluded from deduction.
template <typename T>
using AtomicValue = typename RemoveQualifiers<T>::Type;

/// `kind` has the flags of `davsim_access`. The result is valid until the next call into davsim.
template <typename T>
AtomicValue<T>& access_element(T* address, uint32_t kind) {
    const volatile void* const generic_address = address;
    return *static_cast<AtomicValue<T>*>(davsim_access(const_cast<void*>(generic_address), sizeof(T), kind, nullptr));
}

/// Applies `update` to `*address` and returns the old value. No other thread or core runs between the access hook and
/// the store.
template <uint32_t kind = 0, typename T, typename Update>
__attribute__((annotate("davsim.atomic"))) AtomicValue<T> update_atomically(T* address, Update update) {
    constexpr bool kIsInexact = kIsOneOf<AtomicValue<T>, half, bfloat16_t> && (kind & kAtomicSwap) == 0;
    AtomicValue<T>& element = access_element(
        address, kind | (kIsInexact ? kInexactResult : 0) | kWrites | kAtomic | encode_alignment(sizeof(T)));
    const AtomicValue<T> old = element;
    element = update(old);
    return old;
}

/// If only one operand is NaN, returns the other. -0 is less than +0.
template <typename T>
constexpr T max_number(T a, T b) {
    if constexpr (!std::is_integral_v<T>) {
        if (a == b) return __builtin_signbit(static_cast<double>(a)) ? b : a;
    }
    return a != a || b > a ? b : a;
}
template <typename T>
constexpr T min_number(T a, T b) {
    if constexpr (!std::is_integral_v<T>) {
        if (a == b) return __builtin_signbit(static_cast<double>(a)) ? a : b;
    }
    return a != a || b < a ? b : a;
}

template <typename T>
T from_bits(uint64_t bits) {
    T value;
    __builtin_memcpy(&value, &bits, sizeof(T));
    return value;
}

template <typename T>
AtomicValue<T> compare_and_swap(T* address, AtomicValue<T> expected, AtomicValue<T> value) {
    return update_atomically<kAtomicSwap>(
        address, [=](AtomicValue<T> old) { return get_bits(old) == get_bits(expected) ? value : old; });
}

/// UB has no 64-bit atomics.
template <typename T>
void check_atomic_space(const char* call, T* address) {
    if (sizeof(T) == 8 && __builtin_expect(get_ub_buffer_id(get_address(address)) != 0, 0))
        report_rule<rule::kBadParameterElementType>(call, "the types of up to 32 bits");
}

}  // namespace davsim

#define DAVSIM_PAIRS davsim::ShortVector<half, 2>, davsim::ShortVector<bfloat16_t, 2>
#define DAVSIM_WORDS DAVSIM_INT32, DAVSIM_INT64
#define DAVSIM_CHECK_TYPE(builtin, ...)                                         \
    static_assert(davsim::kIsOneOf<davsim::AtomicValue<T>, __VA_ARGS__>,        \
                  #builtin ": the element type must be one of: " #__VA_ARGS__); \
    davsim::check_atomic_space(#builtin, address)
#define DAVSIM_ATOMIC(builtin, function, kind, formula, ...)                                                    \
    namespace davsim {                                                                                          \
    template <typename T>                                                                                       \
    AtomicValue<T> function(T* address, AtomicValue<T> value) {                                                 \
        return update_atomically<kind>(address, [=](AtomicValue<T> old) -> AtomicValue<T> { return formula; }); \
    }                                                                                                           \
    }                                                                                                           \
    template <typename T>                                                                                       \
    davsim::AtomicValue<T> builtin(T* address, davsim::AtomicValue<T> value) {                                  \
        DAVSIM_CHECK_TYPE(builtin, __VA_ARGS__);                                                                \
        return davsim::function(address, value);                                                                \
    }
// clang-format off
DAVSIM_ATOMIC(atomicAdd, atomic_add, 0, old + value, DAVSIM_WORDS, DAVSIM_FLOATS, DAVSIM_PAIRS)
DAVSIM_ATOMIC(atomicSub, atomic_sub, 0, old - value, DAVSIM_WORDS, float, DAVSIM_PAIRS)
DAVSIM_ATOMIC(atomicMax, atomic_max, 0, max_number(old, value), DAVSIM_WORDS, DAVSIM_FLOATS, DAVSIM_PAIRS)
DAVSIM_ATOMIC(atomicMin, atomic_min, 0, min_number(old, value), DAVSIM_WORDS, DAVSIM_FLOATS, DAVSIM_PAIRS)
DAVSIM_ATOMIC(atomicExch, atomic_exch, kAtomicSwap, value, DAVSIM_WORDS, float, DAVSIM_PAIRS)
DAVSIM_ATOMIC(atomicAnd, atomic_and, 0, old & value, DAVSIM_WORDS)
DAVSIM_ATOMIC(atomicOr, atomic_or, 0, old | value, DAVSIM_WORDS)
DAVSIM_ATOMIC(atomicXOr, atomic_xor, 0, old ^ value, DAVSIM_WORDS)
DAVSIM_ATOMIC(atomicInc, atomic_inc, 0, old >= value ? 0 : old + 1, uint32_t, uint64_t)
DAVSIM_ATOMIC(atomicDec, atomic_dec, 0, old == 0 || old > value ? value : old - 1, uint32_t, uint64_t)
// clang-format on

template <typename T>
davsim::AtomicValue<T> atomicCAS(T* address, davsim::AtomicValue<T> compare, davsim::AtomicValue<T> value) {
    DAVSIM_CHECK_TYPE(atomicCAS, DAVSIM_WORDS, float, DAVSIM_PAIRS);
    return davsim::compare_and_swap(address, compare, value);
}
#undef DAVSIM_ATOMIC
#undef DAVSIM_CHECK_TYPE
#undef DAVSIM_WORDS
#undef DAVSIM_PAIRS
