// The integer built-ins of SIMT threads.
#pragma once

#include "intrinsics/simt/atomics.h"

static inline int __mulhi(int x, int y) { return int64_t{x} * y >> 32; }
static inline unsigned __umulhi(unsigned x, unsigned y) { return uint64_t{x} * y >> 32; }
static inline long long __mul64hi(long long x, long long y) { return static_cast<__int128>(x) * y >> 64; }
static inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return static_cast<unsigned __int128>(x) * y >> 64;
}
static inline long long __mul_i32toi64(int x, int y) { return int64_t{x} * y; }
static inline unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return uint64_t{x} * y; }
static inline int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
static inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffffU) * (y & 0xffffffU); }
static inline unsigned __sad(int x, int y, unsigned z) { return (x > y ? x - y : y - x) + z; }
static inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }
static inline int __hadd(int x, int y) { return (int64_t{x} + y) >> 1; }
static inline int __rhadd(int x, int y) { return (int64_t{x} + y + 1) >> 1; }
static inline unsigned __uhadd(unsigned x, unsigned y) { return (uint64_t{x} + y) >> 1; }
static inline unsigned __urhadd(unsigned x, unsigned y) { return (uint64_t{x} + y + 1) >> 1; }

namespace davsim {

template <typename T>
constexpr auto to_unsigned_word(T value) {
    return static_cast<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(value);
}

template <typename T>
constexpr bool kIsNumber = std::is_arithmetic_v<T> || std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

}  // namespace davsim

template <typename T>
auto __brev(T x) {
    return static_cast<decltype(davsim::to_unsigned_word(x))>(__builtin_bitreverse64(x) >> (sizeof(T) == 8 ? 0 : 32));
}
template <typename T>
int __clz(T x) {
    return __builtin_clzg(davsim::to_unsigned_word(x), sizeof(T) == 8 ? 64 : 32);
}
template <typename T>
int __ffs(T x) {
    return __builtin_ffsll(davsim::to_unsigned_word(x));
}
template <typename T>
int __popc(T x) {
    return __builtin_popcountll(davsim::to_unsigned_word(x));
}

// The vendor's library declares these overloads.
#define DAVSIM_OVERLOAD(name, Result, T) \
    static inline Result name(T x) { return name<T>(x); }
#define DAVSIM_OVERLOADS(T)                         \
    DAVSIM_OVERLOAD(__brev, unsigned T, unsigned T) \
    DAVSIM_OVERLOAD(__clz, int, T)                  \
    DAVSIM_OVERLOAD(__ffs, int, T)                  \
    DAVSIM_OVERLOAD(__popc, int, unsigned T)
DAVSIM_OVERLOADS(int)
DAVSIM_OVERLOADS(long)
DAVSIM_OVERLOADS(long long)
#undef DAVSIM_OVERLOADS
#undef DAVSIM_OVERLOAD

static inline unsigned __byte_perm(unsigned x, unsigned y, unsigned s) {
    unsigned result = 0;
    for (int i = 0; i < 4; ++i) result |= ((uint64_t{y} << 32 | x) >> 8 * (s >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

// Two type parameters, so that std::min and a kernel's own min are better matches.
template <typename A, typename B, typename = std::enable_if_t<davsim::kIsNumber<A> && davsim::kIsNumber<B>>>
constexpr auto min(const A& x, const B& y) {
    return davsim::min_number<std::common_type_t<A, B>>(x, y);
}
template <typename A, typename B, typename = std::enable_if_t<davsim::kIsNumber<A> && davsim::kIsNumber<B>>>
constexpr auto max(const A& x, const B& y) {
    return davsim::max_number<std::common_type_t<A, B>>(x, y);
}
