// Loads and stores of mask registers, which have one bit in UB for each byte of a vector. An offset counts bytes.
#pragma once

#include "intrinsics/memory/addressing.h"
#include "intrinsics/memory/distributions.h"

namespace davsim {

/// US repeats each of 128 bits, and DS keeps the even ones of 512 bits.
template <Dist dist>
void record_mask_load(Register& mask, uint64_t address) {
    static_assert(kEqualsOneOf<dist, Dist::DIST_NORM, Dist::DIST_US, Dist::DIST_DS>,
                  "the mode of a mask load must be one of: NORM, US, DS");
    // Upsampling reads 16 bytes, so it needs only 16-byte alignment.
    constexpr bool kUpsamples = dist == Dist::DIST_US;
    Register bits = record_to_new_register(
        make_move_operation(Opcode::Load, kUpsamples ? 8 : 1, Shuffle::Copy, kUpsamples ? Operation::kUnaligned : 0),
        kNoRegister, kNoRegister, kFullMask, address);
    record_operation(make_move_operation(Opcode::MaskOfBits, kUpsamples ? 2 : 1, 0, Operation::kPaired), mask, bits.id,
                     kNoRegister, kFullMask);
    if constexpr (dist == Dist::DIST_DS) {
        record_operation(make_move_operation(Opcode::MaskOfBits, 1, 0, Operation::kPaired, kBlockBytes), bits, bits.id,
                         kNoRegister, kFullMask);
        record_operation(make_move_operation(Opcode::Move, 1, Shuffle::Even, Operation::kPaired), mask, mask.id,
                         bits.id, kFullMask);
    }
}

/// Returns a register whose first bytes have one bit for each lane of `width` bytes in `mask`.
inline Register pack_mask_bits(const Register& mask, uint32_t width) {
    return record_to_new_register(make_move_operation(Opcode::BitsOfMask, width, 0, Operation::kPaired), mask.id);
}

/// PK keeps the even bits.
template <Dist dist>
void record_mask_store(uint64_t address, const Register& mask) {
    static_assert(kEqualsOneOf<dist, Dist::DIST_NORM, Dist::DIST_PK>, "the mode of a mask store must be NORM or PK");
    constexpr bool kPacks = dist == Dist::DIST_PK;
    davsim_record_effect(make_move_operation(Opcode::Store, 8, Shuffle::Copy, kPacks ? Operation::kUnaligned : 0),
                         pack_mask_bits(mask, kPacks ? 2 : 1).id, kNoRegister, get_prefix_mask(8, kPacks ? 2 : 4),
                         address);
}

}  // namespace davsim

template <typename T, Dist dist>
void plds(vector_bool& dst, __ubuf__ T* base, int32_t offset, std::integral_constant<Dist, dist> /*dist*/) {
    davsim::record_mask_load<dist>(dst, davsim::get_address(base) + offset);
}

template <typename T, typename Distribution, Post post>
void plds(vector_bool& dst, __ubuf__ T*& base, int32_t step, Distribution dist,
          std::integral_constant<Post, post> /*post*/) {
    plds(dst, davsim::apply_post_update<post>(base, step), 0, dist);
}

template <typename T, typename Distribution>
void pld(vector_bool& dst, __ubuf__ T* base, vector_address offset, Distribution dist) {
    plds(dst, base, offset.byte_offset, dist);
}

template <typename T, Dist dist>
void psts(const vector_bool& src, __ubuf__ T* base, int32_t offset, std::integral_constant<Dist, dist> /*dist*/) {
    davsim::record_mask_store<dist>(davsim::get_address(base) + offset, src);
}

template <typename T, typename Distribution, Post post>
void psts(const vector_bool& src, __ubuf__ T*& base, int32_t step, Distribution dist,
          std::integral_constant<Post, post> /*post*/) {
    psts(src, davsim::apply_post_update<post>(base, step), 0, dist);
}

template <typename T, typename Distribution>
void pst(const vector_bool& src, __ubuf__ T* base, vector_address offset, Distribution dist) {
    psts(src, base, offset.byte_offset, dist);
}
