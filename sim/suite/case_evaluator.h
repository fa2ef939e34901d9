// Runs one case of a suite and determines whether it passed.
#pragma once

#include "sim/session/session.h"
#include "sim/suite/fingerprint.h"

namespace davsim::suite {

struct CaseResult {
    std::string name;
    std::string soc;
    support::ExitStatus status = support::ExitStatus::Pass;
    /// The reasons for failure or, in a comparison, the changes; one line each.
    std::vector<std::string> remarks;
    /// The captured stdout and stderr.
    std::string output;
    diagnostics::Report report;
    std::vector<Fingerprint> failures;
    /// In a comparison, the number of failures that were fixed.
    size_t fixed_count = 0;
    /// Whether the case passed without all of its outputs being compared with a reference.
    bool is_uncompared = false;
    double seconds = 0;
};

/// What a case's findings are compared with, instead of its `expect.findings`.
struct ComparisonBasis {
    std::optional<std::string> before_revision;
    std::optional<std::string> after_revision;
    /// The failures that the case had when the baseline was saved.
    std::optional<std::vector<Fingerprint>> baseline;
};

/// Never throws. An unreadable case gets the status BadInput.
CaseResult evaluate_case(session::Session& session, const session::CaseDocument& document,
                         const runtime::RunOptions& options, const ComparisonBasis& basis);

uint64_t sum_cycles(const diagnostics::Report& report);

}  // namespace davsim::suite
