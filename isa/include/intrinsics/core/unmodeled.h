// Intrinsics of the vector core that davsim does not model. Code that names one compiles, but executing it aborts as
// unsupported.
#pragma once

#include "davsim/language.h"

/// Defines an intrinsic that accepts any arguments and aborts.
#define DAVSIM_UNSUPPORTED_INTRINSIC(Result, name, description) \
    template <typename... Arguments>                            \
    Result name(Arguments...) {                                 \
        davsim_abort_unsupported(#name ", " description);       \
    }

#ifdef DAVSIM_HAS_unmodeled
namespace bisheng::cce {
enum class HscbReqType {};
}
#endif

#define DAVSIM_REGISTER(name) DAVSIM_UNSUPPORTED_INTRINSIC(int64_t, name, "which reads a system register")
// clang-format off
DAVSIM_REGISTER(get_acc_val) DAVSIM_REGISTER(get_arch_ver) DAVSIM_REGISTER(get_coreid)
DAVSIM_REGISTER(get_ffts_base_addr) DAVSIM_REGISTER(get_iqent) DAVSIM_REGISTER(get_para_base)
DAVSIM_REGISTER(get_rsvd_cnt) DAVSIM_REGISTER(get_smmu_tag_ver) DAVSIM_REGISTER(get_stack_phy_base)
DAVSIM_REGISTER(get_status) DAVSIM_REGISTER(get_sys_va_base) DAVSIM_REGISTER(__get_entry_sys_cnt)
// clang-format on

#ifdef DAVSIM_HAS_unmodeled

#define DAVSIM_FUNCTION(name) DAVSIM_UNSUPPORTED_INTRINSIC(int64_t, name, "an intrinsic of the 960s")
#define DAVSIM_PROCEDURE(name) DAVSIM_UNSUPPORTED_INTRINSIC(void, name, "an intrinsic of the 960s")
#define DAVSIM_MEMORY_POOL(memory)                                                       \
    DAVSIM_UNSUPPORTED_INTRINSIC(void*, __##memory##_alloc, "of a hardware memory pool") \
    DAVSIM_UNSUPPORTED_INTRINSIC(void, __##memory##_free, "of a hardware memory pool")
    // clang-format off
DAVSIM_REGISTER(get_acsqid) DAVSIM_REGISTER(get_only_coreid)
DAVSIM_FUNCTION(__atom_add_hscb) DAVSIM_FUNCTION(__atom_cas_hscb) DAVSIM_FUNCTION(__atom_exch_hscb)
DAVSIM_FUNCTION(__atom_max_hscb) DAVSIM_FUNCTION(__atom_min_hscb) DAVSIM_FUNCTION(__gqm) DAVSIM_FUNCTION(__ld_hscb_s64)
DAVSIM_FUNCTION(__ld_hscb_u32) DAVSIM_FUNCTION(__ld_hscb_u16) DAVSIM_FUNCTION(__ld_hscb_u8)
DAVSIM_PROCEDURE(__prefetch_stop) DAVSIM_PROCEDURE(__red_add_hscb) DAVSIM_PROCEDURE(__red_max_hscb)
DAVSIM_PROCEDURE(__red_min_hscb) DAVSIM_PROCEDURE(__st_hscb) DAVSIM_PROCEDURE(__sync_hscb)
DAVSIM_PROCEDURE(__wait_ast_scb) DAVSIM_PROCEDURE(set_ipc_scb_0) DAVSIM_PROCEDURE(set_bmu_segm_bt)
DAVSIM_PROCEDURE(set_bmu_segm_fb) DAVSIM_PROCEDURE(set_bmu_segm_l0a) DAVSIM_PROCEDURE(set_bmu_segm_l0b)
DAVSIM_PROCEDURE(set_bmu_segm_l0c) DAVSIM_PROCEDURE(set_bmu_segm_l1) DAVSIM_PROCEDURE(set_bmu_segm_ub)
DAVSIM_MEMORY_POOL(bt) DAVSIM_MEMORY_POOL(ca) DAVSIM_MEMORY_POOL(cb) DAVSIM_MEMORY_POOL(cbuf) DAVSIM_MEMORY_POOL(cc)
DAVSIM_MEMORY_POOL(fbuf) DAVSIM_MEMORY_POOL(ubuf)
// clang-format on
#undef DAVSIM_FUNCTION
#undef DAVSIM_PROCEDURE
#undef DAVSIM_MEMORY_POOL

#endif

#undef DAVSIM_REGISTER
