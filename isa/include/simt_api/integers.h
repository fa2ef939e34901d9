// The integer functions of the SIMT library.
#pragma once

#include "basic_api/scalar.h"
#include "simt_api/vectors.h"

inline unsigned short __asc_bswap16(unsigned short x) { return __builtin_bswap16(x); }
inline unsigned __asc_bswap32(unsigned x) { return __builtin_bswap32(x); }
inline unsigned long long __asc_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

inline unsigned __funnelshift_lc(unsigned lo, unsigned hi, unsigned shift) {
    return (uint64_t{hi} << 32 | lo) << (shift < 32 ? shift : 32) >> 32;
}
inline unsigned __funnelshift_rc(unsigned lo, unsigned hi, unsigned shift) {
    return (uint64_t{hi} << 32 | lo) >> (shift < 32 ? shift : 32);
}
inline unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned shift) {
    return __funnelshift_lc(lo, hi, shift % 32);
}
inline unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned shift) {
    return __funnelshift_rc(lo, hi, shift % 32);
}

// Dot products of packed integers, given as short vectors or as the words that hold them.
#define DAVSIM_DOT_PRODUCT(name, Word, A, B, formula)          \
    inline Word name(A a, B b, Word c) { return formula + c; } \
    inline Word name(Word a, Word b, Word c) { return name(__builtin_bit_cast(A, a), __builtin_bit_cast(B, b), c); }
#define DAVSIM_DOT_PRODUCTS(Word, Shorts, Bytes)                                \
    DAVSIM_DOT_PRODUCT(__dp2a_lo, Word, Shorts, Bytes, (a.x * b.x + a.y * b.y)) \
    DAVSIM_DOT_PRODUCT(__dp2a_hi, Word, Shorts, Bytes, (a.x * b.z + a.y * b.w)) \
    DAVSIM_DOT_PRODUCT(__dp4a, Word, Bytes, Bytes, (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w))
DAVSIM_DOT_PRODUCTS(int, short2, char4)
DAVSIM_DOT_PRODUCTS(unsigned, ushort2, uchar4)
#undef DAVSIM_DOT_PRODUCTS
#undef DAVSIM_DOT_PRODUCT

inline long long llmin(long long x, long long y) { return min(x, y); }
inline long long llmax(long long x, long long y) { return max(x, y); }
inline unsigned long long ullmin(unsigned long long x, unsigned long long y) { return min(x, y); }
inline unsigned long long ullmax(unsigned long long x, unsigned long long y) { return max(x, y); }
inline unsigned umin(unsigned x, unsigned y) { return min(x, y); }
inline unsigned umax(unsigned x, unsigned y) { return max(x, y); }

#define DAVSIM_CHECK_SIMT(Name, ...)                \
    static_assert(davsim::kIsOneOf<T, __VA_ARGS__>, \
                  "Simt::" #Name ": the type must be one of: " DAVSIM_STRINGIFY(__VA_ARGS__))

namespace AscendC {

namespace Simt {

template <typename T>
T MulHi(T x, T y) {
    DAVSIM_CHECK_SIMT(MulHi, DAVSIM_INT32);
    return std::is_signed_v<T> ? __mulhi(x, y) : __umulhi(x, y);
}

/// The sum wraps, as on the chip, so the dividend must fit the signed type.
template <typename T>
T UintDiv(T dividend, T magic, T shift) {
    DAVSIM_CHECK_SIMT(UintDiv, uint32_t, uint64_t);
    if constexpr (sizeof(T) == 8) return (__umul64hi(dividend, magic) + dividend) >> shift;
    else return (__umulhi(dividend, magic) + dividend) >> shift;
}

template <typename T>
T Brev(T x) {
    DAVSIM_CHECK_SIMT(Brev, uint32_t, uint64_t);
    return __brev(x);
}
template <typename T>
int32_t Clz(T x) {
    DAVSIM_CHECK_SIMT(Clz, DAVSIM_INT32, DAVSIM_INT64);
    return __clz(x);
}
template <typename T>
int32_t Ffs(T x) {
    DAVSIM_CHECK_SIMT(Ffs, int32_t, int64_t);
    return __ffs(x);
}
template <typename T>
int32_t Popc(T x) {
    DAVSIM_CHECK_SIMT(Popc, uint32_t, uint64_t);
    return __popc(x);
}
template <typename T>
T BytePerm(T x, T y, T s) {
    DAVSIM_CHECK_SIMT(BytePerm, uint32_t);
    return __byte_perm(x, y, s);
}
template <typename T>
T Max(T x, T y) {
    DAVSIM_CHECK_SIMT(Max, DAVSIM_INTEGERS, half, float);
    return davsim::max_number(x, y);
}
template <typename T>
T Min(T x, T y) {
    DAVSIM_CHECK_SIMT(Min, DAVSIM_INTEGERS, half, float);
    return davsim::min_number(x, y);
}

}  // namespace Simt
}  // namespace AscendC

inline uint32_t asc_uintdiv(uint32_t dividend, uint32_t magic, uint32_t shift) {
    return AscendC::Simt::UintDiv(dividend, magic, shift);
}
inline uint64_t asc_uintdiv(uint64_t dividend, uint64_t magic, uint64_t shift) {
    return AscendC::Simt::UintDiv(dividend, magic, shift);
}
template <typename T>
void asc_get_uintdiv_magic_and_shift(T* magic, T* shift, davsim::NonDeduced<T> divisor) {
    AscendC::GetUintDivMagicAndShift(*magic, *shift, divisor);
}
