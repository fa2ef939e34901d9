// The definitions that the vendor's build generates for an operator's kernel. davsim defines TILING_KEY_VAR and
// DAVSIM_TILING_STRUCT for each build, after a preprocessor scan that leaves the tiling macros unexpanded.
#pragma once

#include "davsim/scalar_abi.h"
#include "host_api/template_key.h"
#include "kernel_operator.h"

#define K_MAX_SHAPE_DIM 8
#define HAVE_WORKSPACE
#define HAVE_TILING
#define ASCENDC_TPL_KERNEL

#ifndef DAVSIM_SURVEY

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(...) (::davsim::matches_any_key(TILING_KEY_VAR, __VA_ARGS__))
#define REGISTER_TILING_DEFAULT(Struct)
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct)
#define REGISTER_NONE_TILING

#endif

namespace davsim {

template <typename... Keys>
constexpr bool matches_any_key(uint64_t key, Keys... keys) {
    return ((key == static_cast<uint64_t>(keys)) || ...);
}

/// The copy is the build's own code, so it is no scalar access.
inline void copy_tiling(void* destination, const void* tiling, size_t offset, size_t byte_count) {
    davsim_copy_tiling(destination, static_cast<const uint8_t*>(tiling) + offset, byte_count);
}

inline void stage_tiling_data(const void* data, size_t byte_count) {
    davsim_stage_tiling_data(data, byte_count, __NPU_ARCH__ == 3510);
}

}  // namespace davsim

#define __tiling_data_ptr__ const

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
    Struct name;                                          \
    ::davsim::copy_tiling(&name, tiling, 0, sizeof name); \
    ::davsim::stage_tiling_data(&name, sizeof name);
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(DAVSIM_TILING_STRUCT, name, tiling)
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling)                               \
    decltype(static_cast<Struct*>(nullptr)->member) name;                                  \
    ::davsim::copy_tiling(&name, tiling, __builtin_offsetof(Struct, member), sizeof name); \
    ::davsim::stage_tiling_data(&name, sizeof name);
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) const Struct* name = (const Struct*)(tiling);
#define COPY_TILING_WITH_STRUCT(Struct, source, name)                 \
    Struct davsim_##name;                                             \
    ::davsim::copy_tiling(&davsim_##name, source, 0, sizeof(Struct)); \
    const Struct* name = &davsim_##name;
