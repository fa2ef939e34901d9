// The mode arguments of the C API's casts, and the overloads that each cast has. The SoC extensions use them too.
#pragma once

#include "intrinsics/reg/convert.h"

// Each enumeration has the order of the one in intrinsics/tags.h that it is converted to.
enum class asc_cast_round_mode : uint8_t { RN, RNA, RD, RU, RZ, RO, RH };
enum class asc_cast_saturation_mode : uint8_t { NO_SAT, SAT };
enum class asc_position_mode { EVEN, ODD };
enum class asc_position_quarter_mode {
    DISPERSE_FIRST_QUARTER,
    DISPERSE_SECOND_QUARTER,
    DISPERSE_THIRD_QUARTER,
    DISPERSE_FOURTH_QUARTER,
};

inline constexpr davsim::Tag<asc_cast_round_mode::RN> ASC_CAST_RN;
inline constexpr davsim::Tag<asc_cast_round_mode::RNA> ASC_CAST_RNA;
inline constexpr davsim::Tag<asc_cast_round_mode::RD> ASC_CAST_RD;
inline constexpr davsim::Tag<asc_cast_round_mode::RU> ASC_CAST_RU;
inline constexpr davsim::Tag<asc_cast_round_mode::RZ> ASC_CAST_RZ;
inline constexpr davsim::Tag<asc_cast_round_mode::RO> ASC_CAST_RO;
inline constexpr davsim::Tag<asc_cast_round_mode::RH> ASC_CAST_RH;
inline constexpr davsim::Tag<asc_cast_saturation_mode::NO_SAT> ASC_CAST_NO_SAT;
inline constexpr davsim::Tag<asc_cast_saturation_mode::SAT> ASC_CAST_SAT;
inline constexpr davsim::Tag<asc_position_mode::EVEN> ASC_POSITION_EVEN;
inline constexpr davsim::Tag<asc_position_mode::ODD> ASC_POSITION_ODD;
inline constexpr davsim::Tag<asc_position_quarter_mode::DISPERSE_FIRST_QUARTER> ASC_DISPERSE_FIRST_QUARTER;
inline constexpr davsim::Tag<asc_position_quarter_mode::DISPERSE_SECOND_QUARTER> ASC_DISPERSE_SECOND_QUARTER;
inline constexpr davsim::Tag<asc_position_quarter_mode::DISPERSE_THIRD_QUARTER> ASC_DISPERSE_THIRD_QUARTER;
inline constexpr davsim::Tag<asc_position_quarter_mode::DISPERSE_FOURTH_QUARTER> ASC_DISPERSE_FOURTH_QUARTER;

namespace davsim {

constexpr ROUND convert_mode(asc_cast_round_mode mode) { return static_cast<ROUND>(mode); }
constexpr RoundingSaturation convert_mode(asc_cast_saturation_mode mode) {
    return static_cast<RoundingSaturation>(mode);
}
constexpr Part convert_mode(asc_position_mode mode) { return static_cast<Part>(mode); }
constexpr Part_T convert_mode(asc_position_quarter_mode mode) { return static_cast<Part_T>(mode); }

/// The intrinsics' tag for the C API's tag `CTag`.
template <typename CTag>
using IntrinsicTag = Tag<convert_mode(CTag::value)>;

/// Records `asc_cast`. It takes the tags of `vcvt` in the order rounding, saturation, position, with two exceptions.
template <typename To, typename From, typename MergeMode, typename First, typename... Rest>
void record_generic_cast(Register& dst, RegisterId src, RegisterId mask) {
    using Leading = IntrinsicTag<First>;
    if constexpr (__is_same(From, float) && kIsOneOf<To, fp8_e4m3fn_t, fp8_e5m2_t>)
        record_tagged_conversion<To, From, RoundRType, Leading, IntrinsicTag<Rest>..., MergeMode>(dst, src, mask);
    else if constexpr (__is_same(From, bfloat16_t) && __is_same(To, half))
        record_tagged_conversion<To, From, IntrinsicTag<Rest>..., Leading, MergeMode>(dst, src, mask);
    else record_tagged_conversion<To, From, Leading, IntrinsicTag<Rest>..., MergeMode>(dst, src, mask);
}

/// The `part` of a named cast that has no overload without a position argument.
constexpr int kPositionRequired = -1;

/// The CastTags::Kind of the position argument of a cast, or 0 if its two types have the same size.
template <typename To, typename From>
constexpr uint32_t get_position_kind() {
    constexpr uint32_t kLastKind = get_cast_signature<To, From>() % 10;
    return kLastKind >= CastTags::kHalf ? kLastKind : 0;
}

/// A cast whose name gives its types and modes. Without a `position`, the narrower element is at the index `part` of
/// each wide lane. `flags` is a set of Operation::Flag.
template <typename To, typename From, Rounding rounding, uint8_t flags, int part, typename... Position>
void record_named_cast(VectorRegister<To>& dst, const VectorRegister<From>& src, const vector_bool& mask,
                       Position... /*position*/) {
    constexpr CastTags kTags = parse_cast_tags<IntrinsicTag<Position>...>();
    constexpr bool kHasPosition = sizeof...(Position) != 0;
    static_assert(kHasPosition ? part <= 0 && kTags.signature == get_position_kind<To, From>() : part >= 0,
                  "the position argument of this cast is missing, is not allowed, or has the wrong type");
    record_conversion<To, From>(dst, src.id, mask.id, rounding, kHasPosition ? kTags.layout : part, flags);
}

template <typename To, typename From, Rounding rounding, uint8_t flags, int part, typename... Position>
VectorRegister<To> record_named_cast(const VectorRegister<From>& src, const vector_bool& mask, Position... position) {
    static_assert(part <= 0 && (flags & Operation::kMerging) == 0, "no overload of this cast returns its result");
    VectorRegister<To> dst;
    record_named_cast<To, From, rounding, flags, get_position_kind<To, From>() == 0 ? 0 : kPositionRequired>(
        dst, src, mask, position...);
    return dst;
}

/// Whether a cast from `From` to `To` can start with the arguments `First` and `Second`.
template <typename To, typename From, typename First, typename Second>
constexpr bool kAreCastOperands =
    kIsVector<Second> ? __is_same(LaneType<First>, To) && __is_same(LaneType<Second>, From)
                      : __is_same(LaneType<First>, From);

}  // namespace davsim

/// Declares all overloads of a named cast as one template, which keeps the header quick to parse.
#define DAVSIM_C_CAST(name, To, From, rounding, flags, part)                                                         \
    template <typename First, typename Second, typename... Rest>                                                     \
    auto asc_##name(First&& first, const Second& second, const Rest&... rest) {                                      \
        static_assert(davsim::kAreCastOperands<To, From, First, Second>,                                             \
                      "asc_" #name " converts only from " #From " to " #To);                                         \
        return davsim::record_named_cast<To, From, davsim::Rounding::rounding, flags, part>(first, second, rest...); \
    }
#define DAVSIM_C_POSITIONED_CAST(name, To, From, rounding, flags) \
    DAVSIM_C_CAST(name, To, From, rounding, flags, davsim::kPositionRequired)

/// Declares a cast whose types are those of its registers, and whose modes are arguments.
#define DAVSIM_C_GENERIC_CAST(name, MergeMode)                                                                       \
    template <typename R, typename Source, typename... Modes>                                                        \
    void name(R& dst, const Source& src, const vector_bool& mask, Modes... /*modes*/) {                              \
        using namespace davsim;                                                                                      \
        record_generic_cast<LaneType<R>, LaneType<Source>, MergeMode, Modes...>(dst, get_register_id(src), mask.id); \
    }
