// Logs the loads and stores of SIMT threads. Threads run sequentially, so the addresses of one site usually have a
// constant stride within a thread and a constant offset between threads. Both are compressed incrementally into runs.
// Scattered accesses are stored as single words and deduplicated.
#pragma once

#include <array>
#include <deque>

#include "sim/machine/core/access_cache.h"
#include "sim/machine/memory/global_memory.h"
#include "sim/machine/simt/thread_footprint.h"

namespace davsim::machine {

class CoreContext;

/// Whether an access of this `kind` cannot synchronize with another thread.
constexpr bool is_plain_access(uint32_t kind) { return (kind & (kUncached | kVolatile | kAtomic)) == 0; }

class SimtAccessLog {
public:
    explicit SimtAccessLog(CoreContext& core) : core_(core) {}

    /// Like `davsim_access`. Returns null if no stream matches the access.
    void* record_access(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site);
    /// Creates the stream for this access. Returns false if the access is misaligned or out of bounds.
    bool open_stream(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site);

    /// Attributes the following accesses to `thread` at logical `time`.
    void set_current_thread(uint32_t thread, ThreadClock time);
    /// Returns the streams used in this phase. They are valid until `begin_phase`.
    std::span<const ThreadStream* const> end_phase(std::span<const ThreadClock> end_times);
    void begin_phase();
    /// Moves all accesses of the function to `footprint`.
    void flush_to_footprint(Footprint& footprint);

private:
    static constexpr uint32_t kNoThread = ~0U;

    struct AccessContext {
        uint16_t thread;
        ThreadClock time;
    };

    /// The final state of the next thread if it only continues the latest run, as most threads do.
    struct Prediction {
        uint32_t thread = kNoThread;
        uint32_t count = 0;
        uint64_t last_address = 0;
        uint64_t stride = 0;
        ThreadRun* run = nullptr;
    };

    struct Stream : ThreadStream {
        bool matches_access(uint64_t address, uint64_t size, uint32_t access_kind,
                            const SourceLocation* access_site) const {
            return site == access_site && kind == access_kind && byte_count == size &&
                   address - base_address <= max_offset && (address & get_alignment_mask(access_kind)) == 0;
        }

        uint64_t max_offset = 0;  ///< the highest offset at which an access fits
        uint64_t host_offset = 0;
        Allocation* allocation = nullptr;
        Allocation* written_allocation = nullptr;
        Stream* next_in_bucket = nullptr;

        // The current thread's open run.
        uint64_t last_address = 0;
        uint64_t stride = 0;
        uint32_t count = 0;
        /// For strided accesses that are not yet included in `last_address` and `count`.
        AccessCacheHandle cache_handle = {};
        bool is_touched = false;
        Prediction prediction = {};
        /// The offset range whose previous contents have been saved for rollback.
        uint64_t saved_low = 0;
        uint64_t saved_high = 0;

        /// The indices of the runs that the previous thread extended, in order, and the number of runs that this thread
        /// has closed.
        std::vector<uint32_t> previous_runs = {};
        uint32_t closed_run_count = 0;

        bool is_scattered = false;
        /// An offset in the high bits, and an index into `contexts_` in the low bits.
        std::vector<uint64_t> points = {};
        size_t pruned_count = 0;

        uint32_t sampled_warp = ~0U;
        uint32_t sampled_warp_count = 0;
        std::array<uint8_t, kWarpSize> sample_counts{};  ///< by lane

        ThreadFootprint footprint = {};
    };

    static size_t get_bucket_index(const SourceLocation* site, uint32_t kind) {
        return (reinterpret_cast<uintptr_t>(site) / (sizeof(SourceLocation) / 2) + (kind & kWrites)) % kBucketCount;
    }

    static void predict_accesses(Stream& stream, uint32_t count);
    static void collect_inline_accesses(Stream& stream);
    bool try_extend_predicted_run(Stream& stream) const;
    void close_run(Stream& stream);
    void sample_accesses(Stream& stream, uint64_t first, uint32_t count) const;
    static void merge_run(Stream& stream, const ThreadRun& run);
    void add_points(Stream& stream, uint64_t first, uint32_t count);
    void prune_points(Stream& stream) const;

    static constexpr size_t kBucketCount = 256;

    CoreContext& core_;
    std::deque<Stream> streams_;
    std::array<Stream*, kBucketCount> buckets_{};
    std::vector<Stream*> touched_streams_;
    std::vector<const ThreadStream*> used_streams_;
    AccessContext current_context_{};
    std::vector<AccessContext> contexts_;
    bool is_context_stored_ = false;
    /// The SharingFlags that every access inherits from earlier phases.
    uint8_t inherited_sharing_ = 0;
};

}  // namespace davsim::machine
