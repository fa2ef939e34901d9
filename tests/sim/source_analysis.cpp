// What the compiler plugin rewrites in the source, and what it reports about it.
#include <nlohmann/json.hpp>

#include "sim/compiler/api_index.h"
#include "sim/compiler/compile_error.h"
#include "sim/operator/gates.h"
#include "sim/operator/kernel_metadata_scan.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

using StringList = std::vector<std::string>;

/// Returns the rewritten and preprocessed tokens of `source`, without separators.
std::string preprocess_tokens(const compiler::TranslationUnit& source) {
    std::string tokens = compiler::run_query(source, platform::load_platform("950"), "davsim_tokens");
    std::erase(tokens, '\n');
    return tokens;
}

std::string rewrite_text(std::string_view text, const StringList& flags = {}) {
    const TemporaryDirectory directory;
    return preprocess_tokens({directory.create_file("a.cpp", text), "", "", flags});
}

std::vector<compiler::SourceError> list_source_errors(const compiler::TranslationUnit& source) {
    try {
        preprocess_tokens(source);
    } catch (const compiler::CompileError& error) {
        return error.errors;
    }
    return {};
}

StringList list_condition_texts(const std::vector<diagnostics::SocCondition>& gates) {
    StringList texts;
    for (const diagnostics::SocCondition& gate : gates) texts.push_back(gate.text);
    return texts;
}

}  // namespace

TEST_CASE("a launch is rewritten in place, keeping its lines", "[source]") {
    CHECK(rewrite_text("ns::f<A<B>, 2><<<n >> 1,\n0, s>>>(x); __LINE__") ==
          R"(::davsim::bind_argument_names({"x",},::davsim::make_launcher(DAVSIM_STRINGIFY(f),)"
          R"([&](auto...davsim_arguments){)"
          "ns::f<A<B>,2>(davsim_arguments...);},n>>1,0,s))(x);2");
    CHECK(rewrite_text("f<<<1>>>((float*)x, y.data(), cast<T>(z[i + 1]), {1, 2})")
              .starts_with(R"(::davsim::bind_argument_names({"x","y","z[i+1]","2",},)"));
    CHECK(rewrite_text("f<<<1>>>(R\"(\n)\", a[sizeof \"\\\n\"]); __LINE__").ends_with(";3"));
}

TEST_CASE("text that only resembles a launch is not rewritten", "[source]") {
    CHECK(rewrite_text("// f<<<1>>>(x)\n\"f<<<1>>>(x)\" u8R\"x(\"f<<<1>>>(x))x\" operator<<<T>(a, b<c<d<e>>>(x))") ==
          R"y("f<<<1>>>(x)"u8R"x("f<<<1>>>(x))x"operator<<<T>(a,b<c<d<e>>>(x)))y");
    CHECK(rewrite_text("// A continued comment \\\n/*\nf<<<1>>>();").starts_with("::davsim::"));
}

TEST_CASE("a condition on only the tiling key becomes if constexpr, except in a unit test", "[source]") {
    const std::string source = "if (TILING_KEY_IS(1) || TILING_KEY_IS((2))) if (TILING_KEY_IS(1) || x)";
    CHECK(rewrite_text(source) == "ifconstexpr(TILING_KEY_IS(1)||TILING_KEY_IS((2)))if(TILING_KEY_IS(1)||x)");
    CHECK(rewrite_text("if (TILING_KEY_IS(1)) f(\"TILING_KEY_IS\");", {"-D__CCE_KT_TEST__"}) ==
          "if(TILING_KEY_EQ(1))f(\"TILING_KEY_IS\");");
}

TEST_CASE("the legacy namespace MicroAPI is rewritten to Reg", "[source]") {
    CHECK(rewrite_text("namespace AscendC {\nnamespace MicroAPI {}} namespace MicroAPI {}") ==
          "namespaceAscendC{namespaceReg{}}namespaceMicroAPI{}");
}

TEST_CASE("an empty parameter pack is removed from a partial specialization, and from no primary template",
          "[source]") {
    const std::string heading = "template <class U, template <class, int...> class T> struct S";
    const std::string kept = "template<classU,template<class,int...>classT>structS";
    CHECK(rewrite_text(heading + "<T<U>>;" + heading + ";" + heading + "<T<U>, T>;" + heading + "<T<U, 1>>;") ==
          "template<classU,template<class>classT>structS<T<U>>;" + kept + ";" + kept + "<T<U>,T>;" + kept +
              "<T<U,1>>;");
}

TEST_CASE("a header that a macro names is located and rewritten, and an inactive one is not searched for", "[source]") {
    const TemporaryDirectory directory;
    const fs::path header = directory.create_file("other/b.h", "#pragma once\nif (TILING_KEY_IS(1))\n");
    StringList requests;
    compiler::TranslationUnit source{directory.create_file("a.cpp", R"(#define HEADER "b.h"
#include HEADER
#include HEADER
// #include "comment.h"
#if 0
#include "inactive.h"
#endif
)"),
                                     "",
                                     "",
                                     {}};
    source.locate_header = [&](const fs::path& /*includer*/, const std::string& name) {
        requests.push_back(name);
        return std::optional(header);
    };
    CHECK(preprocess_tokens(source) == "ifconstexpr(TILING_KEY_IS(1))");
    CHECK(requests == StringList{"b.h", "b.h"});

    directory.create_file("other/b.h", "edited");
    CHECK(preprocess_tokens(source) == "editededited");
    directory.create_file("other/b.h", "#include \"itself.h\"\n");
    CHECK(list_source_errors(source).size() == 2);
    directory.create_file("b.h", "nearer");
    CHECK(preprocess_tokens(source) == "nearernearer");
}

TEST_CASE("an error is classified by its ID, whatever its text", "[source]") {
    const TemporaryDirectory directory;
    const std::string file = directory.create_file("a.cpp", "#error 'acl/acl.h' file not found\n#include \"b.h\"\n");
    CHECK(list_source_errors({file, "", "", {}}) ==
          std::vector<compiler::SourceError>{{compiler::ErrorKind::Other, "", file, 1, 2, false},
                                             {compiler::ErrorKind::MissingHeader, "b.h", file, 2, 10, true}});
}

TEST_CASE("host and device code each call their own overload of one signature", "[source]") {
    const RunOutcome outcome = run_program(R"(#include "kernel_operator.h"
int Side(int x) { return 10 + x; }
__aicore__ inline
int Side(int x) { return 20 + x; }
struct Holder {
    __aicore__ Holder() : first{Side(1)}, second{Side(2)} { first += Side(0); }
    int Member() { return 1; }
    __aicore__ int Member() { return 2; }
    int first, second;
};
__global__ __aicore__ void kernel() {
    AscendC::printf("core %d %d %d %d\n", Holder().first, Holder().second, Side(3), Holder().Member());
}
int main() {
    kernel<<<1, nullptr, nullptr>>>();
    printf("host %d %d\n", Side(4), Holder().Member());
})");
    INFO(outcome.output);
    CHECK(outcome.output_contains("core 41 22 23 2"));
    CHECK(outcome.output_contains("host 14 1"));
    CHECK(run_program("__aicore__ void f() {}\nvoid g() {} __aicore__ void f() {}\n")
              .output_contains("redefinition of 'f'"));
}

TEST_CASE("findings name buffers and variables wherever their names are written", "[source]") {
    const RunOutcome outcome = run_program(R"(#include "kernel_operator.h"
using namespace AscendC;
#define INITIALIZE(buffer) pipe.InitBuffer(buffer, 32)
#define OVERRUN() table2[count] = 1
template <typename T> struct Kernel {
    TBuf<> wrapped, in_macro;
    LocalTensor<T> member{TPosition::VECCALC, 1024, 8};
    __aicore__ void Run(TPipe& pipe, int count) {
        pipe.InitBuffer(
            this->wrapped, 32);
        INITIALIZE(in_macro);
        LocalTensor<T> first(TPosition::VECCALC, 2048, 8), second(TPosition::VECCALC, 4096, 8);
        Duplicate(wrapped.template Get<T>(), T{}, count);
        Duplicate(in_macro.template Get<T>(), T{}, count);
        Duplicate(member, T{}, count);
        Duplicate(second, T{}, count);
        { int table2[32] = {}; OVERRUN(); printf("%d", table2[count]); }
        { int table2[4] = {}; OVERRUN(); printf("%d", table2[0]); }
    }
};
__global__ __aicore__ void kernel(int count) { TPipe pipe; Kernel<float>().Run(pipe, count); }
int main() { kernel<<<1, nullptr, nullptr>>>(16); }
)");
    INFO(outcome.output);
    for (const char* name : {"'wrapped'", "'in_macro'", "'member'", "'second'", "'table2'"})
        CHECK(outcome.output_contains(name));
    CHECK_FALSE(outcome.output_contains("'first'"));
}

TEST_CASE("kernel metadata comes from tokens, not from strings or uses of a name", "[source]") {
    const TemporaryDirectory directory;
    const std::string file = directory.create_file("a.cpp", R"x(
#define KEY (1 + 2)
struct Defined final {}; struct Derived : public Base {}; auto value = Temporary{};
void f() {
    REGISTER_TILING_FOR_TILINGKEY("f(1, 2) == TILING_KEY_VAR", ns::Keyed);
    if (TILING_KEY_IS(KEY)) printf("TILING_KEY_IS(4) TILING_KEY_VAR Quoted");
})x");
    const support::Json metadata = operators::scan_kernel_metadata({file, "", "", {}}, platform::load_platform("950"),
                                                                   {"Defined", "Base", "Temporary", "Quoted"});
    CHECK(metadata.at("keys").get<StringList>() == StringList{"(1 + 2)"});
    CHECK(metadata.at("reads_key") == false);
    CHECK(metadata.at("keyed_structs").at(0).get<StringList>() ==
          StringList{"\"f(1, 2) == TILING_KEY_VAR\"", "ns::Keyed"});
    CHECK(metadata.at("defined").get<StringList>() == StringList{"Defined"});
    CHECK(metadata.at("named").get<StringList>() == StringList{"Base", "Defined", "Temporary"});
}

TEST_CASE("a comment marker in a string hides no SoC gate", "[source]") {
    const TemporaryDirectory directory;
    const platform::Platform platform = platform::load_platform("960DT");
    const platform::Platform::Identity other_soc = platform::load_platform("950").identity;
    const std::string host_line = R"(if (url == "a://b" && architecture == DAV_3510) f();)";
    const fs::path host = directory.create_file("host.cpp", host_line + "\n// DAV_3510\n");
    CHECK(list_condition_texts(operators::find_host_soc_conditions({host}, platform, other_soc)) ==
          StringList{host_line});

    directory.create_file("inactive.h", "auto glob = \"/*\";\n#if __NPU_ARCH__ == 3510\n#endif\n");
    directory.create_file("comment.h", "#if __NPU_ARCH__ != 3510\n#endif\n");
    const fs::path kernel =
        directory.create_file("kernel.cpp", "#if 0\n#include \"inactive.h\"\n#endif\n// #include \"comment.h\"\n");
    CHECK(list_condition_texts(operators::find_kernel_soc_conditions({kernel, "", "", {}}, platform, other_soc)) ==
          StringList{"#if __NPU_ARCH__ == 3510"});
}

TEST_CASE("the API index has declarations that macros generate, and says which are stubs", "[source]") {
    const compiler::ApiIndex index = compiler::build_api_index(platform::load_platform("950"));
    CHECK(std::ranges::contains(index.at("vadd"), true, &compiler::Declaration::is_modeled));
    CHECK(std::ranges::contains(index.at("Mmad"), false, &compiler::Declaration::is_modeled));
    CHECK(index.contains("TPipe::InitBuffer"));
    CHECK(index.contains("GET_TILING_DATA"));
}

}  // namespace davsim::test
