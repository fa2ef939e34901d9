#pragma once

#include "sim/diagnostics/report.h"
#include "sim/timing/event_simulator.h"

namespace davsim::timing {

/// Requires `log` to contain call stacks.
diagnostics::Profile make_profile(const LaunchLog& log, const LaunchTimes& times,
                                  const diagnostics::LaunchSummary& summary, const platform::Platform& platform);

}  // namespace davsim::timing
