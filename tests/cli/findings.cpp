// The sites and the rendering of findings, and the state of a run after one.
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

TEST_CASE("a deadlock report names the waiting pipe, the flag and the source line") {
    const RunOutcome outcome = run_kernel("\n\nWaitFlag<HardEvent::MTE2_V>(3);");
    CHECK(outcome.output_contains("V waits for flag MTE2_V 3, which is never set"));
    CHECK(outcome.report.findings.at(0).sites.at(0).stack.at(0).line == 3);
}

TEST_CASE("a finding's site includes its call stack") {
    const RunOutcome outcome = run_kernel("const auto fill = [&] {\nDuplicate(a, 1.F, 320);\n};\nfill();");
    const std::vector<diagnostics::Frame>& stack = outcome.report.findings.at(0).sites.at(0).stack;
    REQUIRE(stack.size() == 2);
    CHECK(stack[0].line == 2);
    CHECK(stack[1].line == 4);
    CHECK(outcome.has_finding("out-of-bounds.write", {"name=bufA"}));
}

TEST_CASE("300 KiB overflows the UB of a 950 and fits that of a 960") {
    const char* const body =
        "TBuf<> big; pipe.InitBuffer(big, 300 * 1024); Duplicate(big.Get<float>(), 1.F, 75 * 1024);";
    CHECK(run_kernel(body).get_error_kinds() == FindingKinds{"ub-overflow"});
    CHECK(run_kernel(body, {"--soc=960DT"}).status == 0);
}

TEST_CASE("an infinite loop is reported as a timeout at its source line") {
    const RunOutcome outcome = run_kernel("\nfor (;;) {}", {"--timeout=0.2"});
    CHECK(outcome.get_error_kinds() == FindingKinds{"timeout"});
    CHECK(outcome.report.findings.at(0).sites.at(0).stack.at(0).line == 2);
}

TEST_CASE("a crash in host code is a finding, and the report keeps earlier launches") {
    const RunOutcome outcome = run_program("__global__ void k() {}\nint main() { k<<<1, 0, nullptr>>>(); abort(); }");
    CHECK(outcome.get_error_kinds() == FindingKinds{"crash"});
    CHECK(outcome.report.launches.size() == 1);
}

TEST_CASE("loaded lanes that reach no store do not count as reads") {
    const auto make_body = [](const std::string& lane_count) {
        return "DataCopy(a, x, 256); Sync<HardEvent::MTE2_V>(); DataCopy(b, x, 256);"
               "__VEC_SCOPE__ { uint32_t n = " +
               lane_count +
               "; Reg::MaskReg m = Reg::UpdateMask<float>(n); Reg::RegTensor<float> r;"
               "Reg::LoadAlign(r, pa + 248); Reg::StoreAlign(pc, r, m); } Sync<HardEvent::V_MTE3>(); DataCopy(y, c, "
               "16);";
    };
    CHECK_FALSE(run_kernel(make_body("8")).get_error_kinds().contains("race"));
    CHECK(run_kernel(make_body("9")).get_error_kinds().contains("race"));
}

TEST_CASE("a copy that overruns a GM allocation still transfers the in-bounds bytes") {
    const RunOutcome outcome =
        run_kernel("DataCopy(a, x[4088], 256); Sync<HardEvent::MTE2_MTE3>(); DataCopy(y, a, 8);");
    CHECK(outcome.get_error_kinds() == FindingKinds{"out-of-bounds"});
    CHECK(outcome.output_contains("y: 4088 4089"));
}
