// The vendor's headers that both kernels and host code include forward to this header, which provides their shared
// types.
#pragma once

#ifdef __NPU_ARCH__
#include "kernel_operator.h"
#else
#include "host_api/tiling_api.h"
#endif
