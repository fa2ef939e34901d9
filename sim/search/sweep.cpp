#include "sim/search/sweep.h"

#include <climits>
#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/suite/fingerprint.h"
#include "sim/support/process_pool.h"

namespace davsim::search {
namespace {

std::set<std::string> collect_fault_kinds(const diagnostics::Report& report) {
    std::set<std::string> kinds;
    for (const suite::Fingerprint& fault : suite::list_faults(report)) kinds.insert(fault.kind);
    return kinds;
}

}  // namespace

support::ExitStatus SweepStatistics::get_status_without_failure() const {
    if (run_count == rejected_count)
        throw support::BadInput("no kernel ran: the constraints or the tiling reject every input that was tried");
    if (run_count == launchless_count) throw support::BadInput("no kernel ran: the program launched none");
    return unsupported_count > 0 ? support::ExitStatus::Inconclusive : support::ExitStatus::Pass;
}

Sweep::Sweep(session::Session& session, const session::CaseDocument& document, session::RunOptions options,
             SweepBudget budget)
    : session_(session),
      overrides_(document.overrides),
      options_(std::move(options)),
      budget_(budget),
      space_(document.json),
      settings_(session::parse_common_settings(overrides_)),
      seed_(settings_.options.seed.value_or(0)),
      search_(space_, seed_, session.load_platform(settings_.soc.value_or(session::kDefaultSoc)).vector_core_count,
              [this](const SweepPoint& point) { return run_point(point); }) {}

double Sweep::get_elapsed_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time_).count();
}

ShrunkFailure Sweep::shrink_failure(const SweepPoint& point) {
    budget_ = {INT_MAX, budget_.max_seconds + get_elapsed_seconds()};
    SweepPoint smallest_point = search_.shrink_failure(point);
    const support::JsonValue failing_case = space_.make_case(smallest_point, seed_);
    diagnostics::Report report = run_without_output(session::parse_case({failing_case, overrides_}), options_);
    support::Json reproducer = failing_case.get_json();
    reproducer["expect"]["findings"] = collect_fault_kinds(report);
    return {std::move(smallest_point), std::move(report), {{reproducer, failing_case.get_file()}, overrides_}};
}

std::optional<ProbeResult> Sweep::run_point(const SweepPoint& point) {
    if (statistics_.run_count >= budget_.max_run_count ||
        (statistics_.run_count > 0 && get_elapsed_seconds() > budget_.max_seconds))
        return std::nullopt;
    session::RunOptions options = options_;
    options.find_witnesses = false;
    try {
        const session::Case test_case = session::parse_case({space_.make_case(point, seed_), overrides_});
        return record_run(test_case, run_without_output(test_case, options));
    } catch (const support::BadInput& error) {
        throw support::BadInput(std::format("at {}: {}", space_.format_point(point), error.what()));
    }
}

diagnostics::Report Sweep::run_without_output(const session::Case& test_case, const session::RunOptions& options) {
    const support::CapturedOutput discarded_output;
    return session::unwrap_report(session_.run_case(test_case, options));
}

ProbeResult Sweep::record_run(const session::Case& test_case, const diagnostics::Report& report) {
    if (report.get_exit_status() == support::ExitStatus::BadInput) throw support::BadInput(report.input_error.value());
    ++statistics_.run_count;
    ProbeResult probe;
    if (report.is_rejected) {
        if (statistics_.rejected_count++ == 0) statistics_.first_rejection = report.findings.back().message;
        return probe;
    }
    probe.error_kinds = collect_fault_kinds(report);
    statistics_.launchless_count += session::is_program_without_launch(test_case, report) ? 1 : 0;
    statistics_.uncompared_count += session::lacks_comparison(test_case, report) ? 1 : 0;
    if (report.tiling) ++statistics_.run_counts_by_key[probe.path_signature[0] = report.tiling->key];
    if (report.unsupported && statistics_.unsupported_count++ == 0)
        statistics_.first_unsupported_feature = *report.unsupported;
    for (const diagnostics::LaunchSummary& launch : report.launches)
        probe.path_signature = {probe.path_signature[0], probe.path_signature[1] + launch.block_count,
                                probe.path_signature[2] + launch.instruction_count};
    return probe;
}

}  // namespace davsim::search
