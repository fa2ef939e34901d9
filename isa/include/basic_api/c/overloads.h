// Helpers that derive one overload of the C API from another. The SoC extensions use them too.
#pragma once

#include "intrinsics/core/nd_copies.h"
#include "intrinsics/register_types.h"

/// Declares the overload of `name` with `count` arguments that returns what the overload with one more writes to its
/// first parameter. The last arguments are the type of the result, in terms of `R`, the type of the first argument.
#define DAVSIM_C_RETURNING(name, count, ...)                                                         \
    template <typename R, typename... Rest, std::enable_if_t<sizeof...(Rest) + 1 == count, int> = 0> \
    auto name(const R& first, const Rest&... rest) {                                                 \
        __VA_ARGS__ dst;                                                                             \
        name(dst, first, rest...);                                                                   \
        return dst;                                                                                  \
    }

/// Declares `name` as another name for all overloads of `target`.
#define DAVSIM_C_ALIAS(name, target)      \
    template <typename... Arguments>      \
    auto name(Arguments&&... arguments) { \
        return target(arguments...);      \
    }

/// Declares `name`_sync, which calls `name` and then waits for all pipes.
#define DAVSIM_C_THEN_SYNC(name)                 \
    template <typename... Arguments>             \
    void name##_sync(Arguments&&... arguments) { \
        name(arguments...);                      \
        pipe_barrier(PIPE_ALL);                  \
    }

namespace davsim {

/// The register type that `R` converts to: a vector or a mask.
template <typename R>
using RegisterOf = std::conditional_t<kIsVector<R>, VectorOf<R>, vector_bool>;

/// Calls the NDDMA intrinsic for elements of type `T`. `arguments` follow its `sid`.
template <typename T, typename... Arguments>
void copy_nd_elements(__ubuf__ T* dst, const __gm__ void* src, Arguments... arguments) {
    static_assert(sizeof(T) <= 4, "asc_ndim_copy_gm2ub: an element must have at most 4 bytes");
    if constexpr (sizeof(T) == 1) nddma_out_to_ub_b8(dst, src, 0, arguments...);
    else if constexpr (sizeof(T) == 2) nddma_out_to_ub_b16(dst, src, 0, arguments...);
    else nddma_out_to_ub_b32(dst, src, 0, arguments...);
}

}  // namespace davsim
