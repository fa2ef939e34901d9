// Warp operations. Each exchanges one value among the lanes that execute it together.
#pragma once

#include "intrinsics/simt/alu/vectors.h"
#include "intrinsics/simt/threads.h"

static inline int32_t laneid() { return davsim::get_thread_rank() % warpSize; }
static inline int32_t lanemask_eq() { return 1U << laneid(); }
static inline int32_t lanemask_lt() { return lanemask_eq() - 1; }
static inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
static inline int32_t lanemask_ge() { return ~lanemask_lt(); }
static inline int32_t lanemask_gt() { return ~lanemask_le(); }

namespace davsim {

/// The vendor's warp functions are plain overloads, so they also take what is promoted to int32_t.
template <typename T>
using Promoted =
    std::conditional_t<std::is_enum_v<T> || (std::is_integral_v<T> && sizeof(T) < sizeof(int32_t)), int32_t, T>;

/// Returns the value that `lane` passes, or an arbitrary value if `lane` is inactive.
template <typename T>
T exchange_with_lane(T own_value, uint32_t lane, int32_t width) {
    static_assert(kIsOneOf<Promoted<T>, DAVSIM_INT32, DAVSIM_INT64, half, bfloat16_t, float, half2, bfloat16x2_t>,
                  "a shuffle takes a 32-bit or 64-bit integer, half, bfloat16_t, float, half2 or bfloat16x2_t");
    if (width <= 0 || width > warpSize || (width & (width - 1)) != 0)
        report_rule<rule::kBadParameterShuffleWidth>(width);
    const WarpValues& values = *davsim_warp_exchange(get_bits(own_value));
    lane %= kWarpSize;
    return from_bits<T>((values.active_mask >> lane & 1U) != 0 ? values.lane_values[lane]
                                                               : 0x9e3779b97f4a7c15 * (lane + 1));
}

/// Combines adjacent lanes first. The Ascend C API reference only specifies that the order is a tree.
template <typename T, typename Combine>
T reduce_warp(T own_value, Combine combine) {
    static_assert(kIsOneOf<Promoted<T>, DAVSIM_INT32, half, float>,
                  "a warp reduction takes a 32-bit integer, half or float");
    const WarpValues& values = *davsim_warp_exchange(get_bits(own_value));
    T partial[kWarpSize];
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) partial[lane] = from_bits<T>(values.lane_values[lane]);
    uint32_t valid_mask = values.active_mask;
    for (uint32_t step = 1; step < kWarpSize; step *= 2) {
        for (uint32_t lane = 0; lane < kWarpSize; lane += 2 * step) {
            if ((valid_mask >> (lane + step) & 1U) == 0) continue;
            partial[lane] =
                (valid_mask >> lane & 1U) != 0 ? combine(partial[lane], partial[lane + step]) : partial[lane + step];
            valid_mask |= 1U << lane;
        }
    }
    return partial[0];
}

}  // namespace davsim

inline uint32_t __activemask() { return davsim_warp_exchange(0)->active_mask; }
inline uint32_t __ballot(int32_t predicate) {
    const davsim::WarpValues& values = *davsim_warp_exchange(predicate != 0);
    uint32_t votes = 0;
    for (int32_t lane = 0; lane < warpSize; ++lane) votes |= (values.lane_values[lane] & 1U) << lane;
    return votes & values.active_mask;
}
inline int32_t __any(int32_t predicate) { return __ballot(predicate) != 0; }
inline int32_t __all(int32_t predicate) { return __ballot(predicate == 0) == 0; }
inline int32_t __uni(int32_t predicate) { return __all(predicate) | !__any(predicate); }

template <typename T>
T __shfl(T var, int32_t src_lane, int32_t width = warpSize) {
    return davsim::exchange_with_lane(var, (laneid() & -width) | (src_lane & (width - 1)), width);
}
template <typename T>
T __shfl_up(T var, uint32_t delta, int32_t width = warpSize) {
    return davsim::exchange_with_lane(var, (laneid() & (width - 1)) >= delta ? laneid() - delta : laneid(), width);
}
template <typename T>
T __shfl_down(T var, uint32_t delta, int32_t width = warpSize) {
    return davsim::exchange_with_lane(var, (~laneid() & (width - 1)) >= delta ? laneid() + delta : laneid(), width);
}
template <typename T>
T __shfl_xor(T var, int32_t lane_mask, int32_t width = warpSize) {
    const int32_t source_lane = laneid() ^ lane_mask;
    return davsim::exchange_with_lane(var, source_lane <= (laneid() | (width - 1)) ? source_lane : laneid(), width);
}

template <typename T>
T __reduce_add(T val) {
    return davsim::reduce_warp(val, [](T a, T b) -> T { return a + b; });
}
template <typename T>
T __reduce_max(T val) {
    return davsim::reduce_warp(val, [](T a, T b) { return davsim::max_number(a, b); });
}
template <typename T>
T __reduce_min(T val) {
    return davsim::reduce_warp(val, [](T a, T b) { return davsim::min_number(a, b); });
}
