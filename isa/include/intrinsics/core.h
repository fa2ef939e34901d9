// The intrinsics that the scalar unit executes or issues.
#pragma once

#include "intrinsics/core/cache.h"
#include "intrinsics/core/control.h"
#include "intrinsics/core/copies.h"
#include "intrinsics/core/indexed_copies.h"
#include "intrinsics/core/nd_copies.h"
#include "intrinsics/core/scalar.h"
#include "intrinsics/core/sort.h"
#include "intrinsics/core/sync.h"
#include "intrinsics/core/system.h"
#include "intrinsics/core/transpose.h"
#include "intrinsics/core/unmodeled.h"
