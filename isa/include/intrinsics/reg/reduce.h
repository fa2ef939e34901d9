// Reductions over a register, each block or each pair of lanes, and histograms.
#pragma once

#include "intrinsics/reg/convert.h"

namespace davsim {

/// `To` is wider than `From` for sums of 16-bit integers, which have 32 bits.
template <typename To, typename From>
void record_lane_reduction(Opcode code, Group group, Register& dst, RegisterId src, RegisterId mask) {
    if constexpr (sizeof(To) == sizeof(From)) {
        record_operation(make_operation<From>(code, group), dst, src, kNoRegister, mask);
    } else {
        Register even, odd;
        record_conversion<To, From>(even, src, mask, Rounding::NearestEven, 0);
        record_conversion<To, From>(odd, src, mask, Rounding::NearestEven, 1);
        record_operation(make_operation<To>(Opcode::Add), even, even.id, odd.id, kFullMask);
        record_operation(make_operation<To>(code, group), dst, even.id, kNoRegister, kFullMask);
    }
}

/// A sum of 16-bit integers has 32 bits, but that of a block may also keep 16.
template <Opcode code, Group group, typename To, typename From>
constexpr bool is_reduction_result() {
    if (code != Opcode::ReduceSum || !kIsOneOf<From, DAVSIM_INT16>) return std::is_same_v<To, From>;
    return std::is_same_v<To, std::conditional_t<std::is_signed_v<From>, int32_t, uint32_t>> ||
           (group == Group::Block && std::is_same_v<To, From>);
}

/// Adds the counts of 128 byte values to the 16-bit lanes of `dst`. `bin` selects the lower or the upper values.
inline void record_histogram(Opcode code, Bin bin, Register& dst, RegisterId src, RegisterId mask) {
    const Register counts = record_to_new_register(
        make_move_operation(code, 1, 0, 0, static_cast<uint32_t>(bin) * kVectorBytes / 2), src, kNoRegister, mask);
    record_operation(make_operation<uint16_t>(Opcode::Add, 0, Operation::kPaired), dst, dst.id, counts.id, kFullMask);
}

}  // namespace davsim

#define DAVSIM_REDUCTION(name, code, group, ...)                                                                    \
    template <typename R, typename Source, typename M = Mode_Unknown_Type>                                          \
    void name(R& dst, Source&& src, const vector_bool& mask, M /*mode*/ = {}) {                                     \
        using namespace davsim;                                                                                     \
        DAVSIM_REQUIRE_TYPE(name, LaneType<Source>, __VA_ARGS__);                                                   \
        static_assert(is_reduction_result<Opcode::code, Group::group, LaneType<R>, LaneType<Source>>(),             \
                      #name ": dst must have the type of src, or 32 bits for a sum of 16-bit integers");            \
        reject_merging(M::value, #name " with MODE_MERGING");                                                       \
        record_lane_reduction<LaneType<R>, LaneType<Source>>(Opcode::code, Group::group, dst, get_register_id(src), \
                                                             mask.id);                                              \
    }
DAVSIM_REDUCTION(vcadd, ReduceSum, Register, DAVSIM_INT16, DAVSIM_INT32, half, float)
DAVSIM_REDUCTION(vcmax, ReduceMax, Register, DAVSIM_INT16, DAVSIM_INT32, half, float)
DAVSIM_REDUCTION(vcmin, ReduceMin, Register, DAVSIM_INT16, DAVSIM_INT32, half, float)
DAVSIM_REDUCTION(vcgadd, ReduceSum, Block, DAVSIM_INT16, DAVSIM_INT32, half, float)
DAVSIM_REDUCTION(vcgmax, ReduceMax, Block, DAVSIM_INT16, DAVSIM_INT32, half, float)
DAVSIM_REDUCTION(vcgmin, ReduceMin, Block, DAVSIM_INT16, DAVSIM_INT32, half, float)
DAVSIM_REDUCTION(vcpadd, ReduceSum, Pair, half, float)
#undef DAVSIM_REDUCTION

#define DAVSIM_HISTOGRAM(name, code)                                                                             \
    template <typename Half>                                                                                     \
    void name(vector_u16& dst, const vector_u8& src, const vector_bool& mask, Half /*bin*/) {                    \
        static_assert(Half::value == Bin::N0 || Half::value == Bin::N1, #name ": bin must be Bin_N0 or Bin_N1"); \
        davsim::record_histogram(davsim::Opcode::code, Half::value, dst, src.id, mask.id);                       \
    }
DAVSIM_HISTOGRAM(dhistv2, CountEqual)
DAVSIM_HISTOGRAM(chistv2, CountAtMost)
#undef DAVSIM_HISTOGRAM
