// Mutation test that removes each flag pair, barrier and queue synchronization of the example kernels, one at a time.
// If a random schedule changes a mutant's output, the mutant must be reported, in at least 95% of cases with a witness.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/analysis/race_triage.h"
#include "sim/analysis/redundant_sync.h"
#include "sim/analysis/witness_search.h"
#include "sim/session/session.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;

namespace {

constexpr uint64_t kScheduleCount = 50;
constexpr std::string_view kMutantNotePrefix = "mutant ";

/// Returns whether any of `schedule_count` random schedules fails to complete or changes `outputs`. No checker is
/// attached.
bool has_diverging_schedule(analysis::LaunchRerunner& replay, machine::Launch launch, const analysis::Outputs& outputs,
                            uint64_t schedule_count) {
    for (uint64_t seed = 100; seed < 100 + schedule_count; ++seed) {
        launch.schedule = machine::Schedule::make_random(seed);
        if (!replay.run_with_observers(launch, {}).is_complete || replay.compare_outputs(outputs).byte_count > 0)
            return true;
    }
    return false;
}

/// Runs in the kernel's process, and adds one note per mutant to `partial_report`.
void run_sync_mutants(const machine::Launch& launch, diagnostics::Report& partial_report) {
    launch.memory->roll_back();
    analysis::LaunchRerunner replay(launch, 1, analysis::simulate_launch(launch, 1));
    const analysis::Outputs outputs = replay.capture_outputs();
    // The order of atomic additions can change the output of a correct kernel, so such kernels are not mutated.
    const bool is_deterministic = !has_diverging_schedule(replay, replay.get_launch(), outputs, 5);
    for (const analysis::SyncPoint& point : is_deterministic
                                                ? analysis::collect_sync_inventory(replay, replay.get_launch()).points
                                                : std::vector<analysis::SyncPoint>{}) {
        machine::Launch mutant = replay.get_launch();
        mutant.sync_patches = point.omission;
        std::string classification = "harmless";
        if (has_diverging_schedule(replay, mutant, outputs, kScheduleCount)) {
            replay.roll_back_memory();
            analysis::SimulationResult simulation = analysis::simulate_and_triage(mutant, 1);
            if (simulation.execution.is_complete)
                analysis::WitnessSearch().add_witnesses_and_fixes(mutant, 0, 1, simulation);
            const auto& findings = simulation.result.findings;
            classification = std::ranges::any_of(findings, &diagnostics::Finding::is_error) ? "reported" : "missed";
            if (std::ranges::any_of(findings,
                                    [](const diagnostics::Finding& finding) { return finding.witness.has_value(); }))
                classification = "witnessed";
        }
        const diagnostics::Frame& frame = point.sites.at(0).stack.at(0);
        partial_report.notes.push_back(fmt::format("{}{}: {} at {}:{}", kMutantNotePrefix, classification,
                                                   point.description, frame.file, frame.line));
    }
}

}  // namespace

TEST_CASE("mutation: every removed synchronization that changes the output of an example kernel is reported") {
    session::Session session;
    runtime::RunOptions options;
    options.after_launch = run_sync_mutants;
    options.thread_count = 1;
    std::map<std::string, int> mutant_counts;
    std::string details;
    for (const auto& entry : fs::recursive_directory_iterator(test::get_source_path("configs"))) {
        // These cases have a single tile, so they never reuse a buffer.
        const std::string name = entry.path().filename();
        if (!name.ends_with(".json") || name == "one_row.json" || name == "few_rows.json") continue;
        support::Json json = support::JsonValue::load_file(entry.path()).get_json();
        if (json.contains("expect") || json.contains("sweep")) continue;
        // With two cores, each core processes several tiles and each run is fast.
        if (json.contains("operator")) json["cores"] = 2;
        if (json.contains("operator")) json["golden"] = "none";
        json["timeout"] = 500;
        const diagnostics::Report report =
            session::unwrap_report(session.run_case(session::parse_case({{json, entry.path()}}), options));
        INFO(entry.path());
        CHECK(report.get_exit_status() == support::ExitStatus::Pass);
        for (const std::string& note : report.notes) {
            if (!note.starts_with(kMutantNotePrefix)) continue;
            const std::string classification =
                note.substr(kMutantNotePrefix.size(), note.find(':') - kMutantNotePrefix.size());
            ++mutant_counts[classification];
            if (classification == "missed" || classification == "reported")
                details += fmt::format("{} in {}\n", note, entry.path().string());
        }
    }
    INFO(details << mutant_counts["witnessed"] << " witnessed, " << mutant_counts["reported"] << " only reported, "
                 << mutant_counts["missed"] << " missed, " << mutant_counts["harmless"] << " harmless");
    CHECK(mutant_counts["missed"] == 0);
    CHECK(mutant_counts["witnessed"] >= 50);
    CHECK(mutant_counts["witnessed"] >= 19 * mutant_counts["reported"]);
}
