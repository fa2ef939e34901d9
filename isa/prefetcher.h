// Prefetches GM into the host cache, so that host memory latency overlaps with simulation. Each copy in a kernel loop
// usually advances by a constant stride, so its next range is prefetched a few cache lines at a time.
#pragma once

#include <algorithm>
#include <array>

#include "isa/footprint.h"

namespace davsim {

class Prefetcher {
public:
    /// `source` identifies the copy among those of a loop.
    void record_copy(const void* source, const Access& access) {
        auto* stream = std::ranges::find(streams_, source, &Stream::source);
        if (stream == streams_.end()) stream = &streams_[opened_count_++ % streams_.size()];
        const uint64_t next_address =
            2 * access.address - (stream->source == source ? stream->address : access.address);
        const uint32_t row_count =
            std::min<uint64_t>(access.count, kMaxBytes / std::max(access.byte_count, kLineBytes));
        *stream = {source, access.address, next_address, access.byte_count, access.stride, row_count};
        if (next_address == access.address) stream->row_count = 0;
        else pending_mask_ |= 1U << (stream - streams_.begin());
    }

    /// Prefetches up to `line_count` cache lines. A misprediction only costs time, since a prefetch cannot fault.
    [[gnu::always_inline]] void prefetch_lines(uint32_t line_count) {
        if (pending_mask_ == 0) return;
        Stream& stream = streams_[std::countr_zero(pending_mask_)];
        const uint64_t end =
            stream.row_count == 0 ? 0 : std::min(stream.fetched_bytes + line_count * kLineBytes, stream.byte_count);
        for (uint64_t offset = stream.fetched_bytes; offset < end; offset += kLineBytes)
            __builtin_prefetch(reinterpret_cast<const void*>(stream.row_address + offset), 0, 2);
        stream.fetched_bytes = end;
        if (end == stream.byte_count) {
            stream.row_address += stream.stride;
            stream.fetched_bytes = 0;
            --stream.row_count;
        }
        if (stream.row_count == 0) pending_mask_ &= pending_mask_ - 1;
    }

private:
    static constexpr uint64_t kLineBytes = 64;
    /// Prefetching more would evict UB from the host cache.
    static constexpr uint64_t kMaxBytes = 128U << 10U;

    struct Stream {
        const void* source = nullptr;
        uint64_t address = 0;  ///< of its latest copy
        uint64_t row_address = 0;
        uint64_t byte_count = 0;
        int64_t stride = 0;
        uint32_t row_count = 0;
        uint64_t fetched_bytes = 0;
    };

    std::array<Stream, 8> streams_{};
    uint32_t opened_count_ = 0;
    uint32_t pending_mask_ = 0;  ///< one bit for each stream that has bytes remaining
};

}  // namespace davsim
