// The documented limits that only a run can check, each beside a correct variant at the limit.
#include <cmath>
#include <format>
#include <ranges>

#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

/// An operator with one int8 input. Its tiling data is the number 1234, and `tiling` and `kernel` are statements.
struct LimitsOperator : TemporaryDirectory {
    LimitsOperator(std::string_view tiling, std::string_view kernel) {
        create_file("demo/op_host/demo.cpp", std::format(R"(
IMPL_OP_OPTILING(Demo).Tiling([](gert::TilingContext* context) {{
    *context->GetTilingData<int64_t>() = 1234;
    const int64_t size = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    context->SetBlockDim(1);
    {}
    return ge::GRAPH_SUCCESS;
}});
struct Demo : ops::OpDef {{
    explicit Demo(const char* name) : OpDef(name) {{
        Input("x").DataType({{ge::DT_INT8}}).Format({{ge::FORMAT_ND}});
        AICore().AddConfig("ascend950").AddConfig("ascend960dt");
    }}
}};
OP_ADD(Demo);
)",
                                                         tiling));
        create_file("demo/op_kernel/demo.cpp", std::format(R"(#include "kernel_operator.h"
using namespace AscendC;
struct Data {{ int64_t value; }};
extern "C" __global__ __aicore__ void demo(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling) {{
    GET_TILING_DATA_WITH_STRUCT(Data, data, tiling);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 1024);
    {}
}}
)",
                                                           kernel));
    }

    RunOutcome run_with_size(int size, Arguments options = {}) const {
        options.insert(options.begin(), {get_path("demo"), "--input", std::format("x=int8[{}]", size)});
        RunOutcome outcome = run_with_report(options);
        UNSCOPED_INFO(outcome.output);
        return outcome;
    }
    RunOutcome run_with_options(std::string_view build_options, const Arguments& options = {}) const {
        create_file("demo/CMakeLists.txt", std::format("add_kernel_sources(OPTIONS {})", build_options));
        return run_with_size(1, options);
    }
};

}  // namespace

TEST_CASE("limits: a truncated DataCopy is named only with a finding") {
    const RunOutcome outcome = run_kernel("DataCopy(a, x, 63);");
    CHECK(outcome.report.findings.empty());
    CHECK(!outcome.output_contains("rounds its count"));
}

TEST_CASE("limits: the first word of UB is poison with the default seed") {
    const RunOutcome outcome = run_kernel(R"(printf("zero: %d\n", *reinterpret_cast<__ubuf__ uint64_t*>(pa) == 0);)");
    CHECK(outcome.output_contains("zero: 0"));
}

TEST_CASE("limits: PipeUtilization.csv counts 2^30 bytes in a GB") {
    const TemporaryDirectory scratch;
    run_kernel("DataCopy(a, x, 63);", {"--profile", scratch.get_path("profile")});
    const std::string table = support::read_file(scratch.get_path("profile/PipeUtilization.csv"));
    const auto cells = table.substr(table.find('\n') + 1) | std::views::split(',') | std::ranges::to<Arguments>();
    // Columns 8 and 10 are aiv_mte2_time(us) and aiv_mte2_active_bw(GB/s). The copy has 56 floats.
    const double byte_count = std::stod(cells.at(8)) * 1e-6 * std::stod(cells.at(10)) * (1U << 30U);
    CHECK(std::abs(byte_count - 224) < 1);
}

TEST_CASE("limits: an operator's barrier needs batch mode") {
    const LimitsOperator demo("context->SetBlockDim(size == 1 ? 1 : 2); if (size == 3) context->SetScheduleMode(1);",
                              "SyncAll();");
    CHECK(format_verdict(demo.run_with_size(1)).empty());
    CHECK(format_verdict(demo.run_with_size(2)) == "flag-misuse?");
    CHECK(format_verdict(demo.run_with_size(3)).empty());
}

TEST_CASE("limits: tiling data passes through UB, and Fill uses UB beyond SetLocalMemorySize") {
    const LimitsOperator demo("context->SetLocalMemorySize(1024); context->GetWorkspaceSizes(1)[0] = (16 << 20) + 64;",
                              R"(
        printf("staged: %d\n", int(buffer.Get<int64_t>().GetValue(0)));
        GlobalTensor<int32_t> words;
        words.SetGlobalBuffer((__gm__ int32_t*)GetUserWorkspace(workspace));
        Fill(words, 8, 7);
        PipeBarrier<PIPE_ALL>();
        printf("filled: %d\n", words.GetValue(7));)");
    const RunOutcome outcome = demo.run_with_size(1);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("staged: 1234"));
    CHECK(outcome.output_contains("filled: 7"));
}

TEST_CASE("limits: an operator's options select the subnormal mode, or are rejected") {
    // e^-90 is subnormal in float.
    const LimitsOperator demo("", R"(
        static constexpr ExpConfig kFlush = {ExpAlgo::PRECISION_1ULP_FTZ_TRUE};
        const LocalTensor<float> t = buffer.Get<float>();
        Duplicate(t, -90.F, 8);
        Exp(t[8], t, 8);
        Exp<float, kFlush>(t[16], t, 8);
        PipeBarrier<PIPE_ALL>();
        printf("kept: %d %d %d\n", t.GetValue(8) > 0, t.GetValue(16) > 0, expf(t.GetValue(0)) > 0);)");
    CHECK(demo.run_with_options("--cce-prec-div=true -mllvm -cce-aicore-jump-expand=true")
              .output_contains("kept: 0 0 0"));
    CHECK(demo.run_with_options("--cce-ftz=false").output_contains("kept: 1 0 1"));
    CHECK(demo.run_with_options("--cce-use-fast-math=false").output_contains("kept: 0 0 1"));
    CHECK(demo.run_with_options("--cce-ftz=true --cce-use-fast-math=false").output_contains("kept: 0 0 0"));
    for (const char* option : {"-ffast-math", "-Ofast", "-mllvm -cce-new-mode", "--cce-ftz=maybe"})
        CHECK(demo.run_with_options(option).status == 3);
    CHECK(demo.run_with_options("-ffast-math", {"--auto-sync", "on"}).output_contains("-ffast-math is not modeled"));
}

}  // namespace davsim::test
