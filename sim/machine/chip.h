// Runs the blocks of a launch. In serial execution, the cores run round-robin; a time slice ends when the core blocks
// or exceeds its operation budget. With several host threads the slices of a round run in parallel, which is equivalent
// unless cores share data.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "sim/machine/launch.h"
#include "sim/machine/memory/gm_access_log.h"
#include "sim/machine/observer.h"

namespace davsim::machine {

struct ExecutionResult {
    /// Whether every block ran to completion.
    bool is_complete = true;
    /// An endless loop, the deadline or the limit on the logs has stopped it, so running it again is pointless.
    bool is_cut_short = false;
    /// The host threads of the run that gave this result. It is 1 after a fallback to serial execution.
    uint32_t thread_count = 1;
    std::optional<std::string> missing_feature;
    /// The kernel's printed output, in block order.
    std::string printed_text;
};

/// Returns new observers for a run, which `gm_log` will describe. Those of an earlier run are no longer called.
using ObserverFactory = std::function<std::vector<Observer*>(std::shared_ptr<const GmAccessLog> gm_log)>;

/// The result equals that of serial execution for any `thread_count` and any observers, unless it is cut short. A run
/// is rolled back and repeated if its cores shared data across host threads, or if its log omitted reads of an
/// allocation that it wrote. The caller must then commit or roll back GM.
ExecutionResult execute_launch(const Launch& launch, const ObserverFactory& create_observers, uint32_t thread_count);
/// Runs `launch` exactly once, on the calling thread, with no GmAccessLog.
ExecutionResult execute_launch_serially(const Launch& launch, std::span<Observer* const> observers);

}  // namespace davsim::machine
