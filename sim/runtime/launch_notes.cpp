#include "sim/runtime/launch_notes.h"

#include <ranges>

namespace davsim::runtime {

void LaunchNotes::collect_notes(const diagnostics::LaunchResult& result, diagnostics::Report& part) {
    for (const std::string& note : result.notes) {
        if (published_notes_.insert(note).second) part.notes.push_back(note);
    }
    truncated_copies_.insert(result.truncated_copies.begin(), result.truncated_copies.end());
}

diagnostics::Report LaunchNotes::annotate_findings(diagnostics::Report part) const {
    constexpr int kMaxRemarkCount = 4;
    for (diagnostics::Finding& finding : part.findings) {
        if (finding.kind == finding_kind::kUninitialised || finding.kind == finding_kind::kUnwrittenOutput ||
            finding.kind == finding_kind::kMismatch)
            finding.remarks.append_range(truncated_copies_ | std::views::values | std::views::take(kMaxRemarkCount));
    }
    return part;
}

}  // namespace davsim::runtime
