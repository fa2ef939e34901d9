#include "isa/range_collector.h"

#include <bit>
#include <span>
#include <utility>

namespace davsim {
namespace {

/// Above this run count, a bitmap is cheaper for the checkers than ranges.
constexpr size_t kMaxRunCount = 32;

}  // namespace

RangeCollector::Stream& RangeCollector::open_stream(const SourceLocation* site, MemorySpace space, AccessMode mode) {
    if (stream_count_ == streams_.size()) streams_.push_back(std::make_unique<Stream>());
    Stream& stream = *streams_[stream_count_++];
    stream.site_ = site;
    stream.space_ = space;
    stream.mode_ = mode;
    stream.merged_count_ = 0;
    stream.current_range_ = {};
    stream.ranges_.clear();
    return stream;
}

void RangeCollector::Stream::add(uint64_t base, uint64_t byte_count, std::span<const int32_t> offsets) {
    if (offsets.empty()) return;
    const auto start = static_cast<uint32_t>(base % kMapBytes);
    uint32_t all_bits = 0;
    for (const int32_t offset : offsets) all_bits |= start + offset;
    // Aligned power-of-two elements never straddle bitmap words, and `all_bits` is an upper bound of every offset.
    const bool are_mapped = base / kMapBytes == mapped_region_ && all_bits < kMapBytes &&
                            std::has_single_bit(byte_count) && byte_count <= ByteMap::kWordBytes &&
                            (all_bits & (byte_count - 1)) == 0;
    if (!are_mapped) {
        for (const int32_t offset : offsets) add(base + offset, byte_count);
        return;
    }
    uint64_t* const map = map_.data();
    const uint64_t bits = ~0ULL >> (ByteMap::kWordBytes - byte_count);
    uint64_t page_mask = 0;
    for (const int32_t offset : offsets) {
        const uint32_t map_offset = start + offset;
        page_mask |= 1ULL << map_offset / kPageBytes;
        map[map_offset / ByteMap::kWordBytes] |= bits << map_offset % ByteMap::kWordBytes;
    }
    marked_pages_ |= page_mask;
}

void RangeCollector::Stream::start_range(Range range) {
    if (range.begin <= current_range_.end && range.end >= current_range_.begin)
        current_range_ = {std::min(current_range_.begin, range.begin), std::max(current_range_.end, range.end)};
    else store_range(std::exchange(current_range_, range));
}

void RangeCollector::Stream::store_range(Range range) {
    if (range.begin == range.end) return;
    if (range.begin / kMapBytes == mapped_region_ && range.end / kMapBytes == mapped_region_) {
        return ByteMap::for_each_word(
            range.begin % kMapBytes, range.end % kMapBytes,
            [&](uint64_t word, uint64_t bits) { mark_word(word * ByteMap::kWordBytes, bits); });
    }
    ranges_.push_back(range);
    if (space_ == MemorySpace::UB && mapped_region_ == kNoMap && ranges_.size() > kMaxRunCount) {
        mapped_region_ = range.begin / kMapBytes;
        map_.resize(kMapBytes / ByteMap::kWordBytes);
        for (const Range earlier : std::exchange(ranges_, {})) store_range(earlier);
    }
    // Scattered accesses repeat addresses, so periodic merging keeps memory use proportional to the data size.
    if (ranges_.size() > 2 * merged_count_ + 4096) merge_ranges();
}

void RangeCollector::Stream::merge_ranges() {
    std::ranges::sort(ranges_, {}, &Range::begin);
    size_t last = 0;
    for (const Range range : ranges_) {
        if (range.begin <= ranges_[last].end) ranges_[last].end = std::max(ranges_[last].end, range.end);
        else ranges_[++last] = range;
    }
    ranges_.resize(last + 1);
    merged_count_ = ranges_.size();
}

void RangeCollector::Stream::flush_byte_map(Footprint& footprint) {
    const uint64_t base = std::exchange(mapped_region_, kNoMap) * kMapBytes;
    const uint64_t page_mask = std::exchange(marked_pages_, 0);
    if (page_mask == 0) return;
    constexpr uint64_t kPageWords = kPageBytes / ByteMap::kWordBytes;
    uint64_t first = std::countr_zero(page_mask) * kPageWords;
    uint64_t last = std::bit_width(page_mask) * kPageWords - 1;
    while (map_[first] == 0) ++first;
    while (map_[last] == 0) --last;
    const Range extent = {first * ByteMap::kWordBytes + std::countr_zero(map_[first]),
                          last * ByteMap::kWordBytes + std::bit_width(map_[last])};
    const auto words = std::span(map_).subspan(first, last + 1 - first);
    const ByteMap map(get_ub_offset(base) / ByteMap::kWordBytes + first, {words.begin(), words.end()});
    std::ranges::fill(words, 0);
    if (map.count_runs() <= kMaxRunCount) {
        const uint64_t buffer = base - get_ub_offset(base);
        return map.for_each_run(
            [&](uint64_t begin, uint64_t end) { ranges_.push_back({buffer + begin, buffer + end}); });
    }
    footprint.accesses.push_back({.space = space_,
                                  .mode = mode_,
                                  .address = base + extent.begin,
                                  .byte_count = extent.end - extent.begin,
                                  .site = site_,
                                  .pattern = footprint.patterns.emplace_back(std::make_shared<ByteMap>(map)).get()});
}

void RangeCollector::Stream::flush_to_footprint(Footprint& footprint) {
    store_range(current_range_);
    if (mapped_region_ != kNoMap) flush_byte_map(footprint);
    if (ranges_.size() > 1) merge_ranges();
    for (const Range range : ranges_) {
        footprint.accesses.push_back({.space = space_,
                                      .mode = mode_,
                                      .address = range.begin,
                                      .byte_count = range.end - range.begin,
                                      .site = site_});
    }
}

void RangeCollector::flush_to_footprint(Footprint& footprint) {
    for (const auto& stream : std::span(streams_).first(std::exchange(stream_count_, 0)))
        stream->flush_to_footprint(footprint);
}

}  // namespace davsim
