// Kernels that check the API's results against their own scalar code.
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

RunOutcome run_self_checking_kernel(const std::string& name, const std::string& soc) {
    return run_with_report({get_source_path("tests/isa/kernels/" + name + ".asc"), "--soc", soc});
}

void check_self_test_passed(const RunOutcome& outcome) {
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("checked\n"));
}

}  // namespace

TEST_CASE("the register API matches the Ascend C API reference", "[isa][kernels]") {
    check_program_results(run_self_checking_kernel("registers", "950"));
}

TEST_CASE("copies and the control register match the Ascend C API reference", "[isa][kernels]") {
    check_program_results(run_self_checking_kernel("copies", "950"));
}

TEST_CASE("calls give the results of the vendor's library at edge values", "[isa][kernels]") {
    check_program_results(run_self_checking_kernel("edge_values", "950"));
}

TEST_CASE("a vector scope has copies of scalars, and its address registers follow its loops", "[isa][kernels]") {
    check_program_results(run_self_checking_kernel("vector_scopes", "950"));
}

TEST_CASE("a template does not see a namespace that is declared after it", "[isa][kernels]") {
    check_self_test_passed(run_program(R"(
        using namespace AscendC;
        template <typename T>
        void least(LocalTensor<T> x) { ReduceMin<T>(x, x, x, 8); }
        namespace ReduceMin {}
        void unused() { least(LocalTensor<float>()); }
        int main() { return printf("checked\n") < 0; })"));
}

TEST_CASE("an operator may be named after a C function, and gets a soc error too", "[isa][kernels]") {
    const TemporaryDirectory temporary_directory;
    temporary_directory.create_file("floor/op_host/floor.cpp", R"op(
        #include "register/op_def_registry.h"
        struct Floor : ops::OpDef {
            explicit Floor(const char* name) : OpDef(name) {
                Input("x").ParamType(ops::REQUIRED).DataType({ge::DT_UINT8}).Format({ge::FORMAT_ND});
                Output("y").ParamType(ops::REQUIRED).DataType({ge::DT_UINT8}).Format({ge::FORMAT_ND});
                AICore().SetTiling([](gert::TilingContext* context) { return context->SetBlockDim(1); });
                AICore().AddConfig("ascend950");
            }
        };
        OP_ADD(Floor);)op");
    temporary_directory.create_file("floor/op_kernel/floor.cpp", R"op(
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void floor(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
        #ifdef FOREIGN
            AscendC::GatherParams params;
        #endif
            *y = *x;
            AscendC::printf("checked\n");
        })op");
    check_self_test_passed(run_with_report({temporary_directory.get_path("floor"), "--input", "x=uint8[1]"}));
    CHECK(run_with_report({temporary_directory.get_path("floor"), "--input", "x=uint8[1]", "-DFOREIGN"})
              .get_error_kinds() == FindingKinds{"soc"});
}

TEST_CASE("davsim api lists the APIs of each architecture", "[isa][api]") {
    const RunOutcome listing = run_davsim({"api"});
    CHECK(listing.status == 0);
    CHECK(listing.output_contains("Reg::LoadAlign"));
    CHECK(listing.output_contains("TQueBind::AllocTensor"));
    CHECK(listing.output_contains("\nWaitFlag "));
    CHECK(listing.output_contains("\nTPipe::InitBuffer "));
    CHECK(listing.output_contains("\nfloorf "));
    CHECK_FALSE(listing.output_contains("davsim"));

    const RunOutcome common = run_davsim({"api", "MicroAPI::Add"});
    CHECK(common.status == 0);
    CHECK(common.output_contains("Reg::Add: 3510 9201 9202"));
    CHECK(common.output_contains("MaskReg &carry"));
    CHECK(run_davsim({"api", "GatherDataCopy"}).output_contains("GatherDataCopy: 9201 9202"));
    CHECK(run_davsim({"api", "Mmad"}).status == 3);

    const RunOutcome misspelled = run_davsim({"api", "LoadAlgin"});
    CHECK(misspelled.status == 2);
    CHECK(misspelled.output_contains("LoadAlign"));
}

}  // namespace davsim::test
