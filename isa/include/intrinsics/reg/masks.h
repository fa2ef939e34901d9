// Intrinsics that create, combine and rearrange masks.
#pragma once

#include "intrinsics/reg/rearrange.h"

namespace davsim {

inline vector_bool make_mask(RegisterId id) { return {Register(id)}; }

/// Returns the mask of the first `count` lanes of `width` bytes, and subtracts the number of selected lanes from
/// `count`.
inline vector_bool make_tail_mask(uint32_t width, uint32_t& count) {
    const uint32_t lane_count = kVectorBytes / width;
    const uint32_t active_lane_count = count < lane_count ? count : lane_count;
    count -= active_lane_count;
    return make_mask(get_prefix_mask(width, active_lane_count));
}

constexpr RegisterId get_pattern_mask(uint32_t width, Pat pattern) {
    const uint32_t lane_count = kVectorBytes / width;
    const uint32_t counts[] = {lane_count, 1, 2, 3, 4, 8, 16, 32, 64, 128, 3, 4, lane_count / 2, lane_count / 4, 0, 0};
    const uint32_t count = counts[static_cast<int>(pattern)];
    return pattern == Pat::M3 || pattern == Pat::M4 ? get_periodic_mask(width, count) : get_prefix_mask(width, count);
}

/// Returns the mask that `set_vector_mask` last set, for lanes of `width` bytes.
inline vector_bool read_vector_mask(uint32_t width) {
    const uint64_t bits[4] = {davsim_get_registers()->mask[0], davsim_get_registers()->mask[1]};
    return make_mask(davsim_record_mask(get_unsigned_type(width), bits));
}

/// Gives each lane of `width` bytes one bit of `src`. `part` is the index of the group of bits.
inline void record_mask_of_bits(uint32_t width, vector_bool& dst, RegisterId src, uint32_t part) {
    record_operation(make_move_operation(Opcode::MaskOfBits, width, 0, 0, part * kBlockBytes / width), dst, src,
                     kNoRegister, kFullMask);
}

}  // namespace davsim

#define DAVSIM_BY_WIDTH(bits)                                                                    \
    inline vector_bool plt_b##bits(uint32_t& count, PostUpdateType /*post*/) {                   \
        return davsim::make_tail_mask(bits / 8, count);                                          \
    }                                                                                            \
    template <typename Pattern>                                                                  \
    vector_bool pset_b##bits(Pattern /*pattern*/) {                                              \
        constexpr davsim::RegisterId kMask = davsim::get_pattern_mask(bits / 8, Pattern::value); \
        return davsim::make_mask(kMask);                                                         \
    }                                                                                            \
    template <typename Pattern>                                                                  \
    vector_bool pge_b##bits(Pattern pattern) {                                                   \
        return pset_b##bits(pattern);                                                            \
    }                                                                                            \
    inline void pintlv_b##bits(vector_bool& dst0, vector_bool& dst1, const vector_bool& src0,    \
                               const vector_bool& src1) {                                        \
        davsim::record_interleave(bits / 8, dst0, dst1, src0.id, src1.id);                       \
    }                                                                                            \
    inline void pdintlv_b##bits(vector_bool& dst0, vector_bool& dst1, const vector_bool& src0,   \
                                const vector_bool& src1) {                                       \
        davsim::record_deinterleave(bits / 8, dst0, dst1, src0.id, src1.id);                     \
    }
DAVSIM_BY_WIDTH(8)
DAVSIM_BY_WIDTH(16)
DAVSIM_BY_WIDTH(32)
#undef DAVSIM_BY_WIDTH

#define DAVSIM_MASK_LOGIC(name, code)                                                                               \
    inline void name(vector_bool& dst, const vector_bool& src0, const vector_bool& src1, const vector_bool& mask) { \
        using namespace davsim;                                                                                     \
        record_operation(make_operation<uint8_t>(Opcode::code), dst, src0.id, src1.id, mask.id);                    \
    }
DAVSIM_MASK_LOGIC(pand, And)
DAVSIM_MASK_LOGIC(por, Or)
DAVSIM_MASK_LOGIC(pxor, Xor)
DAVSIM_MASK_LOGIC(psel, Select)
#undef DAVSIM_MASK_LOGIC

inline void pnot(vector_bool& dst, const vector_bool& src, const vector_bool& mask) { pxor(dst, src, mask, mask); }
inline void pmov(vector_bool& dst, const vector_bool& src) { dst = src; }
inline void pmov(vector_bool& dst, const vector_bool& src, const vector_bool& mask) { pand(dst, src, src, mask); }

template <typename Half>
void ppack(vector_bool& dst, const vector_bool& src, Half /*half*/) {
    davsim::record_pack(2, Half::value, dst, src.id);
}

template <typename Half>
void punpack(vector_bool& dst, const vector_bool& src, Half /*half*/) {
    davsim::record_unpack<uint8_t>(Half::value, dst, src.id);
}

inline vector_bool movp_b16() { return davsim::read_vector_mask(2); }
inline vector_bool movp_b32() { return davsim::read_vector_mask(4); }

template <typename R>
void movvp(vector_bool& dst, R&& src, int16_t part) {
    using namespace davsim;
    using T = LaneType<R>;
    DAVSIM_REQUIRE_TYPE(movvp, T, uint16_t, uint32_t);
    if (part < 0 || part >= 8 * sizeof(T)) davsim_abort_unsupported("movvp with a part beyond the source register");
    record_mask_of_bits(sizeof(T), dst, get_register_id(src), part);
}
