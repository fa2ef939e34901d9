// Tests of race witnesses, suggested fixes, benign races, redundant synchronization and accepted findings.
#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

const diagnostics::Finding& get_first_race(const RunOutcome& outcome) {
    const auto& findings = outcome.report.findings;
    const auto iterator = std::ranges::find(findings, "race", &diagnostics::Finding::kind);
    REQUIRE(iterator != findings.end());
    return *iterator;
}

std::string get_printed_y(const RunOutcome& outcome) {
    const size_t begin = outcome.output.find("y:");
    REQUIRE(begin != std::string::npos);
    return outcome.output.substr(begin, outcome.output.find('\n', begin) - begin);
}

}  // namespace

TEST_CASE("proof: a race's witness is reproducible, and its suggested fix removes the race") {
    struct RaceExample {
        std::string body;  ///< An empty line marks where `fix_statement` is inserted.
        const char* expected_event;
        const char* fix_statement;
        const char* expected_witness_output;
        int block_count = 1;
    };
    const RaceExample example = GENERATE(values<RaceExample>({
        {"Duplicate(a, 5.F, 8); Sync<HardEvent::V_MTE2>(); DataCopy(a, x, 8);\n\n"
         "Adds(b, a, 1.F, 8); Sync<HardEvent::V_MTE3>(); DataCopy(y, b, 8);",
         "MTE2_V", "Sync<HardEvent::MTE2_V>();", "y: 6 6 6"},
        {"DataCopy(a, x, 8); Sync<HardEvent::MTE2_S>(); DataCopy(y, a, 8);\n\npa[0] = 9;", "MTE3_S",
         "Sync<HardEvent::MTE3_S>();", "y: 9 1 2"},
        {"DataCopy(a, x, 8);\n\nDataCopy(a, x[8], 8); Sync<HardEvent::MTE2_MTE3>(); DataCopy(y, a, 8);", "PipeBarrier",
         "PipeBarrier<PIPE_MTE2>();", "y: 0 1 2"},
        {"DataCopy(a, x[8 + 8 * block_idx], 8); PipeBarrier<PIPE_ALL>(); if (block_idx == 0) DataCopy(y[64], a, 8);\n\n"
         "if (block_idx == 1) { DataCopy(b, y[64], 8); Sync<HardEvent::MTE2_MTE3>(); DataCopy(y, b, 8); }",
         "SyncAll", "SyncAll();", "y: 0 0 0", 2},
    }));
    const RunOutcome faulty = run_kernel(example.body, {}, example.block_count);
    INFO(faulty.output);
    const diagnostics::Finding& race = get_first_race(faulty);
    REQUIRE(race.witness);
    REQUIRE(race.fix);
    CHECK(race.fix->event == example.expected_event);
    CHECK(race.fix->message.to_string().find("body.h:1 and before") != std::string::npos);
    CHECK(race.fix->message.to_string().ends_with("body.h:3"));
    CHECK(race.witness->differing_byte_count > 0);

    const RunOutcome replayed = run_kernel(example.body, {"--schedule=" + race.witness->schedule}, example.block_count);
    CHECK(get_printed_y(replayed).starts_with(example.expected_witness_output));

    std::string fixed_body = example.body;
    fixed_body.insert(fixed_body.find("\n\n"), example.fix_statement);
    const RunOutcome fixed = run_kernel(fixed_body, {}, example.block_count);
    CHECK(fixed.status == 0);
    // After the reruns, memory is restored to the results of program order.
    CHECK(get_printed_y(fixed) == get_printed_y(faulty));
    const auto added_cycles = static_cast<int64_t>(fixed.report.launches[0].cycles - faulty.report.launches[0].cycles);
    CHECK(std::abs(added_cycles - race.fix->cycles) < 40);
}

TEST_CASE("proof: two lines that race in both directions across loop iterations get both flags") {
    const char* const body = "for (int i = 0; i < 4; ++i) { DataCopy(a, x[8 * i], 8); Abs(b, a, 8); }";
    const RunOutcome outcome = run_kernel(body);
    const diagnostics::Finding& race = get_first_race(outcome);
    REQUIRE(race.fix);
    CHECK(race.fix->event == "MTE2_V");
    CHECK(race.fix->message.to_string().find("V_MTE2") != std::string::npos);
    // The racing bytes reach no output, so there is no witness.
    CHECK_FALSE(race.witness);
    CHECK(outcome.has_finding("race.raw", {"note.no-witness"}));
    CHECK(outcome.status == 1);

    const RunOutcome unproven = run_kernel(body, {"--no-proof"});
    CHECK(unproven.status == 1);
    CHECK_FALSE(get_first_race(unproven).fix);
}

TEST_CASE("proof: a race that writes equal bytes is a warning, and any other race is an error") {
    const auto [body, block_count] = GENERATE(table<std::string, int>({
        {"for (float v : {0.F, SECOND}) { Duplicate(a, v, 8); Sync<HardEvent::V_MTE3>(); DataCopy(y, a, 8);"
         "PipeBarrier<PIPE_MTE3>(); }",
         1},
        {"Duplicate(a, block_idx == 2 ? 3 + SECOND : 3.F, 8); Sync<HardEvent::V_MTE3>(); DataCopy(y, a, 8);"
         "Sync<HardEvent::MTE3_MTE2>(); DataCopy(b, y, 8);",
         3},
    }));
    const RunOutcome equal_values = run_kernel(body, {"-DSECOND=0.F"}, block_count);
    INFO(equal_values.output);
    CHECK(equal_values.status == 0);
    CHECK(equal_values.get_warning_kinds() == FindingKinds{"race"});
    CHECK(run_kernel(body, {"-DSECOND=1.F"}, block_count).get_error_kinds() == FindingKinds{"race"});
}

TEST_CASE("proof: a write of equal bytes does not hide a read of the old ones") {
    const RunOutcome outcome = run_kernel(
        "Duplicate(a, 3.F, 8); if (block_idx == 0) DataCopy(b, y, 8); PipeBarrier<PIPE_ALL>(); DataCopy(y, a, 8);", {},
        2);
    CHECK(outcome.get_error_kinds() == FindingKinds{"race"});
}

TEST_CASE("proof: redundant synchronization is listed, but only one of two mutually redundant calls") {
    const RunOutcome outcome = run_kernel(
        "DataCopy(a, x, 8);\nSync<HardEvent::MTE2_V>();\nPipeBarrier<PIPE_ALL>();\nAbs(b, a, 8);\n"
        "Sync<HardEvent::V_MTE3>();\nPipeBarrier<PIPE_MTE3>();\nDataCopy(y, b, 8); PipeBarrier<PIPE_V>();",
        {"--needless-sync"});
    INFO(outcome.output);
    REQUIRE(outcome.report.sync_analyses);
    std::vector<std::pair<std::string, bool>> actual;
    for (const diagnostics::SyncAnalysis& verdict : *outcome.report.sync_analyses)
        actual.emplace_back(verdict.description, verdict.is_redundant);
    CHECK(actual == decltype(actual){{"flag MTE2_V", true},
                                     {"PipeBarrier<PIPE_ALL>", false},
                                     {"flag V_MTE3", false},
                                     {"PipeBarrier<PIPE_MTE3>", true}});
    CHECK(outcome.output_contains("holds for the inputs tried"));
    CHECK(outcome.status == 0);
    CHECK(get_printed_y(outcome).starts_with("y: 0 1 2"));
}

TEST_CASE("proof: a case accepts a finding by its kind and line, with a reason") {
    const TemporaryDirectory temporary_directory;
    const std::string program = get_source_path("kernels/programs/add.asc");
    const std::string source = support::read_file(program);
    const auto line = 1 + std::count(source.begin(), source.begin() + source.find("DataCopy(zGm"), '\n');
    const auto run_with_accept_list = [&](const std::string& entry) {
        return run_with_report(
            {temporary_directory.create_file("case.json", fmt::format(R"({{"program": "{}", "strict": true,
            "defines": {{"FORGET_V_MTE3": 1}}, "accept": [{{{}}}]}})",
                                                                      program, entry))});
    };
    const RunOutcome accepted =
        run_with_accept_list(fmt::format(R"("kind": "race", "at": "add.asc:{}", "reason": "a demo")", line));
    INFO(accepted.output);
    CHECK(accepted.status == 0);
    CHECK(get_first_race(accepted).suppression_reason == "a demo");

    const RunOutcome unmatched = run_with_accept_list(R"("kind": "race", "at": "add.asc:1", "reason": "a demo")");
    CHECK(unmatched.status == 1);
    CHECK(unmatched.output_contains("add.asc:1 did not occur"));
    CHECK(run_with_accept_list(R"("kind": "race", "at": "add.asc:1", "reason": " ")").status == 2);
    CHECK(run_with_accept_list(R"("kind": "race", "at": "add.asc", "reason": "a demo")").status == 2);
    CHECK(run_with_accept_list(R"("kind": "deadlock", "at": "add.asc:1", "reason": "a demo")").status == 2);
}

TEST_CASE("proof: a case accepts uninitialized bytes that reach an output") {
    const TemporaryDirectory temporary_directory;
    temporary_directory.create_file("leak.cpp", R"(using namespace AscendC;
__global__ void leak(__gm__ float* y) {
    GlobalTensor<float> to;
    to.SetGlobalBuffer(y);
    DataCopy(to, LocalTensor<float>(TPosition::VECIN, 0, 64), 64);
})");
    const auto run_with_accept_list = [&](const std::string& entries) {
        return run_with_report({temporary_directory.create_file("case.json", R"({"kernel": "leak.cpp", "entry": "leak",
            "args": [{"name": "y", "dtype": "float32", "shape": [64], "output": true}], "accept": [)" +
                                                                                 entries + "]}")});
    };
    CHECK(run_with_accept_list("").get_error_kinds() == FindingKinds{"uninitialised"});
    const RunOutcome accepted =
        run_with_accept_list(R"({"kind": "uninitialised", "at": "leak.cpp:5", "reason": "padding"})");
    CHECK(accepted.status == 0);
    CHECK(accepted.report.findings.at(0).suppression_reason == "padding");
}
