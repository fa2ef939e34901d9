#include "sim/support/run_status.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <exception>
#include <new>

#include "davsim/abi.h"

namespace davsim::support {
namespace {

RunStatus private_run_status;
RunStatus* current_run_status = &private_run_status;

}  // namespace

std::shared_ptr<RunStatus> create_shared_run_status() {
    void* const memory = mmap(nullptr, sizeof(RunStatus), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return {new (memory) RunStatus, [](RunStatus* status) { munmap(status, sizeof(RunStatus)); }};
}

void set_run_status(RunStatus& status) { current_run_status = &status; }

RunStatus& get_run_status() { return *current_run_status; }

SimulatorScope::SimulatorScope()
    : was_in_simulator_(get_run_status().is_in_simulator.exchange(true)),
      exception_count_(std::uncaught_exceptions()) {}

SimulatorScope::~SimulatorScope() {
    if (std::uncaught_exceptions() == exception_count_) get_run_status().is_in_simulator = was_in_simulator_;
}

}  // namespace davsim::support

/// The compiler pass calls this before a host loop that nothing in the loop can end, and with null at its exits.
extern "C" void davsim_set_endless_host_loop(const davsim::SourceLocation* site) {
    // Another thread may well loop until the program exits.
    if (gettid() != getpid()) return;
    davsim::support::RunStatus& status = davsim::support::get_run_status();
    status.loop_line = site == nullptr ? 0 : site->line;
    if (site == nullptr) return;
    status.loop_column = site->column;
    std::strncpy(status.loop_file.data(), site->file, status.loop_file.size() - 1);
    std::strncpy(status.loop_function.data(), site->function, status.loop_function.size() - 1);
}
