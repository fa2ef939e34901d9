// Simulated GM. Allocations are separated by large guard regions in host memory, so an out-of-bounds address still
// identifies its allocation.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "isa/footprint.h"
#include "sim/machine/memory/undefined_ranges.h"

namespace davsim::machine {

/// Fills `buffer` with bytes that depend only on `seed` and their position, so that any part can be regenerated.
void fill_poison_pattern(uint8_t* buffer, uint64_t count, uint64_t seed, uint64_t position);

class GlobalMemory;

class Allocation {
public:
    static constexpr uint64_t kPageBytes = 16384;

    Allocation(GlobalMemory& memory, uint8_t* byte_count, uint64_t size, uint32_t index, std::string name,
               uint64_t seed);

    uint8_t* data() const { return data_; }
    uint64_t get_address() const { return reinterpret_cast<uint64_t>(data_); }
    /// The requested size. The chip rounds it up to a multiple of the block size, which is the capacity.
    uint64_t size() const { return size_; }
    uint64_t get_capacity() const { return (size_ + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }
    bool contains(uint64_t begin, uint64_t byte_count) const {
        return begin >= get_address() && byte_count <= get_capacity() &&
               begin - get_address() <= get_capacity() - byte_count;
    }
    /// Allocations are numbered from 0, and an index is never reused.
    uint32_t get_index() const { return index_; }
    const std::string& get_name() const { return name_; }
    void set_name(std::string name) { name_ = std::move(name); }

    /// Must be called for each host write. Otherwise a re-run would treat the bytes as uninitialized.
    void record_host_write(uint64_t offset, uint64_t byte_count);
    /// Saves the previous contents for `roll_back`. Thread-safe.
    void record_kernel_write(uint64_t offset, uint64_t byte_count) {
        for (uint64_t page = offset / kPageBytes; page * kPageBytes < offset + byte_count; ++page) {
            if (pages_[page].state.load(std::memory_order_acquire) != Page::kSaved) save_page(page);
        }
    }
    /// The pages that the running launch has written.
    std::vector<std::span<uint8_t>> get_written_pages() const;
    /// Returns whether loads may be logged only partially, which is sufficient as long as the launch does not write
    /// this allocation.
    bool assume_read_only() {
        if (is_written_ || is_known_writable_) return false;
        // An unconditional store would invalidate the cache line on the other threads.
        if (!assumed_read_only_) {
            mark_touched();
            assumed_read_only_ = true;
        }
        return true;
    }

    /// As of the last committed launch.
    UndefinedRanges undefined_ranges;
    /// Stores `addresses` until the launch ends, and returns their data pointer. Thread-safe.
    const uint64_t* store_address_list(std::vector<uint64_t> addresses) {
        mark_touched();
        const std::scoped_lock lock(mutex_);
        return address_lists_.emplace_back(std::move(addresses)).data();
    }

private:
    friend class GlobalMemory;
    struct Page {
        enum State : uint8_t { kUntouched, kSaving, kSaved };
        std::atomic<State> state = kUntouched;
        bool is_uninitialized = true;  ///< if so, it can be regenerated and needs no copy
        std::unique_ptr<uint8_t[]> saved_data;
    };

    uint64_t get_page_size(uint64_t page) const { return std::min(kPageBytes, get_capacity() - page * kPageBytes); }
    void save_page(uint64_t page);
    void commit_or_rollback(bool should_commit);
    /// Enters the allocation in the list that commit and roll_back visit.
    void mark_touched();

    GlobalMemory& memory_;
    uint8_t* data_;
    uint64_t size_;
    uint32_t index_;
    std::string name_;
    uint64_t seed_;
    std::vector<Page> pages_;
    std::vector<uint64_t> saved_pages_;  ///< the indexes of the pages that the running launch has written
    std::atomic<bool> is_touched_ = false;
    std::atomic<bool> is_written_ = false;
    std::atomic<bool> assumed_read_only_ = false;
    bool is_known_writable_ = false;  ///< `assume_read_only` has been wrong before
    std::mutex mutex_;
    std::vector<std::vector<uint64_t>> address_lists_;
};

class GlobalMemory {
public:
    GlobalMemory(uint64_t capacity, uint64_t seed) : capacity_(capacity), seed_(seed) {}
    ~GlobalMemory();
    GlobalMemory(const GlobalMemory&) = delete;
    GlobalMemory& operator=(const GlobalMemory&) = delete;

    /// The contents are a poison pattern. Returns null if the device or the host is out of memory.
    Allocation* allocate(uint64_t byte_count, std::string name = {});
    bool free(uint64_t address);
    /// Returns the allocation that contains `address` in its data or guard regions, or null.
    Allocation* find_nearest_allocation(uint64_t address) const;
    /// Sorted by allocation index.
    std::vector<const Allocation*> get_allocations() const;

    /// Returns the allocations that the running launch has written.
    std::vector<Allocation*> get_written_allocations();
    /// Returns whether the launch wrote an allocation that it assumed to be read-only. That allocation is never assumed
    /// read-only again.
    bool reset_read_only_assumptions();
    /// Each of these ends a launch: `commit` keeps its writes, and `roll_back` undoes them.
    void commit();
    void roll_back();

private:
    friend class Allocation;
    void commit_or_rollback(bool should_commit);

    std::map<uint64_t, Allocation> allocations_;  ///< by the start of the mapping
    /// The allocations that hold state of the running launch, by index.
    std::map<uint32_t, Allocation*> touched_;
    std::mutex touched_mutex_;
    uint64_t capacity_;
    uint64_t used_bytes_ = 0;
    uint64_t seed_;
    uint32_t allocation_count_ = 0;
};

}  // namespace davsim::machine
