// The harnesses of the .asc tests must fail when a check is false and when nothing was checked.
#include <format>

#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {

TEST_CASE("named checks: a program fails unless it ran a check and all its checks passed") {
    const auto run_checks = [](std::string_view statements) {
        return run_program(std::format(R"(#include "{}"
            int main() {{ {} return finish_checks(); }})",
                                       get_source_path("tests/isa/kernels/harness.h").string(), statements));
    };
    check_program_results(run_checks("CHECK(1 < 2); CHECK_EACH(3, i < 3);"));
    CHECK(run_checks("").report.exit_code == 1);
    CHECK(run_checks("CHECK(1 < 2); return 0;").status == 1);

    const RunOutcome outcome =
        run_checks("CHECK_EACH(0, i == i); CHECK_EACH(4, i < 3); for (int n : {1, 2}) CHECK(n < 2);");
    INFO(outcome.output);
    CHECK(outcome.report.exit_code == 1);
    CHECK(outcome.output_contains("check failed (1 of 1 runs failed): program.asc:2: i == i\n"));
    CHECK(outcome.output_contains("i < 3 is false for i = 3\n"));
    CHECK(outcome.output_contains("check failed (1 of 2 runs failed): program.asc:2: n < 2\n"));
}

}  // namespace davsim::test
