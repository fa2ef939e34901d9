// The C API, a thin layer over the compiler's intrinsics.
#pragma once

#include "basic_api/c/casts.h"
#include "basic_api/c/copies.h"
#include "basic_api/c/cube.h"
#include "basic_api/c/pairs.h"
#include "basic_api/c/register_memory.h"
#include "basic_api/c/registers.h"
#include "basic_api/c/sync.h"
#include "basic_api/c/system.h"
#include "basic_api/c/tensors.h"
#include "basic_api/c/types.h"
