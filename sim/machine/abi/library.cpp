// Helpers for the drop-in headers that do not depend on the core.
#include <algorithm>
#include <mutex>
#include <numeric>
#include <set>
#include <vector>

#include "davsim/abi.h"

extern "C" {

void davsim_sort_indices(const uint64_t* keys, uint32_t count, uint32_t* sorted_indices) {
    std::iota(sorted_indices, sorted_indices + count, 0);
    std::sort(sorted_indices, sorted_indices + count,
              [&](uint32_t a, uint32_t b) { return keys[a] != keys[b] ? keys[a] < keys[b] : a < b; });
}

const void* davsim_intern_bytes(const void* data, uint32_t byte_count) {
    static std::mutex mutex;
    static std::set<std::vector<uint8_t>> interned;
    const auto* const begin = static_cast<const uint8_t*>(data);
    const std::scoped_lock lock(mutex);
    return interned.emplace(begin, begin + byte_count).first->data();
}
}
