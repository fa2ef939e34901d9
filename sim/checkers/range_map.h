#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory_resource>

namespace davsim::checkers {

/// Maps every address to a value, stored once for each run of addresses that share it.
template <typename Value>
class RangeMap {
public:
    RangeMap() { runs_by_start_[0]; }

    /// Calls `visit(begin, end, value)` for each run within [begin, end). `visit` may modify the value.
    template <typename Visit>
    void update(uint64_t begin, uint64_t end, Visit visit) {
        if (Value* const value = find_cached_value(begin, end)) visit(begin, end, *value);
        else visit_runs(begin, end, visit);
    }

    /// Calls `visit(begin, value)` for each run within the range, without splitting any.
    template <typename Visit>
    void for_each(uint64_t begin, uint64_t end, Visit visit) const {
        for (auto run = std::prev(runs_by_start_.upper_bound(begin)); run != runs_by_start_.end() && run->first < end;
             ++run)
            visit(std::max(begin, run->first), run->second);
    }

    /// Like `update`, and then assigns `value` to the whole range.
    template <typename Visit>
    void replace(uint64_t begin, uint64_t end, const Value& value, Visit visit) {
        if (Value* const cached_value = find_cached_value(begin, end)) {
            visit(begin, end, *cached_value);
            *cached_value = value;
            return;
        }
        const auto [first, last] = visit_runs(begin, end, visit);
        first->second = value;
        if (std::next(first) != last) ++version_;
        runs_by_start_.erase(std::next(first), last);
    }

private:
    using Iterator = typename std::pmr::map<uint64_t, Value>::iterator;

    /// A cached lookup. Loops access the same few runs repeatedly.
    struct CachedRun {
        uint64_t begin = 0;
        uint64_t end = 0;
        uint64_t version = 0;
        Value* value = nullptr;
    };
    CachedRun& get_cache_entry(uint64_t begin) { return cache_[begin * 0x9e3779b97f4a7c15ULL >> 59U]; }
    Value* find_cached_value(uint64_t begin, uint64_t end) {
        const CachedRun& run = get_cache_entry(begin);
        return run.begin == begin && run.end == end && run.version == version_ ? run.value : nullptr;
    }

    Iterator split_run(Iterator before, uint64_t address) {
        ++version_;
        return runs_by_start_.emplace_hint(std::next(before), address, before->second);
    }

    template <typename Visit>
    std::pair<Iterator, Iterator> visit_runs(uint64_t begin, uint64_t end, Visit& visit) {
        auto first = std::prev(runs_by_start_.upper_bound(begin));
        if (first->first != begin) first = split_run(first, begin);
        auto run = first;
        while (run->first < end) {
            auto next = std::next(run);
            if (next == runs_by_start_.end() || next->first > end) next = split_run(run, end);
            if (run == first) get_cache_entry(begin) = {begin, next->first, version_, &run->second};
            visit(run->first, next->first, run->second);
            run = next;
        }
        return {first, run};
    }

    std::array<CachedRun, 32> cache_{};
    uint64_t version_ = 0;  ///< incremented by each split and merge
    std::pmr::unsynchronized_pool_resource pool_;
    std::pmr::map<uint64_t, Value> runs_by_start_{&pool_};
};

}  // namespace davsim::checkers
