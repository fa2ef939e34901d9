// Tests of SIMT functions. The programs in tests/simt contain their own references.
#include <map>

#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

/// Returns the cycles of the launch `name` in tests/simt/timing.asc, minus the cycles of an empty launch.
double get_simt_cycles(const std::string& name) {
    static const std::map<std::string, double> cycles_by_name = [] {
        const RunOutcome outcome =
            run_with_report({get_source_path("tests/simt/timing.asc"), "--soc", "Ascend950PR_9589"});
        INFO(outcome.output);
        REQUIRE(outcome.status == 0);
        std::map<std::string, double> result;
        size_t offset = 0;
        for (const diagnostics::LaunchSummary& summary : outcome.report.launches) {
            offset = outcome.output.find('[', offset) + 1;
            result[outcome.output.substr(offset, outcome.output.find(']', offset) - offset)] =
                static_cast<double>(summary.cycles);
        }
        return result;
    }();
    return cycles_by_name.at(name) - cycles_by_name.at("empty");
}

}  // namespace

TEST_CASE("SIMT calls match their references", "[simt]") {
    const std::string program = GENERATE("threads", "numbers", "builtins");
    check_program_results(run_with_report({get_source_path("tests/simt/" + program + ".asc"), "--strict"}));
}

TEST_CASE("timing: SIMT", "[simt][timing]") {
    const auto approximate_within_15_percent = [](double value) { return Approx(value).epsilon(0.15); };
    SECTION("warps share the issue slots") {
        CHECK(get_simt_cycles("64 warps") == approximate_within_15_percent(2 * get_simt_cycles("32 warps")));
    }
    SECTION("a small number of warps is latency-bound") {
        CHECK(get_simt_cycles("2 warps") == approximate_within_15_percent(get_simt_cycles("1 warp")));
    }
    SECTION("a divergent warp executes both branches") {
        CHECK(get_simt_cycles("divergent lanes") > 1.5 * get_simt_cycles("64 warps"));
    }
    SECTION("a load's cost grows with its cache line count") {
        CHECK(get_simt_cycles("one cache line per lane") > 8 * get_simt_cycles("coalesced"));
    }
    SECTION("a cache hit costs less than a miss") {
        CHECK(get_simt_cycles("a small table") < get_simt_cycles("one cache line per lane") / 2);
    }
    SECTION("only other warps hide a load's latency") {
        CHECK(get_simt_cycles("one warp loads") > get_simt_cycles("coalesced") / 2);
    }
    SECTION("inactive lanes do not make a store uncoalesced") {
        CHECK(get_simt_cycles("some lanes store") ==
              approximate_within_15_percent(get_simt_cycles("every lane stores")));
    }
    SECTION("lanes that access one subbank are serialized") {
        CHECK(get_simt_cycles("one subbank") > 8 * get_simt_cycles("all subbanks"));
    }
    SECTION("cores that update one sector are serialized") {
        CHECK(get_simt_cycles("one counter") ==
              approximate_within_15_percent(8 * get_simt_cycles("one counter per block")));
    }
    SECTION("a warp's atomics with unused results are coalesced") {
        CHECK(get_simt_cycles("results used") > 8 * get_simt_cycles("results unused"));
    }
}
