// Loads and stores of consecutive bytes under a distribution mode. An integer offset counts elements.
#pragma once

#include "intrinsics/memory/addressing.h"
#include "intrinsics/memory/distributions.h"

namespace davsim {

template <Dist dist, uint32_t element_size>
void record_load(Register& dst, uint64_t address) {
    constexpr Distribution kMode = get_distribution(dist, element_size);
    static_assert(kMode.shuffle != Shuffle::Odd, "a DINTLV load needs two destination registers");
    if constexpr (kMode.width == 0) davsim_abort_unsupported("this distribution mode of a register load");
    else
        record_operation(make_move_operation(Opcode::Load, kMode.width, kMode.shuffle), dst, kNoRegister, kNoRegister,
                         kFullMask, address);
}

/// Loads 512 bytes. `even` and `odd` receive alternate elements.
template <Dist dist>
void record_pair_load(Register& even, Register& odd, uint64_t address) {
    constexpr Distribution kMode = get_distribution(dist, 1);
    static_assert(kMode.shuffle == Shuffle::Odd || kMode.width == 0, "a load of two registers needs a DINTLV mode");
    if constexpr (kMode.width == 0) davsim_abort_unsupported("this distribution mode of a register load");
    else
        record_pair(make_move_operation(Opcode::Load, kMode.width, Shuffle::Even), Shuffle::Odd, even, odd, kNoRegister,
                    kNoRegister, address);
}

/// Stores the first `count` elements of `src`. `address` may be unaligned.
inline void store_first_elements(uint64_t address, const Register& src, uint32_t width, uint32_t count) {
    davsim_record_effect(make_move_operation(Opcode::Store, width, Shuffle::Copy, Operation::kUnaligned), src.id,
                         kNoRegister, get_prefix_mask(width, count), address);
}

/// A store of one element ignores `mask`.
template <Shuffle shuffle, uint32_t width>
void record_store(uint64_t address, const Register& src, RegisterId mask) {
    static_assert(shuffle != Shuffle::ZipLow, "an INTLV store needs two source registers");
    if constexpr (width == 0) davsim_abort_unsupported("this distribution mode of a register store");
    else if constexpr (shuffle == Shuffle::First) store_first_elements(address, src, width, 1);
    else davsim_record_effect(make_move_operation(Opcode::Store, width, shuffle), src.id, kNoRegister, mask, address);
}

/// Writes all 512 bytes: the instruction ignores its mask.
template <DistVST dist>
void record_pair_store(uint64_t address, const Register& even, const Register& odd) {
    constexpr Distribution kMode = get_distribution(dist);
    static_assert(kMode.shuffle == Shuffle::ZipLow || kMode.width == 0, "a store of two registers needs an INTLV mode");
    if constexpr (kMode.width == 0) davsim_abort_unsupported("this distribution mode of a register store");
    davsim_record_effect(make_move_operation(Opcode::Store, kMode.width, Shuffle::ZipLow), even.id, odd.id, kFullMask,
                         address);
    davsim_record_effect(make_move_operation(Opcode::Store, kMode.width, Shuffle::ZipHigh, Operation::kPaired), even.id,
                         odd.id, kFullMask, address + kVectorBytes);
}

}  // namespace davsim

template <typename R, typename T, Dist dist>
void vld(R& dst, __ubuf__ T* base, vector_address offset, std::integral_constant<Dist, dist> /*dist*/) {
    DAVSIM_REQUIRE_POINTER(vld, R, T);
    davsim::record_load<dist, sizeof(T)>(dst, davsim::get_address(base, offset));
}

template <typename R, typename T, Dist dist>
void vlds(R& dst, __ubuf__ T* base, int32_t offset, std::integral_constant<Dist, dist> /*dist*/) {
    DAVSIM_REQUIRE_POINTER(vlds, R, T);
    davsim::record_load<dist, sizeof(T)>(dst, davsim::get_address(base + offset));
}

template <typename R, typename T, typename Distribution, Post post>
void vlds(R& dst, __ubuf__ T*& base, int32_t step, Distribution dist, std::integral_constant<Post, post> /*post*/) {
    vlds(dst, davsim::apply_post_update<post>(base, step * int64_t{sizeof(T)}), 0, dist);
}

template <typename R, typename T, Dist dist>
void vld(R& dst0, davsim::VectorOf<R>& dst1, __ubuf__ T* base, vector_address offset,
         std::integral_constant<Dist, dist> /*dist*/) {
    DAVSIM_REQUIRE_POINTER(vld, R, T);
    davsim::record_pair_load<dist>(dst0, dst1, davsim::get_address(base, offset));
}

template <typename R, typename T, Dist dist>
void vlds(R& dst0, davsim::VectorOf<R>& dst1, __ubuf__ T* base, int32_t offset,
          std::integral_constant<Dist, dist> /*dist*/) {
    DAVSIM_REQUIRE_POINTER(vlds, R, T);
    davsim::record_pair_load<dist>(dst0, dst1, davsim::get_address(base + offset));
}

template <typename R, typename T, typename Distribution, Post post>
void vlds(R& dst0, davsim::VectorOf<R>& dst1, __ubuf__ T*& base, int32_t step, Distribution dist,
          std::integral_constant<Post, post> /*post*/) {
    vlds(dst0, dst1, davsim::apply_post_update<post>(base, step * int64_t{sizeof(T)}), 0, dist);
}

template <typename R, typename T, DistVST dist>
void vsts(R&& src, __ubuf__ T* base, int32_t offset, std::integral_constant<DistVST, dist> /*dist*/,
          const vector_bool& mask) {
    DAVSIM_REQUIRE_POINTER(vsts, R, T);
    constexpr davsim::Distribution kMode = davsim::get_distribution(dist);
    davsim::record_store<kMode.shuffle, kMode.width>(davsim::get_address(base + offset), src, mask.id);
}

template <typename R, typename T, typename Distribution>
void vst(R&& src, __ubuf__ T* base, vector_address offset, Distribution dist, const vector_bool& mask) {
    vsts(src, davsim::add_byte_offset(base, offset.byte_offset), 0, dist, mask);
}

template <typename R, typename T, typename Distribution, Post post>
void vsts(R&& src, __ubuf__ T*& base, int32_t step, Distribution dist, const vector_bool& mask,
          std::integral_constant<Post, post> /*post*/) {
    vsts(src, davsim::apply_post_update<post>(base, step * int64_t{sizeof(T)}), 0, dist, mask);
}

template <typename R, typename S, typename T, DistVST dist>
void vsts(R&& src0, S&& src1, __ubuf__ T* base, int32_t offset, std::integral_constant<DistVST, dist> /*dist*/,
          const vector_bool& /*mask*/) {
    DAVSIM_REQUIRE_POINTER(vsts, R, T);
    DAVSIM_REQUIRE_POINTER(vsts, S, T);
    davsim::record_pair_store<dist>(davsim::get_address(base + offset), src0, src1);
}

template <typename R, typename S, typename T, typename Distribution>
void vst(R&& src0, S&& src1, __ubuf__ T* base, vector_address offset, Distribution dist, const vector_bool& mask) {
    vsts(src0, src1, davsim::add_byte_offset(base, offset.byte_offset), 0, dist, mask);
}
