#include "sim/suite/fingerprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <ranges>
#include <regex>

namespace davsim::suite {
namespace {

/// Returns the `location` of a finding that no line identifies, in the format of existing baselines.
std::string format_tensor_location(const diagnostics::Message& message) {
    const auto* const tensor = std::get_if<std::string>(message.find_argument("tensor"));
    return tensor == nullptr ? "" : '\'' + *tensor;
}

std::string join_sorted(const std::multiset<std::string>& parts) { return fmt::to_string(fmt::join(parts, " ")); }

std::multiset<std::string> split_code(const std::string& code) {
    std::multiset<std::string> lines;
    for (const auto line : std::views::split(code, ' ')) lines.emplace(line.begin(), line.end());
    return lines;
}

Fingerprint make_fingerprint(const diagnostics::Finding& finding, const SourceVersion& source) {
    Fingerprint result{.kind = finding.kind,
                       .location = format_tensor_location(finding.message),
                       .code = "",
                       .summary = finding.message.to_string(),
                       .rule = finding.rule,
                       .memory = finding.memory,
                       .extent = finding.extent,
                       .is_error = finding.is_error};
    // A mismatch is identified by its tensor, not by the instruction that wrote the incorrect value.
    if (finding.kind == finding_kind::kMismatch) return result;
    std::multiset<std::string> locations;
    std::multiset<std::string> lines;
    std::multiset<std::string> calls;
    std::multiset<std::string> functions;
    std::vector<std::string> labels;
    for (const diagnostics::FindingSite& site : finding.sites) {
        if (site.stack.empty()) continue;
        const diagnostics::Frame& frame = site.stack.front();
        const std::string file = fs::path(frame.file).filename();
        locations.insert(fmt::format("{}:{}:{}", file, frame.function, site.pipe));
        lines.insert(source.read_code(frame));
        calls.insert(fmt::format("{}:{}", site.callee, site.pipe));
        functions.insert(frame.function);
        labels.push_back(fmt::format("{}:{}", file, frame.line));
        result.sites.push_back(site);
    }
    if (labels.empty()) return result;

    result.location = join_sorted(locations);
    result.code = join_sorted(lines);
    result.calls = join_sorted(calls);
    result.functions = join_sorted(functions);
    result.summary = fmt::format("{} ({})", result.summary, fmt::join(labels, ", "));
    return result;
}

std::vector<Fingerprint> list_fingerprints(const diagnostics::Report& report, bool fails_run) {
    const SourceVersion source;
    std::vector<Fingerprint> fingerprints;
    for (const diagnostics::Finding& finding : report.findings) {
        if (report.is_failed_by(finding) != fails_run) continue;
        const Fingerprint first = fingerprints.emplace_back(make_fingerprint(finding, source));
        for (const auto& [rule, memory] : finding.variants) {
            Fingerprint& variant = fingerprints.emplace_back(first);
            variant.rule = rule;
            variant.memory = memory;
            variant.extent.reset();
            variant.is_variant = true;
            variant.summary = fmt::format("{} on {}, at the same lines as: {}", rule, memory, first.summary);
        }
    }
    return fingerprints;
}

bool is_regression(const Fingerprint& current, const Fingerprint& previous) {
    // Errors that differ only in rounding are the same.
    constexpr double kErrorMargin = 1.01;
    if (current.is_error && !previous.is_error) return true;
    if (!current.extent || !previous.extent) return false;
    if (previous.is_legacy) return current.extent->count > previous.extent->count;
    const bool has_other_elements = current.extent->count == previous.extent->count
                                        ? current.extent->first_index != previous.extent->first_index
                                        : current.extent->first_index < previous.extent->first_index;
    return current.extent->count > previous.extent->count || has_other_elements ||
           current.extent->max_error / kErrorMargin > previous.extent->max_error;
}

/// Whether one of the lines of `previous` has run unchanged, and is not in `current`. The finding has then left that
/// line.
bool has_lost_unedited_line(const Fingerprint& previous, const Fingerprint& current,
                            const std::set<std::string>& executed_code) {
    const std::multiset<std::string> current_lines = split_code(current.code);
    return std::ranges::any_of(split_code(previous.code), [&](const std::string& line) {
        return executed_code.contains(line) && !current_lines.contains(line);
    });
}

/// Returns the first name in single quotes in `summary`, or an empty string. An apostrophe does not start a name.
std::string find_quoted_name(const std::string& summary) {
    static const std::regex quoted_name(R"((?:^|\W)'([^']*)')");
    std::smatch match;
    return std::regex_search(summary, match, quoted_name) ? match.str(1) : "";
}

bool has_same_location(const Fingerprint& previous, const Fingerprint& current) {
    // A baseline that has only the kind identifies a finding with no line by the first name that its message quotes.
    if (previous.rule.empty() && previous.code.empty() && current.location.empty())
        return find_quoted_name(previous.summary) == find_quoted_name(current.summary);
    return previous.location == current.location;
}

using Matcher = std::function<bool(const Fingerprint& previous, const Fingerprint& current)>;

/// In the order of their certainty. Each is applied to findings of one kind.
std::vector<Matcher> make_matchers(const std::set<std::string>& executed_code, Matching matching) {
    const auto has_same_subject = [](const Fingerprint& previous, const Fingerprint& current) {
        if (!previous.rule.empty() && previous.rule != current.rule) return false;
        if (previous.is_legacy)
            return has_same_location(previous, current) &&
                   (previous.memory.empty() || previous.memory == current.memory);
        return previous.memory == current.memory && previous.calls == current.calls &&
               (!previous.calls.empty() || has_same_location(previous, current));
    };
    std::vector<Matcher> matchers = {[=](auto& previous, auto& current) {
                                         return has_same_subject(previous, current) && previous.code == current.code &&
                                                has_same_location(previous, current);
                                     },
                                     // The code has moved to another function or file.
                                     [=](auto& previous, auto& current) {
                                         return has_same_subject(previous, current) && previous.code == current.code;
                                     },
                                     // The lines have been edited.
                                     [=, &executed_code](auto& previous, auto& current) {
                                         return has_same_subject(previous, current) &&
                                                (previous.is_legacy || previous.functions == current.functions) &&
                                                !has_lost_unedited_line(previous, current, executed_code);
                                     }};
    if (matching == Matching::Strict) return matchers;
    matchers.emplace_back([&executed_code](auto& previous, auto& current) {
        if (previous.calls.empty() || previous.rule != current.rule) return false;
        const bool is_same_memory = !previous.memory.empty() && previous.memory == current.memory;
        return previous.code == current.code ||
               ((is_same_memory || previous.calls == current.calls) &&
                !has_lost_unedited_line(previous, current, executed_code)) ||
               (is_same_memory && previous.calls == current.calls);
    });
    return matchers;
}

}  // namespace

std::vector<Fingerprint> list_faults(const diagnostics::Report& report) {
    std::vector<Fingerprint> failures = list_fingerprints(report, true);
    if (report.exit_code != 0)
        failures.push_back({"exit-status", "", "", fmt::format("the program exited with status {}", report.exit_code)});
    return failures;
}

std::vector<Fingerprint> list_warnings(const diagnostics::Report& report) { return list_fingerprints(report, false); }

std::set<std::string> list_executed_code(const diagnostics::Report& report) {
    const SourceVersion source;
    std::set<std::string> code;
    for (const diagnostics::ExecutedSite& site : report.executed_sites) code.insert(source.read_code(site.frame));
    return code;
}

void upgrade_legacy_fingerprint(Fingerprint& fingerprint) {
    // These are the messages of the versions that wrote such baselines, so later wording does not affect them.
    static const std::regex hazard(R"(^(RAW|WAR|WAW) hazard )");
    static const std::regex overrun(R"( (read|write)s bytes -?\d+ to -?\d+ of )");
    static const std::regex memory(R"((?:hazard on|writes|reads|updates|to -?\d+ of) (GM )?'([^']*)')");
    static const std::regex wrong_count(R"(^(?:nothing wrote )?(\d{1,18}) of (?:the )?\d+ (?:elements|bytes))");
    fingerprint.is_legacy = true;
    std::multiset<std::string> lines;
    for (const std::string& line : split_code(fingerprint.code)) lines.insert(normalize_code(line));
    fingerprint.code = join_sorted(lines);

    std::smatch match;
    if (std::regex_search(fingerprint.summary, match, hazard)) {
        fingerprint.rule = "race.";
        for (const unsigned char character : match.str(1))
            fingerprint.rule += static_cast<char>(std::tolower(character));
    } else if (!fingerprint.code.empty() && std::regex_search(fingerprint.summary, match, overrun)) {
        fingerprint.rule = "out-of-bounds." + match.str(1);
    }
    if ((fingerprint.kind == finding_kind::kRace || !fingerprint.rule.empty()) &&
        std::regex_search(fingerprint.summary, match, memory))
        fingerprint.memory =
            match[1].matched ? diagnostics::format_gm_id(match[2]) : diagnostics::format_ub_id(match[2]);
    if (std::regex_search(fingerprint.summary, match, wrong_count))
        fingerprint.extent = diagnostics::WrongExtent{.count = std::stoull(match[1])};
}

FindingDiff compare_findings(std::vector<Fingerprint> before, std::vector<Fingerprint> after,
                             const std::set<std::string>& executed_code, Matching matching) {
    // A legacy baseline has one entry for all the variants of a finding.
    if (std::ranges::any_of(before, &Fingerprint::is_legacy))
        std::erase_if(after, std::mem_fn(&Fingerprint::is_variant));
    FindingDiff diff;
    for (const Matcher& is_match : make_matchers(executed_code, matching)) {
        std::vector<Fingerprint> unmatched;
        for (Fingerprint& current : after) {
            const auto previous = std::ranges::find_if(before, [&](const Fingerprint& candidate) {
                return candidate.kind == current.kind && is_match(candidate, current);
            });
            if (previous == before.end()) {
                unmatched.push_back(std::move(current));
                continue;
            }
            const bool is_new = matching == Matching::Strict && is_regression(current, *previous);
            if (is_new) current.summary += "; before: " + previous->summary;
            (is_new ? diff.added : diff.remaining).push_back(std::move(current));
            before.erase(previous);
        }
        after = std::move(unmatched);
    }
    diff.absent = std::move(before);
    std::ranges::move(after, std::back_inserter(diff.added));
    return diff;
}

}  // namespace davsim::suite
