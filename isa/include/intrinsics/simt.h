// The built-ins of SIMT threads. The compiler pass instruments those in simt/alu like library code, which counts their
// operations. A built-in is `static` if the vendor's library declares it so.
#pragma once

#include "intrinsics/simt/alu/casts.h"
#include "intrinsics/simt/alu/floats.h"
#include "intrinsics/simt/alu/halves.h"
#include "intrinsics/simt/alu/integers.h"
#include "intrinsics/simt/alu/vectors.h"
#include "intrinsics/simt/atomics.h"
#include "intrinsics/simt/memory.h"
#include "intrinsics/simt/threads.h"
#include "intrinsics/simt/warp.h"
