// The file that passes recordings from the simulating process to the one that displays them. Most of it is memory
// contents, which are streamed when written and memory-mapped when read.
#pragma once

#include <fstream>

#include "sim/trace/recording.h"

namespace davsim::trace {

/// Appends the recording of one launch to an open file.
class RecordingWriter {
public:
    explicit RecordingWriter(int file_descriptor);

    /// Returns the offset in `Recording::values` of the next bytes to be written.
    uint64_t get_position() const { return position_; }
    /// Returns the offset at which `bytes` were written.
    uint64_t write_bytes(std::span<const uint8_t> bytes);
    void write_zeros(uint64_t byte_count);
    void write_recording(Recording& recording);

private:
    std::ofstream stream_;
    uint64_t start_;
    uint64_t position_;
};

/// Omits the last recording if it is incomplete.
std::vector<Recording> read_recordings(int file_descriptor);

}  // namespace davsim::trace
