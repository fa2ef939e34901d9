// The C API's calls whose operands are in UB: sorts and transposes.
#pragma once

#include "basic_api/c/overloads.h"
#include "intrinsics/core.h"

constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4;
constexpr uint8_t ASC_VDEQ_SIZE = 16;

template <typename T>
void asc_set_va_reg(ub_addr8_t addr, __ubuf__ T* const* src_array) {
    uint64_t addresses[8];
    for (int i = 0; i < 8; ++i) addresses[i] = davsim::get_address(src_array[i]);
    set_va_reg_sb(addr, addresses);
}

#define DAVSIM_WITH_SYNC(name, intrinsic) DAVSIM_C_ALIAS(name, intrinsic) DAVSIM_C_THEN_SYNC(name)
DAVSIM_WITH_SYNC(asc_bitsort, vbitsort)
DAVSIM_WITH_SYNC(asc_mrgsort4, vmrgsort4)
DAVSIM_WITH_SYNC(asc_transpose, vtranspose)
DAVSIM_WITH_SYNC(asc_transto5hd_b8, scatter_vnchwconv_b8)
DAVSIM_WITH_SYNC(asc_transto5hd_b16, scatter_vnchwconv_b16)
DAVSIM_WITH_SYNC(asc_transto5hd_b32, scatter_vnchwconv_b32)
#undef DAVSIM_WITH_SYNC
