// Fault injection: SIGINT, SIGKILL, a full disk, and sources that change between runs.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

/// A program that locks the file `argv[1]`, writes one byte to it, and never exits.
constexpr const char* kSleeperProgram = R"(#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>
int main(int, char** argv) {
    signal(SIGINT, SIG_IGN);
    const int file = open(argv[1], O_WRONLY);
    flock(file, LOCK_EX);
    write(file, "!", 1);
    for (;;) pause();
})";

template <typename Predicate>
bool wait_until(Predicate predicate) {
    for (int i = 0; i < 6000 && !predicate(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return predicate();
}

bool wait_for_lock_release(const std::string& lock_path) {
    const int descriptor = open(lock_path.c_str(), O_RDONLY);
    const bool is_released = wait_until([&] { return flock(descriptor, LOCK_EX | LOCK_NB) == 0; });
    close(descriptor);
    return is_released;
}

[[noreturn]] void exec_davsim(Arguments arguments) {
    arguments.insert(arguments.begin(), kDavsimPath);
    std::vector<char*> argv;
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);
    execv(argv[0], argv.data());
    _exit(127);
}

}  // namespace

TEST_CASE("fault injection: SIGINT or SIGKILL leaves no orphan process and no stale report") {
    const std::string command = GENERATE("run", "test");
    const int signal = GENERATE(SIGINT, SIGKILL);
    const TemporaryDirectory temporary_directory;
    const std::string lock_path = temporary_directory.create_file("lock", "");
    const std::string report_path = temporary_directory.create_file("report", R"({"verdict": "pass", "cases": []})");
    const fs::path program = DAVSIM_BUILD_DIR "/sleeper.asc";
    support::write_file(program, kSleeperProgram);
    const std::string file = temporary_directory.create_file(
        "case.json", fmt::format(R"({{"program": "{}", "args": ["{}"]}})", program.string(), lock_path));

    const pid_t child_pid = support::fork_with_death_signal();
    if (child_pid == 0) {
        setpgid(0, 0);
        std::signal(SIGINT, SIG_DFL);
        exec_davsim({command, file, "--report", report_path});
    }
    REQUIRE(wait_until([&] { return fs::file_size(lock_path) > 0; }));
    // A terminal sends SIGINT to the whole process group.
    kill(signal == SIGINT ? -child_pid : child_pid, signal);
    int status = 0;
    waitpid(child_pid, &status, 0);
    CHECK(WTERMSIG(status) == signal);
    CHECK(wait_for_lock_release(lock_path));
    CHECK_FALSE(fs::exists(report_path));
}

TEST_CASE("fault injection: SIGKILL also terminates a running Python reference") {
    const TemporaryDirectory temporary_directory;
    const std::string lock_path = temporary_directory.create_file("lock", "");
    const std::string golden = temporary_directory.create_file("busy.py", fmt::format(R"(import fcntl, time
def busy(*inputs):
    file = open("{}", "w")
    fcntl.flock(file, fcntl.LOCK_EX)
    print("!", file=file, flush=True)
    time.sleep(600)
)",
                                                                                      lock_path));
    const pid_t child_pid = support::fork_with_death_signal();
    if (child_pid == 0)
        exec_davsim(
            {"run", get_source_path("configs/modulate/one_row.json"), "--timeout=600", "--golden=" + golden + ":busy"});
    REQUIRE(wait_until([&] { return fs::file_size(lock_path) > 0; }));
    kill(child_pid, SIGKILL);
    waitpid(child_pid, nullptr, 0);
    CHECK(wait_for_lock_release(lock_path));
}

TEST_CASE("fault injection: an external SIGKILL is not reported as a fault of the target") {
    const RunOutcome outcome = run_program("#include <signal.h>\nint main() { raise(SIGKILL); }");
    CHECK(outcome.status == 3);
    CHECK(outcome.get_error_kinds().empty());
    CHECK(outcome.output_contains("lack of memory"));
}

TEST_CASE("fault injection: a full disk is reported and leaves no partial file") {
    const std::string program = get_source_path("kernels/programs/add.asc");
    const RunOutcome disk_full = test::run_davsim({"run", program, "--report", "/dev/full"});
    CHECK(disk_full.status == 2);
    CHECK(disk_full.output_contains("cannot write /dev/full: No space left on device"));

    const TemporaryDirectory temporary_directory;
    const std::string report_path = temporary_directory.create_file("report", "earlier");
    const auto write_past_size_limit = [&](int /*output*/) {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit limit{4096, 4096};
        setrlimit(RLIMIT_FSIZE, &limit);
        try {
            support::write_file(report_path, std::string(10000, 'x'));
        } catch (const support::BadInput&) {
            return 2;
        }
        return 0;
    };
    CHECK(support::run_in_child_process(write_past_size_limit).status == 2);
    CHECK(support::read_file(report_path) == "earlier");
    CHECK(std::distance(fs::directory_iterator(temporary_directory.get_path("")), {}) == 1);

    const support::ProcessResult unusable_cache =
        support::run_command({"env", "XDG_CACHE_HOME=" + report_path, kDavsimPath, "run", program});
    CHECK(unusable_cache.status == 2);
    CHECK(unusable_cache.output.find("cannot keep compiled kernels in") != std::string::npos);
}

TEST_CASE("fault injection: a changed header, symlink, flag or search path invalidates the cache") {
    const TemporaryDirectory temporary_directory;
    const std::string program =
        temporary_directory.create_file("main.asc", "#include <value.h>\nint main() { return VALUE + MORE; }");
    const auto exits_with_status = [&](int expected_status, const std::string& directory,
                                       const std::string& flag = "-DMORE=0") {
        return support::run_command({"env", "CPLUS_INCLUDE_PATH=" + temporary_directory.get_path(directory),
                                     kDavsimPath, "run", program, flag})
                   .output.find(fmt::format("exited with status {}\n", expected_status)) != std::string::npos;
    };
    temporary_directory.create_file("a/value.h", "#define VALUE 1");
    CHECK(exits_with_status(1, "a"));
    temporary_directory.create_file("a/value.h", "#define VALUE 2");
    CHECK(exits_with_status(2, "a"));
    CHECK(exits_with_status(3, "a", "-DMORE=1"));
    fs::create_directory(temporary_directory.get_path("b"));
    fs::create_symlink(temporary_directory.create_file("4.h", "#define VALUE 4"),
                       temporary_directory.get_path("b/value.h"));
    CHECK(exits_with_status(4, "b"));
    fs::remove(temporary_directory.get_path("b/value.h"));
    fs::create_symlink(temporary_directory.create_file("5.h", "#define VALUE 5"),
                       temporary_directory.get_path("b/value.h"));
    CHECK(exits_with_status(5, "b"));
}
