// Tests of Python references, allowed mismatch ratios and mismatch messages, on one copy kernel.
#include <fmt/core.h>

#include "sim/runtime/npy.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

/// Copies x to y in two halves, on lines 11 and 12 of its source. It skips the second half if `count` is at most 32.
constexpr std::string_view kCopyKernel = R"(#include "kernel_operator.h"
__global__ __aicore__ void copy(__gm__ uint16_t* x, GM_ADDR absent, __gm__ uint16_t* y, uint32_t count) {
    using namespace AscendC;
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 128);
    GlobalTensor<uint16_t> from, to;
    from.SetGlobalBuffer(x), to.SetGlobalBuffer(y);
    DataCopy(buffer.Get<uint16_t>(), from, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, buffer.Get<uint16_t>(), 32);
    if (count > 32) DataCopy(to[32], buffer.Get<uint16_t>()[32], 32);
})";

constexpr std::string_view kGoldenFunctions = R"(import os
import numpy as np
__golden__ = {"kernel": {"other": "raises", "copy": "same"}}
def same(x, absent, *, count, output_dtypes):
    assert absent is None and count in (32, 64) and output_dtypes[0].endswith("float16")
    return x.astype(np.float64)
def off(x):
    x[1, 8] += 1
    x[1, 9] += 3
    return {"y": x}
def short(x): return x[0]
def sevens(x): return [np.full(x.shape, 7)]
def infinite(x): return np.full(x.shape, np.inf)
def raises(x): return 1 // 0
def imports(x): import no_such_module
def dies(x): os._exit(1)
def spins(x):
    while True: pass
def twice(x): return x, x
def nibbles(x):
    assert x.shape == (2, 128) and {-8, 7} <= set(x[1].astype(int))
    return x
def last_nibble(x): return np.append(x.astype(int).flat[:-1], x.astype(int).flat[-1] ^ 1)
def transposed(x): return x.reshape(32, 2)
def split(x): return x.reshape(1, 2, 4, 8)
def empty_tuple(x): return ()
def empty_list(x): return []
def empty_dictionary(x): return {}
def small(x): return np.full(x.shape, 1e-3)
def scaled(x): return x * 1.001
def truth(x): return x != 0
def parts(x):
    assert x.shape == (2, 16, 2) and x.dtype == np.float16 and x[..., 1].any()
    return x
)";

struct CopyCase {
    std::string dtype = "float16";
    std::string y_dtype;
    std::string x_settings;
    std::string y_settings;
    std::string settings;
    int element_count = 64;
    int column_count = 32;

    RunOutcome run_with_golden(const std::string& function, Arguments arguments = {}) const {
        static const TemporaryDirectory temporary_directory;
        temporary_directory.create_file("copy.cpp", kCopyKernel);
        temporary_directory.create_file("my functions.py", kGoldenFunctions);
        arguments.push_back(temporary_directory.create_file(
            "case.json", fmt::format(R"({{"kernel": "copy.cpp", "entry": "copy", {4}
            "golden": "my functions.py{5}",
            "args": [{{"name": "x", {1} "dtype": "{0}", "shape": [2, {6}]}}, {{"name": "absent", "null": true}},
                     {{"name": "y", {2} "dtype": "{7}", "shape": [2, {6}], "output": true}},
                     {{"name": "count", "dtype": "uint32", "value": {3}}}]}})",
                                     dtype, x_settings, y_settings, element_count, settings, function, column_count,
                                     y_dtype.empty() ? dtype : y_dtype)));
        return run_with_report(arguments);
    }
};

bool matches_reference(const RunOutcome& outcome) {
    return outcome.status == 0 && outcome.report.outputs.at(0).matches == true;
}

}  // namespace

TEST_CASE("reference: a golden gets inputs, None and scalars, and its result is rounded") {
    CHECK(matches_reference(CopyCase{}.run_with_golden(":same")));
    CopyCase copy;
    copy.dtype = "bfloat16";
    CHECK(matches_reference(copy.run_with_golden("")));
    CHECK_FALSE(copy.run_with_golden(":off", {"--golden", "none"}).report.outputs.at(0).matches.has_value());
}

TEST_CASE("reference: a mismatch names the instruction that wrote the first bad element") {
    const RunOutcome outcome = CopyCase{}.run_with_golden(":off");
    REQUIRE(outcome.get_error_kinds() == FindingKinds{"mismatch"});
    CHECK(outcome.has_finding("mismatch.values",
                              {"count=2", "total=64", "tensor=y", "first_index=[1,8]", "worst_index=[1,9]"}));
    const diagnostics::FindingSite& writer = outcome.report.findings.at(0).sites.at(0);
    CHECK(writer.stack.at(0).line == 12);
    CHECK(writer.pipe == "MTE3");

    CopyCase half_copy;
    half_copy.element_count = 32;
    CHECK(half_copy.run_with_golden(":same").has_finding("mismatch.values", {"note.no-writer"}));
    CHECK(CopyCase{}.run_with_golden(":short").has_finding(
        "mismatch.type", {"tensor=y", "actual=float16[2,32]", "expected=float16[32]"}));
}

TEST_CASE("reference: packed types are passed and compared element by element") {
    CopyCase copy;
    copy.dtype = "int4";
    copy.column_count = 64;
    copy.x_settings = R"("range": [-8, 7],)";
    CHECK(matches_reference(copy.run_with_golden(":nibbles")));
    CHECK(copy.run_with_golden(":last_nibble")
              .has_finding("mismatch.values", {"count=1", "total=256", "tensor=y", "first_index=[1,127]"}));

    CopyCase complex;
    complex.dtype = "complex32";
    complex.column_count = 16;
    CHECK(matches_reference(complex.run_with_golden(":parts")));
}

TEST_CASE("reference: any nonzero byte is true") {
    CopyCase copy;
    copy.dtype = "uint8";
    copy.y_dtype = "bool";
    copy.column_count = 64;
    copy.x_settings = R"("range": [0, 3],)";
    CHECK(matches_reference(copy.run_with_golden(":truth")));
    CHECK(copy.run_with_golden(":sevens").get_error_kinds() == FindingKinds{"mismatch"});
}

TEST_CASE("reference: mismatches pass only up to the case's allowed ratio") {
    CopyCase copy;
    copy.y_settings = R"("share": 0.03125,)";
    const RunOutcome allowed = copy.run_with_golden(":off");
    CHECK(matches_reference(allowed));
    CHECK(allowed.output_contains("2 of 64 elements"));
    copy.y_settings = R"("share": 0.03,)";
    CHECK(copy.run_with_golden(":off").status == 1);
    copy.y_settings = R"("share": 5,)";
    CHECK(copy.run_with_golden(":off").status == 2);
}

TEST_CASE("reference: an input generator replaces only random inputs") {
    CopyCase copy;
    copy.settings = R"("make_inputs": "my functions.py:sevens",)";
    CHECK(matches_reference(copy.run_with_golden(":sevens")));
    copy.x_settings = R"("values": [0)";
    for (int i = 1; i < 64; ++i) copy.x_settings += ",0";
    copy.x_settings += "],";
    CHECK(copy.run_with_golden(":sevens").has_finding("mismatch.values", {"actual=0", "expected=7"}));

    CopyCase constant;
    constant.x_settings = R"("range": ["inf", "inf"],)";
    CHECK(matches_reference(constant.run_with_golden(":infinite")));
}

TEST_CASE("reference: shapes are compared") {
    const RunOutcome transposed = CopyCase{}.run_with_golden(":transposed");
    CHECK(transposed.get_error_kinds() == FindingKinds{"mismatch"});
    CHECK(transposed.has_finding("mismatch.type", {"tensor=y", "actual=float16[2,32]", "expected=float16[32,2]"}));
    CHECK(matches_reference(CopyCase{}.run_with_golden(":split")));
}

TEST_CASE("reference: a comparison that cannot discriminate triggers a warning") {
    CopyCase copy;
    copy.x_settings = R"("range": [0, 0],)";
    const RunOutcome zeros = copy.run_with_golden(":small");
    CHECK(zeros.get_warning_kinds() == FindingKinds{"mismatch"});
    CHECK(zeros.has_finding("mismatch.vacuous", {"note.small-values", "magnitude=0.001"}));
    CHECK(copy.run_with_golden(":same").get_warning_kinds().empty());
    copy.x_settings = R"("range": [0.0005, 0.001],)";
    CHECK(copy.run_with_golden(":scaled").get_warning_kinds().empty());
    copy.x_settings = R"("range": ["nan", "nan"],)";
    CHECK(copy.run_with_golden(":same").has_finding("mismatch.vacuous", {"note.all-nan"}));
}

TEST_CASE("reference: each case imports its own modules, also inside a function") {
    const TemporaryDirectory temporary_directory;
    temporary_directory.create_file("copy.cpp", kCopyKernel);
    const auto write_case = [&](const std::string& name, const std::string& golden) {
        temporary_directory.create_file(name + "/case.json",
                                        fmt::format(R"({{"kernel": "../copy.cpp", "entry": "copy", "golden": "{}",
            "args": [{{"name": "x", "dtype": "fp16", "shape": [64]}}, {{"name": "absent", "null": true}},
                     {{"name": "y", "dtype": "fp16", "shape": [64], "output": true}},
                     {{"name": "count", "dtype": "uint32", "value": 64}}]}})",
                                                    golden));
    };
    for (const std::string offset : {"0", "1"}) {
        write_case(offset, "golden.py:compute");
        temporary_directory.create_file(offset + "/util/consts.py", "OFFSET = " + offset);
        temporary_directory.create_file(offset + "/helper.py", "def add(x, offset): return x + offset");
        temporary_directory.create_file(
            offset + "/golden.py",
            "from util import consts\ndef compute(x):\n  import helper\n  return helper.add(x, consts.OFFSET)");
    }
    write_case("2", "none");
    const RunOutcome outcome = run_davsim({"test", temporary_directory.get_path(""), "--threads", "1", "--junit",
                                           temporary_directory.get_path("junit.xml")});
    INFO(outcome.output);
    CHECK(outcome.output_contains("2 passed, 1 failed, 0 unreadable, 0 unsupported; 1 not compared"));
    const std::string junit = support::read_file(temporary_directory.get_path("junit.xml"));
    CHECK(junit.contains(R"(<property name="not compared" value="1"/>)"));
    CHECK(junit.contains(R"(<property name="not compared" value="true"/>)"));
    CHECK(run_with_report({temporary_directory.get_path("2/case.json")})
              .output_contains("0 warnings; 1 output not compared"));
}

TEST_CASE("reference: .npy files from ml_dtypes, and an expect file of higher precision") {
    const TemporaryDirectory temporary_directory;
    const auto write_float8 = [&](const std::string& code) {
        const std::string file = temporary_directory.get_path(code + ".npy");
        runtime::write_npy(file, {DType::U8, {2}}, std::array<uint8_t, 2>{0x38, 0x40}.data());
        std::string bytes = support::read_file(file);
        return temporary_directory.create_file(code + ".npy", bytes.replace(bytes.find("u1"), 2, code));
    };
    CHECK(runtime::TensorSource::from_file(write_float8("V1"), std::nullopt).type.dtype == DType::F8E4M3);
    CHECK(runtime::TensorSource::from_file(write_float8("V1"), runtime::TensorType{DType::F8E8M0, {2}}).type.dtype ==
          DType::F8E8M0);
    CHECK(runtime::TensorSource::from_file(write_float8("f1"), std::nullopt).type.dtype == DType::F8E5M2);
    CHECK_THROWS_AS(runtime::TensorSource::from_file(write_float8("f1"), runtime::TensorType{DType::F8E4M3, {2}}),
                    support::BadInput);

    const std::vector<double> values(32, 0.1);
    runtime::write_npy(temporary_directory.get_path("y.npy"), {DType::F64, {2, 16}},
                       reinterpret_cast<const uint8_t*>(values.data()));
    CopyCase copy;
    copy.dtype = "fp32";
    copy.column_count = 16;
    copy.y_settings = fmt::format(R"("expect": "{}", "rtol": 0, "atol": 0,)", temporary_directory.get_path("y.npy"));
    copy.x_settings = R"("range": [0.1, 0.1],)";
    CHECK(matches_reference(copy.run_with_golden(":raises")));
    copy.x_settings = R"("range": [0.2, 0.2],)";
    CHECK(copy.run_with_golden(":raises").get_error_kinds() == FindingKinds{"mismatch"});
}

TEST_CASE("reference: a golden that fails gives exit status 2") {
    const auto check_rejected = [](const std::string& function, std::string_view expected_message,
                                   const Arguments& arguments = {}) {
        const RunOutcome outcome = CopyCase{}.run_with_golden(function, arguments);
        INFO(outcome.output);
        CHECK(outcome.status == 2);
        CHECK(outcome.output_contains(expected_message));
    };
    check_rejected(":raises", "my functions.py\", line 14");
    check_rejected(":missing", "has no function 'missing'");
    check_rejected(":imports", "needs the module 'no_such_module'");
    check_rejected(":dies", "Python exited without a reply");
    check_rejected(":spins", "still running at the time limit", {"--timeout", "0.2"});
    for (const char* function : {":empty_tuple", ":empty_list", ":empty_dictionary"})
        check_rejected(function, "contains no tensor");
    check_rejected(":twice", "returned 2 tensors");
    check_rejected(":same", "'no-such-python' cannot be run", {"--python", "no-such-python"});
    check_rejected(":same", "absent.py: no such file", {"--golden", "absent.py:f"});
}

}  // namespace davsim::test
