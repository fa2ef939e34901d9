// Tests of the tensor-level and high-level APIs. Each program in tests/library contains its own scalar references.
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

TEST_CASE("library calls match their scalar references") {
    const std::string program =
        GENERATE("math", "shapes", "tensors", "networks", "orders", "sizes", "configs", "c_api", "helpers");
    check_program_results(run_with_report({get_source_path("tests/library/" + program + ".asc"), "--strict"}));
}

TEST_CASE("library fills use the UB range that the next buffer is allocated in") {
    const RunOutcome unordered = run_kernel("Fill(y, 3, 7.f); InitOutput(y[3], 2, 9.f);", {"--auto-sync=off"});
    CHECK(unordered.get_error_kinds() == FindingKinds{"race"});
    const RunOutcome ordered = run_kernel("Fill(y, 3, 7.f); Sync<HardEvent::MTE3_V>(); InitOutput(y[3], 2, 9.f);");
    CHECK(ordered.status == 0);
    CHECK(ordered.output_contains("y: 7 7 7 9 9 0"));
}

TEST_CASE("library ReduceSum synchronizes with the scalar pipe, and ReduceMax does not") {
    const std::string prologue = "DataCopy(a, x, 256); Sync<HardEvent::MTE2_V>();";
    const RunOutcome sum = run_kernel(prologue + "ReduceSum(b, a, c, 200); y(0) = b.GetValue(0);", {"--auto-sync=off"});
    CHECK(sum.status == 0);
    CHECK(sum.output_contains("y: 19900 0"));
    CHECK(run_kernel(prologue + "ReduceMax(b, a, c, 200); y(0) = b.GetValue(0);", {"--auto-sync=off"})
              .get_error_kinds() == FindingKinds{"race"});
}

TEST_CASE("library operators work on whole tensors") {
    const RunOutcome outcome = run_kernel(
        "DataCopy(a, x, 256); Sync<HardEvent::MTE2_V>(); Duplicate(b, 4.f, 256); c = a * b; c = c - a; c = c + b; c = "
        "c / b;"
        "auto less = b.ReinterpretCast<uint8_t>(); less = c < a; Sync<HardEvent::V_S>();"
        "y(0) = c(0); y(1) = c(252); y(2) = less(0); y(3) = less(7);");
    INFO(outcome.output);
    CHECK(outcome.output_contains("y: 1 190 224 255 0"));
}

TEST_CASE("library sorts are instrumented for the checkers") {
    const std::string sort_call_prefix = "Sort32(b, a, a.ReinterpretCast<uint32_t>(), ";
    CHECK(run_kernel("DataCopy(a, x, 256);" + sort_call_prefix + "4);", {"--auto-sync=off"}).get_error_kinds() ==
          FindingKinds{"race"});
    CHECK(run_kernel("Duplicate(a, 1.f, 256);" + sort_call_prefix + "5);").get_error_kinds() ==
          FindingKinds{"out-of-bounds"});
}

TEST_CASE("library declares the cube core's APIs, and executing one gives exit status 3") {
    const std::string program = R"(
        using namespace AscendC;
        using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
        __global__ __cube__ void Cube() {}
        __global__ __mix__(1, 2) void Mixed() {}
        __global__ __mix__(0, 1) void Vector(char selector) {
            LocalTensor<half> a;
            if ASCEND_IS_AIC LoadData(a, a, LoadData2DParams{0, 1, 1, 0, 0, false, 0});
            if (selector == 'f') Fixpipe<half, half, CFG_ROW_MAJOR>(a, a, FixpipeParamsV220());
            if (selector == 'd') DataCopy(GlobalTensor<float>(), a, DataCopyCO12DstParams());
            matmul::Matmul<Half, Half, Half> product;
            while (selector == 'p' && product.Iterate<false>()) Mmad(a, a, a, MmadParams{});
            if (selector == 'h') Hccl<>().AllReduce<true>(nullptr, nullptr, 1, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM);
        }
        int main(int, char** argv) {
            if (*argv[1] == 'c') Cube<<<1, nullptr, nullptr>>>();
            if (*argv[1] == 'm') Mixed<<<1, nullptr, nullptr>>>();
            Vector<<<1, nullptr, nullptr>>>(*argv[1]);
        })";
    const TemporaryDirectory temporary_directory;
    const std::string file = temporary_directory.create_file("cube.asc", program);
    for (const char* selector : {"v", "c", "m", "f", "d", "p", "h"}) {
        CAPTURE(selector);
        CHECK(test::run_davsim({"run", file, "--", selector}).status == (*selector == 'v' ? 0 : 3));
    }
}

TEST_CASE("library headers resolve under each include root, and the compiler's macros are defined") {
    const RunOutcome outcome = run_program(R"(
        #include "adv_api/sigmoid/sigmoid.h"
        #include "include/basic_api/kernel_tpipe.h"
        #include "interface/kernel_common.h"
        #include "kernel_reg_compute_intf.h"
        #include "lib/math/kernel_operator_tanh_intf.h"
        #include "lib/matmul_intf.h"
        #include "lib/matrix/matmul/tiling.h"
        #include "math/erf.h"
        #include "std/tuple.h"
        #include "version/asc_devkit_version.h"
        static_assert(__CCE__ && __CCE_AICORE_SUPPORT_SIMT__ && __NPU_DEVICE__ && ASC_DEVKIT_VERSION_NUM == 90300000);
        static_assert(AscendC::CeilAlign(int64_t{1} << 40 | 1, int64_t{16}) == (int64_t{1} << 40) + 16);
        int main() {})");
    INFO(outcome.output);
    CHECK(outcome.status == 0);
}

TEST_CASE("library reports a missing vendor name as unsupported, and any other name as a compile error") {
    const auto [source, expected_status] = GENERATE(table<std::string, int>({
        {"#include \"include/tensor_api/tensor.h\"", 3},
        {"#include \"aicpu_api.h\"", 3},
        {"#include \"impl/basic_api/kernel_event.h\"", 3},
        {"void f() { vaddrelu(0); }", 3},
        {"void f() { AscendC::GetSsbufBaseAddr(); }", 3},
        {"#include \"include/my_header.h\"", 2},
        {"void f() { my_function(0); }", 2},
    }));
    const TemporaryDirectory temporary_directory;
    INFO(source);
    CHECK(test::run_davsim({"run", temporary_directory.create_file("names.asc", source + "\nint main() {}")}).status ==
          expected_status);
}
