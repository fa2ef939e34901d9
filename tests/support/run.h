// Helpers that run the built davsim executable as a subprocess.
#pragma once

#include <set>

#include "sim/diagnostics/report.h"
#include "sim/support/files.h"

namespace davsim::test {

using Arguments = std::vector<std::string>;
using FindingKinds = std::set<std::string>;

constexpr const char* kDavsimPath = DAVSIM_BUILD_DIR "/davsim";

fs::path get_source_path(const std::string& relative_path);

/// A temporary directory that the destructor removes recursively.
class TemporaryDirectory {
public:
    TemporaryDirectory();
    ~TemporaryDirectory();
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

    std::string get_path(const std::string& name) const { return directory_ / name; }
    /// Writes `contents` to the file `name` in this directory, and returns the file's path.
    std::string create_file(const std::string& name, std::string_view contents) const;

private:
    fs::path directory_;
};

struct RunOutcome {
    int status = 0;
    /// Standard output and standard error, interleaved.
    std::string output;
    /// The JSON report. It is empty if the command was run by `run_davsim` or wrote no report.
    std::string report_text;
    diagnostics::Report report;

    bool output_contains(std::string_view text) const { return output.find(text) != std::string::npos; }
    FindingKinds get_error_kinds() const;
    FindingKinds get_warning_kinds() const;
    /// Returns the rule of each finding, errors and warnings alike.
    std::multiset<std::string> get_rules() const;
    /// Returns whether a finding of `rule` has all of `fields`. A field is a template's ID or an argument as
    /// "name=value", from the finding's message, notes or remarks, at any depth. A floating-point value has 3
    /// significant digits.
    bool has_finding(std::string_view rule, const std::set<std::string>& fields = {}) const;
};

RunOutcome run_davsim(const Arguments& arguments);
/// Runs `davsim run` with `arguments`, and parses its JSON report.
RunOutcome run_with_report(const Arguments& arguments);
RunOutcome run_program(std::string_view source, const Arguments& options = {});

/// Returns the sorted finding kinds of `outcome`. A warning has a trailing question mark, as in "cache race?".
std::string format_verdict(const RunOutcome& outcome);

/// Asserts that a program that uses named_checks.h exited with status 0 and ran a check, and asserts on each check.
void check_program_results(const RunOutcome& outcome);

/// Runs `body` as a kernel on `block_count` blocks. `body` starts on line 1 of body.h, with these names in scope:
///   x, y        GlobalTensor<float> of 4096 elements; x[i] is i and y is zero-initialized
///   pipe        the TPipe
///   a, b, c     LocalTensor<float> of 256 elements, from TBufs named bufA, bufB and bufC
///   pa, pb, pc  pointers to a, b and c
///   Sync<E>()   SetFlag and WaitFlag for event E
/// After the launch, the program prints "y:" and the first eight elements of y.
RunOutcome run_kernel(std::string_view body, const Arguments& options = {}, int block_count = 1);

}  // namespace davsim::test
