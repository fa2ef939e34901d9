// The instructions that only some SoCs have. tests/kernels/extensions has the findings for their misuse.
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {

TEST_CASE("each extension gives the results of its scalar reference", "[isa][extensions]") {
    const RunOutcome outcome = run_with_report({get_source_path("tests/isa/kernels/extensions.asc"), "--soc", "960DT"});
    check_program_results(outcome);
    CHECK(outcome.has_finding("bad-parameter.padding-truncated", {"bits=265"}));
}

TEST_CASE("davsim api lists each extension for the SoCs that have it", "[isa][extensions][api]") {
    for (const std::string name :
         {"Reg::MulDstSub", "asc_fnms", "asc_gather_gm2ub", "ReciprocalCast", "asc_intlv_half_low",
          "asc_float2half_rn_merge", "asc_bfloat162e8m0_ru", "__rcp_fp8x2_e6m22bfloat162"})
        CHECK(run_davsim({"api", name}).output_contains(name + ": 9201 9202"));
    CHECK(run_davsim({"api", "Reg::FusedMulDstSub"}).status != 0);
    CHECK(run_davsim({"api", "Reg::PackDataBlock"}).status == 3);
}

}  // namespace davsim::test
