// Each launch is stored as the 64-bit offset of its Recording (0 until it is complete), its memory contents, and the
// Recording.
#include "sim/trace/recording_file.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <system_error>
#include <utility>

namespace davsim::trace {
namespace {

/// Calls `transfer(address, byte_count)` for each part of `value`, for both writing and reading. The format is not
/// portable, because only the same executable reads it.
template <typename T, typename Transfer>
void serialize_value(T& value, const Transfer& transfer) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        transfer(reinterpret_cast<char*>(&value), sizeof value);
    } else if constexpr (requires { value.tie_members(); }) {
        std::apply([&](auto&... member) { (serialize_value(member, transfer), ...); }, value.tie_members());
    } else {
        size_t size = value.size();
        serialize_value(size, transfer);
        value.resize(size);
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
            transfer(reinterpret_cast<char*>(value.data()), size * sizeof value[0]);
        } else {
            for (auto& element : value) serialize_value(element, transfer);
        }
    }
}

}  // namespace

RecordingWriter::RecordingWriter(int file_descriptor)
    : stream_(fmt::format("/proc/self/fd/{}", file_descriptor), std::ios::binary | std::ios::in | std::ios::ate),
      start_(stream_.tellp()),
      position_(start_) {
    write_zeros(sizeof(uint64_t));
}

uint64_t RecordingWriter::write_bytes(std::span<const uint8_t> bytes) {
    stream_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    return std::exchange(position_, position_ + bytes.size());
}

void RecordingWriter::write_zeros(uint64_t byte_count) {
    std::fill_n(std::ostreambuf_iterator(stream_), byte_count, '\0');
    position_ += byte_count;
}

void RecordingWriter::write_recording(Recording& recording) {
    const auto write_raw = [&](const char* bytes, size_t byte_count) { stream_.write(bytes, byte_count); };
    serialize_value(recording, write_raw);
    stream_.seekp(static_cast<std::streamoff>(start_));
    serialize_value(position_, write_raw);
    if (!stream_.flush()) throw std::system_error(errno, std::generic_category(), "cannot write the recording");
}

std::vector<Recording> read_recordings(int file_descriptor) {
    const auto size = static_cast<uint64_t>(lseek(file_descriptor, 0, SEEK_END));
    if (size == 0) return {};
    void* const mapped = mmap(nullptr, size, PROT_READ, MAP_SHARED, file_descriptor, 0);
    if (mapped == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot read the recording");
    const std::shared_ptr<const uint8_t> values(static_cast<uint8_t*>(mapped),
                                                [size](uint8_t* bytes) { munmap(bytes, size); });
    uint64_t offset = 0;
    const auto read_raw = [&](char* bytes, size_t byte_count) {
        std::copy_n(values.get() + std::exchange(offset, offset + byte_count), byte_count,
                    reinterpret_cast<uint8_t*>(bytes));
    };
    std::vector<Recording> recordings;
    for (uint64_t start = 0; offset + sizeof start <= size;) {
        serialize_value(start, read_raw);
        if (start == 0) break;
        offset = start;
        serialize_value(recordings.emplace_back(), read_raw);
        recordings.back().values = values;
    }
    return recordings;
}

}  // namespace davsim::trace
