// A Python server process that runs references. It lives as long as davsim, because starting it takes longer than a
// small run.
#pragma once

#include <optional>
#include <string>

namespace davsim::runtime {

/// One call to the server. Each call has its own connection, so a killed caller cannot corrupt the next call.
class PythonCall {
public:
    /// Starts `program`, by default the system's Python, unless it is already running, and does not wait for it.
    /// Children forked later share it. Returns the socket to pass to the constructor.
    static int start_server(const std::optional<std::string>& program);

    explicit PythonCall(int server);
    ~PythonCall();
    PythonCall(const PythonCall&) = delete;
    PythonCall& operator=(const PythonCall&) = delete;

    /// Thrown if the Python process exited or never started.
    struct ConnectionClosed : std::exception {};

    void send_bytes(const void* bytes, size_t byte_count) const;
    void receive_bytes(void* bytes, size_t byte_count) const;
    /// Text is sent with a 64-bit length prefix.
    void send_text(const std::string& text) const;
    std::string receive_text() const;

private:
    int socket_;
};

}  // namespace davsim::runtime
