#include "sim/runtime/reference/python.h"

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>

#include "sim/support/errors.h"
#include "sim/support/files.h"

namespace davsim::runtime {
namespace {

/// The fallback interpreter, which has the distribution's NumPy when the python3 on the PATH does not.
constexpr const char* kSystemPython = "/usr/bin/python3";

struct Server {
    int socket = -1;
    pid_t pid = 0;
};

std::array<int, 2> create_socket_pair(int type) {
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, sockets.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "socketpair");
    return sockets;
}

bool is_running(const Server& server) {
    pollfd hang_up{server.socket, 0, 0};
    return server.socket >= 0 && poll(&hang_up, 1, 0) == 0;
}

/// The server receives calls on its standard input, and exits when the last davsim process closes that socket.
Server spawn_server(const std::optional<std::string>& interpreter) {
    const std::string program = interpreter.value_or("python3");
    const std::string script = support::get_resource_directory() / "davsim_reference";
    // -B avoids creating __pycache__ in the user's checkout.
    const std::array<const char*, 5> argv = {program.c_str(), "-B", script.c_str(),
                                             interpreter ? nullptr : kSystemPython};
    const auto [local_socket, remote_socket] = create_socket_pair(SOCK_SEQPACKET);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, remote_socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    Server server{local_socket};
    const int error = posix_spawnp(&server.pid, argv[0], &actions, nullptr, const_cast<char**>(argv.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(remote_socket);
    if (error == 0) return server;
    close(local_socket);
    throw support::BadInput(
        fmt::format("a reference needs Python, but '{}' cannot be run: {}; --python chooses another", program,
                    std::strerror(error)));
}

}  // namespace

int PythonCall::start_server(const std::optional<std::string>& program) {
    static std::mutex mutex;
    static std::map<std::optional<std::string>, Server> servers;
    const std::scoped_lock lock(mutex);
    Server& server = servers[program];
    if (is_running(server)) return server.socket;
    if (server.socket >= 0) {
        close(std::exchange(server.socket, -1));
        waitpid(server.pid, nullptr, WNOHANG);
    }
    server = spawn_server(program);
    return server.socket;
}

PythonCall::PythonCall(int server) {
    const auto [local_socket, remote_socket] = create_socket_pair(SOCK_STREAM);
    socket_ = local_socket;
    char byte = 0;
    iovec payload{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{nullptr, 0, &payload, 1, control.data(), control.size(), 0};
    cmsghdr* const header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof(int));
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &remote_socket, sizeof(int));
    // If this fails, the other end is closed below, and the first `send_bytes` throws.
    TEMP_FAILURE_RETRY(sendmsg(server, &message, MSG_NOSIGNAL));
    close(remote_socket);
}

PythonCall::~PythonCall() { close(socket_); }

void PythonCall::send_bytes(const void* bytes, size_t byte_count) const {
    for (size_t offset = 0; offset < byte_count;) {
        const ssize_t sent_count = TEMP_FAILURE_RETRY(
            ::send(socket_, static_cast<const char*>(bytes) + offset, byte_count - offset, MSG_NOSIGNAL));
        if (sent_count <= 0) throw ConnectionClosed();
        offset += sent_count;
    }
}

void PythonCall::receive_bytes(void* bytes, size_t byte_count) const {
    for (size_t offset = 0; offset < byte_count;) {
        const ssize_t received_count =
            TEMP_FAILURE_RETRY(read(socket_, static_cast<char*>(bytes) + offset, byte_count - offset));
        if (received_count <= 0) throw ConnectionClosed();
        offset += received_count;
    }
}

void PythonCall::send_text(const std::string& text) const {
    const uint64_t length = text.size();
    send_bytes(&length, sizeof length);
    send_bytes(text.data(), length);
}

std::string PythonCall::receive_text() const {
    uint64_t length = 0;
    receive_bytes(&length, sizeof length);
    std::string text(length, '\0');
    receive_bytes(text.data(), length);
    return text;
}

}  // namespace davsim::runtime
