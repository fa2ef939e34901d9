// The simulator's fast paths must cause neither false negatives nor false positives.
#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim::test;

TEST_CASE("a scalar loop's accesses are tracked exactly when they hit the inline access cache", "[fast_paths]") {
    const auto run_copy_and_loop = [](int copy_start_index) {
        return run_kernel(fmt::format(R"(
            DataCopy(a[{}], x, 8);
            for (int i = 0; i < 201; ++i) pa[i] = i;
            Sync<HardEvent::MTE2_S>();)",
                                      copy_start_index),
                          {"--no-proof"});
    };
    CHECK(run_copy_and_loop(208).get_error_kinds().empty());
    const RunOutcome overlapping = run_copy_and_loop(200);
    CHECK(overlapping.get_error_kinds() == FindingKinds{"race"});
    CHECK(overlapping.has_finding("race.waw", {"first_byte=800", "last_byte=803"}));

    const RunOutcome overrun = run_kernel("for (int i = 0; i < 4100; ++i) py[i] = 1;");
    CHECK(overrun.get_error_kinds() == FindingKinds{"out-of-bounds"});
    CHECK(overrun.has_finding("out-of-bounds.write", {"first_byte=0", "last_byte=16399"}));
}

TEST_CASE("a tensor that was assumed read-only is checked after it is written", "[fast_paths]") {
    const std::string thread_count = GENERATE("1", "2");
    const auto run_write_after_reads = [&](int write_index) {
        return run_kernel(fmt::format(R"(
            for (int i = 0; i < 100 && GetBlockIdx() == 0; ++i) {{
                DataCopy(a, x[8 * i], 8);
                PipeBarrier<PIPE_ALL>();
            }}
            Duplicate(b, 1.F, 8);
            Sync<HardEvent::V_MTE3>();
            if (GetBlockIdx() == 1) DataCopy(x[{}], b, 8);)",
                                      write_index),
                          {"--no-proof", "--threads", thread_count}, 2);
    };
    CHECK(run_write_after_reads(800).get_error_kinds().empty());
    CHECK(run_write_after_reads(792).get_error_kinds() == FindingKinds{"race"});
}
