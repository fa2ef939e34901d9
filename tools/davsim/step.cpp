#include <fmt/core.h>

#include "sim/diagnostics/text.h"
#include "tools/davsim/commands.h"
#include "tools/debugger/console.h"

namespace davsim {

support::ExitStatus handle_step_command(const Arguments& arguments) {
    po::options_description description = make_target_options();
    description.add(make_operator_options());
    description.add_options()("commands", po::value<std::string>()->value_name("FILE"), "read commands from a file");
    add_recording_options(description);
    const CommandLine command_line(arguments, "davsim step TARGET [OPTIONS] [-- ARGS]", description);
    const auto file = command_line.get_option<std::string>("commands");
    const auto script = file ? std::optional(support::read_file(*file)) : std::nullopt;

    session::Session session;
    const session::Case test_case = session::parse_case(command_line.load_target_case());
    const RecordedRun run =
        run_and_record_case(command_line, session, test_case, command_line.parse_run_options(), true);
    if (run.launches.empty()) fmt::print(stderr, "{}", diagnostics::format_report(run.report, should_color_stderr()));
    stepper::run_console(run, script);
    return run.report.get_exit_status();
}

}  // namespace davsim
