// Included before every source of a CPU unit test. There the tiling key is a variable, not a constant of the build.
#pragma once

#define DAVSIM_UNIT_TEST

#include "davsim/operator.h"
#include "davsim/program_prelude.h"
#include "davsim/runtime.h"

inline uint64_t g_tilingKey = 0;
#define TILING_KEY_VAR g_tilingKey
// The source rewriter renames each TILING_KEY_IS to this macro.
#define TILING_KEY_EQ(key) (TILING_KEY_VAR == (key))

#undef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(Struct) using DAVSIM_TILING_STRUCT = Struct
