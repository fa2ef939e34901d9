#include "sim/diagnostics/text.h"

#include <fmt/color.h>

#include <fstream>
#include <utility>

#include "sim/support/files.h"

namespace davsim::diagnostics {
namespace {

std::string apply_style(bool use_color, fmt::text_style style, std::string_view text) {
    return use_color ? fmt::format(style, "{}", text) : std::string(text);
}

std::string apply_bold_color(bool use_color, fmt::terminal_color color, std::string_view text) {
    return apply_style(use_color, fmt::emphasis::bold | fmt::fg(color), text);
}

std::string format_location(const std::vector<Frame>& stack) {
    return stack.empty() ? "davsim:" : fmt::format("{}:{}:{}:", stack[0].file, stack[0].line, stack[0].column);
}

std::string format_excerpt(const Frame& frame, bool use_color) {
    const std::string line = read_source_line(frame.file, frame.line);
    if (line.empty()) return "";
    std::string indent = line.substr(0, frame.column == 0 ? 0 : frame.column - 1);
    std::ranges::replace_if(indent, [](char character) { return character != '\t'; }, ' ');
    return fmt::format("{:5} | {}\n      | {}{}\n", frame.line, line, indent,
                       apply_bold_color(use_color, fmt::terminal_color::green, "^"));
}

std::string format_count(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_launch(const LaunchSummary& launch) {
    std::string text = fmt::format("{}: {}, {} cycles, {:.2f} us; busy", launch.kernel,
                                   format_count(launch.block_count, "block"), launch.cycles, launch.time_us);
    for (const Pipe pipe : launch.pipes)
        text += fmt::format(" {} {}%", get_name(pipe),
                            100 * launch.busy_cycles[pipe] / std::max<uint64_t>(launch.cycles, 1));
    return text + '\n';
}

std::string format_tiling(const TilingSummary& tiling) {
    constexpr size_t kMaxLineWidth = 120;
    std::string text = fmt::format("tiling: key {}, {}, {} bytes of workspace, {} bytes of UB\n", tiling.key,
                                   format_count(tiling.block_count, "block"), tiling.workspace_bytes, tiling.ub_bytes);
    std::string line;
    for (auto [name, value] : tiling.fields) {
        // Trims trailing zeros, because tiling arrays are sized for the worst case.
        while (value.ends_with(",0,0]")) value.erase(value.size() - 3, 2);
        if (value.size() > kMaxLineWidth / 2) value = value.substr(0, value.rfind(',', kMaxLineWidth / 2)) + ",...]";
        if (!line.empty() && line.size() + name.size() + value.size() + 3 > kMaxLineWidth)
            text += std::exchange(line, "") + '\n';
        line += fmt::format("  {}={}", name, value);
    }
    return line.empty() ? text : text + line + '\n';
}

std::string format_soc_conditions(const std::vector<SocCondition>& conditions) {
    std::string text = conditions.empty() ? "" : "these SoC conditions evaluate differently on Ascend950:\n";
    for (const SocCondition& condition : conditions)
        text += fmt::format("{}:{}: {} gate: {}\n", condition.file, condition.line, condition.side, condition.text);
    return text;
}

std::string format_redundant_sync(const std::vector<SyncAnalysis>& analyses) {
    std::string text;
    for (const SyncAnalysis& analysis : analyses) {
        if (!analysis.is_redundant) continue;
        text += fmt::format("{} {} is redundant here; removing it saves {} cycles\n",
                            format_location(analysis.sites.at(0).stack), analysis.description, analysis.cycles_saved);
        for (const FindingSite& site : analysis.sites) {
            if (analysis.sites.size() == 1 && site.stack.size() <= 1) break;
            std::string_view prefix = "      at";
            for (const Frame& frame : site.stack)
                text += fmt::format("{} {}:{}", std::exchange(prefix, ", called from"), frame.file, frame.line);
            text += '\n';
        }
    }
    return text + fmt::format(
                      "{} of {} flags and barriers can be removed together. That holds for the inputs tried; "
                      "other shapes or data may need them\n",
                      std::ranges::count(analyses, true, &SyncAnalysis::is_redundant), analyses.size());
}

}  // namespace

std::string read_source_line(const std::string& file, uint32_t line) {
    std::ifstream stream(support::resolve_formatted_path(file));
    std::string text;
    for (uint32_t i = 0; i < line; ++i) {
        if (!std::getline(stream, text)) return "";
    }
    if (text.ends_with('\r')) text.pop_back();
    return text;
}

std::string format_finding(const Finding& finding, bool use_color) {
    const std::string severity = finding.is_error
                                     ? apply_bold_color(use_color, fmt::terminal_color::red, "error:")
                                     : apply_bold_color(use_color, fmt::terminal_color::magenta, "warning:");
    const std::string tag = finding.count > 1 ? fmt::format("[{}, {} times]", finding.kind, finding.count)
                                              : fmt::format("[{}]", finding.kind);
    // A deadlock is reported at its first wait, and any other finding at its last site.
    const size_t primary_site_index = finding.kind == finding_kind::kDeadlock ? 0 : finding.sites.size() - 1;
    const std::string location =
        format_location(finding.sites.empty() ? std::vector<Frame>{} : finding.sites[primary_site_index].stack);
    std::string text = fmt::format("{} {} {} {}\n", apply_style(use_color, fmt::emphasis::bold, location), severity,
                                   apply_style(use_color, fmt::emphasis::bold, finding.message.to_string()), tag);
    for (const FindingSite& site : finding.sites) {
        if (!site.note.is_empty()) {
            text += fmt::format("{} {} {}\n", apply_style(use_color, fmt::emphasis::bold, format_location(site.stack)),
                                apply_bold_color(use_color, fmt::terminal_color::cyan, "note:"), site.note.to_string());
        }
        if (!site.stack.empty()) text += format_excerpt(site.stack[0], use_color);
        for (size_t i = 1; i < site.stack.size(); ++i) {
            text += fmt::format("      in {}, called from {}:{}\n", site.stack[i - 1].function, site.stack[i].file,
                                site.stack[i].line);
        }
    }
    const auto append_labeled_line = [&](std::string_view label, const std::string& line) {
        text += fmt::format("{} {}\n", apply_bold_color(use_color, fmt::terminal_color::cyan, label), line);
    };
    if (const auto& witness = finding.witness)
        append_labeled_line("witness:",
                            fmt::format("--schedule {} {}", witness->schedule, witness->message.to_string()));
    if (const auto& fix = finding.fix)
        append_labeled_line(
            "fix:", make_message<note::kFixConfirmed>({{"fix", fix->message}, {"cycles", fix->cycles}}).to_string());
    for (const Message& remark : finding.remarks) append_labeled_line("note:", remark.to_string());
    if (finding.suppression_reason) append_labeled_line("accepted:", *finding.suppression_reason);
    return text;
}

std::string format_report(const Report& report, bool use_color, bool include_findings) {
    constexpr size_t kMaxLaunchLineCount = 20;
    std::string text;
    if (!report.devkit.empty()) text += fmt::format("library: {}\n", report.devkit);
    for (const std::string& note : report.notes) text += note + '\n';
    if (report.tiling) text += format_tiling(*report.tiling);
    for (const Finding& finding : report.findings)
        text += include_findings ? format_finding(finding, use_color) + '\n' : "";
    text += format_soc_conditions(report.soc_conditions);
    if (report.sync_analyses) text += format_redundant_sync(*report.sync_analyses);
    for (size_t i = 0; i < std::min(report.launches.size(), kMaxLaunchLineCount); ++i)
        text += format_launch(report.launches[i]);
    if (report.launches.size() > kMaxLaunchLineCount)
        text += fmt::format("and {} more, which --report lists\n", report.launches.size() - kMaxLaunchLineCount);
    if (!report.launches.empty() && !report.calibrated)
        text += fmt::format("cycles are uncalibrated on {}\n", report.soc);
    for (const OutputSummary& output : report.outputs) {
        if (!output.matches)
            text += fmt::format("{}: values were not compared, as there is no reference\n", output.name);
        else text += fmt::format("{}: {} its reference\n", output.name, *output.matches ? "matches" : "differs from");
    }
    if (report.unsupported) text += fmt::format("not modelled: {}\n", *report.unsupported);
    if (report.input_error) text += fmt::format("error: {}\n", *report.input_error);
    if (report.exit_code != 0) text += fmt::format("the program exited with status {}\n", report.exit_code);

    const auto error_count = static_cast<size_t>(std::ranges::count(report.findings, true, &Finding::is_error));
    const auto color =
        report.get_exit_status() == support::ExitStatus::Pass ? fmt::terminal_color::green : fmt::terminal_color::red;
    const auto uncompared_count =
        static_cast<size_t>(std::ranges::count(report.outputs, std::optional<bool>(), &OutputSummary::matches));
    return text + fmt::format(
                      "{} on {}: {}, {}{}\n", apply_bold_color(use_color, color, report.get_verdict()), report.soc,
                      format_count(error_count, "error"), format_count(report.findings.size() - error_count, "warning"),
                      uncompared_count > 0 ? "; " + format_count(uncompared_count, "output") + " not compared" : "");
}

}  // namespace davsim::diagnostics
