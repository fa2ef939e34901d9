#include "sim/support/expression.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

RunOutcome run_kernel_sweep(const TemporaryDirectory& temporary_directory, const std::string& body,
                            const std::string& variables, const std::string& table_settings,
                            const std::string& run_count = "1000") {
    temporary_directory.create_file("kernel.cpp", "__global__ void kernel(__gm__ int* table, int n) {" + body + "}");
    const std::string file = temporary_directory.create_file(
        "sweep.json", R"({"kernel": "kernel.cpp", "entry": "kernel", )" + variables +
                          R"(, "args": [{"name": "table", "dtype": "int32", )" + table_settings +
                          R"(}, {"name": "n", "dtype": "int32", "value": "N"}]})");
    return test::run_davsim({"sweep", file, "--runs", run_count, "--save", temporary_directory.get_path("found.json")});
}

}  // namespace

TEST_CASE("sweep expressions follow C") {
    const support::VariableValues values = {{"N", 10}, {"B.total", 3}};
    CHECK(support::evaluate_expression("N - B.total - 1", values) == 6);
    CHECK(support::evaluate_expression("(N + 63) / 64 * 64", values) == 64);
    CHECK(support::evaluate_expression("N % 4 == 2 && !(N <= 9) || 0", values) == 1);
    CHECK(support::evaluate_expression("N / 0", values) == 0);
    for (const char* text : {"sum", "12", "N +", "(N", "N M", "N-max"})
        CHECK_FALSE(support::evaluate_expression(text, values));
}

TEST_CASE("sweep finds a fault at a multiple of 64 plus 1, shrinks it, and saves a reproducer") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome = run_kernel_sweep(temporary_directory, "assert(n < 200 || n % 64 != 1);",
                                                R"("sweep": {"N": [1, 100000]})", R"("shape": [1])");
    INFO(outcome.output);
    CHECK(outcome.status == 1);
    CHECK(outcome.output_contains("shrunk to N=257\n"));
    CHECK(test::run_davsim({"test", temporary_directory.get_path("found.json")}).status == 0);
    CHECK(run_with_report({temporary_directory.get_path("found.json")}).get_error_kinds() == FindingKinds{"crash"});
}

TEST_CASE("sweep bisects to the size at which the kernel changes its path") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome =
        run_kernel_sweep(temporary_directory, "if (n > 54321) AscendC::PipeBarrier<PIPE_ALL>(); assert(n != 54321);",
                         R"("sweep": {"N": [1, 100000]})", R"("shape": [1])");
    CHECK(outcome.output_contains("shrunk to N=54321\n"));
}

TEST_CASE("sweep respects constraints and sorted, unique inputs") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome = run_kernel_sweep(
        temporary_directory,
        "assert(n % 2 == 0); for (int i = 1; i < n; ++i) assert(table[i - 1] < table[i] && table[i] < 40);",
        R"("sweep": {"N": [1, 60], "M": [1, 40]}, "where": ["N % 2 == 0"])",
        R"("shape": ["N"], "range": [0, "M - 1"], "sorted": true, "unique": true)", "60");
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("60 runs"));
}

TEST_CASE("sweep shrinks segments") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome = run_kernel_sweep(
        temporary_directory, "for (int i = 0; i < n; ++i) assert(table[i + 1] - table[i] < 100);",
        R"("sweep": {"S": {"count": [3, 9], "length": [0, 700]}, "N": [3, 3]})", R"("values": "S.bounds")");
    CHECK((outcome.output_contains("S=[100,0,0] ") || outcome.output_contains("S=[0,100,0] ") ||
           outcome.output_contains("S=[0,0,100] ")));
}

TEST_CASE("sweep rejects an unused variable") {
    const RunOutcome outcome = run_kernel_sweep({}, "", R"("sweep": {"N": [1, 9], "M": [1, 9]})", R"("shape": [1])");
    CHECK(outcome.status == 2);
    CHECK(outcome.output_contains("'sweep.M': nothing in the case uses"));
}

TEST_CASE("sweep counts an operator's tiling keys and rejected inputs") {
    const RunOutcome outcome =
        test::run_davsim({"sweep", get_source_path("kernels/modulate"), "--input=x=T[2,L,8]", "--input=scale=T[2,D]",
                          "--input=shift=T[2,8]", "--range=T=float32", "--range=L=1:4", "--range=D=7:8",
                          "--range=C=1,2", "--cores=C", "--where=L != 2"});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("12 runs in"));
    CHECK(outcome.output_contains("6 refused by tiling"));
    CHECK(outcome.output_contains("tiling key 3: 6 runs"));
    CHECK(outcome.output_contains("scale and shift must be"));
}

TEST_CASE("sweep generates valid inputs with the operator's input.py") {
    const TemporaryDirectory temporary_directory;
    const std::string inputs = R"({"operator": ")" + get_source_path("kernels/embedding_bag").string() + R"(",
        "sweep": {"N": [1, 40]}, "attrs": {"mode": "sum"}, "inputs": {"weight": {"dtype": "float16", "shape": [3, 129]},
        "indices": {"dtype": "int32", "shape": ["N"]}, "offsets": {"dtype": "int32", "values": [0, 0, 0]}})";
    const auto get_sweep_status = [&](const std::string& json_suffix) {
        return test::run_davsim({"sweep", temporary_directory.create_file("sweep.json", inputs + json_suffix),
                                 "--runs=10", "--save", temporary_directory.get_path("found.json")})
            .status;
    };
    CHECK(get_sweep_status("}") == 0);
    CHECK(get_sweep_status(R"(, "make_inputs": "none", "golden": "none"})") == 1);
    CHECK(test::run_davsim({"test", temporary_directory.get_path("found.json")}).status == 0);
}
