#include "sim/session/session.h"

#include <fmt/core.h>

#include "sim/analysis/suppression.h"
#include "sim/compiler/compilation_database.h"
#include "sim/operator/registry.h"
#include "sim/runtime/soc_finding.h"
#include "sim/support/errors.h"

namespace davsim::session {
namespace {

/// Adjusts `options` for gdb: no optimization, one thread, no re-runs and the maximum timeout.
void apply_debugger_settings(runtime::Options& options) {
    options.compiler_flags.insert(options.compiler_flags.end(), {"-O0", "-g", "-fstandalone-debug"});
    options.thread_count = 1;
    options.find_witnesses = false;
    options.timeout_seconds = runtime::Options::kMaxTimeoutSeconds;
}

diagnostics::Report dispatch_target(const Case& test_case, const platform::Platform& platform,
                                    const runtime::Options& options) {
    if (const auto* program = std::get_if<runtime::ProgramCase>(&test_case.target)) {
        if (options.output_directory)
            throw support::BadInput("--output is for operators and kernels; a program saves its own results");
        return runtime::run_program(*program, platform, options);
    }
    if (const auto* kernel = std::get_if<runtime::KernelCase>(&test_case.target))
        return runtime::run_kernel_case(*kernel, platform, options);
    return operators::run_operator_case(std::get<operators::OperatorCase>(test_case.target), platform, options);
}

/// Adds a note if `schedule` names a block or launch that this run lacks. Otherwise a witness found with other inputs
/// would appear to have been tested.
void add_stale_witness_note(const machine::Schedule& schedule, diagnostics::Report& report) {
    const std::vector<diagnostics::LaunchSummary>& launches = report.launches;
    if (!schedule.has_target() || (schedule.target_launch < launches.size() &&
                                   schedule.target_block < launches[schedule.target_launch].block_count))
        return;
    report.notes.push_back(fmt::format("the schedule {} changed nothing, as this run has no block {} in a launch {}",
                                       schedule.to_string(), schedule.target_block, schedule.target_launch));
}

}  // namespace

std::expected<diagnostics::Report, Error> Session::run_case(const Case& test_case, const RunOptions& options) {
    try {
        return run_target(test_case, options);
    } catch (const support::BadInput& error) {
        return std::unexpected(Error{Error::Kind::BadInput, error.what()});
    } catch (const std::exception& error) {
        return std::unexpected(Error{Error::Kind::Internal, error.what()});
    }
}

void Session::set_compilation_database(const fs::path& file) {
    compilation_database_ = compiler::prepare_compilation_database(file);
}

platform::Platform Session::load_platform(const std::string& soc) {
    if (platform::is_platform_path(soc)) return platform::load_platform(soc);
    if (!platforms_by_name_.contains(soc)) platforms_by_name_.emplace(soc, platform::load_platform(soc));
    return platforms_by_name_.at(soc);
}

diagnostics::Report Session::run_target(const Case& test_case, const RunOptions& run_options) {
    const CommonSettings& settings = test_case.settings;
    const machine::Schedule schedule = machine::Schedule::from_string(settings.options.schedule.value_or("issue"));
    platform::Platform platform = load_platform(settings.soc.value_or(kDefaultSoc));
    if (settings.core_count) platform.vector_core_count = *settings.core_count;
    if (settings.identity_soc) platform.identity = load_platform(*settings.identity_soc).identity;

    runtime::Options options{settings.options, run_options};
    options.compilation_database = compilation_database_;
    options.initialize_process = [&platform] { operators::set_host_platform(platform); };
    if (options.debug) apply_debugger_settings(options);

    diagnostics::Report report;
    try {
        report = dispatch_target(test_case, platform, options);
    } catch (const Unsupported& error) {
        report.unsupported = error.what();
    } catch (const compiler::UnavailableOnSoc& error) {
        report.findings.push_back(runtime::make_soc_finding(error));
    }
    analysis::report_unused_suppressions(options.suppressions, report);
    add_stale_witness_note(schedule, report);
    report.soc = platform.name;
    report.devkit = options.devkit.value_or("");
    report.calibrated = platform.timing.calibrated;
    report.strict = options.strict;
    if (is_program_without_launch(test_case, report))
        report.notes.emplace_back("the program launched no kernel, so nothing was checked");
    return report;
}

diagnostics::Report unwrap_report(std::expected<diagnostics::Report, Error> result) {
    if (result) return std::move(*result);
    if (result.error().kind == Error::Kind::BadInput) throw support::BadInput(result.error().message);
    throw std::runtime_error(result.error().message);
}

}  // namespace davsim::session
