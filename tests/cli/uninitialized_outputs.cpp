// Uninitialized and unwritten bytes in declared outputs and across launches. tests/kernels has the single-launch cases.
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

TEST_CASE("a declared output must be fully written and initialized, with any thread count") {
    const TemporaryDirectory temporary_directory;
    temporary_directory.create_file("k.cpp", R"(#include "kernel_operator.h"
        using namespace AscendC;
        __global__ __aicore__ void k(GM_ADDR out, uint32_t filled, uint32_t copied) {
            GlobalTensor<float> y;
            y.SetGlobalBuffer((__gm__ float*)out + 16 * GetBlockIdx());
            LocalTensor<float> tile(TPosition::VECCALC, 0, 16);
            Duplicate(tile, 1.F, filled);
            PipeBarrier<PIPE_ALL>();
            DataCopy(y, tile, copied);
        })");
    const auto run_fill_kernel = [&](const std::string& filled_count, const std::string& copied_count,
                                     const std::string& thread_count) {
        const std::string args = R"({"name": "y", "dtype": "float32", "shape": [64], "output": true},
            {"name": "filled", "dtype": "uint32", "value": )" +
                                 filled_count + R"(}, {"name": "copied", "dtype": "uint32", "value": )" + copied_count +
                                 "}";
        return run_with_report(
            {temporary_directory.create_file(
                 "case.json", R"({"kernel": "k.cpp", "entry": "k", "blocks": 4, "args": [)" + args + "]}"),
             "--threads=" + thread_count});
    };
    CHECK(format_verdict(run_fill_kernel("16", "16", "2")).empty());
    const RunOutcome unwritten_tail = run_fill_kernel("16", "8", "2");
    CHECK(format_verdict(unwritten_tail) == "unwritten-output");
    CHECK(unwritten_tail.has_finding("unwritten-output.bytes", {"count=128", "total=256", "tensor=y", "offset=32"}));
    const RunOutcome uninitialized_tail = run_fill_kernel("15", "16", "4");
    CHECK(format_verdict(uninitialized_tail) == "uninitialised");
    CHECK(uninitialized_tail.report_text == run_fill_kernel("15", "16", "1").report_text);
}

TEST_CASE("uninitialized bytes keep their origin across launches") {
    const RunOutcome outcome = run_program(R"(#include "kernel_operator.h"
        #include "acl/acl.h"
        using namespace AscendC;
        __global__ __vector__ void k(__gm__ float* from, __gm__ float* to) {
            GlobalTensor<float> g;
            LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
            if (from != nullptr) { g.SetGlobalBuffer(from); DataCopy(tile, g, 64); }
            else Abs(tile, tile, 64);
            PipeBarrier<PIPE_ALL>();
            g.SetGlobalBuffer(to);
            DataCopy(g, tile, 64);
        }
        int main() {
            float *gm[3], host[64];
            for (auto& pointer : gm) aclrtMalloc((void**)&pointer, 256, ACL_MEM_MALLOC_HUGE_FIRST);
            k<<<1, 0, nullptr>>>(nullptr, gm[0]);
            aclrtMemcpyAsync(gm[1], 256, gm[0], 256, ACL_MEMCPY_DEVICE_TO_DEVICE, nullptr);
            k<<<1, 0, nullptr>>>(gm[1], gm[2]);
            aclrtSynchronizeDevice();
            aclrtMemcpy(host, 256, gm[2], 256, ACL_MEMCPY_DEVICE_TO_HOST);
        })");
    INFO(outcome.output);
    REQUIRE(format_verdict(outcome) == "uninitialised");
    CHECK(outcome.report.findings.at(0).sites.at(0).stack.at(0).line == 8);
}
