// Coalesces many small accesses into a few ranges per source location, so that checker cost is per range.
#pragma once

#include <span>

#include "isa/footprint.h"

namespace davsim {

class RangeCollector {
public:
    /// The accesses of one source location, with one memory space and access mode.
    class Stream {
    public:
        /// The fast path of `add`: extends the current range if it ends at `address`.
        [[gnu::always_inline]] bool try_extend(uint64_t address, uint64_t byte_count) {
            if (address != current_range_.end) return false;
            current_range_.end += byte_count;
            return true;
        }
        [[gnu::always_inline]] void add(uint64_t address, uint64_t byte_count) {
            if (try_extend(address, byte_count)) return;
            if (address / kMapBytes == mapped_region_ &&
                address % ByteMap::kWordBytes + byte_count <= ByteMap::kWordBytes && byte_count > 0)
                mark_word(address % kMapBytes, ~0ULL >> (ByteMap::kWordBytes - byte_count));
            else start_range({address, address + byte_count});
        }
        /// Adds an access of `byte_count` bytes at `base` plus each of `offsets`.
        void add(uint64_t base, uint64_t byte_count, std::span<const int32_t> offsets);

    private:
        friend class RangeCollector;
        /// Larger than the UB of any SoC.
        static constexpr uint64_t kMapBytes = 1U << 19U;
        static constexpr uint64_t kNoMap = ~0ULL;
        struct Range {
            uint64_t begin;
            uint64_t end;
        };

        static constexpr uint64_t kPageBytes = kMapBytes / 64;

        void mark_word(uint64_t offset, uint64_t bits) {
            marked_pages_ |= 1ULL << offset / kPageBytes;
            map_[offset / ByteMap::kWordBytes] |= bits << offset % ByteMap::kWordBytes;
        }
        void start_range(Range range);
        void store_range(Range range);
        void merge_ranges();
        void flush_byte_map(Footprint& footprint);
        void flush_to_footprint(Footprint& footprint);

        const SourceLocation* site_ = nullptr;
        MemorySpace space_ = MemorySpace::UB;
        AccessMode mode_ = AccessMode::Read;
        size_t merged_count_ = 0;
        Range current_range_{};
        std::vector<Range> ranges_;
        /// Once a UB buffer has many ranges, its bytes are marked in the bitmap `map_` instead.
        uint64_t mapped_region_ = kNoMap;
        std::vector<uint64_t> map_;
        uint64_t marked_pages_ = 0;
    };

    /// The result is valid until `flush_to_footprint`.
    Stream& get_stream(const SourceLocation* site, MemorySpace space, AccessMode mode) {
        for (size_t i = 0; i < stream_count_; ++i) {
            if (Stream& candidate = *streams_[i];
                candidate.site_ == site && candidate.mode_ == mode && candidate.space_ == space)
                return candidate;
        }
        return open_stream(site, space, mode);
    }
    void add(const SourceLocation* site, MemorySpace space, AccessMode mode, uint64_t address, uint64_t byte_count) {
        get_stream(site, space, mode).add(address, byte_count);
    }
    bool empty() const { return stream_count_ == 0; }
    /// Appends the accesses to `footprint`, grouped by source location in order of first use, and clears the collector.
    void flush_to_footprint(Footprint& footprint);

private:
    Stream& open_stream(const SourceLocation* site, MemorySpace space, AccessMode mode);

    std::vector<std::unique_ptr<Stream>> streams_;
    size_t stream_count_ = 0;
};

}  // namespace davsim
