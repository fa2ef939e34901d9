#include <fmt/core.h>

#include "sim/diagnostics/json.h"
#include "sim/diagnostics/text.h"
#include "sim/session/session.h"
#include "tools/davsim/commands.h"
#include "tools/davsim/output_files.h"
#include "tools/timeline/views.h"

namespace davsim {

support::ExitStatus handle_run_command(const Arguments& arguments) {
    po::options_description description = make_target_options();
    description.add(make_operator_options());
    const auto add_file_option = [&](const char* name, const char* help) {
        description.add_options()(name, po::value<std::string>()->value_name("FILE"), help);
    };
    add_file_option("report", "write the report as JSON");
    add_table_option(description, "profile");
    add_table_option(description, "debug");
    add_file_option("compile-commands", "add the sources to a compilation database, for editors");
    add_file_option("save", "save the target and these options as a case");
    add_table_option(description, "output");
    add_view_options(description);
    const CommandLine command_line(arguments, "davsim run TARGET [OPTIONS] [-- ARGS]", description);
    prepare_output_files(command_line, {{"report", OutputKind::Report},
                                        {"save", OutputKind::Case},
                                        {"trace", OutputKind::Trace},
                                        {"html", OutputKind::Page}});
    const runtime::RunOptions options = command_line.parse_run_options();

    session::Session session;
    if (const auto file = command_line.get_option<std::string>("compile-commands"))
        session.set_compilation_database(*file);
    const session::CaseDocument document = command_line.load_target_case();
    protect_case_inputs(document.json);
    const bool has_views = has_view_options(command_line);
    const session::Case test_case = session::parse_case(document);
    const diagnostics::Report report = has_views ? run_with_views(command_line, session, test_case, options)
                                                 : session::unwrap_report(session.run_case(test_case, options));
    if (const auto file = command_line.get_option<std::string>("save")) session::save_case(*file, document);
    fmt::print(stderr, "{}", diagnostics::format_report(report, should_color_stderr()));
    if (const auto file = command_line.get_option<std::string>("report"))
        support::write_file(*file, diagnostics::format_report_json(report, true));
    return report.get_exit_status();
}

}  // namespace davsim
