// The stepper's commands.
#pragma once

#include "tools/debugger/debug_session.h"

namespace davsim::stepper {

/// Executes the command `line` and returns its output, or nullopt for `quit`. Throws BadInput.
std::optional<std::string> execute_command(DebugSession& session, const std::string& line);
/// Returns the tokens that can follow `preceding_text`, the part of the line before the token being completed.
Arguments list_completions(const DebugSession& session, const std::string& preceding_text);

}  // namespace davsim::stepper
