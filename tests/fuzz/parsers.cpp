// libFuzzer targets, selected with `--parser=NAME`. Each parser must accept its input or throw BadInput.
#include <algorithm>
#include <map>
#include <sstream>

#include "sim/runtime/npy.h"
#include "sim/runtime/reference/case_table.h"
#include "tools/debugger/interpreter.h"

using namespace davsim;

namespace {

/// Writes `input` to the file `name`, relative to the fuzzer's working directory, and returns `name`.
fs::path write_input_file(const fs::path& name, std::string_view input) {
    support::write_file(name, input);
    return name;
}

void fuzz_npy(std::string_view input) {
    const fs::path file = write_input_file("input.npy", input);
    const runtime::TensorType type = runtime::read_npy_type(file);
    for (const DType dtype : {type.dtype, DType::F16, DType::I64})
        runtime::read_npy(file, dtype, std::vector<uint8_t>(type.get_element_count() * get_element_size(dtype)).data());
}

void fuzz_table(std::string_view input) {
    write_input_file("tests/st/arch35/input.csv", input);
    runtime::load_table_cases(".");
}

RecordedRun record_program(const Arguments& arguments) {
    po::options_description description = make_target_options();
    description.add(make_operator_options());
    add_recording_options(description);
    const CommandLine line(arguments, "", description);
    session::Session session;
    RecordedRun run = run_and_record_case(line, session, session::parse_case(line.load_target_case()),
                                          line.parse_run_options(), true);
    if (run.launches.empty()) throw std::logic_error("the recording has no launches");
    return run;
}

const std::vector<RecordedRun>& get_recorded_runs() {
    static const std::vector<RecordedRun> runs = {
        record_program({DAVSIM_SOURCE_DIR "/tests/stepper/queues.asc"}),
        record_program({DAVSIM_SOURCE_DIR "/tests/stepper/flags.asc", "-DHANG"}),
        record_program({DAVSIM_SOURCE_DIR "/tests/stepper/cores.asc"}),
    };
    return runs;
}

void fuzz_stepper(std::string_view input) {
    for (const RecordedRun& run : get_recorded_runs()) {
        stepper::DebugSession session(run);
        std::istringstream lines{std::string(input)};
        for (std::string line; std::getline(lines, line);) {
            try {
                stepper::execute_command(session, line);
            } catch (const support::BadInput&) {
                stepper::list_completions(session, line);
            }
        }
    }
}

void (*selected_fuzz_target)(std::string_view input) = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own interface
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const std::map<std::string_view, decltype(selected_fuzz_target)> parsers = {
        {"--parser=npy", fuzz_npy}, {"--parser=table", fuzz_table}, {"--parser=stepper", fuzz_stepper}};
    for (const char* argument : std::span(*argv, *argc)) {
        if (parsers.contains(argument)) selected_fuzz_target = parsers.at(argument);
    }
    if (selected_fuzz_target == nullptr) throw support::BadInput("--parser is npy, table or stepper");
    // Recording forks, so it must finish before libFuzzer starts its threads and timers.
    if (selected_fuzz_target == fuzz_stepper) get_recorded_runs();
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    try {
        selected_fuzz_target({reinterpret_cast<const char*>(data), size});
    } catch (const support::BadInput&) {
        return 0;
    }
    return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
