#include "sim/machine/memory/global_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "sim/machine/memory/address_window.h"
#include "sim/machine/sanitizers.h"

namespace davsim::machine {
namespace {

/// Page-aligned tensors would conflict in the same host cache sets. The chip aligns allocations to 512 bytes.
uint64_t get_cache_color_offset(uint32_t index) { return uint64_t{index} * 3 % 8 * 512; }

}  // namespace

void fill_poison_pattern(uint8_t* buffer, uint64_t count, uint64_t seed, uint64_t position) {
    // A sequence with a large odd increment is as fast as memset, and no two words are equal.
    constexpr uint64_t kStep = 0x9e3779b97f4a7c15;
    uint64_t word = (seed + 1) * 0xd1342543de82ef95 + position / 8 * kStep;
    for (uint64_t i = 0; i < count / 8; ++i, word += kStep) std::memcpy(buffer + 8 * i, &word, 8);
}

Allocation::Allocation(GlobalMemory& memory, uint8_t* byte_count, uint64_t size, uint32_t index, std::string name,
                       uint64_t seed)
    : undefined_ranges((size + kBlockBytes - 1) / kBlockBytes * kBlockBytes),
      memory_(memory),
      data_(byte_count),
      size_(size),
      index_(index),
      name_(std::move(name)),
      seed_(seed),
      pages_((size + kPageBytes - 1) / kPageBytes) {
    fill_poison_pattern(data_, get_capacity(), seed_, 0);
    sanitizers::annotate_speculative_race(data_, get_capacity());
}

void Allocation::record_host_write(uint64_t offset, uint64_t byte_count) {
    undefined_ranges.mark_defined(offset, offset + byte_count);
    for (uint64_t page = offset / kPageBytes; page * kPageBytes < offset + byte_count; ++page)
        pages_[page].is_uninitialized = false;
}

void Allocation::mark_touched() {
    if (is_touched_ || is_touched_.exchange(true)) return;
    const std::scoped_lock lock(memory_.touched_mutex_);
    memory_.touched_.emplace(index_, this);
}

void Allocation::save_page(uint64_t page) {
    Page& entry = pages_[page];
    if (auto expected = Page::kUntouched; entry.state.compare_exchange_strong(expected, Page::kSaving)) {
        if (!entry.is_uninitialized) {
            entry.saved_data = std::make_unique_for_overwrite<uint8_t[]>(get_page_size(page));
            std::memcpy(entry.saved_data.get(), data_ + page * kPageBytes, get_page_size(page));
        }
        mark_touched();
        const std::scoped_lock lock(mutex_);
        saved_pages_.push_back(page);
        if (!is_written_) is_written_ = true;
        entry.state.store(Page::kSaved, std::memory_order_release);
    }
    while (entry.state.load(std::memory_order_acquire) != Page::kSaved) std::this_thread::yield();
}

std::vector<std::span<uint8_t>> Allocation::get_written_pages() const {
    std::vector<std::span<uint8_t>> written_pages;
    written_pages.reserve(saved_pages_.size());
    for (const uint64_t page : saved_pages_) written_pages.emplace_back(data_ + page * kPageBytes, get_page_size(page));
    std::ranges::sort(written_pages, {}, [](std::span<uint8_t> page) { return page.data(); });
    return written_pages;
}

void Allocation::commit_or_rollback(bool should_commit) {
    address_lists_.clear();
    is_touched_ = is_written_ = assumed_read_only_ = false;
    for (const uint64_t page : std::exchange(saved_pages_, {})) {
        Page& entry = pages_[page];
        entry.state.store(Page::kUntouched, std::memory_order_relaxed);
        if (should_commit) entry.is_uninitialized = false;
        else if (entry.is_uninitialized)
            fill_poison_pattern(data_ + page * kPageBytes, get_page_size(page), seed_, page * kPageBytes);
        else std::memcpy(data_ + page * kPageBytes, entry.saved_data.get(), get_page_size(page));
        entry.saved_data.reset();
    }
}

GlobalMemory::~GlobalMemory() {
    while (!allocations_.empty()) free(allocations_.begin()->second.get_address());
}

Allocation* GlobalMemory::allocate(uint64_t byte_count, std::string name) {
    if (byte_count > capacity_ - used_bytes_) return nullptr;
    // An empty allocation needs an address too.
    uint8_t* const mapping =
        map_with_margins(get_cache_color_offset(allocation_count_) + std::max<uint64_t>(byte_count, 1));
    if (mapping == nullptr) return nullptr;
    used_bytes_ += byte_count;
    const uint32_t index = allocation_count_++;
    if (name.empty()) name = fmt::format("allocation {}", index + 1);
    return &allocations_
                .try_emplace(reinterpret_cast<uint64_t>(mapping), *this, mapping + get_cache_color_offset(index),
                             byte_count, index, std::move(name), seed_ * 65599 + index + 1)
                .first->second;
}

bool GlobalMemory::free(uint64_t address) {
    const Allocation* const allocation = find_nearest_allocation(address);
    if (allocation == nullptr || allocation->get_address() != address) return false;
    const auto found = std::prev(allocations_.upper_bound(address));
    used_bytes_ -= allocation->size();
    touched_.erase(allocation->get_index());
    unmap_with_margins(reinterpret_cast<uint8_t*>(found->first));
    allocations_.erase(found);
    return true;
}

Allocation* GlobalMemory::find_nearest_allocation(uint64_t address) const {
    const auto above = allocations_.upper_bound(address + kMappingMargin);
    if (above == allocations_.begin()) return nullptr;
    const Allocation& allocation = std::prev(above)->second;
    return is_within_margins(address, allocation.get_address(), allocation.size())
               ? const_cast<Allocation*>(&allocation)
               : nullptr;
}

std::vector<const Allocation*> GlobalMemory::get_allocations() const {
    std::vector<const Allocation*> allocations;
    for (const auto& [start, allocation] : allocations_) allocations.push_back(&allocation);
    std::ranges::sort(allocations, {}, &Allocation::get_index);
    return allocations;
}

std::vector<Allocation*> GlobalMemory::get_written_allocations() {
    std::vector<Allocation*> result;
    for (const auto& [index, allocation] : touched_) {
        if (allocation->is_written_) result.push_back(allocation);
    }
    return result;
}

bool GlobalMemory::reset_read_only_assumptions() {
    bool failed = false;
    for (const auto& [index, allocation] : touched_) {
        if (allocation->assumed_read_only_.exchange(false) && allocation->is_written_)
            failed = allocation->is_known_writable_ = true;
    }
    return failed;
}

void GlobalMemory::commit_or_rollback(bool should_commit) {
    for (const auto& [index, allocation] : std::exchange(touched_, {})) allocation->commit_or_rollback(should_commit);
}

void GlobalMemory::commit() { commit_or_rollback(true); }
void GlobalMemory::roll_back() { commit_or_rollback(false); }

}  // namespace davsim::machine
