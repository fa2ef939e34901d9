// The host side of the high-level calls.
#pragma once

#include "adv_api/host/tilings.h"
#include "host_api/cube_tiling.h"
#include "host_api/platform.h"
#include "host_api/runtime.h"

// The vendor's tiling headers give host code these constants. A kernel or a program has them from kernel_operator.h.
#ifndef __NPU_ARCH__
namespace AscendC {
constexpr uint32_t BLOCK_CUBE = 16;
constexpr uint32_t ONE_BLK_SIZE = 32;
constexpr int32_t CUBE_MAX_SIZE = 256;
}  // namespace AscendC
#endif
