// The SIMT API, in both its C and C++ styles.
#pragma once

#include "basic_api/simt/threads.h"
#include "basic_api/simt/warp.h"
#include "simt_api/casts.h"
#include "simt_api/floats.h"
#include "simt_api/halves.h"
#include "simt_api/integers.h"
#include "simt_api/vectors.h"

// The vendor declares these in a namespace, which a kernel may name.
namespace __asc_simt_vf {
using ::asc_atomic_add, ::asc_atomic_and, ::asc_atomic_cas, ::asc_atomic_dec, ::asc_atomic_exch, ::asc_atomic_inc,
    ::asc_atomic_max, ::asc_atomic_min, ::asc_atomic_or, ::asc_atomic_sub, ::asc_atomic_xor, ::asc_dcci_single;
}  // namespace __asc_simt_vf
