#include "sim/support/process_pool.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <list>
#include <system_error>
#include <vector>

#include "sim/support/process.h"

namespace davsim::support {
namespace {

bool receive_bytes(int socket, void* bytes, size_t byte_count) {
    return byte_count == 0 ||
           TEMP_FAILURE_RETRY(recv(socket, bytes, byte_count, MSG_WAITALL)) == static_cast<ssize_t>(byte_count);
}

void send_bytes(int socket, const void* bytes, size_t byte_count) {
    TEMP_FAILURE_RETRY(send(socket, bytes, byte_count, MSG_NOSIGNAL));
}

/// A worker process that repeatedly receives a job index and replies with a length-prefixed result.
class Worker {
public:
    explicit Worker(const std::function<std::string(size_t)>& run_job) {
        std::array<int, 2> socket_pair{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_pair.data()) != 0)
            throw std::system_error(errno, std::generic_category(), "socketpair");
        pid_ = fork_with_death_signal();
        close(socket_pair[pid_ == 0 ? 0 : 1]);
        if (pid_ == 0) serve_jobs(socket_pair[1], run_job);
        socket_ = socket_pair[0];
    }
    ~Worker() {
        shutdown(socket_, SHUT_RDWR);
        close(socket_);
        waitpid(pid_, nullptr, 0);
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    int get_socket() const { return socket_; }
    size_t get_job_index() const { return job_index_; }
    void submit_job(size_t index) {
        job_index_ = index;
        send_bytes(socket_, &index, sizeof index);
    }
    std::optional<std::string> receive_result() const {
        size_t length = 0;
        if (!receive_bytes(socket_, &length, sizeof length)) return std::nullopt;
        std::string result(length, '\0');
        return receive_bytes(socket_, result.data(), length) ? std::optional(result) : std::nullopt;
    }

private:
    [[noreturn]] static void serve_jobs(int socket, const std::function<std::string(size_t)>& run_job) noexcept {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        for (size_t index = 0; receive_bytes(socket, &index, sizeof index);) {
            const std::string result = run_job(index);
            const size_t length = result.size();
            send_bytes(socket, &length, sizeof length);
            send_bytes(socket, result.data(), length);
        }
        _exit(0);
    }

    pid_t pid_;
    int socket_;
    size_t job_index_ = 0;
};

}  // namespace

void run_in_process_pool(size_t job_count, unsigned worker_count, const std::function<std::string(size_t)>& run_job,
                         const std::function<void(size_t, std::optional<std::string>)>& handle_result) {
    std::list<Worker> busy_workers;
    for (size_t next_index = 0; next_index < job_count || !busy_workers.empty();) {
        while (next_index < job_count && busy_workers.size() < worker_count)
            busy_workers.emplace_back(run_job).submit_job(next_index++);
        std::vector<pollfd> sockets;
        for (const Worker& worker : busy_workers) sockets.push_back({worker.get_socket(), POLLIN, 0});
        TEMP_FAILURE_RETRY(poll(sockets.data(), sockets.size(), -1));
        const auto worker =
            std::next(busy_workers.begin(), std::ranges::find_if(sockets, &pollfd::revents) - sockets.begin());
        const size_t index = worker->get_job_index();
        std::optional<std::string> result = worker->receive_result();
        if (result && next_index < job_count) worker->submit_job(next_index++);
        else busy_workers.erase(worker);
        handle_result(index, std::move(result));
    }
}

CapturedOutput::CapturedOutput()
    : file_(memfd_create("output", MFD_CLOEXEC)),
      standard_output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)),
      standard_error_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
    static_cast<void>(std::fflush(nullptr));
    dup2(file_, STDOUT_FILENO);
    dup2(file_, STDERR_FILENO);
}

CapturedOutput::~CapturedOutput() {
    static_cast<void>(std::fflush(nullptr));
    dup2(standard_output_, STDOUT_FILENO);
    dup2(standard_error_, STDERR_FILENO);
    for (const int descriptor : {file_, standard_output_, standard_error_}) close(descriptor);
}

std::string CapturedOutput::get_tail() const {
    static_cast<void>(std::fflush(nullptr));
    const off_t size = lseek(file_, 0, SEEK_END);
    std::string text(std::clamp<off_t>(size, 0, 8192), '\0');
    text.resize(std::max<ssize_t>(pread(file_, text.data(), text.size(), size - std::ssize(text)), 0));
    return text;
}

unsigned get_available_cpu_count() {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

}  // namespace davsim::support
