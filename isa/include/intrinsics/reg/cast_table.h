// Turns the register rows of davsim/supported_casts.def into traits, for `vcvt` and for the calls that are built on it.
#pragma once

#include "intrinsics/reg/elementwise.h"

namespace davsim {
namespace forms {

// A set of modes has one bit for each mode: the value of its enumerator in the Ascend C API.
constexpr uint32_t ANY = ~0U, UNKNOWN = 1U << 31U;
constexpr uint32_t CAST_NONE = 1, CAST_RINT = 2, CAST_FLOOR = 4, CAST_CEIL = 8, CAST_ROUND = 16, CAST_TRUNC = 32,
                   CAST_ODD = 64, CAST_HYBRID = 128;
constexpr uint32_t ZERO = 1, ONE = 2, TWO = 4, THREE = 8;
constexpr uint32_t NO_SAT = 1, SAT = 2;
template <uint32_t... bits>
constexpr uint32_t kModeSet = (bits | ...);

/// The primary template stands for a pair that has no row.
template <DType dst, DType src>
struct RegCast {
    static constexpr bool kExists = false, kIsOnSoc = true;
    static constexpr uint32_t kLayouts = ANY, kSaturations = ANY, kRoundModes = ANY;
    template <uint32_t layout, uint32_t saturation, uint32_t round>
    struct Modes {};
};

#define DAVSIM_TENSOR_CAST(...)
#define DAVSIM_FIELD(Dst, Src, field, bit, ...)       \
    static_assert((bit & kModeSet<__VA_ARGS__>) != 0, \
                  "Reg::Cast<" #Dst ", " #Src ">: " #field " must be one of: " #__VA_ARGS__)
#define DAVSIM_REG_CAST(Dst, Src, extension, layouts, saturations, ...)                               \
    template <>                                                                                       \
    struct RegCast<get_dtype<Dst>(), get_dtype<Src>()> {                                              \
        static constexpr bool kExists = true, kIsOnSoc = has_extension::extension;                    \
        static constexpr const char* kName = "cast from " #Src " to " #Dst;                           \
        static constexpr uint32_t kLayouts = kModeSet<layouts>, kSaturations = kModeSet<saturations>, \
                                  kRoundModes = kModeSet<__VA_ARGS__>;                                \
        template <uint32_t layout, uint32_t saturation, uint32_t round>                               \
        struct Modes {                                                                                \
            DAVSIM_FIELD(Dst, Src, layoutMode, layout, layouts);                                      \
            DAVSIM_FIELD(Dst, Src, satMode, saturation, saturations);                                 \
            DAVSIM_FIELD(Dst, Src, roundMode, round, __VA_ARGS__);                                    \
        };                                                                                            \
    };
#include "davsim/supported_casts.def"
#undef DAVSIM_TENSOR_CAST
#undef DAVSIM_FIELD
#undef DAVSIM_REG_CAST

}  // namespace forms

/// Reports a cast from `From` to `To` that the SoC lacks, and returns the rounding that the SoC applies for `mode`.
template <typename To, typename From>
Rounding resolve_cast_rounding(Rounding mode) {
    using Row = forms::RegCast<get_dtype<To>(), get_dtype<From>()>;
    if constexpr (!Row::kIsOnSoc) report_missing_on_soc(Row::kName);
    if constexpr (std::is_same_v<To, fp8_e8m0_t>) {
        // Without the instruction, the vendor's library copies the exponent field, which NearestEven selects.
        if (!kHasMxCasts) return Rounding::NearestEven;
        if (mode != Rounding::Ceil && mode != Rounding::Truncate) report_rule<rule::kBadParameterRoundMode>();
    }
    return mode;
}

}  // namespace davsim
