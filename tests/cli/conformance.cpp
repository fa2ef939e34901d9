// Behavior that follows the vendor's library and compiler where plain C++ gives another result.
#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/repository.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

void check_status_and_output(const RunOutcome& outcome, int status, std::string_view text) {
    INFO(outcome.output);
    CHECK(outcome.status == status);
    CHECK(outcome.output_contains(text));
}

std::string get_conformance_kernel() { return get_source_path("tests/isa/kernels/library_conformance.asc"); }

}  // namespace

TEST_CASE("conformance: every call compiles for every type in its row") {
    check_status_and_output(run_davsim({"run", get_source_path("tests/isa/kernels/supported_calls.asc")}), 0, "");
}

TEST_CASE("conformance: subnormals, tensor views and address registers follow the vendor's library") {
    for (const char* soc : {"950", "960DT"})
        check_program_results(run_davsim({"run", get_conformance_kernel(), "--soc", soc}));
}

TEST_CASE("conformance: an iterative Fmod with few iterations is not modeled") {
    check_status_and_output(run_kernel("static constexpr FmodConfig kShort = {FmodAlgo::ITERATION_COMPENSATION, 2};"
                                       "Duplicate(a, 7.F, 8); Fmod<float, false, kShort>(b, a, a, 8);"),
                            3, "iterationNum");
}

TEST_CASE("conformance: davsim cc models the vendor's options or rejects them") {
    const TemporaryDirectory directory;
    const std::string program = directory.get_path("program");
    for (const auto& [option, simd_macro] : {std::pair("--cce-ftz=false", "-DKEEPS_SIMD=true"),
                                             std::pair("--cce-use-fast-math=false", "-DKEEPS_SIMD=false")}) {
        check_status_and_output(
            run_davsim({"cc", get_conformance_kernel(), "-o", program, option, simd_macro, "-DKEEPS_SIMT=true"}), 0,
            "");
        const support::ProcessResult result = support::run_command({program});
        INFO(option);
        CHECK(result.signal == 0);
        check_program_results({result.status, result.output, {}, {}});
    }
    const std::string source = directory.create_file("main.asc", "typeof(0) main() {}\n");
    CHECK(run_davsim({"cc", source, "-o", program}).status == 2);
    CHECK(run_davsim({"cc", source, "-o", program, "-std=gnu++17", "-mllvm", "-cce-aicore-jump-expand=true"}).status ==
          0);
    check_status_and_output(run_davsim({"cc", source, "-o", program, "--cce-novel"}), 3, "--cce-novel");
    check_status_and_output(run_davsim({"cc", source, "-o", program, "-mllvm", "-cce-novel"}), 3, "-cce-novel");
}

TEST_CASE("conformance: a macro calls the overload of the side that uses it") {
    check_status_and_output(run_program(R"(#include "kernel_operator.h"
int get_side() { return 1; }
__aicore__ int get_side() { return 2; }
#define INNER() get_side()
#define SIDE INNER()
template <int scale> __aicore__ int scale_side() { return scale * SIDE; }
__global__ __vector__ void kernel() { printf("device %d %d\n", SIDE, scale_side<10>()); }
int main() {
    kernel<<<1, nullptr, nullptr>>>();
    aclrtSynchronizeDevice();
    return SIDE - 1;
})"),
                            0, "device 2 20");
}

TEST_CASE("conformance: --before proves fixes of scalar and host code") {
    const auto make_program =
        [](const std::string& kernel_line, const std::string& host_line) {
            return R"(#include "kernel_operator.h"
__global__ __vector__ void kernel(__gm__ int* y, int count) {
)" + kernel_line + R"(
    y[0] = sum;
}
int main() {
    int* y = nullptr;
    int result = 0;
    aclrtMalloc((void**)&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    kernel<<<1, nullptr, nullptr>>>(y, 4);
)" + host_line + R"(
    aclrtMemcpy(&result, 4, y, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtSynchronizeDevice();
})";
        };
    const std::string wait = "aclrtSynchronizeDevice();";
    const std::string sum = "\nfor (int i = 0; i < count; ++i) sum += i;";
    const std::string fill = "\nfor (int i = 0; i < count; ++i) values[i] = i;\nint sum = values[count - 2];";
    struct Fix {
        std::string kind, before, after;
    };
    for (const Fix& fix : {
             Fix{"uninitialised", make_program("int sum;" + sum, wait), make_program("int sum = 0;" + sum, wait)},
             Fix{"out-of-bounds", make_program("int values[3];" + fill, wait),
                 make_program("int values[4];" + fill, wait)},
             Fix{"race", make_program("int sum = 0;", ""), make_program("int sum = 0;", wait)},
         }) {
        const TemporaryRepository repository;
        repository.create_file("case.json", R"({"program": "main.asc"})");
        repository.create_file("main.asc", fix.before);
        repository.commit_all();
        repository.create_file("main.asc", fix.after);
        check_status_and_output(run_davsim({"test", repository.get_path("case.json"), "--before", "HEAD"}), 0,
                                " fixed: [" + fix.kind);
    }
}

}  // namespace davsim::test
