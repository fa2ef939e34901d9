// Includes the library's C-style SIMT headers, in a way that suits a compiler without execution spaces. The vendor's
// compiler tells a SIMT function from a scalar or host function of the same signature by `__simt_callee__`.
#pragma once

#include <math.h>
#include <stdlib.h>

#include "intrinsics/simt.h"

// The vendor's compiler defines this unless --cce-ftz=false is given. davsim's intrinsics apply that option themselves,
// so the library needs no code that compensates for them.
#define __ASC_FTZ__ 1

/// Makes a function a separate overload that takes precedence over one with the same parameters.
#define DAVSIM_PREFERRED __attribute__((enable_if(true, "")))

#if __has_include(<simt_api/device_functions.h>)
// clang-format off
#pragma push_macro("__simt_callee__")
#pragma push_macro("__callee__")
#pragma push_macro("__gm__")

// The C API for the scalar unit has atomics of the same names.
#undef __simt_callee__
#define __simt_callee__ DAVSIM_PREFERRED
#include <simt_api/device_atomic_functions.h>
#undef __simt_callee__
#define __simt_callee__
#include <simt_api/device_functions.h>

// The math functions hide those of the C library, except in host code (sim/compiler/pass/simt_library.h). Their
// overloads for GM would redefine those for the stack. The declarations of min, max and abs would hide the built-ins.
#undef __simt_callee__
#define __simt_callee__ DAVSIM_PREFERRED
#undef __gm__
#define __gm__ __attribute__((address_space(1)))
#undef __callee__
#define __callee__ __attribute__((enable_if(false, "")))
#include <simt_api/math_functions.h>

#pragma pop_macro("__simt_callee__")
#pragma pop_macro("__callee__")
#pragma pop_macro("__gm__")
#include <simt_api/asc_simt.h>
#include <simt_api/asc_fp16.h>
#include <simt_api/asc_bf16.h>
#include <simt_api/asc_fp8.h>
// clang-format on

// The C API has these two names as well.
DAVSIM_PREFERRED inline void asc_dcci_single(void* dst) { dcci(dst, SINGLE_CACHE_LINE); }
DAVSIM_PREFERRED inline void asc_nop() { __nop(); }
#endif
#undef DAVSIM_PREFERRED
