// davsim test: verdicts, result files, and comparison with git history.
#include <nlohmann/json.hpp>

#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/repository.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

/// Returns a kernel that always has a misaligned fill. `synchronization` is inserted between the copy-in and the
/// copy-out of one buffer.
std::string make_relay_kernel(const std::string& synchronization) {
    return R"(#include "kernel_operator.h"
using namespace AscendC;
__global__ void relay(__gm__ float* x, __gm__ float* y) {
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer(x);
    to.SetGlobalBuffer(y);
    LocalTensor<float> tile(TPosition::VECIN, 0, 64), spare(TPosition::VECIN, 256, 64);
    Duplicate(spare[1], 0.F, 8);
    DataCopy(tile, from, 64);
)" + synchronization +
           "\n    DataCopy(to, tile, 64);\n}\n";
}

constexpr const char* kFlagPair = "SetFlag<HardEvent::MTE2_MTE3>(0);\nWaitFlag<HardEvent::MTE2_MTE3>(0);";

std::string make_relay_case(const std::string& expect = "{}") {
    return R"({"kernel": "relay.cpp", "entry": "relay", "expect": )" + expect +
           R"(, "args": [{"name": "x", "dtype": "float32", "shape": [64]},
               {"name": "y", "dtype": "float32", "shape": [64], "output": true}]})";
}

struct RelayRepository : TemporaryRepository {
    RelayRepository() {
        create_file("case.json", make_relay_case());
        commit_kernel(make_relay_kernel(""));
    }
    void commit_kernel(const std::string& source) const {
        create_file("relay.cpp", source);
        commit_all();
    }
    RunOutcome run_test_command(Arguments options = {}) const {
        options.insert(options.begin(), {"test", get_path("case.json")});
        return test::run_davsim(options);
    }
};

}  // namespace

TEST_CASE("test --before passes an effective fix, and fails one that has no effect or adds a deadlock") {
    const RelayRepository repository;
    repository.create_file("relay.cpp", "\n\n" + make_relay_kernel(kFlagPair));
    const RunOutcome effective_fix = repository.run_test_command({"--before", "HEAD"});
    INFO(effective_fix.output);
    CHECK(effective_fix.status == 0);
    CHECK(effective_fix.output_contains("fixed: [race]"));
    CHECK(effective_fix.output_contains("still there: [misaligned]"));
    CHECK(effective_fix.output_contains("cycles: "));
    CHECK(repository.run_git({"status", "--short"}) == " M relay.cpp\n");

    repository.create_file("relay.cpp", make_relay_kernel("PipeBarrier<PIPE_V>();"));
    const RunOutcome ineffective_fix = repository.run_test_command({"--before", "HEAD"});
    CHECK(ineffective_fix.status == 1);
    CHECK(ineffective_fix.output_contains("still there: [race]"));
    CHECK(ineffective_fix.output_contains("nothing was fixed"));

    repository.create_file("relay.cpp", make_relay_kernel("WaitFlag<HardEvent::MTE2_MTE3>(0);"));
    const RunOutcome deadlocking_fix = repository.run_test_command({"--before", "HEAD"});
    CHECK(deadlocking_fix.status == 1);
    CHECK(deadlocking_fix.output_contains("new: [deadlock]"));
    CHECK_FALSE(deadlocking_fix.output_contains("stopped early"));

    repository.commit_kernel(make_relay_kernel(kFlagPair));
    CHECK(repository.run_test_command({"--before", "HEAD~1", "--after", "HEAD"}).status == 0);
    CHECK(repository.run_test_command({"--before", "HEAD", "--after", "HEAD~1"}).output_contains("new: [race]"));
    CHECK(repository.run_test_command({"--before", "no-such-revision"}).status == 2);

    repository.commit_kernel(make_relay_kernel("WaitFlag<HardEvent::MTE2_S>(0);"));
    repository.create_file("relay.cpp", make_relay_kernel(""));
    CHECK(repository.run_test_command({"--before", "HEAD"}).output_contains("the earlier run stopped early"));
}

TEST_CASE("expect.fixed detects the regression of one fix and ignores preexisting findings") {
    const RelayRepository repository;
    repository.commit_kernel(make_relay_kernel(kFlagPair));
    repository.create_file(
        "case.json", make_relay_case(R"({"fixed": {"since": "HEAD", "kind": "race", "at": "DataCopy(to, tile"}})"));
    CHECK(repository.run_test_command().status == 0);
    repository.create_file("relay.cpp", make_relay_kernel("\n\n"));
    CHECK(repository.run_test_command().output_contains("back again: [race]"));
    repository.create_file("case.json", make_relay_case(R"({"fixed": {"since": "HEAD", "kind": "misaligned"}})"));
    CHECK(repository.run_test_command().output_contains("'expect.fixed' checks nothing"));
}

TEST_CASE("with a baseline, only new findings fail") {
    const RelayRepository repository;
    repository.create_file("relay.cpp", make_relay_kernel(kFlagPair));
    CHECK(repository.run_test_command({"--report", repository.get_path("baseline")}).status == 1);
    repository.create_file("relay.cpp", "\n" + make_relay_kernel(kFlagPair));
    CHECK(repository.run_test_command({"--baseline", repository.get_path("baseline")}).status == 0);
    repository.create_file("relay.cpp", make_relay_kernel(""));
    const RunOutcome outcome = repository.run_test_command({"--baseline", repository.get_path("baseline")});
    CHECK(outcome.status == 1);
    CHECK(outcome.output_contains("new: [race]"));
}

TEST_CASE("a suite counts each kind of result, and its JUnit and SARIF files agree") {
    const TemporaryDirectory suite;
    suite.create_file("relay.cpp", make_relay_kernel(""));
    suite.create_file("cube.cpp", "__global__ void cube() { AscendC::SyncAll<false>(); }");
    suite.create_file("a reproduces.json", make_relay_case(R"({"findings": ["race", "misaligned"]})"));
    suite.create_file("b <slow>.json", make_relay_case(R"({"findings": ["race", "misaligned"], "max_cycles": 10})"));
    suite.create_file("c stale.json", make_relay_case(R"({"findings": ["race", "misaligned", "deadlock"]})"));
    suite.create_file("d broken.json", R"({"kernel": )");
    suite.create_file("e unsupported.json", R"({"kernel": "cube.cpp", "entry": "cube", "args": []})");
    suite.create_file("settings.json", R"({"editor": "ed"})");
    const TemporaryDirectory output_directory;
    const auto run_suite_command = [&](Arguments options) {
        options.insert(options.begin(), {"test", suite.get_path("")});
        return test::run_davsim(options);
    };

    const RunOutcome all_cases = run_suite_command(
        {"--junit", output_directory.get_path("junit"), "--sarif", output_directory.get_path("sarif")});
    CHECK(all_cases.status == 1);
    CHECK(all_cases.output_contains("1 passed, 2 failed, 1 unreadable, 1 unsupported"));
    CHECK(all_cases.output_contains("over the budget of 10"));
    CHECK(all_cases.output_contains("expected but not found: deadlock"));
    const std::string junit = support::read_file(output_directory.get_path("junit"));
    CHECK(junit.find(R"(tests="5" failures="2" errors="1" skipped="1")") != std::string::npos);
    CHECK(junit.find("<slow>") == std::string::npos);
    const auto results =
        nlohmann::json::parse(support::read_file(output_directory.get_path("sarif")))["runs"][0]["results"];
    REQUIRE(results.size() == 2);
    CHECK(results[1]["locations"][0]["physicalLocation"]["region"]["startLine"] == 11);

    CHECK(run_suite_command({"--shart", "1/5"}).output_contains("did you mean '--shard'?"));
    CHECK(test::run_davsim({"test", suite.create_file(".typo.json", make_relay_case(R"({"findings": ["rase"]})"))})
              .output_contains("did you mean 'race'?"));
    CHECK(
        run_suite_command({suite.get_path("a reproduces.json"), "--filter", "reproduces"}).output_contains("1 passed"));
    CHECK(run_suite_command({"--shard", "1/5"}).status == 0);
    CHECK(run_suite_command({"--shard", "4/5"}).status == 2);
    CHECK(run_suite_command({"--filter", "unsupported"}).status == 3);
    CHECK(run_suite_command({"--filter", "reproduces", "--max-elements", "127"}).output_contains("found no case"));
    CHECK(run_suite_command({"--filter", "reproduces", "--soc", "all"}).output_contains("3 passed"));
}

TEST_CASE("run saves its arguments as a case") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome first =
        run_with_report({get_source_path("kernels/programs/add.asc"), "-DFORGET_V_MTE3", "--soc=960DT",
                         "--seed=18446744073709551615", "--save", temporary_directory.get_path("saved.json")});
    CHECK(first.report_text == run_with_report({temporary_directory.get_path("saved.json")}).report_text);
}

TEST_CASE("run saves an operator's inputs, overrides and reference") {
    const TemporaryDirectory temporary_directory;
    const std::string golden =
        temporary_directory.create_file("wrong.py", "def wrong(x, scale, shift):\n    return x\n");
    const RunOutcome first = run_with_report(
        {get_source_path("kernels/modulate"), "--input=x=float32[2,9,8]", "--input=scale=float32[2,8]",
         "--input=shift=float32[2,8]", "--tiling=tileRows=2", "--blocks=3", "--seed=5", "--golden",
         fs::relative(golden).string() + ":wrong", "--save", temporary_directory.get_path("cases/saved.json")});
    CHECK(first.get_error_kinds() == FindingKinds{"mismatch"});
    CHECK(first.report_text == run_with_report({temporary_directory.get_path("cases/saved.json")}).report_text);
    CHECK(support::read_file(temporary_directory.get_path("cases/saved.json")).find(R"("../wrong.py:wrong")") !=
          std::string::npos);
}
