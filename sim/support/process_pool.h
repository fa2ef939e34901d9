// A pool of worker processes. Threads are unsuitable because each job forks and redirects its output.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace davsim::support {

/// Calls `run_job` in a worker process for each index below `job_count`, and `handle_result` in this process as each
/// result arrives. The result is nullopt if the worker died.
void run_in_process_pool(size_t job_count, unsigned worker_count,
                         const std::function<std::string(size_t index)>& run_job,
                         const std::function<void(size_t index, std::optional<std::string> result)>& handle_result);

/// Captures the stdout and stderr of this process and its children for the object's lifetime.
class CapturedOutput {
public:
    CapturedOutput();
    ~CapturedOutput();
    CapturedOutput(const CapturedOutput&) = delete;
    CapturedOutput& operator=(const CapturedOutput&) = delete;

    /// Returns the last 8 KiB of the captured output.
    std::string get_tail() const;

private:
    int file_;
    int standard_output_;
    int standard_error_;
};

unsigned get_available_cpu_count();

}  // namespace davsim::support
