// Flags, locks and barriers, within a core and between cores.
#pragma once

#include "intrinsics/core/operands.h"

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline void set_flag(pipe_t from, pipe_t to, int32_t id) {
    using namespace davsim;
    if (check_vector_pipe(from) && check_vector_pipe(to)) davsim_set_flag(convert_pipe(from), convert_pipe(to), id);
}

inline void wait_flag(pipe_t from, pipe_t to, int32_t id) {
    using namespace davsim;
    if (check_vector_pipe(from) && check_vector_pipe(to)) davsim_wait_flag(convert_pipe(from), convert_pipe(to), id);
}

inline void pipe_barrier(pipe_t pipe) {
    // The V pipe executes in order, so its barrier emits no instruction.
    if (pipe == PIPE_ALL) davsim_drain_pipes();
    else if (davsim::check_vector_pipe(pipe) && pipe != PIPE_S && pipe != PIPE_V)
        davsim_issue_pipe_barrier(davsim::convert_pipe(pipe));
}

inline void dsb(mem_dsb_t /*scope*/) { davsim_issue_scalar_fence(); }

/// Unless `is_non_blocking` is set, `pipe` waits until all earlier holders have released the lock `id`.
inline void get_buf(pipe_t pipe, uint64_t id, bool is_non_blocking) {
    if (davsim::check_vector_pipe(pipe)) davsim_lock_mutex(davsim::convert_pipe(pipe), id, !is_non_blocking);
}

inline void rls_buf(pipe_t pipe, uint64_t id, bool /*is_non_blocking*/) {
    if (davsim::check_vector_pipe(pipe)) davsim_unlock_mutex(davsim::convert_pipe(pipe), id);
}

namespace davsim {

[[noreturn]] inline void reject_cube_flag() { davsim_abort_unsupported("a cross-core flag shared with the cube core"); }

/// Mode 0 joins all vector cores, and mode 1 the vector cores of one cube core.
inline void set_cross_core_flag(pipe_t pipe, uint32_t mode, uint32_t flag) {
    if (mode > 1) reject_cube_flag();
    if (check_vector_pipe(pipe)) davsim_set_cross_core_flag(convert_pipe(pipe), flag, mode == 1);
}

}  // namespace davsim

inline void ffts_cross_core_sync(pipe_t pipe, uint64_t config) {
    using davsim::extract_field;
    if (extract_field(config, 0, 4) != 1)
        davsim_abort_unsupported("ffts_cross_core_sync with bits 0 to 3 other than 1");
    davsim::set_cross_core_flag(pipe, extract_field(config, 4, 2), extract_field(config, 8, 4));
}

inline void wait_flag_dev(pipe_t pipe, uint32_t flag) {
    if (davsim::check_vector_pipe(pipe)) davsim_wait_cross_core_flag(davsim::convert_pipe(pipe), flag);
}

inline void set_intra_block(pipe_t /*pipe*/, uint32_t /*flag*/) {
    davsim_abort_unsupported("set_intra_block, a cross-core flag shared with the cube core");
}
inline void wait_intra_block(pipe_t /*pipe*/, uint32_t /*flag*/) {
    davsim_abort_unsupported("wait_intra_block, a cross-core flag shared with the cube core");
}

/// The cross-core flags of these SoCs need no base address.
inline void set_ffts_base_addr(uint64_t /*address*/) {}

#ifdef DAVSIM_HAS_unmodeled
/// A launch starts in davsim only after the previous one has ended.
inline void __wait_prev_task(pipe_t /*pipe*/) {}
#endif
