#include "sim/analysis/race_triage.h"

#include "sim/analysis/launch_rerunner.h"
#include "sim/analysis/polling.h"
#include "sim/analysis/reversing_schedules.h"
#include "sim/checkers/checks.h"
#include "sim/checkers/race.h"

namespace davsim::analysis {
namespace {

bool is_between_instructions(const diagnostics::Finding& finding) {
    return finding.is_error && checkers::find_race(finding) != nullptr &&
           !checkers::find_race(finding)->first.is_within_instruction();
}

void downgrade_race(diagnostics::Finding& finding, diagnostics::Message remark) {
    finding.is_error = false;
    finding.remarks.push_back(std::move(remark));
}

void downgrade_benign_races(LaunchRerunner& runner, SimulationResult& simulation) {
    std::vector<diagnostics::Finding>& findings = simulation.result.findings;
    const machine::Launch launch = runner.get_launch();
    const std::vector<machine::Allocation*> written_allocations = launch.memory->get_written_allocations();
    runner.roll_back_memory();
    checkers::FindingLog log(launch.block_count);
    checkers::HappensBefore happens_before(launch);
    const auto checker = checkers::create_benign_race_checker(happens_before, written_allocations, log);
    const machine::ExecutionResult execution =
        runner.run_with_observers(launch, std::array<machine::Observer*, 2>{&happens_before, checker.get()});
    // An interrupted re-run has not checked every pair, so the races remain errors.
    if (runner.is_past_deadline() || execution.is_complete != simulation.execution.is_complete) return;
    std::vector<diagnostics::Finding> value_findings = log.take_findings();

    for (diagnostics::Finding& finding : findings) {
        if (!is_between_instructions(finding) || find_matching_finding(value_findings, finding) != nullptr) continue;
        // The checker reports a warning for a pair whose bytes are equal. A pair that it never saw remains an error.
        diagnostics::Finding warning = finding;
        warning.is_error = false;
        if (find_matching_finding(value_findings, warning) != nullptr)
            downgrade_race(finding, make_message<note::kEqualBytes>());
    }
    // A benign write can hide a harmful pair from the first checker, which tracks only the latest write.
    if (std::ranges::any_of(findings, is_between_instructions)) return;
    for (diagnostics::Finding& finding : value_findings) {
        if (finding.is_error) findings.push_back(std::move(finding));
    }
}

bool is_thread_store_race(const diagnostics::Finding& finding) {
    if (!finding.is_error || checkers::find_race(finding) == nullptr) return false;
    const checkers::Conflict& conflict = checkers::find_race(finding)->first;
    return conflict.is_between_threads() && conflict.earlier.mode == AccessMode::Write &&
           conflict.later.mode == AccessMode::Write;
}

/// The values that threads store are not logged, so the threads are run in both orders and the outputs are compared.
void downgrade_benign_thread_races(LaunchRerunner& runner, std::vector<diagnostics::Finding>& findings) {
    machine::Launch variant = runner.get_launch();
    const auto completes_under = [&](const machine::Schedule& schedule) {
        variant.schedule = schedule;
        return runner.run_with_observers(variant, {}).is_complete;
    };
    if (!completes_under({})) return;
    const Outputs outputs = runner.capture_outputs();
    const auto preserves_outputs = [&](const machine::Schedule& schedule) {
        return completes_under(schedule) && runner.compare_outputs(outputs).byte_count == 0;
    };
    for (diagnostics::Finding& finding : findings) {
        if (is_thread_store_race(finding) &&
            std::ranges::all_of(make_reversing_schedules(*checkers::find_race(finding)), preserves_outputs))
            downgrade_race(finding, make_message<note::kEqualOutputs>());
    }
}

}  // namespace

SimulationResult simulate_and_triage(machine::Launch& launch, uint32_t thread_count) {
    SimulationResult simulation = simulate_launch(launch, thread_count);
    const auto has_finding = [&](auto predicate) { return std::ranges::any_of(simulation.result.findings, predicate); };
    if (simulation.execution.is_cut_short) return simulation;

    resolve_polling_loops(launch, thread_count, simulation);
    if (has_finding(is_between_instructions) || has_finding(is_thread_store_race)) {
        LaunchRerunner runner(launch, thread_count, simulation);
        if (has_finding(is_between_instructions)) downgrade_benign_races(runner, simulation);
        if (has_finding(is_thread_store_race)) downgrade_benign_thread_races(runner, simulation.result.findings);
    }
    return simulation;
}

}  // namespace davsim::analysis
