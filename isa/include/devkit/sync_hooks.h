// Replaces the library's calls that poll GM or signal through it with copies, which would be races between cores, by
// davsim's model of them.
#pragma once

#include "devkit/tensor_hooks.h"
#include "intrinsics/gm_flags.h"

namespace davsim::devkit {

using GmWorkspace = const AscendC::GlobalTensor<int32_t>&;

inline GmFlags make_gm_flags(GmWorkspace gm, TensorHead* ub) {
    return {gm.oriAddress_, add_buffer_id(ub->bufferAddr, ub)};
}

template <int32_t kValue>
void toggle_flag(int64_t is_aiv_only, GmWorkspace gm, TensorHead* ub, int32_t block, int32_t event) {
    make_gm_flags(gm, ub).toggle_flag(is_aiv_only != 0, block, event, kValue);
}
inline void sync_all(int64_t is_aiv_only, GmWorkspace gm, TensorHead* ub, int32_t used_core_count) {
    make_gm_flags(gm, ub).sync_all(is_aiv_only != 0, used_core_count);
}
inline void start_sequence(GmWorkspace gm, TensorHead* ub) { make_gm_flags(gm, ub).start_sequence(); }
inline void wait_for_previous_block(GmWorkspace gm, TensorHead* ub) { make_gm_flags(gm, ub).wait_for_previous_block(); }
inline void notify_next_block(GmWorkspace gm, TensorHead* ub) { make_gm_flags(gm, ub).notify_next_block(); }

// The library's GroupBarrier object holds davsim's state in place of its own.
static_assert(sizeof(GmGroupBarrier) <= sizeof(AscendC::GroupBarrier<AscendC::PipeMode::MTE3_MODE>));

inline void create_group_barrier(int64_t mode, GmGroupBarrier* barrier, uint8_t* workspace, uint32_t arriver_count,
                                 uint32_t waiter_count) {
    *barrier = {static_cast<AscendC::PipeMode>(mode) == AscendC::PipeMode::MTE3_MODE, workspace, arriver_count,
                waiter_count};
}
inline void arrive_at_barrier(GmGroupBarrier* barrier, uint32_t index) { barrier->arrive(index); }
inline void wait_at_barrier(GmGroupBarrier* barrier, uint32_t index) { barrier->wait(index); }
inline uint64_t get_barrier_bytes(GmGroupBarrier* barrier) { return barrier->get_workspace_bytes(); }

/// The library would send a message to the cube core, and wait for a free slot forever.
inline void reject_cube_message() { davsim_abort_unsupported("a copy to the cube core's memory"); }

}  // namespace davsim::devkit
