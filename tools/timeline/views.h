// The three views of a recorded run: Chrome trace, HTML page and text timeline.
#pragma once

#include "tools/timeline/recorded_run.h"

namespace davsim {

/// Adds --trace, --html, --timeline and their filter options to `options`.
void add_view_options(po::options_description& options);
bool has_view_options(const CommandLine& command_line);
/// Writes or prints each view that `command_line` requests.
void write_views(const CommandLine& command_line, const RecordedRun& run);
diagnostics::Report run_with_views(const CommandLine& command_line, session::Session& session,
                                   const session::Case& test_case, const runtime::RunOptions& options);

/// Formats `run` in Chrome's trace format, for Perfetto.
std::string format_chrome_trace(const RecordedRun& run, const InstructionSelection& selection);
/// Formats `run` as one self-contained HTML file.
std::string format_html_page(const RecordedRun& run, const InstructionSelection& selection);

/// Formats one row of characters for each pipe of `core`, with a marker under `marked_cycle`.
std::string format_text_timeline(const trace::Recording& launch, uint32_t core, CycleWindow window = {},
                                 std::optional<uint64_t> marked_cycle = {});
/// Formats the slowest core of each launch, or every recorded core if `shows_all_cores`.
std::string format_text_timeline(const RecordedRun& run, CycleWindow window, bool shows_all_cores);

}  // namespace davsim
