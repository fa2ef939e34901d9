// Endless loops, runs that only need more time, and failures that are davsim's own.
#include <algorithm>
#include <format>

#include "sim/diagnostics/text.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

/// The first argument selects a loop in the kernel, and the second one in host code.
constexpr std::string_view kLoopProgram = R"(#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstdlib>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__simt_vf__ __aicore__ void spin(__gm__ volatile int* flag) { while (*flag == 0) {} }
__simt_vf__ __aicore__ void count(int64_t bound) { for (volatile int64_t i = 0; i < bound; i = i + 1) {} }
__aicore__ int recurse(volatile int* depth) { volatile int next = *depth + 1; PipeBarrier<PIPE_V>(); return recurse(&next) + next; }
__global__ __vector__ void run_loop(__gm__ int* flag, int choice, int step, int64_t bound) {
    GlobalTensor<int> gm;
    gm.SetGlobalBuffer(flag);
    LocalTensor<int> tile(TPosition::VECIN, 0, 64);
    volatile int counter = 0;
    if (choice >= 100) Duplicate(tile[33], 0, 8);
    switch (choice % 100) {
    case 1: for (;;) counter = counter + 1;
    case 2: for (int i = 0;; ++i) { DataCopy(tile, gm, 8); PipeBarrier<PIPE_ALL>(); Adds(tile, tile, i, 8); PipeBarrier<PIPE_ALL>(); }
    case 3: while (gm.GetValue(0) == 0) counter = counter + 1; break;
    case 4: do { DataCopy(tile, gm, 8); PipeBarrier<PIPE_ALL>(); } while (tile.GetValue(0) == 0); break;
    case 5: for (int offset = 0; offset < 64; offset += step) { for (int i = 0; i < 8; ++i) SyncAll(); } break;
    case 6: for (uint32_t i = 8; i >= 0; --i) PipeBarrier<PIPE_V>(); break;
    case 7: asc_vf_call<spin>(dim3(64), flag); break;
    case 11: for (int64_t i = 0; i < bound; ++i) PipeBarrier<PIPE_ALL>(); break;
    case 12: for (volatile int64_t i = 0; i < bound; i = i + 1) counter = gm.GetValue(0); break;
    case 13: for (int64_t i = 0;;) { volatile int local = 0; if (++i == bound + local) break; } break;
    case 14: asc_vf_call<count>(dim3(64), bound); break;
    case 15: if (GetBlockIdx() == 0) { while (gm.GetValue(0) == 0) {} } else { for (int64_t i = 0; i < bound; ++i) counter = 1; } break;
    case 21: counter = recurse(&counter); break;
    case 22: printf("%s", reinterpret_cast<const char*>(int64_t{step} + 8)); break;
    case 23: for (int64_t i = 0; i < bound; ++i) PipeBarrier<PIPE_ALL>(); break;
    case 24: davsim_issue_transfer(davsim::Pipe::MTE2, nullptr); break;
    }
}
int main(int, char** argv) {
    int* flag = nullptr;
    aclrtMalloc(reinterpret_cast<void**>(&flag), 32, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(flag, 32, 0, 32);
    volatile int64_t counter = 0;
    volatile bool is_waiting = true;
    switch (atoi(argv[2])) {
    case 1: for (;;) counter = counter + 1;
    case 2: while (is_waiting) counter = counter + 1; break;
    case 3: while (counter < INT64_MAX) counter = counter + 1; break;
    case 4: pause(); break;
    case 5: if (fork() == 0) { kill(getppid(), SIGSTOP); sleep(4); kill(getppid(), SIGCONT); _exit(0); } wait(nullptr); break;
    case 6: { const rlimit limit = {1 << 26, 1 << 26}; setrlimit(RLIMIT_DATA, &limit); }
    }
    run_loop<<<2, 0, nullptr>>>(flag, atoi(argv[1]), 0, INT64_MAX);
    aclrtSynchronizeDevice();
}
)";

RunOutcome run_loop(int kernel_choice, int host_choice, double timeout_seconds) {
    // A fixed path lets every run use one cached module.
    const fs::path program = DAVSIM_BUILD_DIR "/loops.asc";
    support::write_file(program, kLoopProgram);
    return run_with_report({program, std::format("--timeout={}", timeout_seconds), "--threads=1", "--",
                            std::to_string(kernel_choice), std::to_string(host_choice)});
}

std::string read_timeout_line(const RunOutcome& outcome) {
    const auto finding = std::ranges::find(outcome.report.findings, "timeout", &diagnostics::Finding::kind);
    REQUIRE(finding != outcome.report.findings.end());
    const diagnostics::Frame& frame = finding->sites.at(0).stack.at(0);
    return diagnostics::read_source_line(frame.file, frame.line);
}

}  // namespace

TEST_CASE("time limits: an endless kernel loop is a timeout at its line, and earlier findings stay") {
    const int choice = GENERATE(range(1, 8));
    const RunOutcome outcome = run_loop(100 + choice, 0, 0.05);
    INFO(choice << outcome.output);
    CHECK(outcome.get_error_kinds() == FindingKinds{"misaligned", "timeout"});
    CHECK(read_timeout_line(outcome).contains(choice == 7 ? "void spin" : std::format("case {}:", choice)));
}

TEST_CASE("time limits: a loop whose logs grow is stopped long before the time limit") {
    const RunOutcome outcome = run_loop(GENERATE(2, 4), 0, 100000);
    CHECK(outcome.get_error_kinds() == FindingKinds{"timeout"});
    CHECK(outcome.report.launches.at(0).instruction_count < 4'000'000);
}

TEST_CASE("time limits: a kernel that makes progress is not blamed") {
    const int choice = GENERATE(range(11, 16));
    const RunOutcome outcome = run_loop(choice, 0, 0.05);
    INFO(choice << outcome.output);
    CHECK(outcome.status == 3);
    CHECK(outcome.output_contains("--timeout"));
    CHECK(run_loop(100 + choice, 0, 0.05).get_error_kinds() == FindingKinds{"misaligned"});
}

TEST_CASE("time limits: host code gets a timeout only in a loop that cannot end") {
    for (const int choice : {1, 2})
        CHECK(read_timeout_line(run_loop(0, choice, 0.05)).contains(std::format("case {}:", choice)));
    for (const int choice : {3, 4}) {
        const RunOutcome outcome = run_loop(0, choice, 0.05);
        CHECK(outcome.status == 3);
        CHECK(outcome.output_contains("--timeout"));
    }
}

TEST_CASE("time limits: a suspension does not count") { CHECK(run_loop(0, 5, 0.5).status == 0); }

TEST_CASE("time limits: a fault in davsim's code is exit status 3, unless the kernel's stack or pointer led to it") {
    CHECK(run_loop(21, 0, 60).get_error_kinds() == FindingKinds{"crash"});
    CHECK(run_loop(22, 0, 60).get_error_kinds() == FindingKinds{"crash"});
    for (const RunOutcome& outcome : {run_loop(23, 6, 60), run_loop(24, 0, 60)}) {
        INFO(outcome.output);
        CHECK(outcome.status == 3);
        CHECK(outcome.output_contains("davsim itself failed"));
    }
}

}  // namespace davsim::test
