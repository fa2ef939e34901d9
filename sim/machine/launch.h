#pragma once

#include <string>

#include "isa/pipe_traits.h"
#include "sim/machine/block_scheduler.h"
#include "sim/machine/memory/global_memory.h"
#include "sim/machine/polling_loops.h"
#include "sim/machine/schedule.h"
#include "sim/machine/subnormal_mode.h"
#include "sim/machine/sync_patches.h"
#include "sim/machine/ub_poisoner.h"
#include "sim/platform/platform.h"
#include "sim/support/deadline.h"

namespace davsim::machine {

/// One kernel launch, with all inputs that determine its result.
struct Launch {
    std::string kernel;
    uint32_t block_count = 1;
    CoreKind core_kind = CoreKind::Vector;
    BlockFunction function = nullptr;
    const void* closure = nullptr;

    const platform::Platform* platform = nullptr;
    GlobalMemory* memory = nullptr;
    uint8_t* workspace = nullptr;
    /// The tensors that the kernel should only read. Unknown in a program.
    std::vector<const Allocation*> inputs;
    /// An operator's tiling buffer, of which the host filled the first `tiling_byte_count` bytes.
    const Allocation* tiling = nullptr;
    uint64_t tiling_byte_count = 0;
    uint32_t ub_bytes = 0;  ///< the amount of UB that the kernel may allocate
    bool auto_sync = true;
    /// Whether the scalar cache is written back at the end. `--cce-no-dcache-flush` turns it off.
    bool flushes_cache = true;
    SubnormalMode subnormals;
    /// False if an operator's tiling has not asked for batch mode, in which all blocks start together.
    bool has_batch_mode = true;
    Schedule schedule;
    uint64_t seed = 0;
    bool profile = false;
    bool collects_footprint = false;  ///< into Simulation::footprint
    bool records_coverage = false;
    support::Deadline deadline;

    // For re-runs.
    SyncPatches sync_patches;
    const UbPoisoner* ub_poisoner = nullptr;
    static constexpr uint64_t kNoOperationLimit = ~0ULL;
    uint64_t max_operation_count = kNoOperationLimit;  ///< scalar operations per block
    /// Whether polling reads, and atomics that return a value, acquire the vector clock of the store that they observe.
    bool tracks_gm_flags = false;
    PollingLoops polling_loops;

    /// Returns the number of blocks that run concurrently.
    uint32_t get_core_count() const { return BlockScheduler::count_cores(block_count, *platform); }
};

}  // namespace davsim::machine
