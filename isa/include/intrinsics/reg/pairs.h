// A two-register value stores the low halves of its elements in one register and the high halves in the other. An
// instruction on it joins the halves into two registers of complete elements, operates on each, and splits the results.
// The joins and splits exist only in davsim, so they cost no cycles.
#pragma once

#include "intrinsics/reg/compound.h"

namespace davsim {

/// Two registers that hold the first and the second half of the elements, or of a mask's lanes.
struct RegisterPair {
    Register registers[2];
    RegisterId operator[](uint32_t i) const { return registers[i].id; }
};

inline RegisterPair join_halves(uint32_t half_bytes, const Register& low, const Register& high) {
    return {{record_shuffle(half_bytes, Shuffle::ZipLow, low.id, high.id),
             record_shuffle(half_bytes, Shuffle::ZipHigh, low.id, high.id)}};
}

inline void split_halves(uint32_t half_bytes, Register& low, Register& high, const RegisterPair& joined) {
    low = record_shuffle(half_bytes, Shuffle::Even, joined[0], joined[1]);
    high = record_shuffle(half_bytes, Shuffle::Odd, joined[0], joined[1]);
}

/// `width` is the size of a complete element. A constant `mask` gives constant masks, so that they need no tracing.
inline RegisterPair join_mask(RegisterId mask, uint32_t width) {
    const uint32_t lane_count = kVectorBytes / width;
    for (uint32_t spacing = 1; spacing < width; spacing *= 2) {
        if (mask < get_prefix_mask(spacing, 0) || mask > get_prefix_mask(spacing, kVectorBytes)) continue;
        const uint32_t count = (2 * spacing * (mask - get_prefix_mask(spacing, 0)) + width - 1) / width;
        return {{Register(get_prefix_mask(width, count)),
                 Register(get_prefix_mask(width, count > lane_count ? count - lane_count : 0))}};
    }
    return {{record_shuffle(1, Shuffle::WidenLow, mask), record_shuffle(1, Shuffle::WidenHigh, mask)}};
}

template <typename T, typename Half>
struct WideVector {
    VectorRegister<Half> val[2];
};

}  // namespace davsim

using vector_2xvl_s64 = davsim::WideVector<int64_t, int32_t>;
using vector_2xvl_u64 = davsim::WideVector<uint64_t, uint32_t>;

/// Public sources name only this mode.
enum class DivisionMode { DIV_FLOOR };

template <DivisionMode, typename T, typename Half>
void vmod(davsim::WideVector<T, Half>& dst, const davsim::WideVector<T, Half>& src0,
          const davsim::WideVector<T, Half>& src1, const vector_bool& mask, Mode_Zeroing_Type /*mode*/) {
    using namespace davsim;
    const RegisterPair dividends = join_halves(sizeof(Half), src0.val[0], src0.val[1]);
    const RegisterPair divisors = join_halves(sizeof(Half), src1.val[0], src1.val[1]);
    const RegisterPair masks = join_mask(mask.id, sizeof(T));
    RegisterPair result;
    for (uint32_t i = 0; i < 2; ++i)
        record_floor_remainder<T>(0, result.registers[i], dividends[i], divisors[i], masks[i]);
    split_halves(sizeof(Half), dst.val[0], dst.val[1], result);
}
