// Launches with far more blocks than cores, and programs with many launches.
#include <format>

#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {

TEST_CASE("many blocks: the report and the timeline agree on the cycles of uneven blocks") {
    const RunOutcome outcome = run_kernel(
        "for (int i = 0; i < (block_idx % 72 == 0 ? 400 : 1); ++i) { Duplicate(a, 1.F, 256); PipeBarrier<PIPE_ALL>(); "
        "}",
        {"--timeline"}, 216);
    INFO(outcome.output);
    REQUIRE(outcome.report.launches.size() == 1);
    CHECK(outcome.output_contains(std::format("cycles 0-{}\n", outcome.report.launches[0].cycles)));
}

TEST_CASE("many launches: uninitialized bytes persist in GM until a later launch overwrites them") {
    constexpr std::string_view kProgram = R"(#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void store_row(__gm__ float* row, int defined_count) {
    AscendC::GlobalTensor<float> y;
    y.SetGlobalBuffer(row);
    AscendC::TPipe pipe;
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, 4000);
    AscendC::Duplicate(buffer.Get<float>(), 1.F, defined_count);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(y, buffer.Get<float>(), 1000);
}
int main() {
    constexpr int kBytes = 20 * 4000;
    float* y = nullptr;
    aclrtMalloc((void**)&y, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    for (int row = 0; row < 20; ++row) store_row<<<1, 0, nullptr>>>(y + 1000 * row, 8);
    for (int row = 0; row < 20; ++row) if (row != 4) store_row<<<1, 0, nullptr>>>(y + 1000 * row, 1000);
    aclrtSynchronizeDevice();
    std::vector<char> result(kBytes);
    aclrtMemcpy(result.data(), kBytes, y, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
})";
    const RunOutcome outcome = run_program(kProgram);
    INFO(outcome.output);
    CHECK(outcome.get_error_kinds() == FindingKinds{"uninitialised"});
    // Row 4 straddles a page boundary.
    CHECK(outcome.has_finding("uninitialised.unwritten", {"count=3968", "total=80000", "offset=16032"}));
}

}  // namespace davsim::test
