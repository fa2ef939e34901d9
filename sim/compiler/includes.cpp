#include "sim/compiler/includes.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <future>
#include <memory>
#include <system_error>
#include <utility>

#include "sim/compiler/pass/locator_protocol.h"

namespace davsim::compiler {
namespace {

/// In the installed toolkit, the API's headers resolve with any number of leading "../" components.
std::optional<fs::path> find_api_header(const std::vector<std::string>& command, const std::string& name) {
    const std::string stripped_name = name.substr(std::min(name.find_first_not_of("./"), name.size()));
    std::error_code error;
    // adv_api's subdirectories have the names of operators, so "../pad/pad.h" is a sibling operator's header.
    if (fs::exists(get_header_directories()[1] / "adv_api" / stripped_name, error)) return std::nullopt;
    for (size_t i = 1; i < command.size(); ++i) {
        if (command[i - 1] != "-isystem") continue;
        if (fs::path header = fs::path(command[i]) / stripped_name; fs::is_regular_file(header, error)) return header;
    }
    return std::nullopt;
}

std::string make_locator_reply(const HeaderLocator& locate_header, const std::vector<std::string>& command,
                               std::string_view request) {
    const size_t separator_offset = request.find('\0');
    const std::string name(request.substr(separator_offset + 1));
    if (fs::path(name).has_extension()) {
        if (const auto header = find_api_header(command, name))
            return std::to_underlying(LocatorReply::ApiHeader) + header->string();
        if (const auto header = locate_header(request.substr(0, separator_offset), name))
            return std::to_underlying(LocatorReply::UserHeader) + header->string();
    }
    return {std::to_underlying(LocatorReply::NotFound)};
}

/// Ends the connection for the peer too, even if a child process still has a copy of `socket`.
void close_connection(const int* socket) {
    shutdown(*socket, SHUT_RDWR);
    close(*socket);
}
using ConnectionGuard = std::unique_ptr<const int, decltype(&close_connection)>;

}  // namespace

void serve_header_requests(const HeaderLocator& locate_header, const std::vector<std::string>& command,
                           const std::function<void(int socket)>& run_clients) {
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0 ||
        fcntl(sockets[1], F_SETFD, 0) != 0)
        throw std::system_error(errno, std::generic_category(), "socketpair");
    std::future<void> server = std::async(std::launch::async, [&] {
        const ConnectionGuard socket(sockets.data(), close_connection);
        std::string request(kMaxLocatorPacketBytes, '\0');
        for (;;) {
            const ssize_t byte_count = TEMP_FAILURE_RETRY(recv(*socket, request.data(), request.size(), 0));
            if (byte_count <= 0) return;
            const std::string reply =
                make_locator_reply(locate_header, command, std::string_view(request).substr(0, byte_count));
            TEMP_FAILURE_RETRY(send(*socket, reply.data(), reply.size(), MSG_NOSIGNAL));
        }
    });
    try {
        const ConnectionGuard socket(&sockets[1], close_connection);
        run_clients(*socket);
    } catch (...) {
        // If the locator threw, that is why the compiler failed.
        server.get();
        throw;
    }
    server.get();
}

std::vector<fs::path> get_header_directories() {
    static const std::vector<fs::path> directories = {fs::canonical(support::get_resource_directory() / "include"),
                                                      support::get_resource_directory() / "include-names"};
    return directories;
}

}  // namespace davsim::compiler
