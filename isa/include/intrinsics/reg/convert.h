// Conversions between element types, and rounding to integral values.
#pragma once

#include "intrinsics/reg/cast_table.h"
#include "intrinsics/reg/rearrange.h"

namespace davsim {

/// Returns a mask for lanes of `2 * width` bytes, in which each lane takes the bit of its odd element from `mask`.
inline Register make_odd_element_mask(RegisterId mask, uint32_t width) {
    return record_shuffle(width, Shuffle::Duplicate, record_shuffle(width, Shuffle::Odd, mask, mask).id);
}

/// Converts the `mask` of a cast, which has a bit for each source element, into a mask of the destination elements
/// that the cast writes. `layout` is the index of the narrower element in each wide lane.
inline Register make_cast_result_mask(RegisterId mask, uint32_t src_bytes, uint32_t dst_bytes, uint32_t layout) {
    if (src_bytes > dst_bytes) {
        constexpr RegisterId kEmptyMask = get_prefix_mask(1, 0);
        const uint32_t ratio = src_bytes / dst_bytes;
        Register result = record_shuffle(src_bytes, ratio == 2 ? Shuffle::NarrowLow : Shuffle::Narrow4, mask);
        for (uint32_t bit = ratio / 2; bit > 0; bit /= 2) {
            result = (layout & bit) == 0 ? record_shuffle(dst_bytes, Shuffle::ZipLow, result.id, kEmptyMask)
                                         : record_shuffle(dst_bytes, Shuffle::ZipLow, kEmptyMask, result.id);
        }
        return result;
    }
    Register result = mask < kFirstWritable ? Register(mask) : record_shuffle(1, Shuffle::Copy, mask);
    for (uint32_t bit = 1; bit * src_bytes < dst_bytes; bit *= 2) {
        if ((layout & bit) != 0) result = make_odd_element_mask(result.id, bit * src_bytes);
    }
    return result;
}

/// Whether one instruction makes a merging cast from `From` to `To`.
template <typename To, typename From>
constexpr bool has_merging_instruction() {
    constexpr bool kToFloat8 = kIsOneOf<To, fp8_e4m3fn_t, fp8_e5m2_t>;
    if (!kHasNativeMerging) return false;
    if (std::is_same_v<From, float>) return kToFloat8 || kIsOneOf<To, half, bfloat16_t, hifloat8_t>;
    if (std::is_same_v<From, half>) return kToFloat8 || kIsOneOf<To, int8_t, int4x2_t>;
    if (std::is_same_v<From, bfloat16_t>) return kToFloat8 || kIsOneOf<To, fp4x2_e2m1_t, fp4x2_e1m2_t>;
    return std::is_same_v<From, int16_t> && std::is_same_v<To, int4x2_t>;
}

/// `layout` is the index of the narrower element in each wide lane.
template <typename To, typename From>
Operation make_cast_operation(Rounding mode, uint32_t layout, uint8_t flags) {
    constexpr DType kFrom = get_cast_lane_type(get_dtype<From>(), get_dtype<To>());
    constexpr DType kTo = get_cast_lane_type(get_dtype<To>(), get_dtype<From>());
    return {Opcode::Cast, kTo, static_cast<uint8_t>(resolve_cast_rounding<To, From>(mode)), flags,
            encode_cast_detail(kFrom, layout)};
}

/// The merge of a cast is a second instruction, as in the vendor's library. It is free where the SoC merges natively.
template <typename To, typename From>
constexpr uint8_t kCastMergeFlags =
    Operation::kMerging | (has_merging_instruction<To, From>() ? Operation::kPaired : 0);

template <typename To, typename From>
void record_conversion(Register& dst, RegisterId src, RegisterId mask, Rounding mode, uint32_t layout,
                       uint8_t flags = 0) {
    const Operation cast = make_cast_operation<To, From>(mode, layout, flags & ~Operation::kMerging);
    if ((flags & Operation::kMerging) == 0) return record_operation(cast, dst, src, kNoRegister, mask);
    constexpr uint32_t kFromBytes = get_element_size(get_cast_lane_type(get_dtype<From>(), get_dtype<To>()));
    const uint32_t to_bytes = get_element_size(cast.type);
    const Register result = record_to_new_register(cast, src, kNoRegister, mask);
    const Register result_mask = make_cast_result_mask(mask, kFromBytes, to_bytes, layout);
    record_lane_move(to_bytes, Shuffle::Copy, kCastMergeFlags<To, From>, dst, result.id, result_mask.id);
}

template <typename T>
void record_truncation(Rounding mode, uint8_t flags, Register& dst, RegisterId src, RegisterId mask) {
    record_operation(make_operation<T>(Opcode::Truncate, mode, flags, encode_cast_detail(get_dtype<T>(), 0)), dst, src,
                     kNoRegister, mask);
}

constexpr Rounding get_rounding(ROUND mode) {
    constexpr Rounding kRoundings[] = {Rounding::NearestEven, Rounding::NearestAway, Rounding::Floor, Rounding::Ceil,
                                       Rounding::Truncate,    Rounding::Odd,         Rounding::Hybrid};
    return kRoundings[static_cast<int>(mode)];
}

/// The values of the tags of one conversion.
struct CastTags {
    /// `signature` has one of these decimal digits for each tag but the mode, in order.
    enum Kind : uint32_t { kRound = 1, kSaturation, kHalf, kQuarter };

    constexpr CastTags& add_kind(Kind kind) {
        signature = 10 * signature + kind;
        return *this;
    }
    constexpr void add_tag(ROUND mode) { add_kind(kRound).rounding = get_rounding(mode); }
    constexpr void add_tag(RoundingSaturation mode) {
        add_kind(kSaturation).flags |= mode == RoundingSaturation::RS_ENABLE_VALUE ? Operation::kSaturate : 0;
    }
    constexpr void add_tag(Part part) { add_kind(kHalf).layout = static_cast<uint32_t>(part); }
    constexpr void add_tag(Part_T part) { add_kind(kQuarter).layout = static_cast<uint32_t>(part); }
    constexpr void add_tag(Mode mode) { flags |= get_mode_flags(mode); }

    uint32_t signature = 0;
    Rounding rounding = Rounding::NearestEven;
    uint32_t layout = 0;
    uint8_t flags = 0;
};

template <typename... Tags>
constexpr CastTags parse_cast_tags() {
    CastTags tags;
    (tags.add_tag(Tags::value), ...);
    return tags;
}

/// HiF4 elements have the codes of fp4x2_e1m2_t, and its conversions.
template <typename T>
constexpr DType kCastRowType = std::is_same_v<T, hifloat4x2_t> ? DType::F4E1M2x2 : get_dtype<T>();

/// Returns the CastTags::signature of the conversion from `From` to `To`.
template <typename To, typename From>
constexpr uint32_t get_cast_signature() {
    using Row = forms::RegCast<kCastRowType<To>, kCastRowType<From>>;
    CastTags tags;
    if (std::is_same_v<To, half> && std::is_same_v<From, bfloat16_t>)
        return tags.add_kind(CastTags::kSaturation).add_kind(CastTags::kRound).signature;
    // The rows of these two types describe Reg::Cast, which accepts any mode for them.
    if (Row::kRoundModes != forms::ANY || kIsOneOf<To, fp8_e8m0_t, fp8_e6m2_t>) tags.add_kind(CastTags::kRound);
    if (Row::kSaturations != forms::ANY || std::is_same_v<To, fp8_e8m0_t>) tags.add_kind(CastTags::kSaturation);
    if (Row::kLayouts != forms::ANY)
        tags.add_kind((Row::kLayouts & forms::THREE) != 0 ? CastTags::kQuarter : CastTags::kHalf);
    return tags.signature;
}

template <typename To, typename From, typename... Tags>
void record_tagged_conversion(Register& dst, RegisterId src, RegisterId mask) {
    using Row = forms::RegCast<kCastRowType<To>, kCastRowType<From>>;
    constexpr CastTags kTags = parse_cast_tags<Tags...>();
    static_assert(Row::kExists, "vcvt: no instruction converts between the types of src and dst");
    static_assert(!Row::kExists || kTags.signature == get_cast_signature<To, From>(),
                  "vcvt: the ROUND_*, RS_* and PART_* arguments are not those of this pair of types");
    // Rounding lists the modes in the order of their bits, from CAST_RINT.
    constexpr bool kHasRounding = (Row::kRoundModes & forms::CAST_RINT << static_cast<uint32_t>(kTags.rounding)) != 0;
    // The vendor's library instantiates vcvt_f162s4 with ROUND_H, in a branch that it never takes.
    static_assert(kHasRounding || std::is_same_v<To, int4x2_t>,
                  "vcvt: this pair of types does not have the rounding mode");
    if constexpr (!kHasRounding) davsim_abort_unsupported("vcvt_f162s4 with ROUND_O or ROUND_H");
    record_conversion<To, From>(dst, src, mask, kTags.rounding, kTags.layout, kTags.flags);
}

/// Whether the conversions to and from `T` have intrinsics of their own.
template <typename T>
constexpr bool kHasNamedCasts = kIsOneOf<T, int4x2_t, fp8_e8m0_t, fp8_e6m2_t>;

}  // namespace davsim

template <typename R, typename Source, typename... Tags>
void vcvt(R& dst, Source&& src, const vector_bool& mask, Tags... /*modes*/) {
    using namespace davsim;
    static_assert(!kHasNamedCasts<LaneType<R>> && !kHasNamedCasts<LaneType<Source>>,
                  "vcvt: int4x2_t, fp8_e8m0_t and fp8_e6m2_t have intrinsics of their own, such as vcvt_s42f16");
    record_tagged_conversion<LaneType<R>, LaneType<Source>, Tags...>(dst, get_register_id(src), mask.id);
}

#define DAVSIM_NAMED_CAST(name, To, From)                                                      \
    template <typename... Tags>                                                                \
    void vcvt_##name(davsim::VectorRegister<To>& dst, const davsim::VectorRegister<From>& src, \
                     const vector_bool& mask, Tags... /*modes*/) {                             \
        davsim::record_tagged_conversion<To, From, Tags...>(dst, src.id, mask.id);             \
    }
DAVSIM_NAMED_CAST(f162s4, int4x2_t, half)
DAVSIM_NAMED_CAST(s162s4, int4x2_t, int16_t)
DAVSIM_NAMED_CAST(s42f16, half, int4x2_t)
DAVSIM_NAMED_CAST(s42bf16, bfloat16_t, int4x2_t)
DAVSIM_NAMED_CAST(s42s16, int16_t, int4x2_t)

template <typename R, typename Round, typename M = Mode_Unknown_Type>
void vtrc(R& dst, const davsim::VectorOf<R>& src, Round /*round*/, const vector_bool& mask, M /*mode*/ = {}) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vtrc, LaneType<R>, DAVSIM_FLOATS);
    static_assert(Round::value != ROUND::O && Round::value != ROUND::H, "vtrc: ROUND_O and ROUND_H are not supported");
    record_truncation<LaneType<R>>(get_rounding(Round::value), get_mode_flags(M::value), dst, src.id, mask.id);
}
