#include "sim/suite/soc_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/support/errors.h"

namespace davsim::suite {
namespace {

std::string format_output_status(const diagnostics::Report& report) {
    std::string text = "-";
    for (const diagnostics::OutputSummary& output : report.outputs) {
        if (output.matches == false) return "differ";
        if (text != "match") text = output.matches ? "match" : "no reference";
    }
    return text;
}

std::string format_tiling_key(const diagnostics::Report& report) {
    return report.tiling ? std::to_string(report.tiling->key) : "-";
}

uint32_t get_block_count(const diagnostics::Report& report) {
    return report.launches.empty() ? 0 : report.launches.front().block_count;
}

bool is_same_code_path(const CaseResult& a, const CaseResult& b) {
    const auto make_path_signature = [](const CaseResult& result) {
        const diagnostics::Report& report = result.report;
        return std::tuple(result.status, report.get_exit_status(), format_tiling_key(report), get_block_count(report),
                          format_output_status(report),
                          report.launches.empty() ? 0 : report.launches.front().instruction_count);
    };
    return make_path_signature(a) == make_path_signature(b);
}

std::string format_differing_conditions(session::Session& session, session::CaseDocument document,
                                        runtime::RunOptions options, const std::string& a, const std::string& b) {
    std::set<std::tuple<std::string, uint32_t, std::string>> conditions;
    try {
        for (const auto& [soc, other] : {std::pair(a, b), std::pair(b, a)}) {
            document.set_override("soc", soc);
            options.comparison_soc = other;
            const diagnostics::Report report =
                session::unwrap_report(session.run_case(session::parse_case(document), options));
            for (const diagnostics::SocCondition& condition : report.soc_conditions)
                conditions.emplace(condition.file, condition.line, condition.text);
        }
    } catch (const support::BadInput&) {
        return "  the SoC conditions cannot be listed while the case is unreadable\n";
    }
    std::string text = fmt::format("  {} and {} take different paths{}\n", a, b,
                                   conditions.empty() ? ", but no SoC condition in the source distinguishes them"
                                                      : "; these SoC conditions distinguish them:");
    for (const auto& [file, line, condition_text] : conditions)
        text += fmt::format("    {}:{}: {}\n", file, line, condition_text);
    return text;
}

}  // namespace

std::string format_soc_table(session::Session& session, const session::CaseDocument& document,
                             const runtime::RunOptions& options, std::span<const CaseResult> results) {
    constexpr std::string_view kRow = "  {:6} {:>10} {:>6}  {:11} {:12} {:>9}\n";
    std::string text =
        results.front().name + '\n' + fmt::format(kRow, "SoC", "tiling key", "blocks", "verdict", "outputs", "cycles");
    for (const CaseResult& result : results) {
        const diagnostics::Report& report = result.report;
        text += fmt::format(kRow, result.soc, format_tiling_key(report), get_block_count(report),
                            result.status == support::ExitStatus::BadInput ? "unreadable" : report.get_verdict(),
                            format_output_status(report), sum_cycles(report));
    }
    const auto last_two = results.last(2);
    const support::JsonValue& json = document.json;
    // With --as, both SoCs have the same identity, so no condition differs.
    if (json.is_object() && json.find("operator") && !document.overrides.find("as") && !json.find("as") &&
        !is_same_code_path(last_two[0], last_two[1]))
        text += format_differing_conditions(session, document, options, last_two[0].soc, last_two[1].soc);
    return text;
}

}  // namespace davsim::suite
