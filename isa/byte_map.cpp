#include "isa/byte_map.h"

#include <bit>
#include <functional>
#include <numeric>

namespace davsim {

bool ByteMap::empty() const { return std::reduce(words_.begin(), words_.end(), uint64_t{0}, std::bit_or{}) == 0; }

size_t ByteMap::count_runs() const {
    size_t count = 0;
    uint64_t carry = 0;
    for (const uint64_t word : words_) {
        count += std::popcount(word & ~(word << 1U | carry));
        carry = word >> (kWordBytes - 1);
    }
    return count;
}

uint64_t ByteMap::find_next(uint64_t from, uint64_t to, bool is_member) const {
    for (; from < to; from = (from / kWordBytes + 1) * kWordBytes) {
        const uint64_t word = words_[from / kWordBytes - first_word_];
        if (const uint64_t remaining_bits = (is_member ? word : ~word) >> from % kWordBytes; remaining_bits != 0)
            return std::min(to, from + std::countr_zero(remaining_bits));
    }
    return to;
}

std::pair<uint64_t, uint64_t> ByteMap::find_first_run(uint64_t from, uint64_t to) const {
    to = std::min(to, end());
    const uint64_t start = find_next(std::max(from, begin()), to, true);
    return {start, find_next(start, to, false)};
}

void ByteMap::remove(uint64_t from, uint64_t to) {
    for_each_word(
        std::max(from, begin()), std::min(to, end()),
        [words = words_.data(), first = first_word_](uint64_t word, uint64_t bits) { words[word - first] &= ~bits; });
}

void ByteMap::remove(const ByteMap& other) {
    const uint64_t first = std::max(first_word_, other.first_word_);
    const uint64_t last = std::min(end(), other.end()) / kWordBytes;
    if (first >= last) return;
    uint64_t* const words = &words_[first - first_word_];
    std::transform(words, words + (last - first), &other.words_[first - other.first_word_], words,
                   [](uint64_t word, uint64_t removed) { return word & ~removed; });
}

ByteMap ByteMap::operator&(const ByteMap& other) const {
    ByteMap difference = *this;
    difference.remove(other);
    ByteMap intersection = *this;
    intersection.remove(difference);
    return intersection;
}

}  // namespace davsim
