// The intrinsics of the vendor's compiler, which are the instruction set that davsim models.
#pragma once

#include "intrinsics/core.h"
#include "intrinsics/cube.h"
#include "intrinsics/register_memory.h"
#include "intrinsics/registers.h"
#include "intrinsics/simt.h"
