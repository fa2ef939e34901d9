// The keywords and built-ins that the vendor's compiler adds to C++.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <type_traits>
#include <utility>

#include "davsim/launch.h"
#include "davsim/rules.h"
#include "utils/scalar_types.h"
#include "version/asc_devkit_version.h"

// The compiler pass instruments all code that is reachable from a kernel, so only entry points need an annotation.
#define __global__ __attribute__((annotate("davsim.kernel")))
#define __simd_vf__ __attribute__((annotate("davsim.vf")))
#define __launch_bounds__(threads) __attribute__((annotate("davsim.launch_bounds", static_cast<uint32_t>(threads))))
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#define __BLOCK_LOCAL__ __attribute__((annotate("davsim.block_local")))
#define __simt_vf__
#define __simt_callee__
#define __callee__
// A kernel that needs cube cores is reported as unsupported.
#define __cube__ __attribute__((annotate("davsim.cubes.1")))
#define __mix__(cube, vector) __attribute__((annotate("davsim.cubes." #cube)))
#define __aicore__
#define __vector__
#define __host__
#define __host_aicore__
#define __simd_callee__
#define __no_simd_vf_fusion__
#define __schedmode__(mode)
#define __disable_kernel_type_autoinfer__
#define __forceinline__ inline
// Side-effect hints for the vendor's auto-sync. davsim ignores them, because it observes the instructions directly.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __check_sync_alias__
#define __sync_alias__
#define __sync_noalias__
// Annotations of PTO's tile functions. They matter only if the compiler allocates tiles, which is not modeled.
#define __tf__
#define __in__
#define __out__
#define __cce_get_tile_ptr(tile) (tile)
// Host pointers and string literals are passed as GM pointers, so GM is the default address space.
#define __gm__
// `davsim_ub` places a variable in UB. It needs davsim's compiler plugin, which an editor does not load.
#if __has_attribute(davsim_ub)
#define __ubuf__ __attribute__((address_space(3), davsim_ub))
#else
#define __ubuf__
#endif
#define __local_mem__ __ubuf__
#define __cbuf__ __attribute__((address_space(4)))
#define __ca__ __attribute__((address_space(5)))
#define __cb__ __attribute__((address_space(6)))
#define __cc__ __attribute__((address_space(7)))
#define __fbuf__ __attribute__((address_space(8)))
#define __biasbuf__ __attribute__((address_space(9)))
#define __ssbuf__ __attribute__((address_space(10)))
#define GM_ADDR __gm__ uint8_t*

#define __VEC_SCOPE__ if (const ::davsim::VectorScope davsim_scope{false}; true)

#define SPLIT_CORE_VEC 1
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace davsim {

class VectorScope {
public:
    explicit VectorScope(bool is_tensor_call) { davsim_vf_begin(is_tensor_call); }
    ~VectorScope() { davsim_vf_end(); }
    VectorScope(const VectorScope&) = delete;
    VectorScope& operator=(const VectorScope&) = delete;
};

/// A built-in variable. It is an object rather than a macro because kernels reuse the names for their own variables.
template <int64_t ControlRegisters::* member>
struct BuiltInVariable {
    operator int64_t() const { return davsim_get_registers()->*member; }
};

constexpr bool is_vector_pipe(pipe_t pipe) {
    return pipe == PIPE_S || pipe == PIPE_V || pipe == PIPE_MTE2 || pipe == PIPE_MTE3;
}

/// Returns whether a vector core has `pipe`. If not, the vendor's library drops the call, and this reports a warning.
inline bool check_vector_pipe(pipe_t pipe) {
    if (is_vector_pipe(pipe)) return true;
    constexpr const char* kNames[] = {"PIPE_M", "PIPE_MTE1", "PIPE_FIX", "PIPE_ALL"};
    const int index = pipe == PIPE_M || pipe == PIPE_MTE1 ? pipe - PIPE_M : 2 + (pipe == PIPE_ALL);
    report_rule<rule::kFlagMisusePipe>(kNames[index]);
    return false;
}

constexpr Pipe convert_pipe(pipe_t pipe) {
    if (pipe == PIPE_S || pipe == PIPE_V) return pipe == PIPE_S ? Pipe::S : Pipe::V;
    return pipe == PIPE_MTE2 ? Pipe::MTE2 : Pipe::MTE3;
}

template <typename T>
uint64_t get_address(T* pointer) {
    return reinterpret_cast<uint64_t>(pointer);
}

template <typename T>
uint64_t get_bits(T value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return bits;
}

}  // namespace davsim

inline constexpr davsim::BuiltInVariable<&davsim::ControlRegisters::block> block_idx;
inline constexpr davsim::BuiltInVariable<&davsim::ControlRegisters::block_count> block_num;
