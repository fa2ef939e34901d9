// A bitmap of UB bytes, for accesses that are too scattered to store as ranges: those with a patterned mask or with
// indices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace davsim {

class ByteMap {
public:
    static constexpr uint32_t kWordBytes = 64;

    ByteMap(uint32_t first_word, std::vector<uint64_t> words) : first_word_(first_word), words_(std::move(words)) {}

    /// Calls `visit(word, bits)` for each bitmap word that covers the bytes [begin, end).
    template <typename Visit>
    static void for_each_word(uint64_t begin, uint64_t end, Visit visit) {
        if (begin >= end) return;
        const uint64_t first = begin / kWordBytes;
        const uint64_t last = (end - 1) / kWordBytes;
        const uint64_t head = ~0ULL << begin % kWordBytes;
        const uint64_t tail = ~0ULL >> -end % kWordBytes;
        if (first == last) return visit(first, head & tail);
        visit(first, head);
        for (uint64_t word = first + 1; word < last; ++word) visit(word, ~0ULL);
        visit(last, tail);
    }

    uint32_t get_first_word() const { return first_word_; }
    const std::vector<uint64_t>& get_words() const { return words_; }
    /// All members are located in [begin(), end()).
    uint64_t begin() const { return uint64_t{first_word_} * kWordBytes; }
    uint64_t end() const { return begin() + words_.size() * kWordBytes; }
    bool empty() const;
    size_t count_runs() const;

    /// Returns the first run of members in [from, to), or an empty range if there is none.
    std::pair<uint64_t, uint64_t> find_first_run(uint64_t from, uint64_t to) const;
    /// Calls `visit(begin, end)` for each run.
    template <typename Visit>
    void for_each_run(Visit visit) const {
        for (auto run = find_first_run(0, end()); run.first < run.second; run = find_first_run(run.second, end()))
            visit(run.first, run.second);
    }

    void remove(uint64_t from, uint64_t to);
    void remove(const ByteMap& other);
    ByteMap operator&(const ByteMap& other) const;

private:
    uint64_t find_next(uint64_t from, uint64_t to, bool is_member) const;

    uint32_t first_word_;
    std::vector<uint64_t> words_;
};

}  // namespace davsim
