// Flags, locks and barriers.
#pragma once

#include "basic_api/common.h"
#include "intrinsics/core/sync.h"

namespace AscendC {

using TEventID = int8_t;
using MutexID = uint8_t;

#define DAVSIM_EVENT(from, to) from##_##to = PIPE_##from << 4 | PIPE_##to
enum class HardEvent : uint8_t {
    DAVSIM_EVENT(MTE2, V),
    DAVSIM_EVENT(V, MTE2),
    DAVSIM_EVENT(MTE3, V),
    DAVSIM_EVENT(V, MTE3),
    DAVSIM_EVENT(V, V),
    DAVSIM_EVENT(MTE3, MTE2),
    DAVSIM_EVENT(MTE2, MTE3),
    DAVSIM_EVENT(S, V),
    DAVSIM_EVENT(V, S),
    DAVSIM_EVENT(S, MTE2),
    DAVSIM_EVENT(MTE2, S),
    DAVSIM_EVENT(S, MTE3),
    DAVSIM_EVENT(MTE3, S),
    // A vector core ignores events that involve a cube pipe.
    DAVSIM_EVENT(MTE2, MTE1),
    DAVSIM_EVENT(MTE1, MTE2),
    DAVSIM_EVENT(MTE1, M),
    DAVSIM_EVENT(M, MTE1),
    DAVSIM_EVENT(M, V),
    DAVSIM_EVENT(V, M),
    DAVSIM_EVENT(MTE3, MTE1),
    DAVSIM_EVENT(MTE1, MTE3),
    DAVSIM_EVENT(MTE1, V),
    DAVSIM_EVENT(MTE2, M),
    DAVSIM_EVENT(M, MTE2),
    DAVSIM_EVENT(V, MTE1),
    DAVSIM_EVENT(M, FIX),
    DAVSIM_EVENT(FIX, M),
    DAVSIM_EVENT(MTE2, FIX),
    DAVSIM_EVENT(FIX, MTE2),
    DAVSIM_EVENT(FIX, S),
    DAVSIM_EVENT(M, S),
    DAVSIM_EVENT(FIX, MTE3),
    DAVSIM_EVENT(MTE1, FIX),
    DAVSIM_EVENT(FIX, MTE1),
    DAVSIM_EVENT(FIX, FIX),
    DAVSIM_EVENT(FIX, V),
    DAVSIM_EVENT(V, FIX),
    MAX = 0xff,
};
#undef DAVSIM_EVENT

enum class MemDsbT { ALL, DDR, UB, SEQ };

struct SyncAllConfig {
    pipe_t triggerPipe = PIPE_ALL;
    pipe_t waitPipe = PIPE_ALL;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG;

}  // namespace AscendC

namespace davsim {

constexpr uint32_t kSyncAllFlag = 14;

constexpr pipe_t get_source_pipe(AscendC::HardEvent event) {
    return static_cast<pipe_t>(static_cast<unsigned>(event) >> 4U);
}
constexpr pipe_t get_destination_pipe(AscendC::HardEvent event) {
    return static_cast<pipe_t>(static_cast<unsigned>(event) & 15U);
}

}  // namespace davsim

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t eventID) {
    set_flag(davsim::get_source_pipe(event), davsim::get_destination_pipe(event), eventID);
}

template <HardEvent event>
void WaitFlag(int32_t eventID) {
    wait_flag(davsim::get_source_pipe(event), davsim::get_destination_pipe(event), eventID);
}

template <pipe_t src, pipe_t dst>
struct TQueSync {
    void SetFlag(TEventID id) { set_flag(src, dst, id); }
    void WaitFlag(TEventID id) { wait_flag(src, dst, id); }
};

template <pipe_t pipe>
void PipeBarrier() {
    static_assert(pipe != PIPE_S, "the scalar unit has no barrier");
    pipe_barrier(pipe);
}

template <MemDsbT scope>
void DataSyncBarrier() {
    dsb(static_cast<mem_dsb_t>(scope));
}

struct Mutex {
    template <pipe_t pipe>
    static void Lock(MutexID id) {
        get_buf(pipe, id, false);
    }
    template <pipe_t pipe>
    static void Unlock(MutexID id) {
        rls_buf(pipe, id, false);
    }
};

inline MutexID AllocMutexID() { return static_cast<MutexID>(davsim_reserve_lock()); }
inline void ReleaseMutexID(MutexID id) { davsim_release_lock(id); }

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId) {
    davsim::set_cross_core_flag(pipe, modeId, flagId);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId) {
    if (modeId > 1) davsim::reject_cube_flag();
    wait_flag_dev(pipe, flagId);
}

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll() {
    if (!isAIVOnly) davsim_abort_unsupported("SyncAll with the cube cores");
    pipe_barrier(config.triggerPipe);
    CrossCoreSetFlag<0, config.triggerPipe == PIPE_ALL ? PIPE_MTE3 : config.triggerPipe>(davsim::kSyncAllFlag);
    CrossCoreWaitFlag<0, config.waitPipe == PIPE_ALL ? PIPE_S : config.waitPipe>(davsim::kSyncAllFlag);
}

}  // namespace AscendC
