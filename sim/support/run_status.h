// What the process that runs user code is doing. Its parent reads this after a crash or at the time limit.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace davsim::support {

struct RunStatus {
    /// While it is set no host code of the user's runs, so a failure is davsim's own.
    std::atomic<bool> is_in_simulator = false;
    /// Whether a check has ended as inconclusive because --timeout expired.
    std::atomic<bool> is_out_of_time = false;
    /// The host loop with no reachable exit that the main thread has entered. The line is 0 if there is none.
    uint32_t loop_line = 0;
    uint32_t loop_column = 0;
    std::array<char, 4096> loop_file{};
    std::array<char, 256> loop_function{};
};

/// Allocates a status in memory that stays shared across a fork.
std::shared_ptr<RunStatus> create_shared_run_status();
/// Makes `status` the one that get_run_status returns in this process.
void set_run_status(RunStatus& status);
RunStatus& get_run_status();

/// Sets `is_in_simulator` for its lifetime. An exception leaves it set, since that may terminate the process later.
class SimulatorScope {
public:
    SimulatorScope();
    ~SimulatorScope();
    SimulatorScope(const SimulatorScope&) = delete;
    SimulatorScope& operator=(const SimulatorScope&) = delete;

private:
    bool was_in_simulator_;
    int exception_count_;
};

}  // namespace davsim::support
