#include "sim/diagnostics/report.h"

#include <algorithm>

namespace davsim::diagnostics {
namespace {

/// The locations are sorted because a race is the same regardless of which of its two instructions executed first.
std::vector<std::pair<Frame, std::string>> get_sorted_locations(const Finding& finding) {
    std::vector<std::pair<Frame, std::string>> result;
    for (const FindingSite& site : finding.sites) {
        Frame frame = site.stack.empty() ? Frame{} : site.stack.front();
        frame.function.clear();
        result.emplace_back(std::move(frame), site.pipe);
    }
    std::ranges::sort(result);
    return result;
}

/// Returns whether `error` replaces `warning`. An out-of-bounds read, for example, is a warning until it affects the
/// output.
bool is_superseding(const Finding& error, const Finding& warning) {
    return error.is_error && !warning.is_error && !warning.suppression_reason && error.kind == warning.kind &&
           !warning.sites.empty() && std::ranges::includes(get_sorted_locations(error), get_sorted_locations(warning));
}

bool is_same_call(const FindingSite& a, const FindingSite& b) { return a.stack == b.stack; }

/// Synchronization is redundant only if it is redundant in every launch that executes it.
void merge_sync_analysis(std::vector<SyncAnalysis>& analyses, SyncAnalysis analysis) {
    const auto earlier = std::ranges::find_if(analyses, [&](const SyncAnalysis& existing) {
        return std::ranges::find_first_of(existing.sites, analysis.sites, is_same_call) != existing.sites.end();
    });
    if (earlier == analyses.end()) return analyses.push_back(std::move(analysis));
    earlier->is_redundant = earlier->is_redundant && analysis.is_redundant &&
                            std::ranges::equal(earlier->sites, analysis.sites, is_same_call);
    earlier->cycles_saved = earlier->is_redundant ? earlier->cycles_saved + analysis.cycles_saved : 0;
}

template <typename T>
void append_by_move(std::vector<T>& destination, std::vector<T>& source) {
    std::ranges::move(source, std::back_inserter(destination));
}

}  // namespace

void Finding::set_rule(const MessageTemplate& source) {
    kind = get_kind_name(source);
    rule = get_rule_id(source);
}

Finding make_finding(Message message, std::vector<FindingSite> sites, std::optional<bool> is_error) {
    Finding finding;
    finding.set_rule(*message.source);
    finding.is_error = is_error.value_or(message.source->severity == Severity::Error);
    finding.message = std::move(message);
    finding.sites = std::move(sites);
    return finding;
}

bool is_duplicate(const Finding& a, const Finding& b) {
    // One line may write several outputs, and each of them has its own mismatch.
    if (a.kind == finding_kind::kMismatch && a.memory != b.memory) return false;
    // Two lines in a loop can race in both directions, and those hazards are one defect.
    if (a.rule != b.rule && a.kind != finding_kind::kRace) return false;
    return a.kind == b.kind && a.is_error == b.is_error && a.suppression_reason == b.suppression_reason &&
           get_sorted_locations(a) == get_sorted_locations(b) && (!a.sites.empty() || a.message == b.message);
}

void merge_finding(std::vector<Finding>& findings, Finding finding) {
    const auto earlier =
        std::ranges::find_if(findings, [&](const Finding& existing) { return is_duplicate(existing, finding); });
    if (earlier == findings.end()) return findings.push_back(std::move(finding));
    earlier->count += finding.count;
    earlier->add_variant(finding.rule, finding.memory);
    for (const auto& [rule, memory] : finding.variants) earlier->add_variant(rule, memory);
}

support::ExitStatus Report::get_exit_status() const {
    if (exit_code != 0 || std::ranges::any_of(findings, [&](const Finding& finding) { return is_failed_by(finding); }))
        return support::ExitStatus::Fail;
    if (input_error) return support::ExitStatus::BadInput;
    return unsupported ? support::ExitStatus::Inconclusive : support::ExitStatus::Pass;
}

std::string_view Report::get_verdict() const {
    if (get_exit_status() == support::ExitStatus::Pass) return "pass";
    if (get_exit_status() == support::ExitStatus::BadInput) return "unreadable";
    return get_exit_status() == support::ExitStatus::Fail ? "fail" : "unsupported";
}

void Report::merge_report(Report other) {
    append_by_move(launches, other.launches);
    append_by_move(outputs, other.outputs);
    append_by_move(soc_conditions, other.soc_conditions);
    if (other.tiling) tiling = std::move(other.tiling);
    is_rejected = is_rejected || other.is_rejected;
    append_by_move(notes, other.notes);
    executed_sites.merge(other.executed_sites);
    for (Finding& finding : other.findings) merge_finding(findings, std::move(finding));
    for (size_t i = findings.size(); !other.findings.empty() && i-- > 0;) {
        if (std::ranges::any_of(findings,
                                [&](const Finding& existing) { return is_superseding(existing, findings[i]); }))
            findings.erase(findings.begin() + static_cast<ptrdiff_t>(i));
    }
    if (other.sync_analyses) {
        if (!sync_analyses) sync_analyses.emplace();
        for (SyncAnalysis& verdict : *other.sync_analyses) merge_sync_analysis(*sync_analyses, std::move(verdict));
    }
    if (!unsupported) unsupported = std::move(other.unsupported);
    if (!input_error) input_error = std::move(other.input_error);
}

}  // namespace davsim::diagnostics
