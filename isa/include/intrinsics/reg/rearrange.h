// Intrinsics that fill a register or move its elements.
#pragma once

#include "intrinsics/reg/elementwise.h"

namespace davsim {

inline void record_interleave(uint32_t width, Register& dst0, Register& dst1, RegisterId src0, RegisterId src1) {
    record_pair(make_move_operation(Opcode::Move, width, Shuffle::ZipLow), Shuffle::ZipHigh, dst0, dst1, src0, src1);
}

inline void record_deinterleave(uint32_t width, Register& dst0, Register& dst1, RegisterId src0, RegisterId src1) {
    record_pair(make_move_operation(Opcode::Move, width, Shuffle::Even), Shuffle::Odd, dst0, dst1, src0, src1);
}

/// Records a masked move of elements of `width` bytes within one register.
inline void record_lane_move(uint32_t width, Shuffle kind, uint8_t flags, Register& dst, RegisterId src,
                             RegisterId mask) {
    record_operation(make_move_operation(Opcode::Move, width, kind, flags), dst, src, kNoRegister, mask);
}

constexpr Shuffle get_broadcast_shuffle(Pos position) {
    return position == Pos::LOWEST ? Shuffle::First : Shuffle::Last;
}

constexpr Opcode get_range_opcode(Order order) {
    return order == Order::INC_ORDER_VALUE ? Opcode::Arange : Opcode::ArangeDown;
}

/// `width` is the size of a source element.
inline void record_pack(uint32_t width, HiloPart part, Register& dst, RegisterId src) {
    record_lane_move(width, part == HiloPart::Lower ? Shuffle::NarrowLow : Shuffle::NarrowHigh, 0, dst, src, kFullMask);
}

/// Signed integers are sign-extended.
template <typename From>
void record_unpack(HiloPart part, Register& dst, RegisterId src) {
    record_lane_move(sizeof(From), part == HiloPart::Lower ? Shuffle::WidenLow : Shuffle::WidenHigh, 0, dst, src,
                     kFullMask);
    if constexpr (std::is_integral_v<From> && std::is_signed_v<From>) {
        using To =
            std::conditional_t<sizeof(From) == 1, int16_t, std::conditional_t<sizeof(From) == 2, int32_t, int64_t>>;
        record_operation(
            make_operation<To>(Opcode::Cast, 0, Operation::kPaired, encode_cast_detail(get_dtype<From>(), 0)), dst,
            dst.id, kNoRegister, kFullMask);
    }
}

/// With StoreMode::STORED, the next store at the AR offset takes the size of the result.
inline void record_squeeze(uint32_t width, StoreMode mode, Register& dst, RegisterId src, RegisterId mask) {
    record_operation(make_move_operation(Opcode::Squeeze, width), dst, src, kNoRegister, mask);
    if (mode == StoreMode::STORED)
        davsim_get_registers()->squeezed_bytes = static_cast<int32_t>(width * davsim_count_lanes(mask, width));
}

inline void record_prefix_count(uint32_t width, Register& dst, RegisterId mask) {
    record_operation(make_move_operation(Opcode::CountBefore, width), dst, mask, kNoRegister, kFullMask);
}

inline void record_lookup(uint32_t width, Register& dst, RegisterId table, RegisterId indices) {
    record_operation(make_move_operation(Opcode::Lookup, width), dst, table, indices, kFullMask);
}

}  // namespace davsim

template <typename R, typename M = Mode_Unknown_Type>
void vdup(R& dst, davsim::LaneType<R> scalar, const vector_bool& mask, M /*mode*/ = {}) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vdup, LaneType<R>, DAVSIM_LANE_TYPES);
    constexpr Operation kSplat =
        make_operation<LaneType<R>>(Opcode::Splat, 0, get_mode_flags(M::value) | Operation::kScalar);
    record_operation(kSplat, dst, kNoRegister, kNoRegister, mask.id, get_bits(scalar));
}

template <typename R, typename Position, typename M = Mode_Unknown_Type>
void vdup(R& dst, const davsim::VectorOf<R>& src, const vector_bool& mask, Position /*position*/, M /*mode*/ = {}) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vdup, LaneType<R>, DAVSIM_LANE_TYPES);
    record_lane_move(sizeof(LaneType<R>), get_broadcast_shuffle(Position::value), get_mode_flags(M::value), dst, src.id,
                     mask.id);
}

template <typename R>
void vbr(R& dst, davsim::LaneType<R> scalar) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vbr, LaneType<R>, DAVSIM_LANE_TYPES);
    record_operation(make_operation<LaneType<R>>(Opcode::Splat, 0, Operation::kScalar), dst, kNoRegister, kNoRegister,
                     kFullMask, get_bits(scalar));
}

template <typename R, typename Direction = IncOrderType>
void vci(R& dst, davsim::LaneType<R> start, Direction /*order*/ = {}) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vci, LaneType<R>, int8_t, int16_t, int32_t, half, float);
    record_operation(make_operation<LaneType<R>>(get_range_opcode(Direction::value), 0, Operation::kScalar), dst,
                     kNoRegister, kNoRegister, kFullMask, get_bits(start));
}

template <typename R>
void vmov(R& dst, const davsim::VectorOf<R>& src) {
    DAVSIM_REQUIRE_TYPE(vmov, davsim::LaneType<R>, DAVSIM_LANE_TYPES);
    davsim::VectorOf<R>& vector = dst;
    vector = src;
}

/// This is the instruction that merges, so it does so without a mode too.
template <typename R, typename M = Mode_Merging_Type>
void vmov(R& dst, const davsim::VectorOf<R>& src, const vector_bool& mask, M /*mode*/ = {}) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vmov, LaneType<R>, DAVSIM_LANE_TYPES);
    static_assert(M::value != Mode::ZEROING_VALUE, "vmov: the mode must be MODE_MERGING");
    record_lane_move(sizeof(LaneType<R>), Shuffle::Copy, Operation::kMerging, dst, src.id, mask.id);
}

template <typename R>
void vintlv(R& dst0, davsim::VectorOf<R>& dst1, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1) {
    DAVSIM_REQUIRE_TYPE(vintlv, davsim::LaneType<R>, DAVSIM_LANE_TYPES);
    davsim::record_interleave(sizeof(davsim::LaneType<R>), dst0, dst1, src0.id, src1.id);
}

template <typename R>
void vdintlv(R& dst0, davsim::VectorOf<R>& dst1, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1) {
    DAVSIM_REQUIRE_TYPE(vdintlv, davsim::LaneType<R>, DAVSIM_LANE_TYPES);
    davsim::record_deinterleave(sizeof(davsim::LaneType<R>), dst0, dst1, src0.id, src1.id);
}

template <typename R, typename Source, typename Half, typename M = Mode_Unknown_Type>
void vpack(R& dst, Source&& src, Half /*half*/, M /*mode*/ = {}) {
    using namespace davsim;
    using From = LaneType<Source>;
    DAVSIM_REQUIRE_TYPE(vpack, From, DAVSIM_INT16, DAVSIM_INT32, DAVSIM_INT64);
    static_assert(get_dtype<LaneType<R>>() == get_unsigned_type(sizeof(From) / 2),
                  "vpack: dst must have the unsigned type of half the size of src's");
    if constexpr (sizeof(From) == 8 && !kHasWideIntegers) report_missing_on_soc("vpack on 64-bit lanes");
    reject_merging(M::value, "vpack with MODE_MERGING");
    record_pack(sizeof(From), Half::value, dst, get_register_id(src));
}

template <typename R, typename Source, typename Half>
void vunpack(R& dst, Source&& src, Half /*half*/) {
    using namespace davsim;
    using To = LaneType<R>;
    using From = LaneType<Source>;
    DAVSIM_REQUIRE_TYPE(vunpack, To, DAVSIM_INT16, DAVSIM_INT32);
    static_assert(
        std::is_integral_v<From> && 2 * sizeof(From) == sizeof(To) && std::is_signed_v<From> == std::is_signed_v<To>,
        "vunpack: src must have the integer type of half the size of dst's, with the same signedness");
    record_unpack<From>(Half::value, dst, get_register_id(src));
}

template <typename R, typename Store = NoStoredType>
void vsqz(R& dst, const davsim::VectorOf<R>& src, const vector_bool& mask, Store /*store*/ = {}) {
    DAVSIM_REQUIRE_TYPE(vsqz, davsim::LaneType<R>, DAVSIM_LANE_TYPES);
    davsim::record_squeeze(sizeof(davsim::LaneType<R>), Store::value, dst, src.id, mask.id);
}

template <typename R>
void vusqz(R& dst, const vector_bool& mask) {
    DAVSIM_REQUIRE_TYPE(vusqz, davsim::LaneType<R>, DAVSIM_LANE_INTEGERS);
    davsim::record_prefix_count(sizeof(davsim::LaneType<R>), dst, mask.id);
}

template <typename R, typename Indices>
void vselr(R& dst, const davsim::VectorOf<R>& src, Indices&& indices) {
    using namespace davsim;
    DAVSIM_REQUIRE_TYPE(vselr, LaneType<R>, DAVSIM_LANE_TYPES);
    static_assert(std::is_integral_v<LaneType<Indices>> && sizeof(LaneType<Indices>) == sizeof(LaneType<R>),
                  "vselr: the indices must be integers of the elements' size");
    record_lookup(sizeof(LaneType<R>), dst, src.id, get_register_id(indices));
}
