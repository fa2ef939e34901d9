// Tests the conventions of the vendor's test kit, on an operator that copies 256 elements from x to y.
#include <format>

#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

constexpr std::string_view kIdentityHost = R"(#include "register/op_def_registry.h"
static ge::graphStatus ComputeTiling(gert::TilingContext* context) { return context->SetBlockDim(1); }
struct Identity : ops::OpDef {
    explicit Identity(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT16, ge::DT_INT8});
        Output("y").DataType({ge::DT_FLOAT16, ge::DT_INT8});
        AICore().SetTiling(ComputeTiling).AddConfig("ascend950");
    }
};
OP_ADD(Identity);)";

constexpr std::string_view kIdentityKernel = R"(#include "kernel_operator.h"
__global__ __aicore__ void identity(__gm__ DTYPE_X* x, __gm__ DTYPE_Y* y, GM_ADDR workspace, GM_ADDR tiling) {
    for (int i = 0; i < 256; ++i) y[i] = x[i];
})";

constexpr std::string_view kIdentityTable =
    R"csv(testcase_name;input_shapes;input_dtypes;output_shapes;attributes;input_data_ranges;precision_tolerances;absolute_precision;soc_series;op_name;color
half;((256,),);float16;((256,),);{'dims': (0,)};((1, 2),)
byte;((256,),);int8;((256,),);;((1, 100),)
loose;((256,),);float16;ELEWISE;;((1, 2),);((0.1, 0),);1e-8
tight;((256,),);float16;;;((1, 2),);((0, 0),);0
share;((256,),);float16;((256,),);;((1, 2),);((0.001, 0.005),);1e-8
newer;((256,),);float16;((256,),);;;;;Ascend960DT;;red
misnamed;((256,),);float16;((256,),);;;;;;Missing
)csv";

/// Writes the operator with `golden` as its golden.py, and returns its directory. The directory is always the same, so
/// that the operator is compiled once.
std::string write_identity_operator(const std::string& golden) {
    static const TemporaryDirectory temporary_directory;
    if (!fs::exists(temporary_directory.get_path("demo"))) {
        temporary_directory.create_file("demo/identity/op_host/identity.cpp", kIdentityHost);
        temporary_directory.create_file("demo/identity/op_kernel/identity.cpp", kIdentityKernel);
        temporary_directory.create_file("demo/identity/tests/st/rows.csv", kIdentityTable);
    }
    temporary_directory.create_file("demo/identity/tests/assets/golden.py", "import numpy as np\n" + golden);
    return temporary_directory.get_path("demo/identity");
}

RunOutcome run_row(const std::string& row, const std::string& golden, Arguments arguments = {}) {
    arguments.insert(arguments.end(), {write_identity_operator(golden), "--case", row});
    RunOutcome outcome = run_with_report(arguments);
    UNSCOPED_INFO(outcome.output);
    return outcome;
}

/// Returns a test spec class whose golden returns `expression`, with the additional class `attributes`.
std::string make_spec(const std::string& expression, const std::string& attributes = "") {
    return std::format("class IdentityTestSpec:\n  def golden(x, **kwargs): return {}\n  {}\n", expression, attributes);
}

std::string make_legacy_golden(const std::string& expression) {
    return std::format("__golden__ = {{'kernel': {{'identity': 'legacy'}}}}\ndef legacy(x): return {}\n", expression);
}

bool is_match(const RunOutcome& outcome) {
    return outcome.status == 0 && outcome.output_contains("y: matches its reference");
}

constexpr const char* kOneOutlier = "x + 0.05 * (np.arange(256) == 9)";

}  // namespace

TEST_CASE("test spec: it takes precedence over __golden__, and receives the test kit's arguments") {
    CHECK(is_match(run_row("half", make_legacy_golden("x + 1") + R"(
__spec__ = {"aclnnIdentity": "Missing", "identity": "Spec"}
class Spec:
    def customize_inputs(x, input_ranges, **kwargs):
        assert x.dtype == np.float16 and input_ranges == [[1, 2]]
        return [np.full(256, 3)]
    def golden(x, *, dims, testcase_name, golden_mode, output_dtypes, original_output_dtypes):
        assert x.dtype == np.float32 and dims == (0,) and testcase_name == "half" and golden_mode == "Promote"
        assert output_dtypes == ["float32"] and original_output_dtypes == ["float16"]
        return np.full(256, 3)
)")));
    CHECK(is_match(run_row(
        "half", make_spec("x * (x.dtype == np.float16)", "tolerance = {'float16': {'standard': 'binary_equal'}}"))));
}

TEST_CASE("test spec: a golden may be a class or a dotted path") {
    const std::string golden_class = R"(
class Golden:
    def __init__(self, dims, scale=1): self.scale = scale + dims[0]
    def __call__(self, *, x): return [x * self.scale]
class IdentityTestSpec:
    golden = )";
    CHECK(is_match(run_row("half", golden_class + "Golden")));
    CHECK(
        run_row("byte", golden_class + "Golden").output_contains("its parameter 'dims' is not an input or attribute"));
    CHECK(is_match(run_row("half", golden_class + "'numpy.abs'")));
    CHECK(run_row("half", golden_class + "'numpy.negative'").get_error_kinds() == FindingKinds{"mismatch"});
}

TEST_CASE("test spec: the default standard applies without the test kit's allowed mismatch ratio") {
    CHECK(is_match(run_row("half", make_spec("x + 2**-10"))));
    CHECK(run_row("half", make_spec("x + 3 * 2**-10")).get_error_kinds() == FindingKinds{"mismatch"});
    const RunOutcome outlier = run_row("half", make_spec(kOneOutlier));
    CHECK(outlier.get_error_kinds() == FindingKinds{"mismatch"});
    CHECK(outlier.has_finding("mismatch.values", {"note.kit-accepts", "percent=1"}));
}

TEST_CASE("test spec: tolerance selects the standard") {
    const auto run_with_tolerance = [](const std::string& row, const std::string& expression,
                                       const std::string& entry) {
        return run_row(row, make_spec(expression, "tolerance = dict.fromkeys(('int8', 'float16'), " + entry + ")"));
    };
    CHECK(is_match(run_with_tolerance("byte", "x + 1", "{'standard': 'quant'}")));
    CHECK(run_with_tolerance("byte", "x + 2", "{'standard': 'quant'}").status == 1);
    CHECK(run_with_tolerance("byte", "x + 1", "{'standard': 'isclose', 'atol': 5}").status == 1);
    CHECK(is_match(run_with_tolerance("half", "x * 1.05", "{'rtol': 0.1, 'max_abs_error_limit': float('inf')}")));
    CHECK(run_with_tolerance("half", "x * 1.09", "{'rtol': 0.1}")
              .has_finding("mismatch.values", {"note.max-error", "limit=0.1"}));
    CHECK(is_match(run_with_tolerance("half", kOneOutlier, "{'required_matched_ratio': 0.99}")));
    CHECK(run_with_tolerance("half", "x * 1.004", "{'standard': 'stat_rel_err'}")
              .has_finding("mismatch.values", {"note.mean-error"}));
    CHECK(run_with_tolerance("loose", "x * 1.05", "{'standard': 'mix_tolerance'}").status == 1);
    CHECK(run_with_tolerance("half", "x", "{'standard': 'cross_check'}")
              .output_contains("third-party device; using mix_tolerance"));
    CHECK(run_with_tolerance("half", "x", "{'standard': 'nearly'}")
              .output_contains("'nearly' for float16 is not one that"));
    CHECK(run_with_tolerance("half", "x", "{'rtl': 1}")
              .output_contains(R"(ignored parameters of the standard mix_tolerance for float16)"));
    CHECK(run_row("half", make_spec("x", "tolerence = {}")).output_contains("IdentityTestSpec: tolerence"));
}

TEST_CASE("test spec: a row's tolerances apply to outputs of inferred shape") {
    const RunOutcome loose = run_row("loose", make_legacy_golden("x * 1.05"));
    CHECK(is_match(loose));
    CHECK(loose.output_contains("matches only with the table row's tolerances"));
    CHECK(run_row("tight", make_legacy_golden("x + 2**-10")).get_error_kinds() == FindingKinds{"mismatch"});
    CHECK(is_match(run_row("share", make_legacy_golden(kOneOutlier))));
    CHECK(run_row("share", make_legacy_golden("x + 5 * (np.arange(256) == 9)"))
              .has_finding("mismatch.values", {"note.kit-rejects", "share=0.005"}));
}

TEST_CASE("test spec: pre_compare and compare") {
    const std::string sort_hook = "def pre_compare(actual, expected): return np.sort(actual), np.sort(expected)";
    CHECK(is_match(run_row("half", make_spec("x[::-1]", sort_hook))));
    CHECK(run_row("half", make_spec("x[::-1] + 1", sort_hook)).get_error_kinds() == FindingKinds{"mismatch"});
    const std::string compare_hook =
        "def compare(actual, expected, *, compare_context): return {'precision': 0, 'error_info': 'sums differ', "
        "'pass': actual.sum() == expected.sum() == compare_context.input_tensors[0].sum()}";
    CHECK(is_match(run_row("byte", make_spec("x[::-1]", compare_hook))));
    const RunOutcome rejected = run_row("byte", make_spec("x + 1", compare_hook));
    CHECK(rejected.status == 1);
    CHECK(rejected.has_finding("mismatch.compare-function", {"tensor=y", "reason=sums differ"}));
    CHECK(run_row("byte", make_spec("x", "def compare(actual, expected): return True")).status == 2);
}

TEST_CASE("test spec: a golden that cannot run fails every command, and --with provides ttk") {
    const std::string golden = "from ttk.utilities import convert\n" + make_spec("convert(x)");
    const RunOutcome missing = run_row("half", golden);
    CHECK(missing.status == 2);
    CHECK(missing.output_contains("ops-test-kit with --with DIR"));
    CHECK(missing.report.launches.size() == 1);
    const std::string directory = write_identity_operator(golden);
    CHECK(run_davsim({"test", directory, "--filter", ":half"}).status == 2);
    const Arguments sweep = {"sweep", directory, "--input", "x=float16[N]", "--range", "N=256,257"};
    CHECK(run_davsim(sweep).output_contains("needs the module 'ttk'"));

    const TemporaryDirectory test_kit;
    test_kit.create_file("ttk/__init__.py", "");
    test_kit.create_file("ttk/utilities.py", "def convert(x): return x");
    CHECK(is_match(run_row("half", golden, {"--with", test_kit.get_path("")})));
}

TEST_CASE("test spec: --golden none runs no Python unless a table row needs its input generator") {
    const std::string golden = make_spec("x", "def customize_inputs(x, **kwargs): raise ValueError('generator ran')");
    const RunOutcome explicit_input = run_with_report({write_identity_operator(golden), "--input", "x=float16[256]",
                                                       "--golden", "none", "--python", "no-such-python"});
    CHECK(explicit_input.status == 0);
    CHECK(explicit_input.output_contains("input generator was not run"));
    CHECK(run_row("half", golden, {"--golden", "none"}).output_contains("generator ran"));
}

TEST_CASE("test spec: soc_series, op_name and unknown columns") {
    const RunOutcome excluded = run_row("newer", make_spec("x"));
    CHECK(excluded.output_contains("excludes Ascend950"));
    CHECK(excluded.output_contains("ignored table columns: color"));
    CHECK(run_row("misnamed", make_spec("x")).output_contains("op_name is 'Missing', but this operator is Identity"));
    const RunOutcome suite = run_davsim({"test", write_identity_operator(make_spec("x"))});
    CHECK(suite.output_contains("5 passed, 0 failed, 1 unreadable"));
    CHECK(suite.output_contains("1 skipped by the soc_series"));
}

}  // namespace davsim::test
