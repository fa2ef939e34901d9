// Tests of the example programs and of the host runtime services that a program can use.
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

TEST_CASE("the shipped programs pass on every SoC and under every schedule") {
    const std::string program = GENERATE("add", "modulate", "rope");
    const std::string option = GENERATE("--soc=950", "--soc=960DT", "--soc=960PR", "--schedule=timed",
                                        "--schedule=random:1", "--schedule=random:2", "--auto-sync=off");
    const RunOutcome outcome =
        run_with_report({get_source_path("kernels/programs/" + program + ".asc"), option, "--strict"});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("values are right"));
}

TEST_CASE("a missing flag is a race with both lines and pipes, and some schedules corrupt the output") {
    const std::string faulty_case = get_source_path("configs/programs/add_without_flag.json");
    const RunOutcome outcome = run_with_report({faulty_case});
    CHECK(outcome.status == 1);
    CHECK(outcome.output_contains("values are right"));
    REQUIRE(outcome.report.findings.size() == 1);
    const diagnostics::Finding& race = outcome.report.findings[0];
    CHECK(race.kind == "race");
    CHECK(race.count == 64);
    REQUIRE(race.sites.size() == 2);
    CHECK(race.sites[0].pipe == "V");
    CHECK(race.sites[1].pipe == "MTE3");
    CHECK(outcome.output_contains("Add(zLocal[start]"));
    CHECK(outcome.output_contains("DataCopy(zGm[offset]"));
    CHECK(run_with_report({faulty_case, "--schedule=timed"}).output_contains("values are wrong"));
    CHECK(run_with_report({faulty_case, "--schedule=random:1"}).output_contains("values are wrong"));
}

TEST_CASE("the thread count does not change the report, and the schedule does not change the cycle count") {
    const std::string target =
        get_source_path(GENERATE("configs/programs/add_without_flag.json", "configs/programs/modulate.json"));
    const RunOutcome serial = run_with_report({target, "--threads=1"});
    CHECK(serial.report_text == run_with_report({target, "--threads=2"}).report_text);
    CHECK(serial.report.launches.at(0).cycles ==
          run_with_report({target, "--schedule=random:3"}).report.launches.at(0).cycles);
}

TEST_CASE("cores that share GM give the results of serial execution with any thread count") {
    const char* const body =
        "DataCopy(a, y, 8); Sync<HardEvent::MTE2_V>(); Adds(a, a, 1.F, 8); Sync<HardEvent::V_MTE3>(); DataCopy(y, a, "
        "8);";
    const RunOutcome serial = run_kernel(body, {"--threads=1"}, 64);
    CHECK(serial.output_contains("y: 64 64"));
    CHECK(serial.output == run_kernel(body, {"--threads=2"}, 64).output);
}

TEST_CASE("a program keeps its arguments, output and exit status") {
    const RunOutcome outcome =
        run_program("int main(int n, char** words) { puts(words[1]); return n; }", {"--", "--hello"});
    CHECK(outcome.output_contains("--hello\n"));
    CHECK(outcome.status == 1);
    CHECK(outcome.report.exit_code == 2);
}

TEST_CASE("printf and DumpTensor print block by block") {
    const RunOutcome outcome =
        run_kernel(R"(printf("%d %.1f\n", (int)GetBlockIdx(), half(1.5)); DataCopy(a, x, 8); DumpTensor(a, 5, 2);
                                          uint32_t shape[] = {2, 2}; DumpTensor(x, 6, 3, ShapeInfo(2, shape));)",
                   {}, 2);
    CHECK(
        outcome.output_contains("[AIV Block 0/2] 0 1.5\nDumpTensor: desc=5, addr=0x0, data_type=float32, position=UB, "
                                "dump_size=2\n[0.000000, 1.000000]\n"));
    CHECK(outcome.output_contains("[[0.000000,1.000000],\n[2.000000,-]]\n[AIV Block 1/2] 1 1.5"));
}

TEST_CASE("static UB arrays are allocated per core, below the buffers") {
    const RunOutcome outcome = run_kernel(
        "__ubuf__ float table[100];\ntable[3] = GetBlockIdx() + 7; SyncAll();\n"
        "if (GetBlockIdx() == 0) { y.SetValue(0, table[3]); y.SetValue(1, (uint32_t)a.GetPhyAddr()); }",
        {}, 2);
    CHECK(outcome.output_contains("y: 7 416 "));
}

TEST_CASE("editing a header triggers a rebuild") {
    const TemporaryDirectory temporary_directory;
    const std::string program = temporary_directory.create_file(
        "a b/main.asc", "#include \"value.h\"\nint main() { printf(\"value %d\\n\", VALUE); }");
    for (const std::string value : {"1", "2", "1"}) {
        temporary_directory.create_file("a b/value.h", "#define VALUE " + value);
        CHECK(run_with_report({program}).output_contains("value " + value));
    }
}

TEST_CASE("the exit status distinguishes invalid input from an unsupported feature") {
    CHECK(run_kernel("Addd(a, b, c, 8);").status == 2);
    CHECK(run_with_report({"no-such-file.asc"}).status == 2);
    CHECK(run_kernel("", {"--schedule=soon"}).status == 2);
    const RunOutcome unsupported = run_kernel("SyncAll<false>();");
    CHECK(unsupported.status == 3);
    CHECK(unsupported.report.get_verdict() == "unsupported");
    CHECK(run_kernel("AscendC::Mmad(a, b, c, {});").status == 3);
    CHECK(run_kernel("Duplicate(a, 0.F, 512); SyncAll<false>();").status == 1);
}

TEST_CASE("scalar arithmetic is defined where x86 would trap") {
    const RunOutcome outcome = run_kernel(
        "int zero = x.GetValue(0); py[0] = 7 / zero; py[1] = 7 % zero; py[2] = (int)(x.GetValue(1) * 1e20F) == "
        "INT32_MAX;"
        "py[3] = bfloat16_t(x.GetValue(257));");
    CHECK(outcome.output_contains("y: -1 -1 1 256 "));
}

TEST_CASE("a kernel reads and writes registered host memory, with bounds checks") {
    const std::string program = R"(
        #include "acl/acl_prof.h"
        __global__ __vector__ void Increment(int* data, int index) {
            AscendC::WriteGmBypassDCache(data + index, AscendC::ReadGmBypassDCache(data) + 1);
        }
        int main() {
            int host[8] = {};
            void* mapped = nullptr;
            if (aclrtHostRegister(host, sizeof host, ACL_HOST_REGISTER_MAPPED, &mapped) != ACL_SUCCESS) return 1;
            host[0] = 41;
            Increment<<<1, nullptr, nullptr>>>(static_cast<int*>(mapped), INDEX);
            aclrtSynchronizeDevice();
            printf("host[7] = %d\n", host[7]);
            if (aclrtFree(mapped) == ACL_SUCCESS || aclrtHostUnregister(host) != ACL_SUCCESS) return 1;
            return aclrtHostUnregister(host) == ACL_SUCCESS;
        })";
    const RunOutcome in_bounds = run_program(program, {"-DINDEX=7"});
    INFO(in_bounds.output);
    CHECK(in_bounds.status == 0);
    CHECK(in_bounds.output_contains("host[7] = 42"));
    CHECK(run_program(program, {"-DINDEX=8"}).get_error_kinds() == FindingKinds{"out-of-bounds"});
}
