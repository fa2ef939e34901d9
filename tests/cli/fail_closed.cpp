// Tests that an interrupted run never passes, and that output options never overwrite unrelated files.
#include <cmath>
#include <format>
#include <random>

#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

/// A kernel that runs for about 50 ms and then loads an uninitialized word of UB. Only reruns can determine whether
/// that word affects `y`, which it does if USES_WORD is 1.
constexpr std::string_view kSlowProgram = R"(#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void read_late(__gm__ int32_t* y, int32_t mask) {
    AscendC::TPipe pipe;
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, 64);
    for (int i = 0; i < 50000; ++i) AscendC::PipeBarrier<PIPE_ALL>();
    *y = (buffer.Get<int32_t>().GetValue(3) & mask) == 0 ? 7 : 8;
}
int main() {
    int32_t* y = nullptr;
    int32_t result = 0;
    aclrtMalloc(reinterpret_cast<void**>(&y), 32, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(y, 32, 0, 32);
    read_late<<<1, 0, nullptr>>>(y, -USES_WORD);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&result, 4, y, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("y is %d\n", result);
})";

}  // namespace

TEST_CASE("under any timeout, a faulty kernel never passes and re-runs never change the outputs") {
    const TemporaryDirectory temporary_directory;
    const std::string program = temporary_directory.create_file("slow.asc", kSlowProgram);
    const auto run_with_timeout = [&](bool is_faulty, double seconds) {
        return run_with_report(
            {program, std::format("-DUSES_WORD={:d}", is_faulty), std::format("--timeout={}", seconds)});
    };
    CHECK(run_with_timeout(true, 60).get_error_kinds() == FindingKinds{"uninitialised"});
    CHECK(run_with_timeout(false, 60).status == 0);

    std::mt19937 random(1);
    std::uniform_real_distribution<double> exponent(-7, 0);
    for (int i = 0; i < 16; ++i) {
        const double seconds = std::exp2(exponent(random));
        const RunOutcome faulty_outcome = run_with_timeout(true, seconds);
        const RunOutcome correct_outcome = run_with_timeout(false, seconds);
        INFO(seconds << " s\n" << faulty_outcome.output << correct_outcome.output);
        CHECK(faulty_outcome.status != 0);
        CHECK_FALSE(faulty_outcome.output_contains("y is 0"));
        CHECK((correct_outcome.output_contains("y is 7") ||
               (correct_outcome.status == 3 && correct_outcome.output_contains("--timeout"))));
        CHECK(correct_outcome.get_error_kinds().empty());
    }
}

TEST_CASE("an output option overwrites only a file of its own kind that the command does not read") {
    const TemporaryDirectory temporary_directory;
    const std::string source =
        temporary_directory.create_file("a.asc", "__global__ void k() {}\nint main() { k<<<1, 0, nullptr>>>(); }\n");
    const std::string case_file = temporary_directory.create_file("case.json", R"({"program": "a.asc"})");
    const std::string baseline = temporary_directory.get_path("baseline.json");
    REQUIRE(run_davsim({"test", case_file, "--report", baseline}).status == 0);
    const auto read_all_files = [&] {
        return support::read_file(source) + support::read_file(case_file) + support::read_file(baseline);
    };
    const std::string contents = read_all_files();

    for (const Arguments& command :
         std::vector<Arguments>{{"test", "--report", source, case_file},
                                {"test", case_file, "--junit", source},
                                {"test", temporary_directory.get_path(""), "--sarif", case_file},
                                {"test", case_file, "--baseline", baseline, "--report", baseline},
                                {"test", case_file, "--report", temporary_directory.get_path("new"), "--junit",
                                 temporary_directory.get_path("./new")},
                                {"run", case_file, "--report", case_file},
                                {"run", case_file, "--save", case_file},
                                {"run", case_file, "--report", baseline},
                                {"run", case_file, "--html", source},
                                {"run", case_file, "--trace", baseline},
                                {"sweep", case_file, "--save", source},
                                {"cc", source, "-o", source}}) {
        const RunOutcome outcome = run_davsim(command);
        INFO(outcome.output);
        CHECK(outcome.status == 2);
        CHECK(outcome.output_contains("would overwrite"));
        CHECK(read_all_files() == contents);
    }

    const std::string add_program = get_source_path("kernels/programs/add.asc");
    for (int i = 0; i < 2; ++i) {
        CHECK(run_davsim({"run", add_program, "--report", temporary_directory.get_path("r"), "--save",
                          temporary_directory.get_path("s"), "--html", temporary_directory.get_path("h"), "--trace",
                          temporary_directory.get_path("t")})
                  .status == 0);
        CHECK(run_davsim({"test", add_program, "--report", baseline, "--junit", temporary_directory.get_path("j"),
                          "--sarif", temporary_directory.get_path("f")})
                  .status == 0);
    }
}

TEST_CASE("a run that ends without a report removes the previous report") {
    const TemporaryDirectory temporary_directory;
    const Arguments command = {"run", temporary_directory.create_file("a.asc", "int main() {}\n"), "--report",
                               temporary_directory.get_path("report.json")};
    REQUIRE(run_davsim(command).status == 0);
    temporary_directory.create_file("a.asc", "int main() { return undeclared; }\n");
    CHECK(run_davsim(command).status == 2);
    CHECK_FALSE(fs::exists(temporary_directory.get_path("report.json")));
}

TEST_CASE("a crash is reported when the parent process ignores SIGCHLD") {
    const TemporaryDirectory temporary_directory;
    const std::string program =
        temporary_directory.create_file("a.asc", "#include <csignal>\nint main() { raise(SIGSEGV); }\n");
    const support::ProcessResult result =
        support::run_command({"env", "--ignore-signal=CHLD", kDavsimPath, "run", program});
    CHECK(result.status == 1);
    CHECK(result.output.contains("[crash]"));
}

TEST_CASE("JUnit has no character that XML forbids") {
    const TemporaryDirectory temporary_directory;
    const std::string program =
        temporary_directory.create_file("a.asc", "#include <cstdio>\nint main() { puts(\"a\\uFFFFb\"); }\n");
    run_davsim({"test", program, "--junit", temporary_directory.get_path("junit.xml")});
    CHECK(support::read_file(temporary_directory.get_path("junit.xml")).contains("a\uFFFDb"));
}

}  // namespace davsim::test
