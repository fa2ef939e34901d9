// Turns the tensor rows of davsim/supported_casts.def into checks. intrinsics/reg/cast_table.h has the register rows.
#pragma once

#include "basic_api/supported_forms.h"
#include "davsim/rules.h"
#include "intrinsics/reg/cast_table.h"

namespace davsim {
namespace forms {

// A set of modes has the bit of each enumerator's value. The enumerations' UNKNOWN, which is -1 or 255, has bit 31.
template <typename Mode>
constexpr uint32_t get_mode_bit(Mode mode) {
    return 1U << (static_cast<uint32_t>(mode) % 32);
}
static_assert(get_mode_bit(RoundMode::UNKNOWN) == UNKNOWN && get_mode_bit(RoundMode::CAST_HYBRID) == CAST_HYBRID &&
              get_mode_bit(RegLayout::THREE) == THREE && get_mode_bit(AscendC::Reg::SatMode::SAT) == SAT);

/// The primary template stands for a pair that has no row.
template <DType dst, DType src>
struct TensorCast {
    static constexpr uint32_t kRoundModes = 0;
    static constexpr bool kIsOnSoc = true;
    static constexpr const char* kMessage = "Cast: this overload does not support the types of dst and src";
};

#define DAVSIM_TENSOR_CAST(Dst, Src, extension, ...)                                              \
    template <>                                                                                   \
    struct TensorCast<get_dtype<Dst>(), get_dtype<Src>()> {                                       \
        static constexpr uint32_t kRoundModes = kModeSet<__VA_ARGS__>;                            \
        static constexpr bool kIsOnSoc = has_extension::extension;                                \
        static constexpr const char* kName = "cast from " #Src " to " #Dst;                       \
        static constexpr const char* kMessage =                                                   \
            "Cast<" #Dst ", " #Src ">: roundMode must be one of: " DAVSIM_STRINGIFY(__VA_ARGS__); \
    };
#define DAVSIM_REG_CAST(...)
#include "davsim/supported_casts.def"
#undef DAVSIM_TENSOR_CAST
#undef DAVSIM_REG_CAST

}  // namespace forms

/// Reports a Cast for which the vendor's library issues no instruction. A cast between equal types `is_in_place` if dst
/// is src. Doing nothing then gives the expected result, so that is a warning.
template <typename To, typename From>
void report_missing_cast(const char* message, bool is_in_place) {
    if constexpr (AscendC::SupportType<hifloat4x2_t, To, From>())
        message = "Cast does not support hifloat4x2_t; use fp4x2_e1m2_t, which has the same codes";
    report_rule_as<rule::kBadParameterCast>(!(std::is_same_v<To, From> && is_in_place), message);
}

/// Checks a tensor Cast, and returns whether to execute it. `has_mask` selects the overloads with a mask.
template <typename To, typename From>
bool check_tensor_cast(AscendC::RoundMode mode, bool has_mask, bool is_in_place) {
    using Row = forms::TensorCast<get_dtype<To>(), get_dtype<From>()>;
    using NoRow = forms::TensorCast<DType::Bool, DType::Bool>;
    constexpr bool kNeedsCount =
        AscendC::SupportType<double, To, From>() || AscendC::SupportType<complex64, To, From>();
    const bool lacks_overload = has_mask && kNeedsCount;
    if constexpr (!Row::kIsOnSoc) {
        report_missing_on_soc(Row::kName);
        return true;
    }
    if (!lacks_overload && (Row::kRoundModes & forms::get_mode_bit(mode)) != 0) return true;
    report_missing_cast<To, From>(lacks_overload ? NoRow::kMessage : Row::kMessage,
                                  is_in_place && mode == AscendC::RoundMode::CAST_NONE);
    // Converting after the error keeps follow-up findings about dst out of the report.
    return !std::is_same_v<To, From>;
}

}  // namespace davsim
