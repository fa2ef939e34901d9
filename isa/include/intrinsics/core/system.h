// System registers, and the constants that the vendor's compiler predefines.
#pragma once

#include "davsim/language.h"

constexpr int CCE_VL = davsim::kVectorBytes;
constexpr int ELE_CNT_B8 = CCE_VL;
constexpr int ELE_CNT_B16 = CCE_VL / 2;
constexpr int ELE_CNT_B32 = CCE_VL / 4;

namespace davsim {

constexpr size_t kSystemWorkspaceBytes = 16 * 1024 * 1024;
/// The end of UB, which holds the stack of vector functions and the temporary data of the vendor's library.
constexpr uint32_t kReservedUbBytes = 8 * 1024;

/// Returns the system workspace of an operator, or null if a host program launched the kernel.
inline GM_ADDR find_system_workspace() {
    uint8_t* const user_workspace = davsim_get_registers()->workspace;
    return user_workspace != nullptr ? user_workspace - kSystemWorkspaceBytes : nullptr;
}

/// If a host program launches the kernel, `workspace` is the whole allocation, including the system workspace.
inline GM_ADDR get_user_workspace(GM_ADDR workspace) {
#ifdef DAVSIM_UNIT_TEST
    // The vendor's CPU mode reserves nothing, and tests allocate accordingly.
    return workspace;
#else
    uint8_t* const user_workspace = davsim_get_registers()->workspace;
    return user_workspace != nullptr ? user_workspace : workspace + kSystemWorkspaceBytes;
#endif
}

/// The system workspace that the kernel has set. That of an operator is fixed at launch, and takes precedence.
__BLOCK_LOCAL__ inline uint8_t* kernel_system_workspace;

}  // namespace davsim

inline int64_t get_block_idx() { return davsim_get_registers()->block; }
inline int64_t get_block_num() { return davsim_get_registers()->block_count; }
inline int64_t get_subblockid() { return 0; }
inline int64_t get_subblockdim() { return 1; }
inline int64_t get_sys_cnt() { return static_cast<int64_t>(davsim_get_clock()); }
inline int64_t get_shmem_sz() { return davsim_get_registers()->ub_bytes + davsim::kReservedUbBytes; }

/// A kernel has no code address in davsim, so this returns a value that identifies the calling line.
inline int64_t get_pc() { return davsim_context.site == nullptr ? 0 : 4 * int64_t{davsim_context.site->line}; }

/// Returns a pointer to the UB address `offset`. It belongs to no buffer, so only the bounds of UB apply to it.
inline uint64_t get_imm(uint64_t offset) { return davsim::make_ub_pointer(davsim::kAnonymousBuffer, offset); }
/// The bound serves the vendor's debugger. davsim takes bounds from the buffer of a pointer.
inline uint64_t set_ub_addr_upper_bound(uint64_t address, uint32_t /*byte_count*/) { return address; }

inline GM_ADDR __get_kfc_workspace_addr() {
    uint8_t* const launch_workspace = davsim::find_system_workspace();
    return launch_workspace != nullptr ? launch_workspace : davsim::kernel_system_workspace;
}
inline void __set_kfc_workspace_addr(GM_ADDR workspace) { davsim::kernel_system_workspace = workspace; }

[[noreturn]] inline void trap() { davsim_assert_fail("Trap()", "", 0, ""); }

// These configure the bus and the profiler, and have no effect on results.
inline void set_pcie_rd_ctrl(uint64_t /*config*/) {}
inline void set_lpcnt(uint64_t /*event*/) {}
inline void metrics_prof_start() {}
inline void metrics_prof_stop() {}

namespace bisheng::cce {
using ::metrics_prof_start, ::metrics_prof_stop;
template <pipe_t pipe>
void mark_stamp(uint16_t /*index*/) {}
}  // namespace bisheng::cce
