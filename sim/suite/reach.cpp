#include "sim/suite/reach.h"

#include <algorithm>
#include <format>

namespace davsim::suite {
namespace {

using Reason = std::optional<std::string>;

bool stops_run(std::string_view kind) {
    const diagnostics::KindInfo* const info = diagnostics::find_kind(kind);
    return info != nullptr && info->stops_run;
}

bool has_stopped(const diagnostics::Report& report) {
    return std::ranges::any_of(report.findings, [](const diagnostics::Finding& finding) {
        return finding.is_error && stops_run(finding.kind);
    });
}

std::string format_location(const diagnostics::Frame& frame) {
    return std::format("{}:{}", fs::path(frame.file).filename().string(), frame.line);
}

/// A run's executed lines, by their text. Line numbers do not survive an edit.
class ExecutedLines {
public:
    explicit ExecutedLines(const VersionRun& run) {
        for (const diagnostics::ExecutedSite& site : run.report.executed_sites) {
            lines_by_code_[run.source.read_code(site.frame)].emplace(site.frame.file, site.frame.line);
            if (!site.written_tensor.empty()) written_tensors_.insert(site.written_tensor);
        }
    }

    /// How many different lines with this text have run.
    size_t count_lines(const std::string& code) const {
        const auto entry = lines_by_code_.find(code);
        return entry == lines_by_code_.end() ? 0 : entry->second.size();
    }
    size_t count_written_tensors() const { return written_tensors_.size(); }

private:
    std::map<std::string, std::set<std::pair<std::string, uint32_t>>> lines_by_code_;
    std::set<std::string> written_tensors_;
};

class ReachCheck {
public:
    ReachCheck(const VersionRun& before, const VersionRun& after)
        : before_(before), after_(after), lines_before_(before), lines_after_(after) {
        for (const diagnostics::ExecutedSite& site : before.report.executed_sites) files_.insert(map_file(site.frame));
        for (const diagnostics::ExecutedSite& site : after.report.executed_sites) files_.insert(site.frame.file);
    }

    Reason check_finding(const Fingerprint& finding) {
        const diagnostics::Report& report = after_.report;
        if (report.unsupported) return "the run is unsupported";
        if (report.is_rejected) return "the operator rejects the input";
        if (has_stopped(report) && !has_stopped(before_.report)) return "the run now stops early";
        if (report.launches.size() < before_.report.launches.size())
            return std::format("the run has {} of its {} launches", report.launches.size(),
                               before_.report.launches.size());
        if (finding.sites.empty()) return check_result(finding);
        for (const diagnostics::FindingSite& site : finding.sites) {
            for (const diagnostics::Frame& frame : site.stack) files_.insert(map_file(frame));
        }
        for (const diagnostics::FindingSite& site : finding.sites) {
            if (Reason reason = check_site(site, stops_run(finding.kind))) return reason;
        }
        return std::nullopt;
    }

private:
    std::string map_file(const diagnostics::Frame& frame) const {
        return after_.source.map_path(frame.file, before_.source);
    }

    /// How often the later source has this line.
    size_t count_occurrences(const std::string& code) const {
        size_t count = 0;
        for (const std::string& file : files_) count += std::ranges::count(after_.source.read_lines(file), code);
        return count;
    }

    /// Whether the line ran before, is still in the source, and no longer runs.
    Reason check_not_skipped(const diagnostics::Frame& frame) const {
        const std::string code = before_.source.read_code(frame);
        if (lines_after_.count_lines(code) >= std::min(lines_before_.count_lines(code), count_occurrences(code)))
            return std::nullopt;
        return std::format("the code of {} is still there, but did not run", format_location(frame));
    }

    bool is_newly_executed(const diagnostics::ExecutedSite& site) const {
        return lines_before_.count_lines(after_.source.read_code(site.frame)) == 0;
    }

    Reason check_outputs_written() const {
        if (has_stopped(after_.report)) return "the run stops early";
        if (after_.report.executed_sites.empty() && !before_.report.launches.empty())
            return "the kernel executes no instruction";
        if (lines_after_.count_written_tensors() < lines_before_.count_written_tensors())
            return "a tensor is no longer written";
        return std::nullopt;
    }

    /// A finding with no line is about a result, which the later run must have produced and checked.
    Reason check_result(const Fingerprint& finding) const {
        const auto is_compared = [&](const diagnostics::OutputSummary& output) {
            return diagnostics::format_gm_id(output.name) == finding.memory && output.matches.has_value();
        };
        if (finding.kind == finding_kind::kMismatch)
            return std::ranges::any_of(after_.report.outputs, is_compared) ? Reason() : "the output was not compared";
        return check_outputs_written();
    }

    Reason check_site(const diagnostics::FindingSite& site, bool stopped_run) const {
        for (const diagnostics::Frame& frame : site.stack) {
            if (Reason reason = check_not_skipped(frame)) return reason;
        }
        const diagnostics::Frame& frame = site.stack.front();
        const std::string code = before_.source.read_code(frame);
        const bool is_edited = count_occurrences(code) == 0;
        if (lines_after_.count_lines(code) > 0 || (is_edited && has_replacement(site))) return std::nullopt;

        // The line is gone, or it issues no instruction. The code around it must stand in as evidence.
        for (const diagnostics::ExecutedSite& neighbor : before_.report.executed_sites) {
            if (!std::ranges::contains(site.stack, neighbor.frame.function, &diagnostics::Frame::function)) continue;
            if (Reason reason = check_not_skipped(neighbor.frame)) return reason;
        }
        if (is_edited && has_skipped_replacement(site))
            return std::format("the code that replaces {} did not run", format_location(frame));
        // The earlier run ended at a kernel's line, so the later one must get further.
        if (stopped_run && !is_edited && !site.pipe.empty() && !has_executed_later_line(frame, code))
            return std::format("nothing ran at or after {}", format_location(frame));
        return check_outputs_written();
    }

    /// Whether a new line of the same function has made the same call.
    bool has_replacement(const diagnostics::FindingSite& site) const {
        return std::ranges::any_of(after_.report.executed_sites, [&](const diagnostics::ExecutedSite& executed) {
            return executed.callee == site.callee && executed.pipe == site.pipe &&
                   executed.frame.function == site.stack.front().function && is_newly_executed(executed) &&
                   !has_skipped_replacement(site);
        });
    }

    /// Whether the site's file has a line with the same call that resembles the old one, and did not run.
    bool has_skipped_replacement(const diagnostics::FindingSite& site) const {
        const diagnostics::Frame& frame = site.stack.front();
        const std::string old_code = before_.source.read_code(frame);
        if (site.callee.empty() || lines_before_.count_lines(old_code) == 0) return false;
        const std::vector<std::string>& old_lines = before_.source.read_lines(frame.file);
        const std::string* closest_line = nullptr;
        ptrdiff_t longest_prefix = -1;
        for (const std::string& line : after_.source.read_lines(map_file(frame))) {
            if (!line.contains(site.callee) || std::ranges::contains(old_lines, line)) continue;
            const ptrdiff_t prefix = std::ranges::mismatch(line, old_code).in1 - line.begin();
            if (prefix < longest_prefix || (prefix == longest_prefix && lines_after_.count_lines(line) == 0)) continue;
            closest_line = &line;
            longest_prefix = prefix;
        }
        return closest_line != nullptr && lines_after_.count_lines(*closest_line) == 0;
    }

    bool has_executed_later_line(const diagnostics::Frame& frame, const std::string& code) const {
        return std::ranges::any_of(after_.report.executed_sites, [&](const diagnostics::ExecutedSite& executed) {
            const std::vector<std::string>& lines = after_.source.read_lines(executed.frame.file);
            const auto index = static_cast<size_t>(std::ranges::find(lines, code) - lines.begin());
            return is_newly_executed(executed) ||
                   (executed.frame.function == frame.function && executed.frame.line > index);
        });
    }

    const VersionRun& before_;
    const VersionRun& after_;
    ExecutedLines lines_before_;
    ExecutedLines lines_after_;
    /// The later version's files that either run has a line in.
    std::set<std::string> files_;
};

}  // namespace

std::optional<std::string> explain_unreached_finding(const Fingerprint& finding, const VersionRun& before,
                                                     const VersionRun& after) {
    return ReachCheck(before, after).check_finding(finding);
}

}  // namespace davsim::suite
