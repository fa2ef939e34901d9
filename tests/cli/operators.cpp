// Tests the path from an operator directory to its kernel launch. The kernels in tests/operators print their arguments.
#include "sim/diagnostics/text.h"
#include "sim/runtime/npy.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

Arguments operator+(Arguments a, const Arguments& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

std::string get_demo_operator_path(const std::string& name) {
    return get_source_path("tests/operators/library/demo/" + name);
}

Arguments make_probe_arguments() {
    return {get_demo_operator_path("probe"), "--input", "axes=int32[2]:3,-6", "--input", "parts=int8[1,2]", "--input",
            "parts=int8[3,1]:9,8,7",         "--attr",  "flag=true"};
}

RunOutcome run_probe_operator(const Arguments& extra_arguments, const std::string& state = "float16[2,3]") {
    return run_with_report(make_probe_arguments() +
                           Arguments{"--with", get_source_path("tests/operators/base"), "--input", "state=" + state} +
                           extra_arguments);
}

RunOutcome run_keyed_operator(const Arguments& extra_arguments) {
    return run_with_report(Arguments{get_demo_operator_path("keyed"), "--input", "x=uint8[1]"} + extra_arguments);
}

RunOutcome run_tabled_operator(const std::string& row, const Arguments& extra_arguments = {}) {
    return run_with_report(Arguments{get_demo_operator_path("tabled"), "--case", row} + extra_arguments);
}

/// Returns the text of the source line of the first finding of `kind` in `outcome`.
std::string get_finding_source_line(const RunOutcome& outcome, const std::string& kind) {
    const auto finding = std::ranges::find(outcome.report.findings, kind, &diagnostics::Finding::kind);
    REQUIRE(finding != outcome.report.findings.end());
    const diagnostics::Frame& frame = finding->sites.at(0).stack.at(0);
    return diagnostics::read_source_line(frame.file, frame.line);
}

bool contains_substring(const std::string& text, std::string_view substring) {
    return text.find(substring) != std::string::npos;
}

}  // namespace

TEST_CASE("an operator's kernel gets every kind of argument, and its generated tiling struct", "[operator]") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome =
        run_probe_operator({"--attr", "scale=2", "--output", temporary_directory.get_path("out")});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("data 1 -6 2 2.000000 5 72\n"));
    CHECK(outcome.output_contains("types 2 2 1\n"));
    CHECK(outcome.output_contains("absent 1, in place 1, filled 7\n"));
    CHECK(outcome.output_contains("list of 2, the second has 3 rows and starts with 9\n"));
    CHECK(outcome.output_contains("auto-sync is off (set in"));
    CHECK(outcome.output_contains("ascendc_config.json:3"));
    // The kernel reduced this output from the six elements that shape inference gave.
    CHECK(runtime::read_npy_type(temporary_directory.get_path("out/found.npy")) ==
          runtime::TensorType{DType::I16, {2}});

    const diagnostics::TilingSummary tiling = outcome.report.tiling.value();
    CHECK(tiling.key == 10);
    CHECK(tiling.workspace_bytes == 16 * 1024 * 1024 + 64);
    CHECK(tiling.fields == decltype(tiling.fields){{"flag", "1"},
                                                   {"inner.axis", "-6"},
                                                   {"parts", "2"},
                                                   {"scale", "2"},
                                                   {"sizes", "[4,5,0]"},
                                                   {"cores", "72"}});
    CHECK(outcome.get_warning_kinds() == FindingKinds{"unwritten-output"});
    CHECK(run_probe_operator({"--out", "spare=none"}).report.findings.empty());
    CHECK(run_probe_operator({"--input", "bias=float16[1]"}).output_contains("absent 0"));
}

TEST_CASE("an input accepts 40,000 values on the command line", "[operator]") {
    std::string values = "1";
    for (int i = 1; i < 40'000; ++i) values += ",1";
    CHECK(run_probe_operator({"--input", "bias=float16[40000]:" + values}).output_contains("absent 0"));
}

TEST_CASE("the kernel gets exactly the workspace and UB that tiling requested", "[operator]") {
    CHECK(run_probe_operator({"--attr", "sizes=[63,1024]"}).status == 0);
    CHECK(run_probe_operator({"--attr", "sizes=[64,1024]"}).get_error_kinds() == FindingKinds{"out-of-bounds"});
    CHECK(run_probe_operator({"--attr", "sizes=[63,1056]"}).status == 0);
    CHECK(run_probe_operator({"--attr", "sizes=[63,1056,1023]"}).status == 0);
    CHECK(run_probe_operator({"--attr", "sizes=[63,1056,1023]"})
              .has_finding("ub-overflow.requested-size", {"capacity=1024"}));
    CHECK(run_probe_operator({"--attr", "sizes=[63,1056,1024]"}).get_error_kinds() == FindingKinds{"ub-overflow"});
}

TEST_CASE("an unwritten output is an error if it has a reference", "[operator]") {
    const TemporaryDirectory temporary_directory;
    const std::string golden = temporary_directory.create_file(
        "golden.py", "import numpy\ndef f(state, *rest, **named):\n    return state, None, numpy.zeros((), 'int8')\n");
    CHECK(run_probe_operator({"--golden", golden + ":f"}).get_error_kinds().contains("unwritten-output"));
}

TEST_CASE("a case can override the tiling, and be saved", "[operator]") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome overridden = run_probe_operator(
        {"--tiling", "inner.axis=12", "--tiling", "sizes=[1,32]", "--save", temporary_directory.get_path("case.json")});
    CHECK(overridden.output_contains("data 1 12 2 0.500000 32 72\n"));
    CHECK(run_with_report({temporary_directory.get_path("case.json")}).report_text == overridden.report_text);
    CHECK(run_probe_operator({"--blocks", "2"}).report.launches.at(0).block_count == 2);
    CHECK(run_probe_operator({"--tiling", "corse=1"}).output_contains("did you mean 'cores'?"));
    CHECK(run_probe_operator({"--tiling", "parts=256"}).status == 2);

    const RunOutcome unknown = run_probe_operator({"--tiling-key", "12"});
    CHECK(unknown.get_error_kinds() == FindingKinds{"tiling"});
    CHECK(unknown.has_finding("tiling.missing-kernel", {"note.key-not-tested", "keys=10, 11"}));
    CHECK_FALSE(unknown.report.is_rejected);
}

TEST_CASE("a tiling rejection and a host crash are distinguished, each with its source line", "[operator]") {
    const RunOutcome rejected = run_probe_operator({"--attr", "fault=refuse"});
    CHECK(rejected.report.is_rejected);
    CHECK(rejected.has_finding("tiling.rejected", {"reason=asked to refuse 42"}));
    CHECK(contains_substring(get_finding_source_line(rejected, "tiling"), "asked to refuse"));
    CHECK(run_probe_operator({}, "int8[4]").report.is_rejected);

    const RunOutcome crashed = run_probe_operator({"--attr", "fault=divide"});
    CHECK_FALSE(crashed.report.is_rejected);
    CHECK(crashed.has_finding("tiling.crash", {"tiling.crash/division", "stage=phrase.tiling"}));
    CHECK(contains_substring(get_finding_source_line(crashed, "tiling"), "divide"));

    const RunOutcome cube = run_probe_operator({"--attr", "fault=cube"});
    CHECK(cube.status == 3);
    CHECK(cube.output_contains("SetDim"));
}

TEST_CASE("a missing build dependency or argument is reported with the option that supplies it", "[operator]") {
    const auto check_rejected = [](const RunOutcome& outcome, std::string_view expected_error,
                                   std::string_view expected_hint) {
        INFO(outcome.output);
        CHECK(outcome.status == 2);
        CHECK(outcome.output_contains(expected_error));
        CHECK(outcome.output_contains(expected_hint));
    };
    check_rejected(run_with_report(make_probe_arguments()), "'util/chips.h' file not found", "--with DIR");
    check_rejected(run_probe_operator({"--attr", "fault=missing"}), "base::NeverWritten()", "--with DIR");
    check_rejected(run_probe_operator({}, "none"), "needs the input 'state'", "--input state=");
    check_rejected(run_probe_operator({"--attr", "flag=None"}), "needs the attribute 'flag'", "--attr flag=");
    check_rejected(run_probe_operator({"--attr", "scael=1"}), "scael", "did you mean 'scale'?");
    check_rejected(run_probe_operator({}, "float16(2)"), "is not a tensor", "float16[32,4096]");
    check_rejected(run_with_report({get_source_path("tests/operators")}), "is not an operator's directory", "op_host");
}

TEST_CASE("a missing function is found after its source file is updated", "[operator]") {
    const TemporaryDirectory temporary_directory;
    const auto run_with_source = [&](std::string_view text) {
        fs::create_directories(temporary_directory.get_path("src"));
        temporary_directory.create_file("src/late.cpp", text);
        return run_probe_operator({"--attr", "fault=missing", "--with", temporary_directory.get_path("")}).status;
    };
    CHECK(run_with_source("namespace base {}\n") == 2);
    CHECK(run_with_source("namespace base {\nint NeverWritten() { return 0; }\n}\n") == 0);
}

TEST_CASE("tiling is found elsewhere in the library, by the definition's name", "[operator]") {
    const TemporaryDirectory temporary_directory;
    const auto write_source = [&](const std::string& name, const std::string& text) {
        fs::create_directories(fs::path(temporary_directory.get_path(name)).parent_path());
        temporary_directory.create_file(name, text);
    };
    const auto make_tiling_registration = [](const std::string& type, const std::string& status) {
        return "IMPL_OP_OPTILING(" + type + ").Tiling([](gert::TilingContext*) { return ge::" + status + "; });\n";
    };
    const std::string definition = R"(struct Odd : ops::OpDef {
    explicit Odd(const char* name) : OpDef(name) { Output("y"), AICore().AddConfig("ascend950"); }
};
OP_ADD(Odd);
)";
    for (const char* name : {"build.sh", "cmake/marker", "math/odd/op_kernel/odd.cpp"}) write_source(name, "");
    write_source("math/odd/op_host/odd.cpp", definition + make_tiling_registration("Even", "GRAPH_SUCCESS"));
    const Arguments arguments = {temporary_directory.get_path("math/odd"), "--out", "y=int8[0]"};
    CHECK(run_with_report(arguments).output_contains("odd.cpp:5: registers tiling for Even, but OP_ADD defines Odd"));

    write_source("math/odd/op_host/odd.cpp", definition);
    write_source("experimental/odd/op_host/tiling.cpp", make_tiling_registration("Odd", "GRAPH_FAILED"));
    write_source("shared/other/op_host/tiling.cpp", make_tiling_registration("Odd", "GRAPH_SUCCESS"));
    const RunOutcome empty = run_with_report(arguments);
    INFO(empty.output);
    CHECK(empty.status == 0);
    CHECK(empty.output_contains("every output is empty and the block count is 0"));
}

TEST_CASE("each SoC reports its own identity, and a failure on another SoC than the 950 lists the SoC conditions",
          "[operator]") {
    const RunOutcome absent = run_probe_operator({"--soc", "960PR"});
    CHECK(absent.get_error_kinds() == FindingKinds{"soc"});
    CHECK(absent.has_finding("soc.not-registered", {"soc=ascend960pr"}));
    CHECK(contains_substring(get_finding_source_line(run_probe_operator({"--soc", "960DT"}), "soc"), "COMPUTE_UNIT"));

    const RunOutcome unsupported_soc = run_probe_operator({"--soc", "960DT"});
    CHECK(unsupported_soc.has_finding("tiling.rejected", {"reason=this chip is too old"}));
    CHECK(unsupported_soc.get_warning_kinds().contains("soc"));
    CHECK(unsupported_soc.has_finding("soc.tiling-not-built", {"soc=ascend960dt"}));
    REQUIRE(unsupported_soc.report.soc_conditions.size() == 2);
    CHECK(unsupported_soc.report.soc_conditions[0].file.ends_with("base/src/generations.cpp"));
    CHECK(unsupported_soc.report.soc_conditions[1].text == "#if __CCE_AICORE__ == 310");

    const RunOutcome emulated_soc = run_probe_operator({"--soc", "960PR", "--as", "950"});
    CHECK(emulated_soc.status == 0);
    CHECK_FALSE(emulated_soc.get_warning_kinds().contains("soc"));
    CHECK(emulated_soc.output_contains("0.500000 5 64\n"));
}

TEST_CASE("a row of a case table may have types that the definition lacks", "[operator]") {
    const TemporaryDirectory temporary_directory;
    const std::string row =
        R"("inputs": [{"dtype": "int8", "shape": [1]}], "outputs": [{"dtype": "int8", "shape": [1]}]})";
    const RunOutcome outcome = run_with_report({temporary_directory.create_file(
        "row.json", R"({"operator": ")" + get_demo_operator_path("keyed") + "\", " + row)});
    CHECK(outcome.output_contains("does not support this combination of types: x int8, y int8"));
    CHECK(outcome.report.launches.size() == 1);
}

TEST_CASE("a table row is interpreted as in the vendor's test kit", "[operator]") {
    const RunOutcome outcome = run_tabled_operator("whole");
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("step 5, axis 3, deterministic 0 0, inner 723, rank 3, bits 16\n"));
    for (const std::string name : {"y", "flipped", "count"})
        CHECK(outcome.output_contains(name + ": matches its reference"));
    CHECK(run_tabled_operator("whole", {"--attr", "fault=count"})
              .has_finding("mismatch.values", {"count=1", "total=1", "tensor=count"}));
    CHECK(run_tabled_operator("short").output_contains(
        "returned 3 tensors, but Tabled has 2 output(s); the rest are ignored"));
    // The kernel writes only the first element of y, so the second is correct only if y aliases its input.
    CHECK(run_tabled_operator("apart").get_error_kinds().contains("unwritten-output"));
    CHECK(run_tabled_operator("surplus").output_contains("lists 3 tensors, but the operator has 2: y, flipped"));
    CHECK(run_tabled_operator("larger").output_contains("is a float32[3], so it does not fit in its input 'x'"));
    CHECK(run_tabled_operator("nowhere").output_contains(
        "'outputs[0].in_place': is not the index of a present input tensor"));
}

TEST_CASE("the deterministic mode reaches tiling and the kernel", "[operator]") {
    CHECK(run_tabled_operator("whole", {"--deterministic"}).output_contains("deterministic 1 1"));
}

TEST_CASE("an exception in the golden does not discard findings", "[operator]") {
    const RunOutcome clean = run_tabled_operator("whole", {"--attr", "fault=raise"});
    CHECK(clean.status == 2);
    CHECK(clean.output_contains("AssertionError: asked to raise"));
    CHECK(clean.report.launches.size() == 1);
    const RunOutcome faulty = run_tabled_operator("apart", {"--attr", "fault=raise"});
    CHECK(faulty.status == 1);
    CHECK(faulty.get_error_kinds() == FindingKinds{"unwritten-output"});
    CHECK(faulty.output_contains("asked to raise"));
}

TEST_CASE("a template key is packed by the host and unpacked for the kernel", "[operator]") {
    const RunOutcome outcome = run_keyed_operator({"--tiling", "parts[1].real=4.5"});
    INFO(outcome.output);
    CHECK(outcome.output_contains("arguments 40 1 8, data 9 4.500000, macro 3\n"));
    // The key packs the index of `width` (3), one bit for `twice`, and the dtype code of int64 (9).
    CHECK(outcome.report.tiling.value().key == 3 + (1 << 3) + (9 << 4));
    CHECK(outcome.output_contains("ASCENDC_TPL_SEL lists 'NOT_DEFINED', which is not a number"));
    CHECK(outcome.output_contains("parts[0].small=-1"));
    CHECK(outcome.output_contains("'y' takes the shape of 'x'"));
    CHECK(outcome.output_contains("keyed/CMakeLists.txt:5"));
    // The operator's build disables the final data cache flush, so the scalar store is lost.
    CHECK(outcome.get_error_kinds().contains("cache"));

    CHECK(
        run_keyed_operator({"--attr", "width=4"})
            .has_finding("tiling.missing-kernel", {"note.key-not-selected", "arguments=width=4, twice=1, T=int64_t"}));
    CHECK(run_keyed_operator({"--attr", "width=7"})
              .output_contains("7 is not a declared value of the key's field width"));
    CHECK(run_keyed_operator({"--tiling-key", "7"}).has_finding("tiling.missing-kernel", {"note.key-not-declared"}));
    const RunOutcome newer = run_keyed_operator({"--soc", "960PR"});
    CHECK(newer.output_contains("the newer kernel on 9202"));
    CHECK(newer.get_error_kinds() == FindingKinds{"unwritten-output"});

    const RunOutcome build_only = run_with_report({get_demo_operator_path("keyed"), "--build-only"});
    CHECK(build_only.status == 0);
    CHECK(build_only.output_contains("width=5, twice=1, T=int64_t"));
    CHECK(build_only.report.launches.empty());
}

}  // namespace davsim::test
