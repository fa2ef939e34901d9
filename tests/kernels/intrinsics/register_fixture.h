// Runs register intrinsics on generated operands, for comparison with scalar formulas.
#pragma once

#include "../fixture.h"

/// Converts to a vector type without deriving from one, like the registers of the vendor's libraries.
template <typename Vector>
struct Wrapper {
    operator Vector&() { return vector; }
    Vector vector;
};

struct RegisterFixture : Fixture {
    /// Whether the mask that `run_register_op` passes selects the lane of `width` bytes at `index`.
    static bool is_selected(int index, int width) { return index * width % 3 != 0; }

    /// Calls `body(dst, src0, src1, mask)`, and returns the elements of `dst`. Lane i of the sources holds `first(i)`
    /// and `second(i)`, and every byte of `dst` is initially 1.
    template <typename To, typename From, typename First, typename Second, typename Body>
    __aicore__ __ubuf__ To* run_register_op(First first, Second second, Body body) {
        auto* const sources = (__ubuf__ From*)pa;
        auto* const bits = (__ubuf__ uint8_t*)pb;
        constexpr int kLaneCount = 256 / sizeof(From);
        for (int i = 0; i < kLaneCount; ++i) {
            sources[i] = static_cast<From>(first(i));
            sources[kLaneCount + i] = static_cast<From>(second(i));
        }
        for (int i = 0; i < 256; ++i) bits[i / 8] = (i % 8 == 0 ? 0 : bits[i / 8]) | is_selected(i, 1) << i % 8;
        PipeBarrier<PIPE_ALL>();
        __VEC_SCOPE__ {
            Wrapper<typename Reg::TypeGet<To>::T> dst;
            Wrapper<typename Reg::TypeGet<From>::T> src0, src1;
            vector_bool mask;
            plds(mask, (__ubuf__ uint32_t*)bits, 0, NORM);
            vlds((vector_u8&)src0, (__ubuf__ uint8_t*)sources, 0, NORM);
            vlds((vector_u8&)src1, (__ubuf__ uint8_t*)sources, 256, NORM);
            vbr((vector_u8&)dst, 1);
            body(dst, src0, src1, mask);
            vsts((vector_u8&)dst, (__ubuf__ uint8_t*)pc, 0, NORM_B8, pset_b8(PAT_ALL));
        }
        PipeBarrier<PIPE_ALL>();
        return (__ubuf__ To*)pc;
    }
};

/// Checks that the statements set each lane `i` of `d` to `expected`. They read the sources `p` and `q` and the mask
/// `m`. In `expected`, `p(i)` and `q(i)` are the sources' elements, and `m` is whether the mask selects lane `i`.
#define CHECK_LANES(To, From, first, second, expected, ...)                                                  \
    do {                                                                                                     \
        const auto p = [](int i) { return first; };                                                          \
        const auto q = [](int i) { return second; };                                                         \
        auto* const actual =                                                                                 \
            run_register_op<To, From>(p, q, [](auto& d, auto& p, auto& q, vector_bool& m) { __VA_ARGS__; }); \
        for (int i = 0; i < 256 / sizeof(To); ++i) {                                                         \
            const bool m = is_selected(i, sizeof(To));                                                       \
            assert(actual[i] == static_cast<To>(expected));                                                  \
        }                                                                                                    \
    } while (false)
