// The memory accesses of a SIMT function's threads between two barriers.
#pragma once

#include <span>
#include <vector>

#include "davsim/simt_abi.h"
#include "isa/footprint.h"

namespace davsim {

/// A thread's logical time: the synchronization, other than barriers, that it has performed.
struct ThreadClock {
    uint32_t exchange_count = 0;  ///< the warp operations of its warp
    uint32_t release_count = 0;   ///< its fences and atomic swaps
    bool has_acquired = false;    ///< it has performed an atomic or uncached read
    bool operator==(const ThreadClock&) const = default;
};

/// `thread_count` consecutive threads each make `count` accesses, `stride` apart. Each starts `lane_stride` after the
/// previous thread.
struct ThreadRun {
    uint64_t address;
    uint64_t byte_count;
    int64_t stride;
    int64_t lane_stride;
    uint32_t count;
    uint16_t first_thread;
    uint16_t thread_count;
    ThreadClock time;

    uint64_t get_address(uint32_t lane, uint32_t index) const { return address + lane * lane_stride + index * stride; }
    bool are_lanes_contiguous() const { return lane_stride == static_cast<int64_t>(byte_count); }
};

/// One lane's access in a warp-wide load or store.
struct LaneAccess {
    static constexpr uint32_t kSamplesPerWarp = 16;
    uint32_t instruction;  ///< each sampled warp has `kSamplesPerWarp` instruction numbers
    uint64_t address;
    auto operator<=>(const LaneAccess&) const = default;
};

/// The accesses of one kind from one source location to one UB buffer or GM allocation.
struct ThreadStream {
    const SourceLocation* site;
    uint32_t kind;  ///< as for davsim_access
    uint64_t byte_count;
    uint64_t base_address;  ///< a pointer to UB offset 0 with the buffer's ID, or the start of the allocation

    uint64_t access_count = 0;
    uint64_t warp_mask = 0;  ///< one bit for each warp that made an access
    uint64_t begin_address = ~0ULL;
    uint64_t end_address = 0;
    /// For scattered loads of data that the launch never writes, only `begin_address` and `end_address` are recorded.
    bool is_extent_only = false;
    std::vector<ThreadRun> runs = {};
    /// The first few accesses of a few warps.
    std::vector<LaneAccess> samples = {};

    MemorySpace get_space() const { return get_ub_buffer_id(base_address) != 0 ? MemorySpace::UB : MemorySpace::GM; }
    AccessMode get_mode() const { return get_access_mode(kind); }
};

/// Returns the SharingFlags of an access made at `time` by a thread whose clock is `end` at the next barrier.
constexpr uint8_t compute_sharing_flags(uint32_t kind, ThreadClock time, ThreadClock end) {
    const bool is_signal = (kind & (kVolatile | kAtomic)) != 0 || (kind & (kUncached | kWrites)) == kUncached;
    return SharingFlags::kByThreads | (is_signal ? SharingFlags::kSignals : 0) |
           (time.has_acquired ? SharingFlags::kAfterAcquire : 0) |
           (time.release_count > 0 ? SharingFlags::kAfterRelease : 0) |
           (end.release_count > time.release_count ? SharingFlags::kBeforeRelease : 0);
}

struct SimtPhase {
    std::span<const ThreadStream* const> streams;
    std::span<const ThreadClock> end_times;  ///< by thread
    double warp_operations;                  ///< summed over all paths of divergent warps
    uint64_t max_thread_operations;
};

}  // namespace davsim
