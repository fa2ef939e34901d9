// Conversion and rounding of registers.
#pragma once

#include "basic_api/cast_rules.h"
#include "basic_api/reg/compute.h"

namespace davsim {

/// Records a cast between one-register or two-register tensors.
template <typename S, typename V>
void record_cast(S& dst, const V& src, RegisterId mask, Rounding mode, uint32_t layout, uint8_t flags = 0) {
    using To = Element<S>;
    using From = Element<V>;
    if constexpr (!kIsSplit<S> && !kIsSplit<V>) {
        record_conversion<To, From>(dst, get_register_id(src), mask, mode, layout, flags);
    } else {
        const Operation cast = make_cast_operation<To, From>(mode, layout, flags & ~Operation::kMerging);
        if ((flags & Operation::kMerging) == 0) return record_split_cast(cast, dst, src, mask);
        S result;
        record_split_cast(cast, result, src, mask);
        record_move(Shuffle::Copy, kCastMergeFlags<To, From>, dst, result, mask);
    }
}

}  // namespace davsim

namespace AscendC::Reg {

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait;

// These two convert modes to the values of the intrinsics' tags.
template <RoundMode mode>
constexpr ROUND GetRound() {
    switch (mode) {
        case RoundMode::CAST_RINT: return ROUND::R;
        case RoundMode::CAST_ROUND: return ROUND::A;
        case RoundMode::CAST_FLOOR: return ROUND::F;
        case RoundMode::CAST_CEIL: return ROUND::C;
        case RoundMode::CAST_TRUNC: return ROUND::Z;
        case RoundMode::CAST_ODD: return ROUND::O;
        default: return ROUND::H;
    }
}

template <MaskMergeMode mode>
constexpr auto GetMaskMergeMode() {
    return davsim::Tag<static_cast<Mode>(mode)>();
}

template <typename T = DefaultType, typename U = DefaultType, const CastTrait& trait = castTrait, typename S,
          typename V>
void Cast(S& dstReg, const V& srcReg, const MaskReg& mask) {
    using namespace davsim;
    using Row = forms::RegCast<get_dtype<Element<S>>(), get_dtype<Element<V>>()>;
    DAVSIM_CHECK_MATCH(Cast, T, S);
    DAVSIM_CHECK_MATCH(Cast, U, V);
    if constexpr (Row::kExists) {
        // A cast to or from two registers has no gaps, so it ignores layoutMode.
        constexpr uint32_t kLayout = kIsSplit<S> || kIsSplit<V> ? forms::ANY : forms::get_mode_bit(trait.layoutMode);
        static_assert(sizeof(typename Row::template Modes<kLayout, forms::get_mode_bit(trait.satMode),
                                                          forms::get_mode_bit(trait.roundMode)>) != 0);
        DAVSIM_CHECK(Reg, Cast, merge, trait.mrgMode);
    } else {
        report_missing_cast<Element<S>, Element<V>>("Reg::Cast does not support the types of dstReg and srcReg",
                                                    get_address(&dstReg) == get_address(&srcReg));
    }
    // Read at compile time: with -g, Clang 22 crashes on a reference to a static `trait` of a function template.
    constexpr uint32_t kIndex = trait.layoutMode == RegLayout::UNKNOWN ? 0 : static_cast<uint32_t>(trait.layoutMode);
    constexpr uint8_t kFlags =
        get_mode_flags(trait.mrgMode) | (trait.satMode == SatMode::SAT ? Operation::kSaturate : 0);
    // For hifloat8_t the vendor's library passes any mode through GetRound, so an unspecified one is CAST_HYBRID.
    constexpr Rounding kRounding = std::is_same_v<Element<S>, hifloat8_t> ? get_rounding(GetRound<trait.roundMode>())
                                                                          : get_rounding(trait.roundMode);
    record_cast(dstReg, srcReg, mask.id, kRounding, kIndex, kFlags);
}

template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S>
void Truncate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Truncate, T, S);
    DAVSIM_CHECK_MERGE(Truncate, S, mode);
    DAVSIM_CHECK_REG(Truncate, S, round, roundMode);
    using namespace davsim;
    record_truncation<Element<S>>(get_rounding(roundMode), get_mode_flags(mode), dstReg, get_register_id(srcReg),
                                  mask.id);
}

}  // namespace AscendC::Reg
