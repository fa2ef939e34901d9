// One vector core that runs one block. The kernel's compiled code acts as its scalar unit, and calls the core's parts
// through the ABI functions. This class connects the parts; no part refers back to it.
#pragma once

#include "sim/machine/core/instruction_executor.h"
#include "sim/machine/core/scalar_unit.h"
#include "sim/machine/core/time_slicer.h"
#include "sim/machine/core/vector_function_recorder.h"
#include "sim/machine/core/watchdog.h"
#include "sim/machine/core_view.h"
#include "sim/machine/sync/auto_sync.h"
#include "sim/machine/sync/sync_patcher.h"
#include "sim/machine/sync/synchronizer.h"

namespace davsim::machine {

class Core final : public CoreContext {
public:
    Core(const Launch& launch, uint32_t block, CoreStorage& storage, WorkerContext& worker,
         std::span<Observer* const> observers);

    /// Returns the core whose kernel code is running on this thread, or null in host code.
    static Core* get_current() { return current_; }

    // Interface for the chip.
    void resume();
    void notify_block_end();
    /// Whether the core is suspended between a memory access and the completion of its instruction.
    bool has_unlogged_accesses() const { return scalar_unit.has_incomplete_run() || executor_.is_in_simt_call(); }

    // The kernel's calls that involve several parts.
    void issue_copy(Pipe pipe, CopyRoute route, Transfer transfer);
    void resolve_call_extent(Extent& extent, uint32_t lane_count);
    void issue_tensor_call(TensorCall call);
    void control_cache(CacheControl control);

private:
    InstructionPool pool_;
    Prefetcher prefetcher_;
    InstructionExecutor executor_{*this, pool_, scalar_unit, watchdog, prefetcher_};

public:
    // The parts' constructors only store these references, so their order does not matter.
    Pipes pipes{executor_};
    InstructionIssuer issuer{*this, pool_, pipes, scalar_unit, sync_patcher, auto_sync, watchdog, prefetcher_};
    Synchronizer sync{*this, issuer, sync_patcher};
    AutoSync auto_sync{*this, issuer, sync};
    SyncPatcher sync_patcher{*this, sync, get_launch().sync_patches};
    UbBufferTable buffers{*this};
    QueueTable queues{*this, buffers, sync, auto_sync};
    VectorFunctionRecorder recorder{*this, issuer, executor_, scalar_unit, watchdog};
    ScalarUnit scalar_unit{*this, issuer, recorder, sync_patcher, auto_sync, gm_flag_sync};
    GmFlagSync gm_flag_sync{*this, issuer, scalar_unit, time_slicer};
    TimeSlicer time_slicer{*this, pipes, scalar_unit, recorder, watchdog};
    Watchdog watchdog;
    CallNotes call_notes;

private:
    [[gnu::tls_model("initial-exec")]] static inline thread_local Core* current_ = nullptr;

    CoreView view_{*this, issuer, pipes, buffers, queues, gm_flag_sync, scalar_unit.faults, call_notes};
    std::vector<uint64_t> call_scalars_;
};

}  // namespace davsim::machine
