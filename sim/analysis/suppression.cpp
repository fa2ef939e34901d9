#include "sim/analysis/suppression.h"

#include <fmt/core.h>

#include <charconv>

namespace davsim::analysis {
namespace {

std::vector<std::string_view> list_acceptable_kinds() {
    std::vector<std::string_view> names;
    for (const diagnostics::KindInfo& kind : diagnostics::get_kinds()) {
        if (kind.can_be_accepted) names.emplace_back(kind.name);
    }
    return names;
}

Suppression::Line parse_source_line(const support::JsonValue& json) {
    const std::string text = json.get_string();
    const size_t colon = text.rfind(':');
    uint32_t line = 0;
    const char* const end = text.data() + text.size();
    if (colon == std::string::npos || colon == 0 || std::from_chars(text.data() + colon + 1, end, line).ptr != end ||
        line == 0)
        json.throw_error("must be FILE:LINE");
    return {text.substr(0, colon), line};
}

bool matches_finding(const Suppression& suppression, const diagnostics::Finding& finding) {
    return suppression.kind == finding.kind &&
           std::ranges::all_of(suppression.lines, [&](const Suppression::Line& line) {
               return std::ranges::any_of(finding.sites, [&](const diagnostics::FindingSite& site) {
                   return std::ranges::any_of(site.stack, [&](const diagnostics::Frame& frame) {
                       return frame.line == line.number &&
                              fs::absolute(frame.file).lexically_normal().string().ends_with('/' + line.file);
                   });
               });
           });
}

}  // namespace

std::vector<Suppression> parse_suppressions(const support::JsonValue& list) {
    std::vector<Suppression> suppressions;
    for (const support::JsonValue& json : list.get_elements()) {
        json.reject_unknown_keys({"kind", "at", "reason"});
        Suppression& suppression =
            suppressions.emplace_back(json.at("kind").get_string(), json.at("reason").get_string());
        if (!std::ranges::contains(list_acceptable_kinds(), suppression.kind))
            json.at("kind").throw_error("is not a finding kind that can be accepted" +
                                        support::format_suggestion(suppression.kind, list_acceptable_kinds()));
        if (suppression.reason.find_first_not_of(" \t\r\n") == std::string::npos)
            json.at("reason").throw_error("must say why the finding is acceptable");
        const support::JsonValue locations = json.at("at");
        for (const support::JsonValue& line : locations.is_array() ? locations.get_elements() : std::vector{locations})
            suppression.lines.push_back(parse_source_line(line));
        if (suppression.lines.empty()) locations.throw_error("must name a line");
    }
    return suppressions;
}

void apply_suppressions(std::span<const Suppression> suppressions, std::vector<diagnostics::Finding>& findings) {
    for (diagnostics::Finding& finding : findings) {
        const auto entry = std::ranges::find_if(
            suppressions, [&](const auto& suppression) { return matches_finding(suppression, finding); });
        if (entry == suppressions.end()) continue;
        finding.is_error = false;
        finding.suppression_reason = entry->reason;
    }
}

void report_unused_suppressions(std::span<const Suppression> suppressions, diagnostics::Report& report) {
    for (const Suppression& suppression : suppressions) {
        if (std::ranges::none_of(report.findings, [&](const diagnostics::Finding& finding) {
                return matches_finding(suppression, finding);
            }))
            report.notes.push_back(fmt::format("the accepted {} at {}:{} did not occur", suppression.kind,
                                               suppression.lines[0].file, suppression.lines[0].number));
    }
}

}  // namespace davsim::analysis
