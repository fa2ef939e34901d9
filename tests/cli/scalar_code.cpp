// Faults in tiling code and tiling data, and includes that need special handling in the build cache.
#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

constexpr const char* kTilingSource = R"(#include "register/op_def_registry.h"
struct Data { int64_t dims[4]; int64_t scale; };
static ge::graphStatus ComputeTiling(gert::TilingContext* context) {
    Data& data = *context->GetTilingData<Data>();
    const int64_t fault = *context->GetAttrs()->GetInt(0);
    for (int i = 0; i < (fault == 1 ? 5 : 4); ++i) data.dims[i] = 1;
    data.scale = data.dims[fault == 2 ? 4 : 3] + fault;
    auto* raw = context->GetRawTilingData();
    if (fault == 3) static_cast<char*>(raw->GetData())[raw->GetCapacity()] = 1;
    return context->SetBlockDim(1);
}
struct Sample : ops::OpDef {
    explicit Sample(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_UINT8});
        Output("y").DataType({ge::DT_UINT8});
        Attr("fault").AttrType(ops::OPTIONAL).Int(0);
        AICore().SetTiling(ComputeTiling).AddConfig("ascend950");
    }
};
OP_ADD(Sample);)";

constexpr const char* kTiledKernelSource = R"(#include "kernel_operator.h"
struct Data { int64_t dims[4]; int64_t scale; };
struct Larger { Data data; int64_t extra; };
__global__ __aicore__ void sample(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(Data, data, tiling);
    y[0] = data.dims[data.scale == 5 ? 4 : 0];
    if (data.scale == 6) { GET_TILING_DATA_WITH_STRUCT(Larger, larger, tiling); y[0] = larger.extra; }
    if (data.scale == 7) x[0] = 1;
})";

}  // namespace

TEST_CASE("scalar code: tiling data is checked on the host and in the kernel, as are writes to inputs") {
    const TemporaryDirectory scratch;
    scratch.create_file("sample/op_host/sample.cpp", kTilingSource);
    scratch.create_file("sample/op_kernel/sample.cpp", kTiledKernelSource);
    struct Expectation {
        std::string verdict;
        std::string rule;
        std::set<std::string> fields;
    };
    const std::vector<Expectation> expected_by_fault = {
        {"", "", {}},
        {"out-of-bounds", "out-of-bounds.local", {"phrase.host-code", "phrase.writes", "index=4", "name=dims"}},
        {"out-of-bounds?", "out-of-bounds.local", {"phrase.host-code", "phrase.reads", "index=4", "name=dims"}},
        {"out-of-bounds", "out-of-bounds.tiling-capacity", {}},
        {"out-of-bounds", "out-of-bounds.local", {"phrase.scalar-code", "phrase.reads", "index=4", "name=dims"}},
        {"out-of-bounds? uninitialised", "uninitialised.variable", {"name=extra"}},
        {"bad-parameter?", "bad-parameter.input-written", {"tensor=x"}}};
    for (size_t fault = 0; fault < expected_by_fault.size(); ++fault) {
        const RunOutcome outcome = run_with_report(
            {scratch.get_path("sample"), "--input", "x=uint8[1]", "--attr", fmt::format("fault={}", fault)});
        INFO(fault << '\n' << outcome.output);
        const Expectation& expected = expected_by_fault[fault];
        CHECK(format_verdict(outcome) == expected.verdict);
        if (!expected.rule.empty()) CHECK(outcome.has_finding(expected.rule, expected.fields));
    }
}

TEST_CASE("scalar code: a header that appears for __has_include or a computed include causes a rebuild") {
    const TemporaryDirectory scratch;
    const std::string program = scratch.create_file("main.asc", R"(#define OPTIONAL_HEADER "optional.h"
#define HEADER "status.h"
#include HEADER
#if __has_include(OPTIONAL_HEADER)
int main() { return STATUS + 10; }
#else
int main() { return STATUS; }
#endif
)");
    const auto run_with_header = [&](const std::string& name, int status) {
        scratch.create_file(name, fmt::format("#define STATUS {}\n", status));
        return run_with_report({program, "-I" + scratch.get_path("late")}).report.exit_code;
    };
    CHECK(run_with_header("late/status.h", 4) == 4);
    CHECK(run_with_header("status.h", 5) == 5);
    CHECK(run_with_header("late/optional.h", 0) == 15);
}

TEST_CASE("scalar code: a nearer file for an include that is found by its suffix causes a rebuild") {
    const TemporaryDirectory scratch;
    scratch.create_file("sample/op_host/sample.cpp", kTilingSource);
    scratch.create_file("sample/op_kernel/sample.cpp", R"(#include "kernel_operator.h"
#include "../inc/value.h"
__global__ __aicore__ void sample(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    y[0] = 0;
    AscendC::printf("value %d\n", VALUE);
})");
    const auto run_with_header = [&](const std::string& name, int value) {
        scratch.create_file(name, fmt::format("#define VALUE {}\n", value));
        return run_with_report(
            {scratch.get_path("sample"), "--with", scratch.get_path("root"), "--input", "x=uint8[1]"});
    };
    CHECK(run_with_header("root/deep/inc/value.h", 1).output_contains("value 1"));
    CHECK(run_with_header("sample/other/inc/value.h", 2).output_contains("value 2"));
}

}  // namespace davsim::test
