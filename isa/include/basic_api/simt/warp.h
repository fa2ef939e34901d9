// The warp operations of the SIMT library.
#pragma once

#include "basic_api/simt/threads.h"

inline uint32_t asc_activemask() { return __activemask(); }
inline uint32_t asc_ballot(int32_t predicate) { return __ballot(predicate); }
inline int32_t asc_any(int32_t predicate) { return __any(predicate); }
inline int32_t asc_all(int32_t predicate) { return __all(predicate); }
inline int32_t asc_uni(int32_t predicate) { return __uni(predicate); }

#define DAVSIM_SHUFFLE(name, Lane)                              \
    template <typename T>                                       \
    T asc_##name(T var, Lane lane, int32_t width = warpSize) {  \
        DAVSIM_CHECK(C, asc_##name, warp, davsim::Promoted<T>); \
        return __##name(var, lane, width);                      \
    }
#define DAVSIM_REDUCTION(name)                                  \
    template <typename T>                                       \
    T asc_##name(T val) {                                       \
        DAVSIM_CHECK(C, asc_##name, warp, davsim::Promoted<T>); \
        return __##name(val);                                   \
    }
DAVSIM_SHUFFLE(shfl, int32_t)
DAVSIM_SHUFFLE(shfl_up, uint32_t)
DAVSIM_SHUFFLE(shfl_down, uint32_t)
DAVSIM_SHUFFLE(shfl_xor, int32_t)
DAVSIM_REDUCTION(reduce_add)
DAVSIM_REDUCTION(reduce_max)
DAVSIM_REDUCTION(reduce_min)
#undef DAVSIM_REDUCTION
#undef DAVSIM_SHUFFLE

namespace AscendC::Simt {

inline int32_t WarpAllSync(int32_t predicate) { return asc_all(predicate); }
inline int32_t WarpAnySync(int32_t predicate) { return asc_any(predicate); }
inline uint32_t WarpBallotSync(int32_t predicate) { return asc_ballot(predicate); }
inline uint32_t WarpActiveMask() { return asc_activemask(); }
inline int32_t Uni(int32_t predicate) { return asc_uni(predicate); }

#define DAVSIM_WARP(Name, name)             \
    template <typename T, typename... Rest> \
    T Name(T value, Rest... rest) {         \
        return name(value, rest...);        \
    }
DAVSIM_WARP(WarpShflSync, asc_shfl)
DAVSIM_WARP(WarpShflUpSync, asc_shfl_up)
DAVSIM_WARP(WarpShflDownSync, asc_shfl_down)
DAVSIM_WARP(WarpShflXorSync, asc_shfl_xor)
DAVSIM_WARP(WarpReduceAddSync, asc_reduce_add)
DAVSIM_WARP(WarpReduceMaxSync, asc_reduce_max)
DAVSIM_WARP(WarpReduceMinSync, asc_reduce_min)
#undef DAVSIM_WARP

}  // namespace AscendC::Simt
