// The calls that synchronize cores through flags in GM.
#pragma once

#include "basic_api/sync.h"
#include "basic_api/tensor.h"
#include "davsim/rules.h"
#include "intrinsics/gm_flags.h"

namespace AscendC {

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
           int32_t eventID) {
    davsim::GmFlags(gmWorkspace.GetPhyAddr(), ubWorkspace.GetPhyAddr()).toggle_flag(isAIVOnly, blockIdx, eventID, 1);
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
            int32_t eventID) {
    davsim::GmFlags(gmWorkspace.GetPhyAddr(), ubWorkspace.GetPhyAddr()).toggle_flag(isAIVOnly, blockIdx, eventID, 0);
}

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0) {
    davsim::GmFlags(gmWorkspace.GetPhyAddr(), ubWorkspace.GetPhyAddr()).sync_all(isAIVOnly, usedCores);
}

inline void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    davsim::GmFlags(gmWorkspace.GetPhyAddr(), ubWorkspace.GetPhyAddr()).start_sequence();
}

inline void WaitPreBlock(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    davsim::GmFlags(gmWorkspace.GetPhyAddr(), ubWorkspace.GetPhyAddr()).wait_for_previous_block();
}

inline void NotifyNextBlock(GlobalTensor<int32_t>& gmWorkspace, LocalTensor<int32_t>& ubWorkspace) {
    davsim::GmFlags(gmWorkspace.GetPhyAddr(), ubWorkspace.GetPhyAddr()).notify_next_block();
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode pipeMode>
class GroupBarrier {
public:
    GroupBarrier(uint8_t* groupWorkspace, uint32_t arriveSizeIn, uint32_t waitSizeIn)
        : barrier_(pipeMode == PipeMode::MTE3_MODE, groupWorkspace, arriveSizeIn, waitSizeIn) {}

    void Arrive(uint32_t arriveIndex) { barrier_.arrive(arriveIndex); }
    void Wait(uint32_t waitIndex) { barrier_.wait(waitIndex); }
    uint64_t GetWorkspaceLen() { return barrier_.get_workspace_bytes(); }

private:
    davsim::GmGroupBarrier barrier_;
};

// These calls let the tasks of a super-kernel overlap. In other kernels the vendor's versions are also empty, unless
// `FORCE` is set.

template <pipe_t AIV_PIPE = PIPE_MTE3, pipe_t AIC_PIPE = PIPE_FIX, bool FORCE = false>
void SetNextTaskStart() {
    if (FORCE) davsim_abort_unsupported("the early start of a super-kernel's next part");
}

template <bool FORCE = false>
void WaitPreTaskEnd() {
    if (FORCE) davsim_abort_unsupported("the early start of a super-kernel's next part");
}

}  // namespace AscendC
