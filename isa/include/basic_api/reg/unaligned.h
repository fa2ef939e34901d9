// The Reg API's unaligned loads and stores.
#pragma once

#include "basic_api/reg/memory.h"

namespace davsim {

template <typename T, typename R>
void load_unaligned(R& dst, UnalignedRegister& unaligned_register, uint64_t address, uint32_t step) {
    if constexpr (kIsSplit<R>) {
        const uint32_t first_bytes = step < kVectorBytes ? step : kVectorBytes;
        RegisterPair joined;
        unaligned_register.load(joined.registers[0], address, kMovedWidth<T>, first_bytes, first_bytes);
        unaligned_register.load(joined.registers[1], address + first_bytes, kMovedWidth<T>, step - first_bytes,
                                step - first_bytes);
        split_halves(dst, joined);
    } else {
        unaligned_register.load(get_register(dst), address, kMovedWidth<T>, step, step);
    }
}

template <typename T, typename R>
void store_unaligned(uint64_t address, const R& src, UnalignedRegister& unaligned_register, uint32_t byte_count) {
    if constexpr (kIsSplit<R>) {
        const uint32_t first_bytes = byte_count < kVectorBytes ? byte_count : kVectorBytes;
        const RegisterPair joined = join_halves(src);
        unaligned_register.store(address, joined[0], kMovedWidth<T>, first_bytes);
        unaligned_register.store(address + first_bytes, joined[1], kMovedWidth<T>, byte_count - first_bytes);
    } else {
        unaligned_register.store(address, get_register_id(src), kMovedWidth<T>, byte_count);
    }
}

}  // namespace davsim

namespace AscendC::Reg {

using UnalignReg = vector_align;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

#define DAVSIM_PRE LoadUnAlignPre
#define DAVSIM_LOAD LoadUnAlign
#define DAVSIM_STORE StoreUnAlign
#define DAVSIM_POST StoreUnAlignPost
#include "basic_api/reg/unaligned_forms.inc"

#define DAVSIM_PRE LoadUnalignPre
#define DAVSIM_LOAD LoadUnalign
#define DAVSIM_STORE StoreUnalign
#define DAVSIM_POST StoreUnalignPost
#include "basic_api/reg/unaligned_forms.inc"

#define DAVSIM_PRE DataCopyUnAlignPre
#define DAVSIM_LOAD DataCopyUnAlign
#define DAVSIM_STORE DataCopyUnAlign
#define DAVSIM_POST DataCopyUnAlignPost
#include "basic_api/reg/unaligned_forms.inc"

template <typename T = DefaultType, typename U>
void Load(U& dstReg, __ubuf__ T* srcAddr) {
    UnalignReg ureg;
    LoadUnAlignPre(ureg, srcAddr);
    LoadUnAlign(dstReg, ureg, srcAddr);
}

template <typename T = DefaultType, typename U>
void Store(__ubuf__ T* dstAddr, const U& srcReg, uint32_t count = VECTOR_REG_WIDTH / davsim::kLaneBytes<U>) {
    UnalignReg ureg;
    StoreUnAlign(dstAddr, srcReg, ureg, count);
    StoreUnAlignPost(dstAddr, ureg, 0);
}

}  // namespace AscendC::Reg
