// Tests davsim after installation, and as the compiler of other CMake projects.
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

RunOutcome run_executable(const Arguments& arguments) {
    const support::ProcessResult result = support::run_command(arguments);
    return {result.signal == 0 ? result.status : -result.signal, result.output, {}, {}};
}

void require_success(const Arguments& arguments) {
    const RunOutcome outcome = run_executable(arguments);
    INFO(arguments[0] << ": " << outcome.output);
    REQUIRE(outcome.status == 0);
}

/// Copies tests/projects/`name` into `temporary_directory` and builds it in the subdirectory build, with the davsim
/// package at `prefix`.
void build_project(const std::string& name, const TemporaryDirectory& temporary_directory, const std::string& prefix) {
    fs::copy(get_source_path("tests/projects/" + name), temporary_directory.get_path("my source"));
    require_success({"cmake", "-G", "Ninja", "-S", temporary_directory.get_path("my source"), "-B",
                     temporary_directory.get_path("build"), "-DCMAKE_PREFIX_PATH=" + prefix});
    require_success({"cmake", "--build", temporary_directory.get_path("build"), "--parallel", "1"});
}

}  // namespace

TEST_CASE("an installed davsim is relocatable, and builds a project in the language ASC", "[projects]") {
    const TemporaryDirectory temporary_directory;
    require_success({"cmake", "--install", DAVSIM_BUILD_DIR, "--prefix", temporary_directory.get_path("first")});
    const fs::path prefix = temporary_directory.get_path("a new place");
    fs::rename(temporary_directory.get_path("first"), prefix);
    for (const auto& entry : fs::recursive_directory_iterator(prefix)) {
        INFO(entry.path());
        if (entry.is_symlink()) CHECK(fs::canonical(entry).string().starts_with(fs::canonical(prefix).string()));
    }
    const RunOutcome example =
        run_executable({prefix / "bin/davsim", "run", prefix / "share/davsim/kernels/programs/add.asc", "--verbose",
                        "--html", temporary_directory.get_path("page.html")});
    INFO(example.output);
    CHECK(example.status == 0);
    CHECK(example.output_contains("a new place/lib/davsim/davsim-pass.so"));
    CHECK(!example.output_contains(DAVSIM_SOURCE_DIR "/isa"));

    build_project("program", temporary_directory, prefix);
    for (const std::string kind : {"STATIC", "SHARED"}) {
        const std::string program = temporary_directory.get_path("build/with_" + kind);
        const RunOutcome correct = run_executable({program, "0"});
        INFO(kind << ": " << correct.output);
        CHECK(correct.output_contains("the last of 8 is -8"));
        CHECK(correct.status == 0);
        const RunOutcome race = run_executable({program, "1"});
        CHECK((race.output_contains("negate.asc:15:5: error: RAW hazard") &&
               race.output_contains("the last of 8 is -8")));
        CHECK(race.status == 1);
        const RunOutcome deadlock = run_executable({program, "2"});
        CHECK((deadlock.output_contains("[deadlock]") && !deadlock.output_contains("the last")));
        CHECK(deadlock.status == 1);
    }

    const std::string program = temporary_directory.get_path("build/with_STATIC");
    const auto run_with_options = [&](const std::string& options) {
        return run_executable({"env", "DAVSIM_OPTIONS=" + options, program, "1"});
    };
    const RunOutcome witness = run_with_options("--schedule hold:0.0.4 --timeline --report '" +
                                                temporary_directory.get_path("my report.json") + "'");
    CHECK((witness.output_contains("the last of 8 is 8") && witness.output_contains("MTE3 |")));
    CHECK(nlohmann::json::parse(
              support::read_file(temporary_directory.get_path("my report.json")))["findings"][0]["kind"] == "race");
    CHECK(run_with_options("--soc Ascend950PR_9589").output_contains("fail on Ascend950PR_9589"));
    for (const char* invalid_options : {"--soc 960DT", "--colour", "-DX"})
        CHECK(run_with_options(invalid_options).status == 2);
    CHECK(run_executable({"sh", "-c", R"(echo continue | DAVSIM_OPTIONS=--step "$0" 1)", program})
              .output_contains("core 0, MTE3: "));

    // The dependency file lists the kernel's header, so editing the header triggers a rebuild.
    const std::string header = temporary_directory.get_path("my source/negate.h");
    support::write_file(header, boost::replace_all_copy(support::read_file(header), "kNone, kRace", "kRace, kNone"));
    require_success({"cmake", "--build", temporary_directory.get_path("build"), "--target", "with_STATIC"});
    CHECK(run_executable({program, "1"}).status == 0);
}

TEST_CASE("a faulty kernel fails its CPU unit test, and the remaining tests still run", "[projects]") {
    const TemporaryDirectory temporary_directory;
    build_project("unit_test", temporary_directory, DAVSIM_BUILD_DIR);
    const RunOutcome all_tests = run_executable({temporary_directory.get_path("build/shift_test")});
    INFO(all_tests.output);
    for (const char* line : {"[  FAILED  ] Faulty.Race", "[  FAILED  ] Faulty.Hang", "[       OK ] Sound.Shift",
                             "[       OK ] Sound.Pointer", "shift.cpp:19:5: error: RAW hazard on 'tile'"})
        CHECK(all_tests.output_contains(line));
    CHECK(all_tests.status == 1);
    const RunOutcome correct =
        run_executable({temporary_directory.get_path("build/shift_test"), "--gtest_filter=Sound.*"});
    CHECK(correct.output_contains("0 errors, 0 warnings"));
    CHECK(correct.status == 0);
}

TEST_CASE("a unit test gets the tiling structs of its operator's host side", "[projects]") {
    const TemporaryDirectory temporary_directory;
    require_success({kDavsimPath, "cc", "--unit-test", "-o", temporary_directory.get_path("test"), "--with",
                     get_source_path("tests/operators/base"),
                     get_source_path("tests/operators/library/demo/probe/tests/ut/op_kernel/test_probe.cpp")});
    const RunOutcome outcome = run_executable({temporary_directory.get_path("test")});
    CHECK(outcome.output_contains("axis -3, size 77"));
    CHECK(outcome.output_contains("reserved 0\n"));
}

TEST_CASE("davsim cc compiles and links, applies the vendor's options, and rejects unsupported ones", "[projects]") {
    const TemporaryDirectory temporary_directory;
    const std::string source = temporary_directory.create_file("read.asc", R"(#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void kernel() {
    const LocalTensor<float> tile = LocalMemAllocator<Hardware::UB>().Alloc<float, 8>();
    Duplicate(tile, 3.F, 8);
    printf("got %f\n", tile.GetValue(0));
}
int main() { kernel<<<1, 0, nullptr>>>(); })");
    const std::string program = temporary_directory.get_path("program");
    REQUIRE(test::run_davsim({"cc", source, "-o", program, "--npu-arch=dav-3510"}).status == 0);
    CHECK(run_executable({program}).output_contains("got 3.0"));
    CHECK(run_executable({program}).status == 0);
    REQUIRE(test::run_davsim({"cc", source, "-o", program, "--cce-auto-sync=off"}).status == 0);
    CHECK(run_executable({program}).output_contains("[race]"));
    const RunOutcome static_link = test::run_davsim({"cc", source, "-o", program, "-static-libstdc++"});
    CHECK((static_link.status == 0 && static_link.output_contains("-static-libstdc++ has no effect")));

    CHECK(test::run_davsim({"cc", source, "--npu-arch=dav-2201", "-o", program}).status == 2);
    CHECK(test::run_davsim({"cc", source, "-lnothing", "-o", program}).status == 2);
    CHECK(test::run_davsim({"cc", "-c", temporary_directory.get_path("missing.asc"), "-o", program}).status == 2);
    CHECK(test::run_davsim({"cc", "-c", source, "-o"}).status == 2);
    CHECK(test::run_davsim({"cc", "-dc", source, "-o", program}).status == 3);
}

TEST_CASE("the compile database has each source once, with a command that parses it", "[projects]") {
    const TemporaryDirectory temporary_directory;
    const std::string file = temporary_directory.get_path("compile_commands.json");
    const std::string kernel = get_source_path("tests/projects/unit_test/shift.cpp");
    for (const char* type : {"-DDTYPE_X=nothing", "-DDTYPE_X=int32_t"})
        test::run_davsim({"cc", "--unit-test", type, "-c", kernel, "-o", temporary_directory.get_path("shift.o"),
                          "--compile-commands", file});
    run_with_report({get_source_path("kernels/programs/add.asc"), "--compile-commands", file});
    const auto entries = nlohmann::json::parse(support::read_file(file));
    REQUIRE(entries.size() == 2);
    CHECK(entries[0]["file"] == kernel);
    Arguments command = entries[0]["arguments"];
    command.emplace_back("-fsyntax-only");
    require_success(command);

    const std::string invalid_database = temporary_directory.create_file("other.json", "{\"not\": \"a database\"}");
    CHECK(
        run_with_report({get_source_path("kernels/programs/add.asc"), "--compile-commands", invalid_database}).status ==
        2);
}

TEST_CASE("davsim cc searches -iquote directories, and ignores a checkout of the vendor's headers", "[projects]") {
    const TemporaryDirectory temporary_directory;
    fs::create_directories(temporary_directory.get_path("devkit/c_api"));
    fs::create_directories(temporary_directory.get_path("devkit/tensor_api"));
    fs::create_directories(temporary_directory.get_path("project"));
    temporary_directory.create_file("devkit/c_api/asc_simd.h", "#error the vendor's header");
    temporary_directory.create_file("devkit/tensor_api/tensor.h", "#error the vendor's header");
    temporary_directory.create_file("project/config.h", "");
    const auto compile_include = [&](const std::string& header) {
        return run_executable({kDavsimPath, "cc", "-I" + temporary_directory.get_path("devkit"),
                               "-iquote" + temporary_directory.get_path("project"), "-c",
                               temporary_directory.create_file("kernel.asc", "#include \"" + header + "\"\n"), "-o",
                               temporary_directory.get_path("kernel.o")})
            .status;
    };
    CHECK(compile_include("config.h") == 0);
    CHECK(compile_include("c_api/asc_simd.h") == 0);
    CHECK(compile_include("tensor_api/tensor.h") == 3);
}

TEST_CASE("a GoogleTest project of CCE kernels builds with the vendor compiler's flags", "[projects]") {
    const TemporaryDirectory temporary_directory;
    build_project("cce", temporary_directory, DAVSIM_BUILD_DIR);
    const std::string program = temporary_directory.get_path("build/square_test");
    const RunOutcome correct = run_executable({program, "--gtest_filter=*Synchronized"});
    INFO(correct.output);
    CHECK(correct.output_contains("[  PASSED  ] 1 test"));
    CHECK(correct.output_contains("pass on Ascend960DT"));
    CHECK(correct.status == 0);
    const RunOutcome race = run_executable({program, "--gtest_filter=*Racing"});
    CHECK(race.output_contains("square.cpp:12:9: error: RAW hazard"));
    CHECK(race.status == 1);

    for (const char* target : {"--cce-aicore-arch=dav-c310-cube", "--cce-aicore-arch=dav-c310"})
        CHECK(run_davsim({"cc", "-xcce", target, "-c", get_source_path("tests/projects/cce/square.cpp")}).status == 3);
}
