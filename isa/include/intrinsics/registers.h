// The intrinsics that compute on registers. Each deduces its element type from one operand, and the others convert.
#pragma once

#include "intrinsics/reg/arithmetic.h"
#include "intrinsics/reg/compound.h"
#include "intrinsics/reg/convert.h"
#include "intrinsics/reg/logic.h"
#include "intrinsics/reg/masks.h"
#include "intrinsics/reg/pairs.h"
#include "intrinsics/reg/rearrange.h"
#include "intrinsics/reg/reduce.h"

// basic_api/extensions.h describes these macros.
#ifdef DAVSIM_HAS_e6m2
#include "intrinsics/reg/extensions/e6m2.h"
#endif
#ifdef DAVSIM_HAS_fused_forms
#include "intrinsics/reg/extensions/fused_forms.h"
#endif
#ifdef DAVSIM_HAS_half_interleave
#include "intrinsics/reg/extensions/half_interleave.h"
#endif
#ifdef DAVSIM_HAS_mx_casts
#include "intrinsics/reg/extensions/mx_casts.h"
#endif
#ifdef DAVSIM_HAS_unmodeled
#include "intrinsics/reg/extensions/unmodeled.h"
#endif
