#include "sim/analysis/witness_search.h"

#include "sim/analysis/fix.h"
#include "sim/analysis/reversing_schedules.h"
#include "sim/checkers/race.h"

namespace davsim::analysis {
namespace {

/// A few seconds of simulation. The first `kMinRunCount` re-runs are allowed regardless of the launch's size.
constexpr uint64_t kBudgetCycles = 200'000'000;
constexpr uint32_t kMinRunCount = 3;
constexpr uint32_t kMaxRunCount = 160;

std::vector<machine::Schedule> list_candidate_schedules(const checkers::Race& race, bool is_only_race) {
    std::vector<machine::Schedule> schedules = make_reversing_schedules(race);
    // Random schedules reorder all instructions, so with several races a difference could not be attributed to one of
    // them.
    constexpr uint64_t kRandomScheduleCount = 4;
    if (is_only_race && !race.first.is_within_instruction()) {
        for (uint64_t seed = 1; seed <= kRandomScheduleCount; ++seed)
            schedules.push_back(machine::Schedule::make_random(seed));
    }
    return schedules;
}

std::optional<diagnostics::Witness> make_witness(const SimulationResult& run, const OutputDifference& difference,
                                                 const machine::Schedule& schedule) {
    if (!run.execution.is_complete) {
        const auto& findings = run.result.findings;
        const auto fatal_finding = std::ranges::find_if(findings, [](const diagnostics::Finding& finding) {
            return finding.kind == finding_kind::kCrash || finding.kind == finding_kind::kDeadlock;
        });
        if (fatal_finding == findings.end()) return std::nullopt;
        return diagnostics::Witness{
            schedule.to_string(), difference.byte_count,
            make_message<note::kWitnessFault>({{"kind", fatal_finding->kind}, {"finding", fatal_finding->message}})};
    }
    if (difference.byte_count == 0) return std::nullopt;
    return diagnostics::Witness{
        schedule.to_string(), difference.byte_count,
        make_message<note::kWitnessOutput>(
            {{"count", difference.byte_count}, {"offset", difference.offset}, {"tensor", difference.allocation}})};
}

}  // namespace

void WitnessSearch::add_witnesses_and_fixes(const machine::Launch& launch, uint32_t launch_index, uint32_t thread_count,
                                            SimulationResult& simulation) {
    const auto is_race = [](const diagnostics::Finding& finding) {
        return finding.is_error && checkers::find_race(finding) != nullptr;
    };
    std::vector<diagnostics::Finding*> races;
    for (diagnostics::Finding& finding : simulation.result.findings) {
        if (is_race(finding) && find_matching_finding(processed_races_, finding) == nullptr) races.push_back(&finding);
    }
    if (races.empty()) return;

    LaunchRerunner runner(launch, thread_count, simulation);
    machine::Launch baseline_launch = runner.get_launch();
    baseline_launch.schedule = {};
    // Witnesses are relative to program order, regardless of the schedule that the user selected.
    const SimulationResult reference =
        launch.schedule.kind == machine::Schedule::kIssue ? simulation : runner.run_variant(baseline_launch);
    const Outputs outputs = runner.capture_outputs();
    const bool is_only_race = std::ranges::count_if(reference.result.findings, is_race) == 1;

    bool is_budget_exhausted = false;
    const RerunCallback rerun = [&](const machine::Launch& variant) -> std::optional<SimulationResult> {
        is_budget_exhausted = run_count_ >= kMaxRunCount ||
                              (run_count_ >= kMinRunCount && spent_cycles_ >= kBudgetCycles) ||
                              runner.is_past_deadline() || reference.execution.is_cut_short;
        if (is_budget_exhausted) return std::nullopt;
        ++run_count_;
        spent_cycles_ += runner.get_cost();
        SimulationResult run = runner.run_variant(variant);
        is_budget_exhausted = run.execution.is_cut_short && runner.is_past_deadline();
        return run;
    };
    for (diagnostics::Finding* finding : races) {
        processed_races_.push_back(*finding);
        const diagnostics::Finding* const reference_finding =
            find_matching_finding(reference.result.findings, *finding);
        if (reference_finding == nullptr) continue;
        finding->fix = find_fix(*reference_finding, baseline_launch, reference, rerun);
        std::vector<std::string> tried_schedules;
        for (machine::Schedule& schedule :
             list_candidate_schedules(*checkers::find_race(*reference_finding), is_only_race)) {
            schedule.target_launch = launch_index;
            if (std::ranges::count(tried_schedules, schedule.to_string()) > 0) continue;
            machine::Launch variant = baseline_launch;
            variant.schedule = schedule;
            const auto run = rerun(variant);
            if (!run) break;
            tried_schedules.push_back(schedule.to_string());
            finding->witness = make_witness(*run, runner.compare_outputs(outputs), schedule);
            if (finding->witness) break;
        }
        if (finding->witness) continue;
        finding->remarks.emplace_back(is_budget_exhausted ? make_message<note::kWitnessBudget>()
                                                          : make_message<note::kNoWitness>());
    }
}

}  // namespace davsim::analysis
