// Carries the notes of launches into the report: some at once, and some only with a later finding that they explain.
#pragma once

#include <map>
#include <set>
#include <string>

#include "sim/diagnostics/report.h"

namespace davsim::runtime {

class LaunchNotes {
public:
    /// Adds to `part` the notes of `result` that no earlier launch has given.
    void collect_notes(const diagnostics::LaunchResult& result, diagnostics::Report& part);
    /// Names the truncated copies so far in each finding of `part` that missing bytes can cause.
    diagnostics::Report annotate_findings(diagnostics::Report part) const;

private:
    std::set<std::string> published_notes_;
    std::map<std::string, diagnostics::Message> truncated_copies_;
};

}  // namespace davsim::runtime
