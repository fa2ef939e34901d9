// Recognizes a finding in another version of the source, where its lines have moved.
#pragma once

#include <set>

#include "sim/diagnostics/report.h"
#include "sim/suite/source_version.h"

namespace davsim::suite {

/// One rule on one memory. A finding that has variants has several.
struct Fingerprint {
    std::string kind;
    /// Files, functions and pipes. For a mismatch or a finding with no line, a single quote and its tensor's name.
    std::string location;
    /// The normalized text of the lines, with spaces between them.
    std::string code;
    /// For display only; not used in matching.
    std::string summary;

    /// Empty if a baseline has only the kind. It then matches every rule of that kind.
    std::string rule = {};
    std::string memory = {};
    /// The API functions that the lines call, each with its pipe.
    std::string calls = {};
    std::string functions = {};
    std::optional<diagnostics::WrongExtent> extent = {};
    bool is_error = true;
    /// It comes from `Finding::variants`, so `summary` describes another rule or memory.
    bool is_variant = false;
    /// From a baseline that has no `rule`. Then an empty rule or memory is unknown, and there are no calls.
    bool is_legacy = false;
    /// Not saved in a baseline.
    std::vector<diagnostics::FindingSite> sites = {};
};

/// Of everything that fails the run, a program's own exit status included. These read the source, so call them while
/// that is as it was in the run.
std::vector<Fingerprint> list_faults(const diagnostics::Report& report);
/// Of the findings that do not fail the run.
std::vector<Fingerprint> list_warnings(const diagnostics::Report& report);
/// The normalized text of the report's executed sites.
std::set<std::string> list_executed_code(const diagnostics::Report& report);

/// Completes a fingerprint from a baseline that has no `rule`, as far as its summary allows.
void upgrade_legacy_fingerprint(Fingerprint& fingerprint);

struct FindingDiff {
    /// Not found again, which alone does not make them fixed.
    std::vector<Fingerprint> absent;
    std::vector<Fingerprint> remaining;
    /// New findings, warnings that became errors, and mismatches with a higher element count, an earlier first index
    /// (any other, at an equal count) or a maximum error that grew by more than 1%.
    std::vector<Fingerprint> added;
};

enum class Matching : uint8_t {
    /// For a match that suppresses a finding: the same rule and memory, and the same code or the same calls in the same
    /// functions.
    Strict,
    /// For when a match counts against a fix: code that was both moved and edited matches too.
    Broad,
};

/// `executed_code` is that of the run which gave `after`. It shows which lines of `before` have not been edited.
FindingDiff compare_findings(std::vector<Fingerprint> before, std::vector<Fingerprint> after,
                             const std::set<std::string>& executed_code, Matching matching = Matching::Strict);

}  // namespace davsim::suite
