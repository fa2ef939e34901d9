// Finds the redundant flags and barriers of a kernel.
#pragma once

#include "sim/analysis/launch_rerunner.h"

namespace davsim::analysis {

/// Synchronization that can only be removed as a unit, such as the sets of a flag and their paired waits.
struct SyncPoint {
    std::string description;
    machine::SyncPatches omission;
    std::vector<diagnostics::FindingSite> sites;
    /// A queue call does more than synchronize, so it cannot be removed.
    bool is_queue_call = false;
};

struct SyncInventory {
    /// In the order in which the launch first reaches them.
    std::vector<SyncPoint> points;
    uint64_t auto_sync_flag_count = 0;
};

SyncInventory collect_sync_inventory(LaunchRerunner& runner, const machine::Launch& launch);

/// Tests each synchronization point with the earlier redundant ones already removed, so all reported points can be
/// removed together. GM is unchanged on return.
std::vector<diagnostics::SyncAnalysis> find_redundant_sync(const machine::Launch& launch, uint32_t thread_count,
                                                           SimulationResult& simulation);

}  // namespace davsim::analysis
