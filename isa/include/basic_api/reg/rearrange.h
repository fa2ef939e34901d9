// Moves of registers and masks in fixed patterns: copies, interleaving, packing.
#pragma once

#include "basic_api/reg/compute.h"

namespace AscendC::Reg {

template <typename T = DefaultType, typename U>
void Move(U& dstReg, const U& srcReg) {
    DAVSIM_CHECK_ELEMENT(Move, T, U);
    dstReg = srcReg;
}

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U>
void Move(U& dstReg, const U& srcReg, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Move, T, U);
    DAVSIM_CHECK_MERGE(Move, U, mode);
    using namespace davsim;
    record_move(Shuffle::Copy, get_mode_flags(mode), dstReg, srcReg, get_register_id(mask));
}

inline void Move(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { pmov(dst, src, mask); }
inline void MaskMov(MaskReg& dst, const MaskReg& src) { pmov(dst, src); }
inline void MaskMov(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { Move(dst, src, mask); }

template <typename T = DefaultType, typename U>
void Copy(U& dstReg, const U& srcReg) {
    Move<T>(dstReg, srcReg);
}

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U>
void Copy(U& dstReg, const U& srcReg, const MaskReg& mask) {
    Move<T, mode>(dstReg, srcReg, mask);
}

#define DAVSIM_ZIP(Name, record)                                                                  \
    template <typename T = DefaultType, typename U>                                               \
    void Name(U& dst0, U& dst1, const U& src0, const U& src1) {                                   \
        if constexpr (std::is_same_v<U, MaskReg>) {                                               \
            DAVSIM_CHECK(Reg, Name, lane_size, sizeof(T));                                        \
        } else {                                                                                  \
            DAVSIM_CHECK_MATCH(Name, T, U);                                                       \
            DAVSIM_CHECK_REG(Name, U, lane_size, davsim::kLaneBytes<U>);                          \
        }                                                                                         \
        using namespace davsim;                                                                   \
        uint32_t width = sizeof(T);                                                               \
        if constexpr (!std::is_same_v<U, MaskReg>) width = kLaneBytes<U>;                         \
        for (uint32_t i = 0; i < kRegistersPerTensor<U>; ++i) {                                   \
            record(width, get_register(dst0, i), get_register(dst1, i), get_register(src0, i).id, \
                   get_register(src1, i).id);                                                     \
        }                                                                                         \
    }
// clang-format off
DAVSIM_ZIP(Interleave, record_interleave)
DAVSIM_ZIP(DeInterleave, record_deinterleave)
DAVSIM_ZIP(MaskInterleave, record_interleave)
DAVSIM_ZIP(MaskDeInterleave, record_deinterleave)
// clang-format on
#undef DAVSIM_ZIP

template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S,
          typename V, typename = davsim::Element<S>>
void Pack(S& dstReg, const V& srcReg) {
    DAVSIM_CHECK_MATCH(Pack, T, S);
    DAVSIM_CHECK_MATCH(Pack, U, V);
    DAVSIM_CHECK_REG(Pack, S, dst_src, davsim::forms::Pair<davsim::Element<S>, davsim::Element<V>>);
    using namespace davsim;
    if constexpr (kIsSplit<V>) return void(get_register(dstReg) = get_register(srcReg));
    record_pack(sizeof(Element<V>), static_cast<HiloPart>(part), dstReg, get_register_id(srcReg));
}

template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S,
          typename V, typename = davsim::Element<S>>
void UnPack(S& dstReg, const V& srcReg) {
    DAVSIM_CHECK_MATCH(UnPack, T, S);
    DAVSIM_CHECK_MATCH(UnPack, U, V);
    DAVSIM_CHECK_REG(UnPack, S, dst_src, davsim::forms::Pair<davsim::Element<S>, davsim::Element<V>>);
    using namespace davsim;
    constexpr bool kSigned = std::is_integral_v<Element<V>> && std::is_signed_v<Element<V>>;
    if constexpr (kIsSplit<S>) {
        get_register(dstReg, 1) = record_to_new_register(
            make_operation<Element<V>>(Opcode::ShiftRight, 0, Operation::kScalar), get_register_id(srcReg), kNoRegister,
            kSigned ? kFullMask : get_prefix_mask(4, 0), 31);
        get_register(dstReg) = get_register(srcReg);
    } else {
        record_unpack<Element<V>>(static_cast<HiloPart>(part), dstReg, get_register_id(srcReg));
    }
}

#define DAVSIM_RESIZE_MASK(Name, intrinsic)                              \
    template <HighLowPart part = HighLowPart::LOWEST>                    \
    void Name(MaskReg& dst, const MaskReg& src) {                        \
        intrinsic(dst, src, davsim::Tag<static_cast<HiloPart>(part)>()); \
    }
// clang-format off
DAVSIM_RESIZE_MASK(Pack, ppack)
DAVSIM_RESIZE_MASK(MaskPack, ppack)
DAVSIM_RESIZE_MASK(UnPack, punpack)
DAVSIM_RESIZE_MASK(MaskUnPack, punpack)
// clang-format on
#undef DAVSIM_RESIZE_MASK

/// Returns the mask that SetVectorMask last set.
template <typename T>
MaskReg MoveMask() {
    DAVSIM_CHECK(Reg, MoveMask, size, sizeof(T));
    return davsim::read_vector_mask(sizeof(T));
}

template <typename T = DefaultType, int16_t offset, typename U>
void MaskGenWithRegTensor(MaskReg& dst, const U& srcReg) {
    DAVSIM_CHECK_MATCH(MaskGenWithRegTensor, T, U);
    DAVSIM_CHECK_REG(MaskGenWithRegTensor, U, size, sizeof(davsim::Element<U>));
    static_assert(
        offset >= 0 && offset < 8 * sizeof(davsim::Element<U>),
        "Reg::MaskGenWithRegTensor: offset must be from 0 to 15 for 16-bit types, and to 31 for 32-bit types");
    using namespace davsim;
    record_mask_of_bits(sizeof(Element<U>), dst, get_register_id(srcReg), offset);
}

}  // namespace AscendC::Reg
