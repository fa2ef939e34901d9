// The C API's synchronization. As in the vendor's library, a call on a pipe that cannot issue it does nothing.
#pragma once

#include "intrinsics/core/sync.h"

enum asc_mutex_execute_mode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };
using ascMutexExecuteMode = asc_mutex_execute_mode;

namespace davsim {

constexpr bool is_vector_core_pipe(pipe_t pipe) {
    return pipe == PIPE_S || pipe == PIPE_V || pipe == PIPE_MTE2 || pipe == PIPE_MTE3;
}

constexpr bool has_flags_between(pipe_t from, pipe_t to) {
    return from != to && is_vector_core_pipe(from) && is_vector_core_pipe(to);
}

/// Makes each of `waiters` wait for `pipe`, with the flag `id`.
template <typename... Pipes>
void sync_pipes_after(pipe_t pipe, int32_t id, Pipes... waiters) {
    (set_flag(pipe, waiters, id), ...);
    (wait_flag(pipe, waiters, id), ...);
}

}  // namespace davsim

inline void asc_sync() { pipe_barrier(PIPE_ALL); }
inline void asc_sync_data_barrier(mem_dsb_t scope) { dsb(scope); }
inline void asc_sync_pipe(pipe_t pipe) {
    if (pipe == PIPE_ALL || davsim::is_vector_core_pipe(pipe)) pipe_barrier(pipe);
}

inline void asc_sync_notify(pipe_t pipe, pipe_t tpipe, int32_t id) {
    if (davsim::has_flags_between(pipe, tpipe)) set_flag(pipe, tpipe, id);
}
inline void asc_sync_wait(pipe_t pipe, pipe_t tpipe, int32_t id) {
    if (davsim::has_flags_between(pipe, tpipe)) wait_flag(pipe, tpipe, id);
}

inline void asc_sync_vec() { pipe_barrier(PIPE_ALL); }
inline void asc_sync_vec(int id) { davsim::sync_pipes_after(PIPE_V, id, PIPE_MTE2, PIPE_MTE3, PIPE_S); }
// The scalar unit does not wait for these two.
inline void asc_sync_mte2(int id) {
    davsim::sync_pipes_after(PIPE_MTE2, id, PIPE_MTE3, PIPE_V);
    pipe_barrier(PIPE_MTE2);
}
inline void asc_sync_mte3(int id) {
    davsim::sync_pipes_after(PIPE_MTE3, id, PIPE_MTE2, PIPE_V);
    pipe_barrier(PIPE_MTE3);
}

inline void asc_lock(pipe_t pipe, uint8_t mutex_id, asc_mutex_execute_mode mode = ASC_LOCK_BLOCK) {
    if (davsim::is_vector_core_pipe(pipe)) get_buf(pipe, mutex_id, mode != ASC_LOCK_BLOCK);
}
inline void asc_unlock(pipe_t pipe, uint8_t mutex_id, asc_mutex_execute_mode mode = ASC_LOCK_BLOCK) {
    if (davsim::is_vector_core_pipe(pipe)) rls_buf(pipe, mutex_id, mode != ASC_LOCK_BLOCK);
}

/// `mode` is that of `ffts_cross_core_sync`, whose flag field has 4 bits.
#define DAVSIM_CROSS_CORE(scope, mode)                                       \
    inline void asc_sync_##scope##_arrive(pipe_t pipe, int64_t flag_id) {    \
        if (pipe != PIPE_S && davsim::is_vector_core_pipe(pipe))             \
            davsim::set_cross_core_flag(pipe, mode, flag_id & 15);           \
    }                                                                        \
    inline void asc_sync_##scope##_wait(pipe_t pipe, int64_t flag_id) {      \
        if (davsim::is_vector_core_pipe(pipe)) wait_flag_dev(pipe, flag_id); \
    }
DAVSIM_CROSS_CORE(inter, 0)
DAVSIM_CROSS_CORE(subblock, 1)
#undef DAVSIM_CROSS_CORE
