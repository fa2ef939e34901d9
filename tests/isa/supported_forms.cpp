// The checks of supported types and modes. The expected results are those of the vendor's library.
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

/// `call` has `@` in place of a type or mode. It compiles with `accepted`, and with `rejected` it gives `message`.
struct FormCase {
    std::string_view call;
    std::string_view accepted;
    std::string_view rejected;
    std::string_view message;
};

// clang-format off
constexpr FormCase kFormCases[] = {
    {"Reg::Muls(r<@>, r<@>, 2, m)", "half", "bf16", "Reg::Muls: the element type must be one of: int16_t"},
    {"Reg::Muls(r<float>, r<float>, @, m)", "2.0F", "2.0", "Reg::Muls: the type of scalarValue"},
    {"Reg::Muls<float, float, MaskMergeMode::@>(r<float>, r<float>, 2, m)", "ZEROING", "MERGING", "Reg::Muls: the merge"},
    {"Reg::@<float, MaskMergeMode::MERGING>(r<float>, r<float>, r<float>, m)", "Add", "Sub", "Reg::Sub: the merge"},
    {"Reg::Max<@>(r<float>, r<float>, r<float>, m)", "float", "half", "Reg::Max: a template argument"},
    {"Reg::Mul(r<@>, r<@>, r<@>, m)", "bf16", "int8_t", "Reg::Mul: the element type"},
    {"Reg::Div(r<@>, r<@>, r<@>, m)", "int64_t", "bf16", "Reg::Div: the element type must"},
    {"Reg::Div<@, &kExactDiv>(r<@>, r<@>, r<@>, m)", "float", "half", "Reg::Div: the element type with"},
    {"Reg::And(r<@>, r<@>, r<@>, m)", "bool", "float", "Reg::And: the element type"},
    {"Reg::Abs(r<@>, r<@>, m)", "int8_t", "uint32_t", "Reg::Abs: the element type"},
    {"Reg::Exp(r<@>, r<@>, m)", "half", "bf16", "Reg::Exp: the element type"},
    {"Reg::ShiftLefts(r<int>, r<int>, @(1), m)", "int16_t", "int32_t", "Reg::ShiftLefts: the type of scalarValue"},
    {"Reg::ShiftRight(r<uint32_t>, r<uint32_t>, r<@>, m)", "int", "uint32_t", "Reg::ShiftRight: the element type of"},
    {"Reg::Mull(r<@>, r<@>, r<@>, r<@>, m)", "uint32_t", "int16_t", "Reg::Mull: the element type"},
    {"Reg::Compares(m, r<@>, 0, m)", "uint8_t", "bool", "Reg::Compares: the element type"},
    {"Reg::Arange(r<@>, 0)", "int32_t", "uint32_t", "Reg::Arange: the element type"},
    {"Reg::Reduce<ReduceType::SUM>(r<@>, r<int16_t>, m)", "int32_t", "int16_t", "Reg::ReduceSum: Pair<dst, src>"},
    {"Reg::Reduce<ReduceType::MAX>(r<@>, r<@>, m)", "half", "bf16", "Reg::ReduceMax: Pair<dst, src>"},
    {"Reg::Squeeze(r<@>, r<@>, m)", "half", "bf16", "Reg::Squeeze: the element type"},
    {"Reg::Pack(r<@>, r<int32_t>)", "uint16_t", "int16_t", "Reg::Pack: Pair<dst, src>"},
    {"Reg::Interleave(@<int64_t>, @<int64_t>, @<int64_t>, @<int64_t>)", "r2", "r", "need RegTraitNumTwo"},
    {"Reg::LoadAlign<float, LoadDist::@>(r<float>, ub<float>)", "DIST_BRC_B32", "DIST_DINTLV_B32", "LoadAlign: dist of the overloads with one"},
    {"Reg::DataCopy<half, LoadDist::@>(r<half>, r<half>, ub<half>)", "DIST_DINTLV_B16", "DIST_NORM", "LoadAlign: dist of the overloads with two"},
    {"Reg::LoadAlign(r<float>, ub<@>)", "float", "int32_t", "Reg::LoadAlign: a template argument or a pointer"},
    {"Reg::LoadAlign(@<int64_t>, ub<int64_t>, Reg::AddrReg())", "r", "r2", "Reg::LoadAlign: REG_NUM"},
    {"Reg::StoreAlign<float, StoreDist::@>(ub<float>, r<float>, m)", "DIST_PACK_B32", "DIST_INTLV_B32", "StoreAlign: dist of the overloads with one"},
    {"Reg::StoreAlign<@, Reg::DataCopyMode::DATA_BLOCK_COPY>(ub<@>, r<@>, 1, m)", "int", "int64_t", "DATA_BLOCK_COPY"},
    {"Reg::Gather(r<float>, ub<float>, r<@>, m)", "uint32_t", "int32_t", "Reg::Gather: Pair<element size in UB"},
    {"Reg::Scatter(ub<half>, r<half>, r<@>, m)", "uint16_t", "uint32_t", "Reg::Scatter: Pair<element size in UB"},
    {"Reg::LocalMemBar<MemType::VEC_LOAD, MemType::@>()", "VEC_STORE", "VEC_LOAD", "Reg::LocalMemBar: Barrier"},
    {"Reg::Cast<float, half, kCast<@, 0, 2, 1>>(r<float>, r<half>, m)", "1", "2", "Reg::Cast<float, half>: layoutMode"},
    {"Reg::Cast<half, float, kCast<0, @, 2, 1>>(r<half>, r<float>, m)", "0", "-1", "Reg::Cast<half, float>: satMode"},
    {"Reg::Cast<float, int, kCast<-1, -1, @, 1>>(r<float>, r<int>, m)", "1", "0", "Reg::Cast: the merge mode"},
    {"Reg::Cast<@, float, kCast<0, 0, 2, 0>>(r<@>, r<float>, m)", "half", "bf16", "Reg::Cast<bfloat16_t, float>: roundMode"},
    {"Exp(t<@>, t<@>, 64)", "half", "bf16", "Exp: the element type of the overload with a count"},
    {"Muls(t<int64_t>, t<int64_t>, int64_t(2), @)", "32", "32, 1, {}", "Muls: the element type of the overloads with a mask"},
    {"Add(t<int8_t>, t<int8_t>, t<int8_t>, @)", "32", "32, 1, {}", "Add: the element type of the overloads with a mask"},
    {"Adds(t<@>, t<@>, 1, 64)", "int32_t", "uint32_t", "Adds: the element type of the overload with a count"},
    {"Or(t<@>, t<@>, t<@>, 64)", "int64_t", "half", "Or: the element type of the overload with a count"},
    {"MulAddDst(t<@>, t<half>, t<half>, 64)", "float", "bf16", "MulAddDst: Pair<dst, src>"},
    {"Duplicate(t<@>, 0, 32, 1, 1, 8)", "bf16", "uint8_t", "Duplicate: the element type of the overloads with a mask"},
    {"Compare(t<@>, t<float>, t<float>, CMPMODE::LT, 64)", "uint8_t", "uint32_t", "Compare: the element type of the bit"},
    {"ReduceSum(t<@>, t<@>, t<@>, 64)", "int64_t", "bf16", "ReduceSum: the element type of the overload with a count"},
    {"BlockReduceMax(t<@>, t<@>, 1, 64, 1, 1, 8)", "float", "int32_t", "ReduceDataBlock: Pair<dst, src>"},
    {"Gather(t<@>, t<@>, t<uint32_t>, 0, 32, 1, 8)", "int64_t", "int8_t", "Gather: the element size in bytes"},
    {"SetAtomicAdd<@>()", "int8_t", "uint32_t", "SetAtomicType: the element type"},
    {"AscendC::AtomicCas(p<@>, 0, 1)", "uint32_t", "int32_t", "AtomicCas: the element type"},
    {"Simt::AtomicCas(p<@>, 0, 1)", "int32_t", "half", "asc_atomic_cas: the element type"},
    {"asc_atomic_inc(p<@>, 9)", "uint32_t", "int32_t", "asc_atomic_inc: the element type"},
    {"asc_shfl(@(1), 0)", "int16_t", "double", "asc_shfl: the type of a SIMT thread's value"},
    {"Erf(t<@>, t<@>, 64)", "half", "bf16", "Erf: the element type"},
    {"@(t<bf16>, t<bf16>, 64)", "Floor", "Ceil", "Ceil: the element type"},
    {"Xor(t<@>, t<@>, t<@>, 64)", "int16_t", "int32_t", "Xor: the element type"},
    {"ReduceSum<@, Pattern::Reduce::AR>(t<@>, t<@>, p<uint32_t>, true)", "float", "half", "ReduceSum: the element type of the overloads with a pattern"},
    {"SoftMax(t<@>, t<@>, SoftMaxTiling())", "half", "bf16", "SoftMax: Pair<src, statistics>"},
    {"asc_@(r<float>, r<float>, r<float>, m)", "and", "xor", "asc_xor: the element type"},
    {"asc_half2float(r<float>, r<@>, m)", "half", "bf16", "asc_half2float converts only from half to float"},
};
// clang-format on

constexpr std::string_view kFormDeclarations = R"(#include "c_api/asc_simd.h"
#include "kernel_operator.h"
using namespace AscendC;
using Reg::LoadDist, Reg::MaskMergeMode, Reg::MemType, Reg::StoreDist;
using bf16 = bfloat16_t;
template <typename T> extern Reg::RegTensor<T> r;
template <typename T> extern Reg::RegTensor<T, Reg::RegTraitNumTwo> r2;
template <typename T> extern LocalTensor<T> t;
template <typename T> extern T* p;
template <typename T> extern __ubuf__ T* ub;
extern Reg::MaskReg m;
constexpr Reg::DivSpecificMode kExactDiv = {MaskMergeMode::ZEROING, false, DivAlgo::PRECISION_0ULP_FTZ_FALSE};
template <int layout, int saturation, int merge, int round>
constexpr Reg::CastTrait kCast = {Reg::RegLayout(layout), Reg::SatMode(saturation), MaskMergeMode(merge), RoundMode(round)};
)";

RunOutcome compile_statements(const std::string& statements) {
    const TemporaryDirectory scratch;
    const std::string file = scratch.create_file(
        "forms.asc", fmt::format("{}static void unused() {{\n{}}}\n", kFormDeclarations, statements));
    return run_davsim({"cc", "-c", file, "-ferror-limit=0", "-o", scratch.get_path("forms.o")});
}

std::string make_form_statements(std::string_view FormCase::* argument) {
    std::string statements;
    for (const FormCase& form : kFormCases) {
        for (const char character : form.call)
            statements += character == '@' ? form.*argument : std::string_view(&character, 1);
        statements += ";\n";
    }
    return statements;
}

}  // namespace

TEST_CASE("supported forms compile", "[isa][forms]") {
    // An intrinsic has types that the Reg call lacks, and a discarded branch is not instantiated.
    const RunOutcome outcome = compile_statements(make_form_statements(&FormCase::accepted) + R"(
        vor(r<float>, r<float>, r<float>, m, MODE_ZEROING);
        [](auto x) { if constexpr (sizeof(x) == 4) Exp(t<decltype(x)>, t<decltype(x)>, 8); }(bf16());)");
    INFO(outcome.output);
    CHECK(outcome.status == 0);
}

TEST_CASE("each unsupported form is a compile error that names the call", "[isa][forms]") {
    const RunOutcome outcome = compile_statements(make_form_statements(&FormCase::rejected));
    CHECK(outcome.status == 2);
    for (const FormCase& form : kFormCases) {
        INFO(form.call << " with " << form.rejected);
        CHECK(outcome.output_contains(form.message));
    }
}

TEST_CASE("the C API has the vendor's overloads and no others", "[isa][forms]") {
    CHECK(compile_statements("vector_float sum = asc_add(r<float>, r<float>, m);").status == 0);
    CHECK(compile_statements("asc_add(r<float>, m);").status == 2);
    const RunOutcome outcome = compile_statements("asc_half2float(r<half>, m, ASC_DISPERSE_FIRST_QUARTER);");
    CHECK(outcome.status == 2);
    CHECK(outcome.output_contains("the position argument of this cast"));
}

TEST_CASE("davsim api prints the supported forms", "[isa][forms]") {
    const RunOutcome outcome = run_davsim({"api", "Reg::Exp", "Cast", "Simt::AtomicAnd", "asc_add", "Trap"});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("    the element type: half, float\n    the merge mode: MaskMergeMode::ZEROING\n"));
    CHECK(outcome.output_contains("    half to float: CAST_NONE\n"));
    CHECK(outcome.output_contains("    half to fp8_e5m2_t: CAST_RINT  [9201 9202]\n"));
    CHECK(outcome.output_contains("at a UB address: int32_t, uint32_t\n"));
    CHECK(outcome.output_contains("asc_add: 3510 9201 9202\n"));
    CHECK(outcome.output_contains("Trap: 3510 9201 9202\n"));
}

}  // namespace davsim::test
