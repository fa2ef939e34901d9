// Case files, tensors and platform files.
#include <cstring>
#include <regex>

#include "sim/platform/platform.h"
#include "sim/runtime/npy.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

constexpr const char* kScaleKernel = R"(#include "kernel_operator.h"
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, float factor, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) ((__gm__ float*)y)[i] = ((__gm__ float*)x)[i] * factor + BIAS;
})";

std::string make_scale_case(const std::string& x, const std::string& count = "4") {
    return R"({"version": 1, "kernel": "scale.cpp", "entry": "scale", "defines": {"BIAS": 1}, "args": [{"name": "x", )" +
           x +
           R"(}, {"name": "y", "dtype": "float32", "shape": [2, 2], "output": true, "expect": "y.npy"},
           {"name": "factor", "dtype": "float32", "value": 0.5}, {"name": "count", "dtype": "uint32", "value": )" +
           count + "}]}";
}

std::string_view view_float_bytes(const std::array<float, 4>& values) {
    return {reinterpret_cast<const char*>(values.data()), sizeof values};
}

std::string make_npy_contents(const std::string& header, std::string_view data) {
    return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + std::string(data);
}

struct ScaleFiles : TemporaryDirectory {
    ScaleFiles() {
        create_file("scale.cpp", kScaleKernel);
        create_file("x.bin", view_float_bytes({2, 4, 6, 8}));
        create_file("x.npy", make_npy_contents("{'descr': '<f4', 'fortran_order': True, 'shape': (2, 2), }",
                                               view_float_bytes({2, 6, 4, 8})));
        create_file("y.npy", make_npy_contents("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }",
                                               view_float_bytes({2, 3, 4, 5})));
    }
};

}  // namespace

TEST_CASE("a standalone kernel reads tensors from values, .bin and .npy, and saves its output") {
    const ScaleFiles files;
    const std::string x = GENERATE(R"("dtype": "float32", "values": [[2, 4], [6, 8]])",
                                   R"("dtype": "float32", "shape": [4], "file": "x.bin")", R"("file": "x.npy")");
    const RunOutcome outcome =
        run_with_report({files.create_file("case.json", make_scale_case(x)), "--output", files.get_path("out")});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("y: matches its reference"));
    CHECK(support::read_file(files.get_path("out/y.npy")).ends_with(view_float_bytes({2, 3, 4, 5})));
    CHECK(runtime::read_npy_type(files.get_path("out/y.npy")).to_string() == "float32[2,2]");
}

TEST_CASE("a wrong output is a mismatch, and command-line options override the case") {
    const ScaleFiles files;
    const RunOutcome outcome = run_with_report(
        {files.create_file("case.json", make_scale_case(R"("file": "x.npy")")), "-DBIAS=(i == 2 ? 9 : 1)"});
    CHECK(outcome.get_error_kinds() == FindingKinds{"mismatch"});
    CHECK(outcome.has_finding("mismatch.values",
                              {"count=1", "total=4", "tensor=y", "worst_index=[1,0]", "actual=12", "expected=4"}));
}

TEST_CASE("an invalid case is rejected with a message that names the cause") {
    const ScaleFiles files;
    const auto [text, expected_message] = GENERATE(table<std::string, std::string>({
        {make_scale_case(R"("dtype": "float32", "shap": [4])"), "'args[0].shap': unknown key; did you mean 'shape'?"},
        {make_scale_case(R"("dtype": "float32", "shape": [5], "file": "x.bin")"),
         "has 16 bytes, but float32[5] takes 20"},
        {make_scale_case(R"("dtype": "int32", "value": 1)"), "takes a pointer here"},
        {make_scale_case(R"("file": "x.npy")", "-1"), "'args[3].value': must be an integer"},
        {make_scale_case(R"("dtype": "float32", "shape": [4], "shape": [8])"),
         "case.json: the key 'shape' is given twice"},
        {make_scale_case(R"("dtype": "int8", "shape": [1073741824, 1073741824])"),
         "'args[0]': int8[1073741824,1073741824] is not a size"},
        {make_scale_case(R"("dtype": "float32", "values": [[1, [2]], [3, 4]])"),
         "'args[0].values[0][1]': it is nested differently"},
        {make_scale_case(R"("dtype": "int8", "values": [[1, 2, 3], [4, 5, 6]], "shape": [3, 2])"),
         "are nested as [2,3]"},
        {make_scale_case(R"("dtype": "int64", "values": [9223372036854775808])"), "must be an integer"},
        {make_scale_case(R"("dtype": "float32", "shape": [4]}, {"name": "x", "null": true)"),
         "name of an earlier argument"},
        {R"({"kernel": "scale.cpp", "entry": "scale", "args": [], "timeout": -1})", "'timeout': must be above 0"},
        {R"({"kernal": "scale.cpp"})", "'kernal': unknown key; did you mean 'kernel'?"},
        {std::string(100000, '['), "case.json: nests deeper than 64 levels"},
        {"{\"version\": 1,", "parse error at line 1"},
    }));
    const RunOutcome outcome = run_with_report({files.create_file("case.json", text)});
    INFO(outcome.output);
    CHECK(outcome.status == 2);
    CHECK(outcome.output_contains(expected_message));
}

TEST_CASE("an inapplicable option is rejected with a message that states its purpose") {
    const ScaleFiles files;
    const std::string kernel = files.create_file("case.json", make_scale_case(R"("file": "x.npy")"));
    const std::string program = get_source_path("kernels/programs/add.asc");
    const std::string modulate = get_source_path("kernels/modulate");
    const std::vector<std::pair<Arguments, std::string>> invalid_commands = {
        {{"run", program, "--output", files.get_path("out")}, "--output is for operators and kernels"},
        {{"run", program, "--input", "x=float16[8]"}, "--input is for an operator"},
        {{"run", program, "--blocks", "2"}, "--blocks is for operators and kernels"},
        {{"run", program, "--case", "first"}, "--case is for an operator's directory"},
        {{"run", program, "--soc", "all"}, "only `davsim test` takes --soc all"},
        {{"run", kernel, "--", "4"}, "only a program takes arguments after --"},
        {{"run", modulate, "--input", "x=real[2,5,8]"},
         "the command line: 'inputs.x.dtype': unknown dtype 'real'; types"},
        {{"run", modulate, "--input", "x=float16[2x5x8]"}, "must be a number, not '2x5x8'"},
        {{"sweep", program, "--range", "N=1..5", "--", "N"}, "is not NAME=LOW:HIGH"},
        {{"test", kernel, "--filter", "nothing like it"}, "that matches --filter and --max-elements"},
        {{"test", kernel, "--baseline", kernel}, "is not what `davsim test --report` writes"},
    };
    for (const auto& [arguments, expected_message] : invalid_commands) {
        const RunOutcome outcome = test::run_davsim(arguments);
        INFO(outcome.output);
        CHECK(outcome.status == 2);
        CHECK(outcome.output_contains(expected_message));
    }
    CHECK(run_with_report({program, "--schedule", "hold:0.8.5"})
              .output_contains("this run has no block 8 in a launch 0"));
    CHECK_FALSE(run_with_report({program, "--schedule", "hold:0.7.5"}).output_contains("changed nothing"));
}

TEST_CASE("a kernel case without outputs reports that no values were compared") {
    const ScaleFiles files;
    const std::string text = make_scale_case(R"("file": "x.npy")");
    const std::string file = files.create_file(
        "case.json", std::regex_replace(text, std::regex(R"(, "output": true, "expect": "y.npy")"), ""));
    CHECK(run_with_report({file}).output_contains("values were not compared, as no argument"));
    const RunOutcome outcome =
        run_with_report({file, "--golden", files.create_file("scale.py", "def scale(x, y): return x") + ":scale"});
    CHECK(outcome.status == 2);
    CHECK(outcome.output_contains("the golden would check nothing"));
}

TEST_CASE("a saved tensor of a type that NumPy lacks can be read again") {
    const TemporaryDirectory temporary_directory;
    const runtime::TensorType type{*find_dtype_by_name(GENERATE("float8_e4m3fn", "hifloat8", "int4", "complex32")),
                                   {2}};
    const std::array<uint8_t, 8> saved = {1, 2, 3, 4, 5, 6, 7, 8};
    runtime::write_npy(temporary_directory.get_path("t.npy"), type, saved.data());
    std::vector<uint8_t> loaded(type.get_byte_count());
    runtime::TensorSource::from_file(temporary_directory.get_path("t.npy"), type).write_values(loaded.data(), 0, "t");
    CHECK(std::ranges::equal(loaded, std::span(saved).first(loaded.size())));
    CHECK_THROWS_AS(
        runtime::TensorSource::from_file(temporary_directory.get_path("t.npy"), runtime::TensorType{DType::I32, {2}}),
        support::BadInput);
}

TEST_CASE("a BOM, CR or CRLF line endings and non-ASCII paths do not change the result") {
    const ScaleFiles files;
    const std::string newline = GENERATE("\r\n", "\r");
    const std::string directory = "算子 $(a b)/";
    const auto add_bom_and_newlines = [&](const std::string& text) {
        return "\xEF\xBB\xBF// 注释" + newline + std::regex_replace(text, std::regex("\n"), newline);
    };
    files.create_file(directory + "scale.cpp",
                      add_bom_and_newlines(kScaleKernel + std::string("\n__aicore__ void f() { __ubuf__ int a[8]; }")));
    files.create_file(directory + "X.NPY",
                      make_npy_contents("{'descr': '>f4', 'fortran_order': False, 'shape': (4,), }",
                                        {"\x40\0\0\0\x40\x80\0\0\x40\xC0\0\0\x41\0\0\0", 16}));
    fs::copy(files.get_path("y.npy"), files.get_path(directory));
    const RunOutcome outcome = run_with_report(
        {files.create_file(directory + "CASE.JSON", add_bom_and_newlines(make_scale_case(R"("file": "X.NPY")")))});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("y: matches its reference"));
}

TEST_CASE("a custom platform file loads, and an invalid one is rejected with the key") {
    const TemporaryDirectory temporary_directory;
    const auto make_soc_option = [&](const std::string& core_settings) {
        return "--soc=" + temporary_directory.create_file(
                              "soc.json", R"({"name": "Tiny", "inherits": "950", "core": {)" + core_settings + "}}");
    };
    CHECK(run_kernel("", {make_soc_option(R"("ub_bytes": 4096)")}).output_contains("pass on Tiny"));
    CHECK(run_kernel("", {make_soc_option(R"("ub_bytes": 2048)")}).get_error_kinds() == FindingKinds{"ub-overflow"});
    CHECK(
        run_kernel("", {make_soc_option(R"("ub_bytes": "big")")}).output_contains("'core.ub_bytes': must be a number"));
    CHECK(run_kernel("", {make_soc_option(R"("ub_byte": 1)")})
              .output_contains("'core.ub_byte': unknown key; did you mean 'core.ub_bytes'?"));
}
