// Prevents output options from overwriting the user's files.
#pragma once

#include "sim/support/json_file.h"
#include "tools/davsim/command_line.h"

namespace davsim {

enum class OutputKind : uint8_t { Case, Report, SuiteResults, Junit, Sarif, Trace, Page };

struct OutputOption {
    const char* name;
    OutputKind kind;
};

/// Throws BadInput if one of `options` names a file that the command reads, that another of them names, or that exists
/// with contents of another kind. Then deletes the files that hold earlier verdicts, so that no stale verdict remains
/// if the command exits before writing a new one.
void prepare_output_files(const CommandLine& command_line, std::initializer_list<OutputOption> options);

/// Keeps every later write of this process off the case `json` and the files that it names. That covers outputs
/// whose names are known only during the run, such as those in the directory of --output.
void protect_case_inputs(const support::JsonValue& json);

}  // namespace davsim
