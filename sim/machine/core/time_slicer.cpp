#include "sim/machine/core/time_slicer.h"

#include "sim/machine/core/core_context.h"
#include "sim/machine/core/pipes.h"
#include "sim/machine/core/scalar_unit.h"
#include "sim/machine/core/vector_function_recorder.h"
#include "sim/machine/core/watchdog.h"

namespace davsim::machine {

void TimeSlicer::end_time_slice() {
    davsim_context.next_poll = davsim_context.operation_count + kTimeSliceOperations;
    watchdog_.check_limits();
    if (!recorder_.is_active()) scalar_unit_.flush_accesses();
    // The core may be polling for a value that depends on its own delayed instruction, so the delay is limited.
    pipes_.advance_to(++time_slice_count_ > Schedule::kMaxDelaySlices ? ScheduledTimes::kDelayed
                                                                      : ScheduledTimes::kDelayed - 1);
    core_.suspend_kernel(CoreContext::State::Ready);
}

void TimeSlicer::end_time_slice_early() {
    if (!recorder_.is_active()) end_time_slice();
}

}  // namespace davsim::machine
