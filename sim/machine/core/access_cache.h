// Manages the inline cache entry of one access site. Once the site shows a constant stride, kernel code performs its
// next accesses without calling `davsim_access`.
#pragma once

#include <utility>

#include "davsim/hooks.h"

namespace davsim::machine {

class AccessCacheHandle {
public:
    /// Does nothing if another site occupies the entry.
    void install_entry(const SourceLocation* site, uint32_t kind, uint64_t byte_count, AccessCacheEntry new_entry) {
        AccessCacheEntry& entry = get_access_cache_entry(site, kind);
        if (entry.key != 0 || new_entry.remaining_count == 0 || byte_count >= AccessCacheEntry::kAccessByteLimit)
            return;
        entry = new_entry;
        entry.key = make_access_cache_key(site, kind, byte_count);
        entry_ = &entry;
        initial_count_ = new_entry.remaining_count;
    }

    /// Invalidates the entry, and returns the number of accesses that the kernel made through it.
    uint64_t evict_entry() {
        if (entry_ == nullptr) return 0;
        entry_->key = 0;
        return initial_count_ - std::exchange(entry_, nullptr)->remaining_count;
    }

private:
    AccessCacheEntry* entry_ = nullptr;
    uint64_t initial_count_ = 0;
};

}  // namespace davsim::machine
