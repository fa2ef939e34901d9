// The intrinsics that move registers to and from UB.
#pragma once

#include "intrinsics/memory/aligned.h"
#include "intrinsics/memory/append.h"
#include "intrinsics/memory/barrier.h"
#include "intrinsics/memory/blocks.h"
#include "intrinsics/memory/indexed.h"
#include "intrinsics/memory/masks.h"
#include "intrinsics/memory/unaligned.h"
