// One test for each rule of the timing model. Each test compares launches that differ only in that rule.
#include <map>

#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

/// Returns the launch of tests/cli/kernels/timing.asc for which the program prints `name`.
const diagnostics::LaunchSummary& get_timing_launch(const std::string& name) {
    static const std::map<std::string, diagnostics::LaunchSummary> launches_by_name = [] {
        const RunOutcome outcome =
            run_with_report({get_source_path("tests/cli/kernels/timing.asc"), "--soc", "Ascend950PR_9589"});
        INFO(outcome.output);
        REQUIRE(outcome.status == 0);
        std::map<std::string, diagnostics::LaunchSummary> result;
        size_t offset = 0;
        for (const diagnostics::LaunchSummary& summary : outcome.report.launches) {
            offset = outcome.output.find('[', offset) + 1;
            result[outcome.output.substr(offset, outcome.output.find(']', offset) - offset)] = summary;
        }
        return result;
    }();
    return launches_by_name.at(name);
}

double get_launch_cycles(const std::string& name) { return static_cast<double>(get_timing_launch(name).cycles); }
double get_busy_cycles(const std::string& name, Pipe pipe) {
    return static_cast<double>(get_timing_launch(name).busy_cycles[pipe]);
}
Approx approximate_within_10_percent(double value) { return Approx(value).epsilon(0.1); }

constexpr double kIterationCount = 512;
constexpr double kMiB = 1 << 20;
constexpr double kCyclesPerNs = 1.65;

}  // namespace

TEST_CASE("timing: a vector function follows the rates and latencies of the platform", "[timing]") {
    SECTION("independent additions issue two a cycle, and dependent ones wait three cycles") {
        CHECK(get_busy_cycles("independent adds", Pipe::V) == approximate_within_10_percent(kIterationCount * 8 / 2));
        CHECK(get_busy_cycles("dependent adds", Pipe::V) == approximate_within_10_percent(kIterationCount * 8 * 3));
    }
    SECTION("Exp takes four cycles on each of two units") {
        CHECK(get_busy_cycles("exponentials", Pipe::V) == approximate_within_10_percent(kIterationCount * 8 * 4 / 2));
    }
    SECTION("a reduction has one unit") {
        CHECK(get_busy_cycles("reductions", Pipe::V) == approximate_within_10_percent(kIterationCount * 8));
    }
    SECTION("a stride within one bank group costs one pass per block") {
        CHECK(get_busy_cycles("stores to all groups", Pipe::V) ==
              approximate_within_10_percent(kIterationCount * 2 + 40));
        CHECK(get_busy_cycles("stores to one group", Pipe::V) == approximate_within_10_percent(kIterationCount * 8));
    }
    SECTION("gathered lanes conflict in a sub-bank") {
        CHECK(get_busy_cycles("gathers from one sub-bank", Pipe::V) >
              8 * get_busy_cycles("gathers from adjacent elements", Pipe::V));
    }
    SECTION("a barrier stops iterations from overlapping") {
        CHECK(get_busy_cycles("copies with barriers", Pipe::V) >
              8 * get_busy_cycles("copies without barriers", Pipe::V));
    }
    SECTION("an inner loop takes time to start") {
        CHECK(get_busy_cycles("short inner loops", Pipe::V) == approximate_within_10_percent(kIterationCount * 7));
    }
    SECTION("each call has startup and drain overhead") {
        CHECK(get_busy_cycles("64 short calls", Pipe::V) > 8 * get_busy_cycles("one long call", Pipe::V));
    }
}

TEST_CASE("timing: copies share the memory bandwidth", "[timing]") {
    SECTION("one core is limited by the per-core bandwidth") {
        CHECK(get_launch_cycles("one core reads") == approximate_within_10_percent(kMiB / 154 * kCyclesPerNs));
    }
    SECTION("64 cores are limited by the memory bandwidth") {
        CHECK(get_launch_cycles("64 cores read") == approximate_within_10_percent(64 * kMiB / 1630 * kCyclesPerNs));
    }
    SECTION("a second pass hits L2, unless the first pass bypassed L2") {
        CHECK(get_launch_cycles("64 cores read three times") - get_launch_cycles("64 cores read twice") ==
              approximate_within_10_percent(64 * kMiB / 5400 * kCyclesPerNs));
        CHECK(get_launch_cycles("64 cores read twice, bypassing L2") ==
              approximate_within_10_percent(2 * get_launch_cycles("64 cores read")));
    }
    SECTION("the cost of short bursts is proportional to their count") {
        CHECK(get_launch_cycles("strided bursts") == approximate_within_10_percent(kMiB / 256 * 8.5));
    }
    SECTION("double buffering overlaps the pipes") {
        const double total_busy_cycles =
            get_busy_cycles("one buffer", Pipe::MTE2) + get_busy_cycles("one buffer", Pipe::V);
        CHECK(get_launch_cycles("one buffer") == approximate_within_10_percent(total_busy_cycles));
        CHECK(get_launch_cycles("two buffers") ==
              approximate_within_10_percent(get_busy_cycles("two buffers", Pipe::V)));
        CHECK(get_launch_cycles("two buffers") < 0.7 * get_launch_cycles("one buffer"));
    }
}

TEST_CASE("timing: scalar code and launches", "[timing]") {
    SECTION("the cost of scalar code is proportional to the executed instructions") {
        CHECK(get_launch_cycles("2000 scalar iterations") ==
              approximate_within_10_percent(2 * get_launch_cycles("1000 scalar iterations")));
    }
    SECTION("SyncAll blocks every core until the slowest arrives") {
        CHECK(get_launch_cycles("staggered blocks with SyncAll") >
              1.9 * get_launch_cycles("staggered blocks without SyncAll"));
    }
    SECTION("blocks in excess of the core count run sequentially") {
        CHECK(get_launch_cycles("128 blocks") == approximate_within_10_percent(2 * get_launch_cycles("64 blocks")));
    }
    SECTION("the cost of an empty launch depends on its block count") {
        CHECK(get_timing_launch("1024 empty blocks").time_us == approximate_within_10_percent(16));
    }
}

TEST_CASE("timing: the profile names the bottleneck pipe and its line, and uses the vendor's columns", "[timing]") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome = run_kernel("Duplicate(a, 1.F, 256);\nfor (int i = 0; i < 99; ++i) Exp(b, a, 256);",
                                          {"--profile", temporary_directory.get_path("profile")}, 2);
    INFO(outcome.output);
    CHECK(outcome.output_contains("bound by V"));
    CHECK(outcome.output_contains("body.h:2 Exp"));
    const std::string pipe_utilization =
        support::read_file(temporary_directory.get_path("profile/PipeUtilization.csv"));
    CHECK(pipe_utilization.starts_with(
        "block_id,sub_block_id,aiv_time(us),aiv_total_cycles,aiv_vec_time(us),aiv_vec_ratio,"));
    CHECK(std::ranges::count(pipe_utilization, '\n') == 3);
    CHECK(support::read_file(temporary_directory.get_path("profile/OpBasicInfo.csv")).find("\"kernel\",vector,") !=
          std::string::npos);
}

TEST_CASE("timing: only the 960 SoCs are reported as uncalibrated", "[timing]") {
    const std::string soc = GENERATE("950", "960DT", "960PR");
    const RunOutcome outcome = run_with_report({get_source_path("kernels/programs/add.asc"), "--soc", soc});
    CHECK(outcome.report.calibrated == (soc == "950"));
    CHECK(outcome.output_contains("uncalibrated") == (soc != "950"));
}
