// What kernel_operator.h stands for with --devkit: the compiler's built-ins, the checkout's library, and the hooks.
#pragma once

#include "davsim/language.h"
#include "devkit/missing_names.h"
#include "intrinsics/intrinsics.h"

// The library defines these macros itself.
#undef SPLIT_CORE_VEC
#undef ASCEND_IS_AIV
#undef ASCEND_IS_AIC
#undef ASCEND_IS_NOT_AIV
#undef ASCEND_IS_NOT_AIC

// Without these two, the library defines global variables that the vendor's linker or runtime provides for.
#pragma push_macro("__NPU_DEVICE__")
#pragma push_macro("TILING_KEY_VAR")
#define __NPU_DEVICE__ 1
#define TILING_KEY_VAR 0

// clang-format off
#include "devkit/printing.h"
#include "devkit/simt.h"
#include <include/kernel_operator.h>
#include "devkit/hooks.h"
// clang-format on

#pragma pop_macro("__NPU_DEVICE__")
#pragma pop_macro("TILING_KEY_VAR")

// davsim reads an operator's tiling keys and structs from these macros, and davsim/operator.h defines them.
#undef TILING_KEY_IS
#undef TILING_KEY_LIST
#undef REGISTER_TILING_DEFAULT
#undef REGISTER_TILING_FOR_TILINGKEY
#undef REGISTER_NONE_TILING
