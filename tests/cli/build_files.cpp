// Tests how an operator's build files, its library's configuration table and the source roots determine what is
// compiled.
#include <format>

#include "tests/support/repository.h"

namespace davsim::test {
namespace {

/// Returns the host source of an operator `type` whose tiling function requests `block_count` blocks. `block_count` is
/// a C++ expression.
std::string make_host_source(const std::string& type, const std::string& block_count = "1") {
    return std::format(R"(
IMPL_OP_OPTILING({0}).Tiling([](gert::TilingContext* context) {{ return context->SetBlockDim({1}); }});
struct {0} : ops::OpDef {{
    explicit {0}(const char* name) : OpDef(name) {{
        Input("x").DataType({{ge::DT_INT8}}).Format({{ge::FORMAT_ND}});
        AICore().AddConfig("ascend950").AddConfig("ascend960dt");
    }}
}};
OP_ADD({0});
)",
                       type, block_count);
}

/// Returns the source of a kernel `function` that prints `label` and the value of the macro OPTION.
std::string make_kernel_source(const std::string& function, const std::string& label) {
    return std::format(R"(#include "kernel_operator.h"
#ifndef OPTION
#define OPTION 0
#endif
extern "C" __global__ __aicore__ void {}(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling) {{
    AscendC::printf("{} with option %d\n", OPTION);
}}
)",
                       function, label);
}

/// A library with one operator, Demo, which has a default entry file and one in arch35/.
struct DemoLibrary : TemporaryDirectory {
    explicit DemoLibrary(std::string library_root = "library") : root(std::move(library_root)) {
        write_file("build.sh", "");
        write_file("cmake/func.cmake", R"(
function(get_npu_arch_by_soc_version soc result)
    set(${result} "${architecture_${soc}}" PARENT_SCOPE)
endfunction()
)");
        write_file("cmake/soc_arch_variables.cmake", R"(
set(architecture_ascend950 dav_3510)
set(architecture_ascend350 dav_3510)
set(architecture_ascend960dt dav_9299)
set(SOC_TO_ARCH_VALUES dav_3510 dav_9299)
)");
        write_file("math/demo/op_host/demo.cpp", make_host_source("Demo"));
        write_file("math/demo/op_kernel/demo.cpp", make_kernel_source("demo", "default entry"));
        write_file("math/demo/op_kernel/arch35/demo.cpp", make_kernel_source("demo", "arch35 entry"));
    }

    void write_file(const std::string& name, std::string_view text) const { create_file(root + '/' + name, text); }
    void write_table(std::string_view entry) const {
        write_file("scripts/kernel/binary_config/ascendc_config.json", std::format("[\n{}\n]", entry));
    }
    RunOutcome run_demo(std::string_view build_file, Arguments options = {}) const {
        write_file("math/demo/CMakeLists.txt", build_file);
        options.insert(options.begin(), {get_path(root + "/math/demo"), "--input", "x=int8[1]"});
        RunOutcome outcome = run_with_report(options);
        UNSCOPED_INFO(outcome.output);
        return outcome;
    }

    std::string root;
};

}  // namespace

TEST_CASE("build files: CMake evaluates conditions, loops and functions, with the library's architecture map") {
    const DemoLibrary library;
    constexpr std::string_view kBuildFile = R"(
function(add_demo_kernel)
    add_kernel_sources(KERNEL_SRC arch35/demo ${ARGN})
endfunction()
get_npu_arch_by_soc_version(${ASCEND_COMPUTE_UNIT} architecture)
foreach(number 3510 9299)
    list(APPEND units DAV_${number})
endforeach()
if(architecture MATCHES "^dav_35")
    add_demo_kernel(COMPUTE_UNITS ${units} AUTO_SYNC FALSE OPTIONS -DOPTION=1)
elseif(architecture MATCHES "^dav_92")
    add_demo_kernel(COMPUTE_UNITS ${units} OPTIONS -DOPTION=2)
endif()
)";
    const RunOutcome baseline = library.run_demo(kBuildFile);
    CHECK(baseline.output_contains("arch35 entry with option 1"));
    CHECK(baseline.output_contains("auto-sync is off"));
    const RunOutcome ported = library.run_demo(kBuildFile, {"--soc", "960DT"});
    CHECK(ported.output_contains("arch35 entry with option 2"));
    CHECK(ported.output_contains("auto-sync is on"));
    CHECK(ported.report.findings.empty());
}

TEST_CASE("build files: auto-sync and options each fall back to the library's table") {
    const DemoLibrary library;
    library.write_table(R"({"name": "Demo", "compute_units": ["ascend950"], "auto_sync": false,
                            "compile_options": {"dav_3510": ["--cce-no-dcache-flush", "-DOPTION=3"]}})");
    const RunOutcome operator_options_outcome =
        library.run_demo("add_kernel_sources(AUTO_SYNC true OPTIONS -DOPTION=4)");
    CHECK(operator_options_outcome.output_contains("default entry with option 4"));
    CHECK(operator_options_outcome.output_contains("auto-sync is off"));
    CHECK_FALSE(operator_options_outcome.output_contains("cache flush"));

    const RunOutcome table_options_outcome =
        library.run_demo("add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)");
    CHECK(table_options_outcome.output_contains("default entry with option 3"));
    CHECK(table_options_outcome.output_contains("the cache flush at the end is off"));

    // Neither the build file nor the table lists the 960DT. This is valid: the vendor builds the same file with default
    // settings.
    const RunOutcome ported =
        library.run_demo("add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)", {"--soc", "960DT"});
    CHECK(ported.output_contains("default entry with option 0"));
    CHECK(ported.output_contains("auto-sync is on (default)"));
    CHECK(ported.report.findings.empty());
}

TEST_CASE("build files: an entry file that only the 950 has is a warning on another SoC") {
    const DemoLibrary library;
    const RunOutcome outcome =
        library.run_demo("add_kernel_sources(KERNEL_SRC arch35/demo.cpp COMPUTE_UNITS dav_3510)", {"--soc", "960DT"});
    CHECK(outcome.get_warning_kinds() == FindingKinds{"soc"});
    CHECK(outcome.has_finding("soc.kernel-not-built", {"kernel=arch35/demo.cpp"}));
    CHECK(outcome.output_contains("default entry"));
}

TEST_CASE("build files: a SoC gets every tiling directory of its architecture") {
    const DemoLibrary library;
    library.write_file("math/demo/op_host/demo.cpp",
                       "int GetFirst();\nint GetSecond();" + make_host_source("Demo", "GetFirst() + GetSecond()"));
    library.write_file("math/demo/op_host/arch22/first.cpp", "int GetFirst() { return 1; }");
    library.write_file("math/demo/op_host/arch35/second.cpp", "int GetSecond() { return 2; }");
    library.write_file("math/demo/op_host/arch20/other.cpp", "#error not for this SoC");
    const RunOutcome outcome = library.run_demo(
        "add_modules_sources(COMPUTE_UNIT ascend310p ascend350 DAV_3510 TILING_DIR arch20 arch22 arch35)");
    CHECK(outcome.report.launches.at(0).block_count == 3);
}

TEST_CASE("build files: host sources get the definitions of their target and their own") {
    const DemoLibrary library;
    library.write_file("math/demo/op_host/demo.cpp", make_host_source("Demo", "FIRST + SECOND + THIRD"));
    library.write_file("math/demo/op_host/other.cpp", "#ifdef SECOND\n#error not for this source\n#endif\n");
    const RunOutcome outcome = library.run_demo(R"(
target_compile_definitions(${OPHOST_NAME}_tiling_obj PRIVATE FIRST)
set_source_files_properties(op_host/demo.cpp TARGET_DIRECTORY ${OPHOST_NAME}_tiling_obj
                            PROPERTIES COMPILE_DEFINITIONS SECOND=2 COMPILE_FLAGS "-Wall -DTHIRD=4")
)");
    CHECK(outcome.report.launches.at(0).block_count == 7);
}

TEST_CASE("build files: unresolved settings are reported") {
    const DemoLibrary library;
    const RunOutcome missing_entry = library.run_demo("\nadd_kernel_sources(KERNEL_SRC arch35/absent.cpp)");
    CHECK(missing_entry.status == 2);
    CHECK(missing_entry.output_contains("CMakeLists.txt:2: the kernel's entry file"));

    const RunOutcome unknown_unit = library.run_demo("add_kernel_sources(COMPUTE_UNITS dav_3501 AUTO_SYNC false)");
    CHECK(unknown_unit.get_warning_kinds() == FindingKinds{"soc"});
    CHECK(unknown_unit.has_finding("soc.unknown-compute-unit", {"unit=dav_3501"}));
    CHECK(library.run_demo("add_kernel_sources(AUTO_SYNC OFF)").has_finding("soc.auto-sync-value", {"value=OFF"}));
    CHECK(library.run_demo("add_kernel_sources(OPTIONS --cce-new-mode)").status == 3);
    CHECK(library.run_demo("add_kernel_sources(SYNC_MODE manual)")
              .has_finding("soc.unknown-keyword", {"keyword=SYNC_MODE"}));

    const RunOutcome unknown_command = library.run_demo("add_documentation(demo)\nadd_kernel_sources(AUTO_SYNC false)");
    CHECK(unknown_command.status == 0);
    CHECK(unknown_command.output_contains("the command add_documentation is not defined"));
    CHECK(unknown_command.output_contains("auto-sync is off"));

    for (const char* build_file :
         {"add_kernel_sources(OPTIONS ${SET_BY_A_PARENT})", "set_kernel_options(--cce-auto-sync=off)", "if(ON)\n"}) {
        CHECK(library.run_demo(build_file).status == 3);
        CHECK(library.run_demo(build_file, {"--auto-sync", "off"}).status == 0);
    }
}

TEST_CASE("an operator whose kernel is written in Python is unsupported") {
    const DemoLibrary library;
    const RunOutcome outcome = library.run_demo("enable_pypto_kernel(demo)");
    CHECK(outcome.status == 3);
    CHECK(outcome.output_contains("PyPTO"));
}

TEST_CASE("a workspace smaller than the system workspace starts at GetSysWorkSpacePtr") {
    const DemoLibrary library;
    library.write_file("math/demo/op_host/demo.cpp",
                       make_host_source("Demo", "(*context->GetWorkspaceSizes(1) = 64, 1)"));
    library.write_file("math/demo/op_kernel/demo.cpp", R"(#include "kernel_operator.h"
__aicore__ inline __inout_pipe__(S) void Store(GM_ADDR address) { *address = 1; }
extern "C" __global__ __aicore__ void demo(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling) { Store(ADDRESS); }
)");
    CHECK(library.run_demo("", {"-DADDRESS=GetSysWorkSpacePtr()+63"}).status == 0);
    CHECK(library.run_demo("", {"-DADDRESS=GetSysWorkSpacePtr()+64"}).get_error_kinds() ==
          FindingKinds{"out-of-bounds"});
    CHECK(library.run_demo("", {"-DADDRESS=workspace"}).get_error_kinds() == FindingKinds{"out-of-bounds"});
}

TEST_CASE("build files: evaluating them runs no program and writes no file") {
    const DemoLibrary library;
    const RunOutcome outcome = library.run_demo(R"(
file(WRITE ${CMAKE_CURRENT_SOURCE_DIR}/written "")
file(REMOVE ${CMAKE_CURRENT_SOURCE_DIR}/op_kernel/demo.cpp)
execute_process(COMMAND touch ${CMAKE_CURRENT_SOURCE_DIR}/written)
)");
    CHECK(outcome.status == 0);
    CHECK_FALSE(fs::exists(library.get_path("library/math/demo/written")));
}

TEST_CASE("host sources: selection uses object symbols, not source text or parent directory names") {
    const DemoLibrary library("src/tests/op_api/library");
    library.write_file("math/demo/op_host/demo.cpp",
                       "namespace base { int GetCount(int); }" + make_host_source("Demo", "base::GetCount(0)"));
    library.write_file("common/src/a_broken.cpp", "namespace base { int GetCount(int) { return undeclared; } }");
    library.write_file("common/src/b_overload.cpp", "namespace base { int GetCount(float) { return 2; } }");
    library.write_file("common/src/c_macro.cpp",
                       "#define DEFINE(name) int name(int) { return 5; }\nnamespace base { DEFINE(GetCount); }");
    CHECK(library.run_demo("").report.launches.at(0).block_count == 5);
}

TEST_CASE("host sources: an overloaded operator is found where its class is named by an alias") {
    const DemoLibrary library;
    library.write_file("common/inc/count.h",
                       "struct CountTag { int operator+(int) const; };\nusing Count = CountTag;\n");
    library.write_file("common/src/sums.cpp", "#include \"count.h\"\nint Count::operator+(int n) const { return n; }");
    library.write_file("math/demo/op_host/demo.cpp", "#include \"count.h\"" + make_host_source("Demo", "Count() + 6"));
    CHECK(library.run_demo("").report.launches.at(0).block_count == 6);
}

TEST_CASE("a checkout of opbase is used at the revision that the library pins") {
    const TemporaryRepository opbase;
    const auto set_count = [&](int count) {
        opbase.create_file("include/count.h", std::format("#define COUNT {}\n", count));
    };
    set_count(2);
    opbase.commit_all();
    const std::string pinned_revision = opbase.run_git({"rev-parse", "HEAD"}).substr(0, 40);
    set_count(3);
    opbase.commit_all();

    const DemoLibrary library;
    library.write_file("math/demo/op_host/demo.cpp", "#include \"count.h\"" + make_host_source("Demo", "COUNT"));
    const auto check_run = [&](const std::string& revision, Arguments options, uint32_t block_count,
                               std::string_view expected_note) {
        library.write_file("cmake/third_party/opbase.cmake",
                           std::format("set(OPBASE_TAG_ID {})\ninclude(FetchContent)\n"
                                       "FetchContent_Declare(opbase)\nFetchContent_Populate(opbase)\n",
                                       revision));
        options.insert(options.end(), {"--with", opbase.get_path("")});
        const RunOutcome outcome = library.run_demo("", options);
        CHECK(outcome.report.launches.at(0).block_count == block_count);
        CHECK(outcome.output_contains(expected_note));
    };
    check_run(pinned_revision, {}, 2, "opbase: using " + pinned_revision.substr(0, 8));
    check_run(pinned_revision, {"--no-pin"}, 3, "opbase: using the work tree");
    check_run(std::string(40, 'a'), {}, 3, "none has aaaaaaaa");
    set_count(4);
    check_run(pinned_revision, {}, 4, "uncommitted changes");
}

TEST_CASE("a custom-operator project has its own entry file and options for each of its operators") {
    const TemporaryDirectory project;
    project.create_file("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(custom)
find_package(ASC REQUIRED)
file(GLOB sources host/*.cpp)
npu_op_library(tiling TILING ${sources})
npu_op_kernel_sources(kernels OP_TYPE First KERNEL_DIR one KERNEL_FILE kernel.cpp)
npu_op_kernel_sources(kernels OP_TYPE Second KERNEL_FILE two.cpp COMPUTE_UNIT Ascend950PR_9599)
npu_op_kernel_options(kernels ALL OPTIONS -DOPTION=6)
npu_op_kernel_options(kernels Second SOC_SERIES ascend950 OPTIONS --cce-auto-sync=off)
npu_op_kernel_library(kernels SRC_BASE ${CMAKE_CURRENT_SOURCE_DIR}/device TILING_LIBRARY tiling)
)");
    project.create_file("host/first.cpp", make_host_source("First"));
    project.create_file("host/second.cpp", make_host_source("Second"));
    project.create_file("device/one/kernel.cpp", make_kernel_source("first", "first kernel"));
    project.create_file("device/two.cpp", make_kernel_source("second", "second kernel"));
    const auto run_operator = [&](Arguments options) {
        options.insert(options.begin(), {project.get_path(""), "--input", "x=int8[1]"});
        return run_with_report(options);
    };

    const RunOutcome ambiguous = run_operator({});
    CHECK(ambiguous.status == 2);
    CHECK(ambiguous.output_contains("--op: First, Second"));
    CHECK(run_operator({"--op", "Third"}).output_contains("the directory has: First, Second"));
    const RunOutcome first = run_operator({"--op", "First"});
    CHECK(first.output_contains("first kernel with option 6"));
    CHECK(first.output_contains("auto-sync is on"));
    const RunOutcome second = run_operator({"--op", "second", "--save", project.get_path("case.json")});
    CHECK(second.output_contains("second kernel with option 6"));
    CHECK(second.output_contains("auto-sync is off"));
    CHECK(run_with_report({project.get_path("case.json")}).report_text == second.report_text);
}

}  // namespace davsim::test
