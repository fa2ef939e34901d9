#include "tools/timeline/views.h"

#include <fmt/core.h>

namespace davsim {
namespace {

CycleWindow parse_window_option(const CommandLine& command_line) {
    return command_line.has_option("window")
               ? CycleWindow::parse_window(*command_line.get_option<std::string>("window"))
               : CycleWindow{};
}

}  // namespace

void add_view_options(po::options_description& options) {
    // clang-format off
    options.add_options()
        ("trace", po::value<std::string>()->value_name("FILE"), "write a Chrome trace, for Perfetto")
        ("html", po::value<std::string>()->value_name("FILE"), "write a page with the timeline, the source and the findings")
        ("timeline", "print a timeline of the slowest core, or of those that --cores names")
        ("window", po::value<std::string>()->value_name("FIRST-LAST"), "show only these cycles");
    // clang-format on
    add_recording_options(options);
}

bool has_view_options(const CommandLine& command_line) {
    // Rejects an invalid --window before the run starts.
    parse_window_option(command_line);
    if (command_line.has_option("trace") || command_line.has_option("html") || command_line.has_option("timeline"))
        return true;
    for (const char* option : {"window", "cores", "launch"}) {
        if (command_line.has_option(option))
            throw support::BadInput(fmt::format("--{} needs --trace, --html or --timeline", option));
    }
    return false;
}

void write_views(const CommandLine& command_line, const RecordedRun& run) {
    const CycleWindow window = parse_window_option(command_line);
    std::vector<std::string> omissions = run.omissions;
    if (command_line.has_option("trace") || command_line.has_option("html")) {
        const InstructionSelection selection(run, window);
        omissions = selection.get_omissions();
        if (const auto file = command_line.get_option<std::string>("trace"))
            support::write_file(*file, format_chrome_trace(run, selection));
        if (const auto file = command_line.get_option<std::string>("html"))
            support::write_file(*file, format_html_page(run, selection));
    }
    if (command_line.has_option("timeline"))
        fmt::print(stderr, "{}", format_text_timeline(run, window, command_line.has_option("cores")));
    for (const std::string& omission : omissions) fmt::print(stderr, "left out: {}\n", omission);
}

diagnostics::Report run_with_views(const CommandLine& command_line, session::Session& session,
                                   const session::Case& test_case, const runtime::RunOptions& options) {
    RecordedRun run = run_and_record_case(command_line, session, test_case, options, false);
    write_views(command_line, run);
    return std::move(run.report);
}

}  // namespace davsim
