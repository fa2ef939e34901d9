// The Reg API's loads and stores. They add its checks and its 64-bit and two-register types to the intrinsics.
#pragma once

#include "basic_api/reg/split.h"
#include "intrinsics/register_memory.h"

namespace davsim {

template <typename R>
constexpr Distribution get_store_distribution(AscendC::Reg::StoreDist dist) {
    using AscendC::Reg::StoreDist;
    // A 64-bit element is stored as two 32-bit ones with the same mask bit.
    if (dist == StoreDist::DIST_NORM || (dist == StoreDist::DIST_NORM_B32 && sizeof(Element<R>) == 8))
        return {Shuffle::Copy, sizeof(Element<R>)};
    return get_distribution(static_cast<DistVST>(dist));
}

/// Stores a one-register or two-register tensor. The second instruction of the latter is at `address + second_offset`.
template <AscendC::Reg::StoreDist dist, typename R>
void store_tensor(uint64_t address, const R& src, RegisterId mask, uint64_t second_offset = kVectorBytes) {
    constexpr Distribution kMode = get_store_distribution<R>(dist);
    // A mode for narrower elements needs the bit of each element repeated for its other half.
    constexpr bool kSplitsElements = kMode.width < sizeof(Element<R>);
    if constexpr (kIsSplit<R>) {
        const RegisterPair joined = join_halves(src);
        const RegisterPair masks = kSplitsElements
                                       ? RegisterPair{{record_shuffle(kLaneBytes<R>, Shuffle::ZipLow, mask, mask),
                                                       record_shuffle(kLaneBytes<R>, Shuffle::ZipHigh, mask, mask)}}
                                       : join_mask(mask, sizeof(Element<R>));
        for (uint32_t i = 0; i < 2; ++i)
            record_store<kMode.shuffle, kMode.width>(address + i * second_offset, joined.registers[i], masks[i]);
    } else if constexpr (sizeof(Element<R>) == 8 && kSplitsElements) {
        const Register packed = record_shuffle(1, Shuffle::Even, mask, mask);
        record_store<kMode.shuffle, kMode.width>(address, src, record_shuffle(4, Shuffle::Duplicate, packed.id).id);
    } else {
        record_store<kMode.shuffle, kMode.width>(address, src, mask);
    }
}

/// Returns the gather or scatter operation for the part of each `T` element that is held in register `part`.
template <typename T, typename R, typename Indices>
constexpr Operation make_indexed_part_operation(Opcode code, uint32_t lane_bytes, uint32_t part) {
    return make_indexed_operation(code, lane_bytes, kLaneBytes<Indices>, sizeof(T), sizeof(T) / kRegistersPerTensor<R>,
                                  part == 0 ? 0 : Operation::kUnaligned);
}

template <typename R>
using EnableIfVector = std::enable_if_t<!std::is_same_v<R, AscendC::Reg::MaskReg>>;

}  // namespace davsim

namespace AscendC::Reg {

using AddrReg = vector_address;

template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0) {
    return davsim::make_address_register(sizeof(T), {stride0, index0});
}
template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1, uint32_t stride1) {
    return davsim::make_address_register(sizeof(T), {stride1, index1}, {stride0, index0});
}
template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1, uint32_t stride1, uint16_t index2,
                      uint32_t stride2) {
    return davsim::make_address_register(sizeof(T), {stride2, index2}, {stride1, index1}, {stride0, index0});
}
template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1, uint32_t stride1, uint16_t index2,
                      uint32_t stride2, uint16_t index3, uint32_t stride3) {
    return davsim::make_address_register(sizeof(T), {stride3, index3}, {stride2, index2}, {stride1, index1},
                                         {stride0, index0});
}

// Each load and store is also defined under its legacy name.
#define DAVSIM_LOAD LoadAlign
#define DAVSIM_STORE StoreAlign
#define DAVSIM_GATHER Gather
#define DAVSIM_GATHER_BLOCKS GatherB
#define DAVSIM_SCATTER Scatter
#include "basic_api/reg/memory_forms.inc"

#define DAVSIM_LOAD DataCopy
#define DAVSIM_STORE DataCopy
#define DAVSIM_GATHER DataCopyGather
#define DAVSIM_GATHER_BLOCKS DataCopyGatherB
#define DAVSIM_SCATTER DataCopyScatter
#include "basic_api/reg/memory_forms.inc"

template <MemType src, MemType dst>
void LocalMemBar() {
    DAVSIM_CHECK(Reg, LocalMemBar, barrier, davsim::forms::Barrier<src, dst>);
    using davsim::AccessClass;
    mem_bar(davsim::BarrierTag<static_cast<AccessClass>(src), static_cast<AccessClass>(dst)>());
}

}  // namespace AscendC::Reg
