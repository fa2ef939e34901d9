// Suppressions: known findings that a case lists under `accept`.
#pragma once

#include "sim/diagnostics/report.h"
#include "sim/support/json_file.h"

namespace davsim::analysis {

/// Matches a finding of this `kind` whose sites or their callers include all `lines`.
struct Suppression {
    struct Line {
        std::string file;  ///< a path suffix
        uint32_t number;
    };
    std::string kind;
    std::string reason;
    std::vector<Line> lines = {};
};

/// Reads a case's `accept` list. Throws BadInput.
std::vector<Suppression> parse_suppressions(const support::JsonValue& list);

/// Downgrades each finding that matches a suppression to a warning that includes the reason.
void apply_suppressions(std::span<const Suppression> suppressions, std::vector<diagnostics::Finding>& findings);

/// Adds a note for each suppression that matched no finding, since it could hide a new error later.
void report_unused_suppressions(std::span<const Suppression> suppressions, diagnostics::Report& report);

}  // namespace davsim::analysis
