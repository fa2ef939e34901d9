// The C API's experimental calls, which return two registers.
#pragma once

#include "basic_api/c/register_memory.h"
#include "basic_api/c/registers.h"

namespace davsim {

template <typename First, typename Second = First>
struct ResultPair {
    First first;
    Second second;
};

}  // namespace davsim

#define DAVSIM_PAIR(T) using asc_##T##_##T##_pair = davsim::ResultPair<vector_##T>;
#define DAVSIM_RETURNING_PAIR(name, count)                                                           \
    template <typename R, typename... Rest, std::enable_if_t<sizeof...(Rest) + 1 == count, int> = 0> \
    davsim::ResultPair<davsim::RegisterOf<R>> name(const R& src, const Rest&... rest) {              \
        davsim::ResultPair<davsim::RegisterOf<R>> result;                                            \
        name(result.first, result.second, src, rest...);                                             \
        return result;                                                                               \
    }
/// `masks` is the mask, or the carry and the mask.
#define DAVSIM_RETURNING_CARRY(name, intrinsic)                                                            \
    template <typename R, typename... Masks>                                                               \
    auto name(const R& src0, const davsim::VectorOf<R>& src1, const Masks&... masks) {                     \
        davsim::ResultPair<davsim::VectorOf<R>, vector_bool> result;                                       \
        if constexpr (sizeof...(masks) == 1) intrinsic(result.second, result.first, src0, src1, masks...); \
        else intrinsic##s(result.second, result.first, src0, src1, masks...);                              \
        return result;                                                                                     \
    }

// clang-format off
DAVSIM_PAIR(bool) DAVSIM_PAIR(int8_t) DAVSIM_PAIR(uint8_t) DAVSIM_PAIR(int16_t) DAVSIM_PAIR(uint16_t)
DAVSIM_PAIR(int32_t) DAVSIM_PAIR(uint32_t) DAVSIM_PAIR(half) DAVSIM_PAIR(bfloat16_t) DAVSIM_PAIR(float)
DAVSIM_PAIR(hifloat8_t) DAVSIM_PAIR(fp8_e4m3fn_t) DAVSIM_PAIR(fp8_e5m2_t) DAVSIM_PAIR(fp8_e8m0_t)
DAVSIM_PAIR(fp4x2_e2m1_t) DAVSIM_PAIR(fp4x2_e1m2_t) DAVSIM_PAIR(int4x2_t)
using asc_int32_t_bool_pair = davsim::ResultPair<vector_s32, vector_bool>;
using asc_uint32_t_bool_pair = davsim::ResultPair<vector_u32, vector_bool>;

DAVSIM_RETURNING_PAIR(asc_mull, 3)
DAVSIM_RETURNING_PAIR(asc_intlv, 2) DAVSIM_RETURNING_PAIR(asc_deintlv, 2)
DAVSIM_RETURNING_PAIR(asc_intlv_b8, 2) DAVSIM_RETURNING_PAIR(asc_deintlv_b8, 2)
DAVSIM_RETURNING_PAIR(asc_intlv_b16, 2) DAVSIM_RETURNING_PAIR(asc_deintlv_b16, 2)
DAVSIM_RETURNING_PAIR(asc_intlv_b32, 2) DAVSIM_RETURNING_PAIR(asc_deintlv_b32, 2)
DAVSIM_RETURNING_CARRY(asc_add_carry, vaddc)
DAVSIM_RETURNING_CARRY(asc_sub_carry, vsubc)
    // clang-format on

    template <typename T>
    davsim::ResultPair<davsim::LoadResult<T>> asc_loadalign_deintlv(__ubuf__ T* src) {
    davsim::ResultPair<davsim::LoadResult<T>> result;
    asc_loadalign_deintlv(result.first, result.second, src);
    return result;
}

#undef DAVSIM_PAIR
#undef DAVSIM_RETURNING_PAIR
#undef DAVSIM_RETURNING_CARRY
