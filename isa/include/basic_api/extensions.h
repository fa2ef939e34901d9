// SoC-specific extensions. A platform file lists its extensions, and DAVSIM_HAS_* is defined only for those.
#pragma once

#ifdef DAVSIM_HAS_e6m2
#include "basic_api/extensions/e6m2.h"
#endif
#ifdef DAVSIM_HAS_fused_forms
#include "basic_api/extensions/fused_forms.h"
#endif
#ifdef DAVSIM_HAS_half_interleave
#include "basic_api/extensions/half_interleave.h"
#endif
#ifdef DAVSIM_HAS_indexed_copy
#include "basic_api/extensions/indexed_copy.h"
#endif
#ifdef DAVSIM_HAS_mx_casts
#include "basic_api/extensions/mx_casts.h"
#endif
#ifdef DAVSIM_HAS_native_merging
#include "basic_api/extensions/native_merging.h"
#endif
#ifdef DAVSIM_HAS_pre_read
#include "basic_api/extensions/pre_read.h"
#endif
#ifdef DAVSIM_HAS_unmodeled
#include "basic_api/extensions/unmodeled.h"
#endif
