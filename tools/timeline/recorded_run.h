// A run with its recordings, and the selection of instructions that a trace or an HTML page shows.
#pragma once

#include "sim/diagnostics/report.h"
#include "sim/session/session.h"
#include "sim/trace/recording.h"
#include "tools/davsim/command_line.h"

namespace davsim {

struct RecordedRun {
    diagnostics::Report report;
    std::vector<trace::Recording> launches;
    /// One message for each part of the run that was not recorded.
    std::vector<std::string> omissions;
};

/// Adds --cores and --launch to `options`.
void add_recording_options(po::options_description& options);
/// Returns the request to store in a run's options. After the run, pass it to `end_recording` with the report.
trace::RecordingOptions begin_recording(const CommandLine& command_line, bool records_values);
RecordedRun end_recording(const CommandLine& command_line, const trace::RecordingOptions& request,
                          diagnostics::Report report);
RecordedRun run_and_record_case(const CommandLine& command_line, session::Session& session,
                                const session::Case& test_case, runtime::RunOptions options, bool records_values);

/// A range of cycles, relative to the start of each launch.
struct CycleWindow {
    uint64_t begin = 0;
    uint64_t end = UINT64_MAX;

    /// Parses `text`, such as "1000-2000". Throws BadInput.
    static CycleWindow parse_window(std::string_view text);
};

/// The instructions to show: all within the window or, if they exceed `kMaxInstructionCount`, those of fewer blocks or
/// cycles.
class InstructionSelection {
public:
    static constexpr uint64_t kMaxInstructionCount = 500'000;

    InstructionSelection(const RecordedRun& run, CycleWindow window);

    bool contains(size_t launch_index, trace::InstructionRef ref) const {
        return ref && is_selected_[launch_index][ref.block][ref.index];
    }
    uint64_t get_instruction_count() const { return instruction_count_; }
    /// Returns the selection's omission messages, including those of the recorded run.
    const std::vector<std::string>& get_omissions() const { return omissions_; }

private:
    std::vector<std::vector<std::vector<bool>>> is_selected_;
    uint64_t instruction_count_ = 0;
    std::vector<std::string> omissions_;
};

/// Parses `text` as decimal, or as hexadecimal after 0x. Throws BadInput.
uint64_t parse_unsigned_integer(std::string_view text);

}  // namespace davsim
