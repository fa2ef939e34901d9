// The byte ranges of a GM allocation whose contents are undefined.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>

namespace davsim::machine {

class UndefinedRanges {
public:
    /// The origin of the undefined value, which only the checker that stored it interprets. Null for bytes that were
    /// never written.
    using OriginPointer = std::shared_ptr<const void>;

    UndefinedRanges() = default;
    explicit UndefinedRanges(uint64_t size) { mark_undefined(0, size, nullptr); }

    void mark_defined(uint64_t begin, uint64_t end) {
        for (auto entry = find_first_range_after(begin);
             begin < end && entry != ranges_by_end_.end() && entry->second.begin < end;) {
            Range& range = entry->second;
            if (range.begin < begin) ranges_by_end_.emplace_hint(entry, begin, range);
            if (entry->first > end) return static_cast<void>(range.begin = end);
            entry = ranges_by_end_.erase(entry);
        }
    }

    void mark_undefined(uint64_t begin, uint64_t end, OriginPointer origin) {
        mark_defined(begin, end);
        if (begin >= end) return;
        if (const auto predecessor = ranges_by_end_.find(begin);
            predecessor != ranges_by_end_.end() && predecessor->second.origin == origin)
            begin = ranges_by_end_.extract(predecessor).mapped().begin;
        const auto successor = find_first_range_after(end);
        if (successor != ranges_by_end_.end() && successor->second.begin == end && successor->second.origin == origin)
            successor->second.begin = begin;
        else ranges_by_end_.emplace_hint(successor, end, Range{begin, std::move(origin)});
    }

    /// Makes [begin, end) equal to that range of `other`.
    void copy_range(const UndefinedRanges& other, uint64_t begin, uint64_t end) {
        mark_defined(begin, end);
        other.for_each_range(begin, end, [&](uint64_t from, uint64_t to, const OriginPointer& origin) {
            mark_undefined(from, to, origin);
        });
    }

    bool overlaps(uint64_t begin, uint64_t end) const {
        const auto entry = ranges_by_end_.upper_bound(begin);
        return entry != ranges_by_end_.end() && entry->second.begin < end;
    }

    /// Calls `visit(begin, end, origin)` for the intersection of each undefined range with [begin, end).
    template <typename Visit>
    void for_each_range(uint64_t begin, uint64_t end, Visit visit) const {
        for (auto entry = ranges_by_end_.upper_bound(begin);
             begin < end && entry != ranges_by_end_.end() && entry->second.begin < end; ++entry)
            visit(std::max(begin, entry->second.begin), std::min(end, entry->first), entry->second.origin);
    }

private:
    struct Range {
        uint64_t begin;
        OriginPointer origin;
    };

    std::map<uint64_t, Range>::iterator find_first_range_after(uint64_t offset) {
        return ranges_by_end_.upper_bound(offset);
    }

    /// Keyed by end offset, because kernels usually write a range from its start, which leaves the key unchanged.
    std::map<uint64_t, Range> ranges_by_end_;
};

}  // namespace davsim::machine
