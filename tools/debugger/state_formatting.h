// Formats the machine's state at a position in the recording.
#pragma once

#include "tools/debugger/history.h"

namespace davsim::stepper {

/// Formats the last event or register instruction, and its source line.
std::string format_position(const DebugPosition& position);
std::string format_backtrace(const DebugPosition& position);
std::string format_source_listing(const DebugPosition& position);

std::string format_pipes(const DebugPosition& position);
std::string format_flags(const DebugPosition& position);
std::string format_queues(const DebugPosition& position);
std::string format_buffers(const DebugPosition& position);
std::string format_cores(const DebugPosition& position);
/// Follows the chain of waits from `pipe` until it reaches a running instruction, a deadlock or a signal that never
/// occurs.
std::string explain_stall(const DebugPosition& position, Pipe pipe);

}  // namespace davsim::stepper
