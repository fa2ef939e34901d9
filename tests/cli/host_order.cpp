// The sites of findings in host code. tests/kernels/host has a test for each rule.
#include <vector>

#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

TEST_CASE("host code: a race names both host lines and their callers") {
    const RunOutcome outcome = run_program(R"(__global__ __vector__ void fill(__gm__ int* y) { y[0] = 1; }
        [[gnu::noinline]] void launch_fill(int* y) { fill<<<1, 0, nullptr>>>(y); }
        int main() {
            int *y, result;
            aclrtMalloc((void**)&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
            launch_fill(y);
            aclrtMemcpy(&result, 4, y, 4, ACL_MEMCPY_DEVICE_TO_HOST);
        })");
    INFO(outcome.output);
    REQUIRE(format_verdict(outcome) == "race");
    std::vector<uint32_t> lines;
    for (const diagnostics::FindingSite& site : outcome.report.findings.at(0).sites) {
        CHECK(site.core == "host");
        for (const diagnostics::Frame& frame : site.stack) lines.push_back(frame.line);
    }
    CHECK(lines == std::vector<uint32_t>{2, 6, 7});
}
