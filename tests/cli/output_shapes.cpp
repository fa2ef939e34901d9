// Output shapes that a kernel computes.
#include "sim/runtime/npy.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {

TEST_CASE("output shapes: each tensor of an output list has its own shape record", "[operator]") {
    const TemporaryDirectory temporary_directory;
    const auto run_split = [&](const std::string& extra_record_count) {
        return run_with_report({get_source_path("tests/operators/split"), "--input", "x=int32[8]", "--out",
                                "parts=int32[8]", "--out", "parts=int32[8]", "--out", "rest=int32[8]", "--attr",
                                "extra_record_count=" + extra_record_count, "--output",
                                temporary_directory.get_path("out")});
    };
    const RunOutcome outcome = run_split("0");
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.report.findings.empty());
    CHECK(runtime::read_npy_type(temporary_directory.get_path("out/parts[0].npy")) ==
          runtime::TensorType{DType::I32, {1}});
    CHECK(runtime::read_npy_type(temporary_directory.get_path("out/parts[1].npy")) ==
          runtime::TensorType{DType::I32, {2}});
    CHECK(runtime::read_npy_type(temporary_directory.get_path("out/rest.npy")) == runtime::TensorType{DType::I32, {3}});

    CHECK(run_split("1").get_error_kinds() == FindingKinds{"out-of-bounds"});
}

}  // namespace davsim::test
