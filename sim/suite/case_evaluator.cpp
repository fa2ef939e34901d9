#include "sim/suite/case_evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "sim/platform/platform.h"
#include "sim/suite/reach.h"
#include "sim/support/process_pool.h"

namespace davsim::suite {
namespace {

std::string parse_finding_kind(const support::JsonValue& json) {
    std::vector<std::string_view> names;
    for (const diagnostics::KindInfo& kind : diagnostics::get_kinds()) names.emplace_back(kind.name);
    if (!std::ranges::contains(names, json.get_string()))
        json.throw_error("is not a finding kind" + support::format_suggestion(json.get_string(), names));
    return json.get_string();
}

struct VersionChanges {
    std::vector<Fingerprint> fixed;
    std::vector<Fingerprint> downgraded;
    std::vector<Fingerprint> unreached;
    std::vector<Fingerprint> remaining;
    std::vector<Fingerprint> added;
};

std::vector<Fingerprint> find_new_warnings(const diagnostics::Report& before, const diagnostics::Report& after) {
    return compare_findings(list_warnings(before), list_warnings(after), list_executed_code(after)).added;
}

/// Adds each of the `absent` findings of `before` to `changes.fixed` or to `changes.unreached`.
void classify_absent_findings(std::vector<Fingerprint> absent, const VersionRun& before, const VersionRun& after,
                              VersionChanges& diff) {
    for (Fingerprint& finding : absent) {
        const std::optional<std::string> reason = explain_unreached_finding(finding, before, after);
        if (reason) finding.summary += "; " + *reason;
        (reason ? diff.unreached : diff.fixed).push_back(std::move(finding));
    }
}

VersionChanges compare_versions(const VersionRun& before, const VersionRun& after) {
    const std::set<std::string> executed_code = list_executed_code(after.report);
    FindingDiff failures = compare_findings(list_faults(before.report), list_faults(after.report), executed_code);
    FindingDiff warnings = compare_findings(std::move(failures.absent), find_new_warnings(before.report, after.report),
                                            executed_code, Matching::Broad);
    VersionChanges diff{.fixed = {},
                        .downgraded = std::move(warnings.remaining),
                        .unreached = {},
                        .remaining = std::move(failures.remaining),
                        .added = std::move(failures.added)};
    classify_absent_findings(std::move(warnings.absent), before, after, diff);
    return diff;
}

class CaseEvaluator {
public:
    CaseEvaluator(session::Session& session, const session::CaseDocument& document, const runtime::RunOptions& options,
                  CaseResult& result)
        : session_(session),
          document_(document),
          case_(session::parse_case(document)),
          options_(options),
          expect_(document.json.find("expect")),
          result_(result) {
        if (expect_) expect_->reject_unknown_keys({"findings", "max_cycles", "fixed"});
    }

    void run_and_evaluate_case(const ComparisonBasis& basis) {
        const auto fixed_expectation = find_expectation("fixed");
        const VersionRun run = run_current_version(basis, fixed_expectation.has_value());
        result_.report = run.report;
        result_.report.executed_sites.clear();
        result_.failures = list_faults(run.report);
        if (basis.before_revision) compare_with_revision(*basis.before_revision, run);
        else if (find_expectation("findings")) check_expected_kinds(*find_expectation("findings"));
        else if (basis.baseline)
            report_failures("new",
                            compare_findings(*basis.baseline, result_.failures, list_executed_code(run.report)).added);
        else if (!fixed_expectation) report_failures("error", result_.failures);
        if (fixed_expectation && !basis.before_revision) check_fixed_expectation(*fixed_expectation, run);
        if (session::is_program_without_launch(case_, run.report))
            mark_failed("the program launched no kernel, so nothing was checked");

        if (const auto max_cycles = find_expectation("max_cycles");
            max_cycles && sum_cycles(result_.report) > static_cast<uint64_t>(max_cycles->get_integer(0, INT64_MAX))) {
            mark_failed(fmt::format("{} cycles are over the budget of {}", sum_cycles(result_.report),
                                    max_cycles->get_integer(0, INT64_MAX)));
        }
        handle_incomplete_run(result_.report);
        for (const diagnostics::Finding& finding : result_.report.findings) {
            if (finding.kind == finding_kind::kMismatch && !finding.is_error)
                result_.remarks.push_back("warning: " + finding.message.to_string());
        }
        result_.is_uncompared =
            result_.status == support::ExitStatus::Pass && session::lacks_comparison(case_, result_.report);
        if (result_.is_uncompared) result_.remarks.emplace_back("not compared: an output has no reference");
    }

private:
    std::optional<support::JsonValue> find_expectation(std::string_view key) const {
        return expect_ ? expect_->find(key) : std::nullopt;
    }

    VersionRun run_current_version(const ComparisonBasis& basis, bool has_pin) const {
        if (basis.after_revision) return run_at_revision(session_, document_, options_, *basis.after_revision);
        if (basis.before_revision || has_pin) return run_in_work_tree(session_, document_, options_);
        runtime::RunOptions options = options_;
        options.records_coverage = basis.baseline.has_value();
        return {session::unwrap_report(session_.run_case(case_, options)), SourceVersion()};
    }

    /// An unsupported run has its own status.
    void report_unreached_findings(const std::vector<Fingerprint>& failures) {
        if (result_.report.unsupported) add_remarks("not reached", failures);
        else report_failures("not reached", failures);
    }

    void mark_failed(std::string reason) {
        result_.status = support::ExitStatus::Fail;
        result_.remarks.push_back(std::move(reason));
    }

    void add_remarks(std::string_view label, const std::vector<Fingerprint>& failures) {
        for (const Fingerprint& failure : failures)
            result_.remarks.push_back(fmt::format("{}: [{}] {}", label, failure.kind, failure.summary));
    }

    void report_failures(std::string_view label, const std::vector<Fingerprint>& failures) {
        add_remarks(label, failures);
        if (!failures.empty()) result_.status = support::ExitStatus::Fail;
    }

    /// A run that stopped early cannot pass, because the absence of findings proves nothing.
    void handle_incomplete_run(const diagnostics::Report& report) {
        if (report.input_error) result_.remarks.push_back(*report.input_error);
        if (report.input_error && result_.status == support::ExitStatus::Pass)
            result_.status = support::ExitStatus::BadInput;
        if (!report.unsupported) return;
        result_.remarks.push_back("not modelled: " + *report.unsupported);
        if (result_.status == support::ExitStatus::Pass) result_.status = support::ExitStatus::Inconclusive;
    }

    /// If `kinds` is a list, it applies to every SoC. If it is an object, it has a list for each SoC with findings.
    std::vector<support::JsonValue> get_expected_kinds(const support::JsonValue& kinds) const {
        if (!kinds.is_object()) return kinds.get_elements();
        for (const auto& [soc, soc_kinds] : kinds.get_members()) {
            if (platform::load_platform(soc).name == result_.report.soc) return soc_kinds.get_elements();
        }
        return {};
    }

    void check_expected_kinds(const support::JsonValue& kinds) {
        std::set<std::string> missing;
        for (const support::JsonValue& kind : get_expected_kinds(kinds)) missing.insert(parse_finding_kind(kind));
        std::vector<Fingerprint> unexpected = result_.failures;
        // A self-checking program may exit with an error because of the expected finding.
        std::erase_if(unexpected, [&](const Fingerprint& failure) {
            return missing.contains(failure.kind) || (failure.kind == finding_kind::kExitStatus && !missing.empty());
        });
        for (const Fingerprint& failure : result_.failures) missing.erase(failure.kind);
        report_failures("unexpected", unexpected);
        if (!missing.empty() && !result_.report.unsupported)
            mark_failed(fmt::format("expected but not found: {}", fmt::join(missing, ", ")));
    }

    void compare_with_revision(const std::string& revision, const VersionRun& run) {
        const VersionRun earlier_run = run_at_revision(session_, document_, options_, revision);
        const diagnostics::Report& before = earlier_run.report;
        const VersionChanges diff = compare_versions(earlier_run, run);
        add_remarks("fixed", diff.fixed);
        add_remarks("downgraded", diff.downgraded);
        add_remarks("still there", diff.remaining);
        report_unreached_findings(diff.unreached);
        report_failures("new", diff.added);
        const auto count_completed_stages = [](const diagnostics::Report& report) {
            return report.launches.size() + report.outputs.size();
        };
        if (!diff.added.empty() && count_completed_stages(before) < count_completed_stages(result_.report))
            result_.remarks.emplace_back("the earlier run stopped early, so the new findings may have existed before");
        result_.fixed_count = diff.fixed.size();
        const auto cycles_before = static_cast<int64_t>(sum_cycles(before));
        const auto cycles_after = static_cast<int64_t>(sum_cycles(result_.report));
        result_.remarks.push_back(fmt::format("cycles: {} before, {} after ({:+})", cycles_before, cycles_after,
                                              cycles_after - cycles_before));
        handle_incomplete_run(before);
    }

    /// Checks `expect.fixed`. It reruns the commit and its parent, so that the case cannot name a finding that the
    /// commit did not fix.
    void check_fixed_expectation(const support::JsonValue& fixed_expectation, const VersionRun& run) {
        fixed_expectation.reject_unknown_keys({"since", "kind", "at"});
        const std::string since = fixed_expectation.at("since").get_string();
        const std::string code_fragment =
            normalize_code(fixed_expectation.find("at") ? fixed_expectation.at("at").get_string() : "");
        const VersionRun before = run_at_revision(session_, document_, options_, since + "^");
        const VersionRun at_fix = run_at_revision(session_, document_, options_, since);
        std::vector<Fingerprint> pinned = compare_versions(before, at_fix).fixed;
        std::erase_if(pinned, [&](const Fingerprint& failure) {
            return (fixed_expectation.find("kind") &&
                    failure.kind != parse_finding_kind(fixed_expectation.at("kind"))) ||
                   !failure.code.contains(code_fragment);
        });
        if (pinned.empty() && !before.report.unsupported && !at_fix.report.unsupported)
            mark_failed(fmt::format("{} fixed no such finding in this case, so 'expect.fixed' checks nothing", since));
        // Findings that the commit left or added must not be taken for the pinned one.
        const std::set<std::string> executed_code = list_executed_code(run.report);
        std::vector<Fingerprint> candidates =
            compare_findings(list_faults(at_fix.report), result_.failures, executed_code).added;
        std::ranges::move(find_new_warnings(at_fix.report, run.report), std::back_inserter(candidates));
        const FindingDiff diff = compare_findings(pinned, candidates, executed_code, Matching::Broad);
        report_failures("back again", diff.remaining);
        VersionChanges absent;
        classify_absent_findings(diff.absent, before, run, absent);
        report_unreached_findings(absent.unreached);
        handle_incomplete_run(before.report);
        handle_incomplete_run(at_fix.report);
    }

    session::Session& session_;
    const session::CaseDocument& document_;
    const session::Case case_;
    const runtime::RunOptions& options_;
    std::optional<support::JsonValue> expect_;
    CaseResult& result_;
};

}  // namespace

uint64_t sum_cycles(const diagnostics::Report& report) {
    uint64_t cycles = 0;
    for (const diagnostics::LaunchSummary& launch : report.launches) cycles += launch.cycles;
    return cycles;
}

CaseResult evaluate_case(session::Session& session, const session::CaseDocument& document,
                         const runtime::RunOptions& options, const ComparisonBasis& basis) {
    CaseResult result;
    const auto start = std::chrono::steady_clock::now();
    const support::CapturedOutput captured;
    try {
        CaseEvaluator(session, document, options, result).run_and_evaluate_case(basis);
    } catch (const support::BadInput& error) {
        result.status = support::ExitStatus::BadInput;
        result.remarks = {error.what()};
    } catch (const std::exception& error) {
        result.status = support::ExitStatus::Inconclusive;
        result.remarks = {error.what()};
    }
    result.output = captured.get_tail();
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
}

}  // namespace davsim::suite
