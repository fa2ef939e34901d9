// The command handlers. Each takes the `arguments` after the command name, and throws BadInput for exit status 2.
#pragma once

#include "sim/support/errors.h"
#include "tools/davsim/command_line.h"

namespace davsim {

support::ExitStatus handle_run_command(const Arguments& arguments);
support::ExitStatus handle_test_command(const Arguments& arguments);
support::ExitStatus handle_sweep_command(const Arguments& arguments);
support::ExitStatus handle_step_command(const Arguments& arguments);
support::ExitStatus handle_cc_command(const Arguments& arguments);
support::ExitStatus handle_socs_command(const Arguments& arguments);
support::ExitStatus handle_api_command(const Arguments& arguments);

}  // namespace davsim
