// The tiling structures as kernels see them.
#pragma once

#include <cstdint>

#define DAVSIM_FIELD(type, name) type name = {};
#define DAVSIM_TILING(Name, ...) \
    namespace AscendC::tiling {  \
    struct Name {                \
        __VA_ARGS__              \
    };                           \
    }                            \
    using AscendC::tiling::Name;
#include "kernel_tiling/tilings.def"
