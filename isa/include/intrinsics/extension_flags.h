// Flags for the extensions that change the behavior of a call that all SoCs declare. basic_api/extensions.h includes
// the declarations that extensions add.
#pragma once

#include "davsim/abi.h"
#include "davsim/rules.h"

namespace davsim {

#ifdef DAVSIM_HAS_e6m2
constexpr bool kHasE6m2 = true;
#else
constexpr bool kHasE6m2 = false;
#endif

#ifdef DAVSIM_HAS_fused_forms
constexpr bool kHasFusedForms = true;
#else
constexpr bool kHasFusedForms = false;
#endif

#ifdef DAVSIM_HAS_indexed_copy
constexpr bool kHasIndexedCopy = true;
#else
constexpr bool kHasIndexedCopy = false;
#endif

#ifdef DAVSIM_HAS_mx_casts
constexpr bool kHasMxCasts = true;
#else
constexpr bool kHasMxCasts = false;
#endif

#ifdef DAVSIM_HAS_native_merging
constexpr bool kHasNativeMerging = true;
#else
constexpr bool kHasNativeMerging = false;
#endif

#ifdef DAVSIM_HAS_pre_read
constexpr bool kHasPreRead = true;
#else
constexpr bool kHasPreRead = false;
#endif

#ifdef DAVSIM_HAS_unmodeled
constexpr bool kHasUnmodeledCalls = true;
#else
constexpr bool kHasUnmodeledCalls = false;
#endif

#ifdef DAVSIM_HAS_wide_integers
constexpr bool kHasWideIntegers = true;
#else
constexpr bool kHasWideIntegers = false;
#endif

/// Whether the SoC has the extension that a row names.
namespace forms::has_extension {
constexpr bool base = true, e6m2 = kHasE6m2, fused_forms = kHasFusedForms, mx_casts = kHasMxCasts;
}

inline void report_missing_on_soc(const char* feature) { report_rule<rule::kSocMissingFeature>(feature); }

/// Rejects `feature`, a mode of a common call that belongs to the `unmodeled` extension.
inline void reject_unmodeled_mode(const char* feature) {
    if (kHasUnmodeledCalls) davsim_abort_unsupported(feature);
    report_missing_on_soc(feature);
}

}  // namespace davsim
