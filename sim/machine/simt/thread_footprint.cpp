#include "sim/machine/simt/thread_footprint.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "sim/machine/memory/global_memory.h"

namespace davsim::machine {
namespace {

/// A pattern with fewer elements is cheaper to store as an address list.
constexpr uint64_t kMinPatternElementCount = 16;

Access make_pattern(uint64_t address, uint64_t byte_count, uint32_t count, int64_t stride) {
    if (count > 1 && static_cast<uint64_t>(std::abs(stride)) > byte_count)
        return {.space = MemorySpace::GM,
                .mode = AccessMode::Read,
                .count = count,
                .address = address,
                .byte_count = byte_count,
                .stride = stride};
    const int64_t extent = stride * (count - 1);
    return {.space = MemorySpace::GM,
            .mode = AccessMode::Read,
            .address = address + std::min<int64_t>(extent, 0),
            .byte_count = byte_count + std::abs(extent)};
}

/// Decomposes `run` into as few strided accesses as possible, and calls `visit(access)` for each.
template <typename Visit>
void for_each_pattern(const ThreadRun& run, Visit visit) {
    const Access lane_pattern = make_pattern(run.address, run.byte_count, run.thread_count, run.lane_stride);
    const Access iteration_pattern = make_pattern(run.address, run.byte_count, run.count, run.stride);
    if (lane_pattern.count == 1)
        return visit(make_pattern(lane_pattern.address, lane_pattern.byte_count, run.count, run.stride));
    if (iteration_pattern.count == 1)
        return visit(
            make_pattern(iteration_pattern.address, iteration_pattern.byte_count, run.thread_count, run.lane_stride));
    if (run.count <= run.thread_count) {
        for (uint32_t i = 0; i < run.count; ++i)
            visit(make_pattern(run.get_address(0, i), run.byte_count, run.thread_count, run.lane_stride));
    } else {
        for (uint32_t i = 0; i < run.thread_count; ++i)
            visit(make_pattern(run.get_address(i, 0), run.byte_count, run.count, run.stride));
    }
}

}  // namespace

void sort_words(std::vector<uint64_t>& words) {
    thread_local const hwy::Sorter sorter;
    if (!std::ranges::is_sorted(words)) sorter(words.data(), words.size(), hwy::SortAscending());
}

void ThreadFootprint::add_stream(const ThreadStream& stream) {
    if (stream.is_extent_only) {
        patterns_.push_back(make_pattern(stream.begin_address, stream.end_address - stream.begin_address, 1, 0));
        patterns_.back().sharing = SharingFlags::kExtentOnly;
        return;
    }
    for (const ThreadRun& run : stream.runs) {
        for_each_pattern(run, [&](const Access& access) {
            if (stream.get_space() == MemorySpace::GM) return add_gm_access(access, stream.byte_count);
            for (uint32_t i = 0; i < access.count; ++i)
                ub_ranges_.add(stream.site, MemorySpace::UB, stream.get_mode(), access.get_run_address(i),
                               access.byte_count);
        });
    }
    if (element_addresses_.size() > 2 * sorted_count_ + UINT16_MAX) sort_elements();
}

void ThreadFootprint::add_gm_access(Access access, uint64_t element_bytes) {
    if (access.count * access.byte_count < kMinPatternElementCount * element_bytes &&
        access.byte_count % element_bytes == 0) {
        for (uint32_t i = 0; i < access.count; ++i) {
            for (uint64_t offset = 0; offset < access.byte_count; offset += element_bytes)
                element_addresses_.push_back(access.get_run_address(i) + offset);
        }
        return;
    }
    if (Access* const last = patterns_.empty() ? nullptr : &patterns_.back();
        last != nullptr && last->count == access.count && last->stride == access.stride && last->sharing == 0 &&
        access.address - last->address <= last->byte_count) {
        const uint64_t byte_count = std::max(last->byte_count, access.address - last->address + access.byte_count);
        *last = make_pattern(last->address, byte_count, last->count, last->stride);
    } else {
        patterns_.push_back(access);
    }
}

void ThreadFootprint::sort_elements() {
    sort_words(element_addresses_);
    element_addresses_.erase(std::ranges::unique(element_addresses_).begin(), element_addresses_.end());
    sorted_count_ = element_addresses_.size();
}

void ThreadFootprint::flush_to_footprint(Footprint& footprint, const ThreadStream& stream, Allocation* allocation) {
    sort_elements();
    size_t scattered_count = 0;
    for (size_t first = 0, end = 1; first < element_addresses_.size(); first = end++) {
        while (end < element_addresses_.size() &&
               element_addresses_[end] == element_addresses_[end - 1] + stream.byte_count)
            ++end;
        if (end - first >= kMinPatternElementCount || element_addresses_.size() < kMinPatternElementCount)
            patterns_.push_back(make_pattern(element_addresses_[first], (end - first) * stream.byte_count, 1, 0));
        else
            for (size_t i = first; i < end; ++i) element_addresses_[scattered_count++] = element_addresses_[i];
    }
    if (scattered_count > 0) {
        patterns_.push_back(make_pattern(element_addresses_.front(), stream.byte_count, 1, 0));
        patterns_.back().count = scattered_count;
        patterns_.back().addresses =
            allocation->store_address_list({element_addresses_.data(), element_addresses_.data() + scattered_count});
    }

    const size_t previous_count = footprint.accesses.size();
    ub_ranges_.flush_to_footprint(footprint);
    footprint.accesses.insert(footprint.accesses.end(), patterns_.begin(), patterns_.end());
    for (Access& access : std::span(footprint.accesses).subspan(previous_count)) {
        access.mode = stream.get_mode();
        access.sharing |= sharing | SharingFlags::kByThreads;
        access.site = stream.site;
    }
}

}  // namespace davsim::machine
