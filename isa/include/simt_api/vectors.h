// The functions that construct short vectors.
#pragma once

#include "intrinsics/simt.h"

#define DAVSIM_MAKE_FOUR(name, T) \
    inline name make_##name(T x, T y, T z, T w) { return name{x, y, z, w}; }
#define DAVSIM_MAKE_VECTORS(name, T)                                   \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    DAVSIM_MAKE_FOUR(name##4, T)
DAVSIM_MAKE_VECTORS(char, signed char)
DAVSIM_MAKE_VECTORS(uchar, unsigned char)
DAVSIM_MAKE_VECTORS(short, short)
DAVSIM_MAKE_VECTORS(ushort, unsigned short)
DAVSIM_MAKE_VECTORS(int, int)
DAVSIM_MAKE_VECTORS(uint, unsigned)
DAVSIM_MAKE_VECTORS(long, long)
DAVSIM_MAKE_VECTORS(ulong, unsigned long)
DAVSIM_MAKE_VECTORS(longlong, long long)
DAVSIM_MAKE_VECTORS(ulonglong, unsigned long long)
DAVSIM_MAKE_VECTORS(float, float)
#undef DAVSIM_MAKE_VECTORS

#define DAVSIM_ALIGNED_VECTOR(name, T, alignment) \
    struct alignas(alignment) name {              \
        T x, y, z, w;                             \
    };                                            \
    DAVSIM_MAKE_FOUR(name, T)
DAVSIM_ALIGNED_VECTOR(long4_16a, long, 16)
DAVSIM_ALIGNED_VECTOR(long4_32a, long, 32)
DAVSIM_ALIGNED_VECTOR(ulong4_16a, unsigned long, 16)
DAVSIM_ALIGNED_VECTOR(ulong4_32a, unsigned long, 32)
#undef DAVSIM_ALIGNED_VECTOR
#undef DAVSIM_MAKE_FOUR

inline half2 make_half2(half x, half y) { return {x, y}; }
inline bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
