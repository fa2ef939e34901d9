// Formats the events of a recording for the stepper, the trace and the HTML page.
#pragma once

#include "sim/diagnostics/report.h"
#include "sim/trace/recording.h"

namespace davsim::trace {

/// Examples: "flag MTE2_V 0", "lock 3".
std::string format_channel(const RecordedInstruction& entry);
/// Examples: "DataCopy", "SetFlag MTE2_V 0", "EnQue (queue lock 1)".
std::string format_label(const Recording& recording, const RecordedInstruction& entry);
/// Example: "writes zLocal bytes 0-8191, reads ...". Returns an empty string if `ref` accesses no memory.
std::string format_accesses(const Recording& recording, InstructionRef ref);
/// Returns "core 3", or "core 3 (block 67)" if the core and block indices differ.
std::string format_core(const Recording& recording, uint32_t block);

/// Returns the instruction at `site` or, for a diagnostic in an API call, the last one before it. The result is null if
/// it was not recorded.
InstructionRef find_instruction(const Recording& recording, const diagnostics::FindingSite& site);

}  // namespace davsim::trace
