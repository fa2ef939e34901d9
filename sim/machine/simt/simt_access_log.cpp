#include "sim/machine/simt/simt_access_log.h"

#include <bit>

#include "sim/machine/core/core_context.h"

namespace davsim::machine {
namespace {

/// A stream is treated as scattered once it has `kShortRunThreshold` runs that are short on average, or `kMaxRunCount`
/// runs.
constexpr size_t kShortRunThreshold = 256;
constexpr size_t kMaxRunCount = 16384;
constexpr uint32_t kShortRunLength = 16;
constexpr unsigned kContextBits = 26;
constexpr uint64_t kContextMask = (1ULL << kContextBits) - 1;
constexpr uint32_t kWarpsPerSample = 24;
/// With a wide stride, each thread would evict the host cache lines that the next thread needs, so a thread yields
/// after this many iterations.
constexpr uint32_t kIterationsPerSlice = 24;
constexpr uint64_t kWideStride = 1024;
constexpr uint32_t kPredictedIterationCount = 64;
constexpr uint64_t kBytesSavedAhead = 4096;

/// Extends `run` by one thread if the accesses in `next` continue its pattern.
bool try_append_thread(ThreadRun& run, const ThreadRun& next) {
    if (run.first_thread + run.thread_count != next.first_thread || run.count != next.count ||
        run.stride != next.stride || run.byte_count != next.byte_count || run.time != next.time)
        return false;
    if (run.thread_count == 1) run.lane_stride = static_cast<int64_t>(next.address - run.address);
    else if (next.address != run.get_address(run.thread_count, 0)) return false;
    ++run.thread_count;
    return true;
}

}  // namespace

bool SimtAccessLog::open_stream(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site) {
    Stream stream{{site, kind, byte_count, make_ub_pointer(get_ub_buffer_id(address), 0)}};
    uint64_t size = core_.get_ub().size;
    if (stream.get_space() == MemorySpace::UB) {
        stream.host_offset = reinterpret_cast<uint64_t>(core_.get_ub().data) - stream.base_address;
    } else {
        stream.allocation = core_.find_nearest_allocation(address);
        if (stream.allocation == nullptr) return false;
        if ((kind & kWrites) != 0) stream.written_allocation = stream.allocation;
        stream.base_address = stream.allocation->get_address();
        size = stream.allocation->get_capacity();
    }
    stream.max_offset = size - byte_count;
    if (byte_count > size || !stream.matches_access(address, byte_count, kind, site)) return false;
    Stream*& bucket = buckets_[get_bucket_index(site, kind)];
    stream.next_in_bucket = bucket;
    bucket = &streams_.emplace_back(std::move(stream));
    return true;
}

void* SimtAccessLog::record_access(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site) {
    Stream* found = buckets_[get_bucket_index(site, kind)];
    while (found != nullptr && !found->matches_access(address, byte_count, kind, site)) found = found->next_in_bucket;
    if (found == nullptr) return nullptr;
    Stream& stream = *found;
    collect_inline_accesses(stream);
    if (stream.written_allocation != nullptr)
        stream.written_allocation->record_kernel_write(address - stream.base_address, byte_count);
    if (!std::exchange(stream.is_touched, true)) touched_streams_.push_back(&stream);
    if (stream.count == 1) {
        stream.stride = address - stream.last_address;
    } else if (stream.count > 1 && address - stream.last_address != stream.stride) {
        close_run(stream);
        stream.count = 0;
    }
    stream.last_address = address;
    if (++stream.count == kIterationsPerSlice && stream.stride >= kWideStride) davsim_context.next_poll = 0;
    else if (stream.count > 2) predict_accesses(stream, stream.count + kPredictedIterationCount);
    return reinterpret_cast<void*>(address + stream.host_offset);
}

[[gnu::always_inline]] inline void SimtAccessLog::predict_accesses(Stream& stream, uint32_t count) {
    if (stream.stride >= kWideStride && stream.count < kIterationsPerSlice)
        count = std::min(count, kIterationsPerSlice - 1);
    const uint64_t next = stream.last_address + stream.stride - stream.base_address;
    const uint64_t furthest = stream.last_address + (count - stream.count) * stream.stride - stream.base_address;
    const uint64_t low = std::min(next, furthest);
    const uint64_t high = std::max(next, furthest);
    if (count <= stream.count || !is_plain_access(stream.kind) || high > stream.max_offset ||
        ((next | stream.stride) & get_alignment_mask(stream.kind)) != 0)
        return;
    if (stream.written_allocation != nullptr && (low < stream.saved_low || high >= stream.saved_high)) {
        stream.saved_low = low;
        stream.saved_high = std::min(high + kBytesSavedAhead, stream.max_offset + 1);
        stream.written_allocation->record_kernel_write(low, stream.saved_high - 1 + stream.byte_count - low);
    }
    stream.cache_handle.install_entry(
        stream.site, stream.kind, stream.byte_count,
        {0, stream.last_address + stream.stride, stream.stride, count - stream.count, stream.host_offset});
}

[[gnu::always_inline]] inline void SimtAccessLog::collect_inline_accesses(Stream& stream) {
    const uint64_t count = stream.cache_handle.evict_entry();
    stream.count += count;
    stream.last_address += count * stream.stride;
}

/// If the current thread's accesses match the prediction, adds the thread to the predicted run and returns true.
[[gnu::always_inline]] inline bool SimtAccessLog::try_extend_predicted_run(Stream& stream) const {
    Prediction& prediction = stream.prediction;
    if (prediction.thread != current_context_.thread || prediction.last_address != stream.last_address ||
        prediction.count != stream.count || prediction.stride != stream.stride || stream.closed_run_count != 0 ||
        prediction.run->time != current_context_.time)
        return false;
    ++prediction.run->thread_count;
    prediction.last_address += prediction.run->lane_stride;
    // A new warp may have to be sampled.
    if (++prediction.thread % kWarpSize == 0) prediction.thread = kNoThread;
    stream.access_count += stream.count;
    return true;
}

void SimtAccessLog::set_current_thread(uint32_t thread, ThreadClock time) {
    size_t kept_count = 0;
    for (Stream* const stream : touched_streams_) {
        collect_inline_accesses(*stream);
        if (stream->count > 0 && !try_extend_predicted_run(*stream)) close_run(*stream);
        stream->count = stream->closed_run_count = 0;
        const Prediction& prediction = stream->prediction;
        stream->is_touched = prediction.thread == thread;
        if (!stream->is_touched) continue;
        touched_streams_[kept_count++] = stream;
        stream->stride = prediction.stride;
        stream->last_address = prediction.last_address - prediction.count * prediction.stride;
        predict_accesses(*stream, prediction.count);
    }
    touched_streams_.erase(touched_streams_.begin() + static_cast<ptrdiff_t>(kept_count), touched_streams_.end());
    current_context_ = {static_cast<uint16_t>(thread), time};
    is_context_stored_ = false;
}

void SimtAccessLog::close_run(Stream& stream) {
    const uint32_t count = stream.count;
    if (count == 1) stream.stride = 0;
    stream.prediction.thread = kNoThread;
    const uint64_t first = stream.last_address - (count - 1) * stream.stride;
    stream.access_count += count;
    stream.begin_address = std::min(stream.begin_address, std::min(first, stream.last_address));
    stream.end_address = std::max(stream.end_address, std::max(first, stream.last_address) + stream.byte_count);
    sample_accesses(stream, first, count);
    if (stream.is_extent_only) return;
    if (stream.is_scattered && count <= kShortRunLength) return add_points(stream, first, count);

    ThreadRun run{first, stream.byte_count,    static_cast<int64_t>(stream.stride), 0, count, current_context_.thread,
                  1,     current_context_.time};
    if (stream.stride == 0 || stream.stride == stream.byte_count) {
        run.byte_count += (count - 1) * stream.stride;
        run.count = 1;
        run.stride = 0;
    }
    merge_run(stream, run);
    ThreadRun& merged_run = stream.runs[stream.previous_runs[0]];
    const uint32_t next = current_context_.thread + 1;
    if (stream.closed_run_count == 1 && merged_run.thread_count > 1 && next % kWarpSize != 0 &&
        next / kWarpSize != stream.sampled_warp)
        stream.prediction = {next, count, stream.last_address + merged_run.lane_stride, stream.stride, &merged_run};
}

void SimtAccessLog::sample_accesses(Stream& stream, uint64_t first, uint32_t count) const {
    const uint32_t warp = current_context_.thread / kWarpSize;
    if (const uint64_t bit = 1ULL << warp % 64; (stream.warp_mask & bit) == 0) {
        if (std::popcount(stream.warp_mask) % kWarpsPerSample == 0) {
            stream.sampled_warp = warp;
            ++stream.sampled_warp_count;
            stream.sample_counts = {};
        }
        stream.warp_mask |= bit;
    }
    if (warp != stream.sampled_warp) return;
    uint8_t& sample_count = stream.sample_counts[current_context_.thread % kWarpSize];
    for (uint32_t i = 0; i < count && sample_count < LaneAccess::kSamplesPerWarp; ++i)
        stream.samples.push_back(
            {stream.sampled_warp_count * LaneAccess::kSamplesPerWarp + sample_count++, first + i * stream.stride});
}

void SimtAccessLog::merge_run(Stream& stream, const ThreadRun& run) {
    const uint32_t run_index = stream.closed_run_count++;
    if (run_index == stream.previous_runs.size()) stream.previous_runs.emplace_back();
    else if (try_append_thread(stream.runs[stream.previous_runs[run_index]], run)) return;
    stream.previous_runs[run_index] = stream.runs.size();
    stream.runs.push_back(run);

    const size_t run_count = stream.runs.size();
    if (run_count % kShortRunThreshold != 0 ||
        (run_count < kMaxRunCount && stream.access_count > run_count * kShortRunLength / 2))
        return;
    stream.is_scattered = true;
    stream.is_extent_only =
        (stream.kind & kWrites) == 0 && stream.allocation != nullptr && stream.allocation->assume_read_only();
}

void SimtAccessLog::add_points(Stream& stream, uint64_t first, uint32_t count) {
    if (!std::exchange(is_context_stored_, true)) contexts_.push_back(current_context_);
    const uint64_t context_index = std::min<uint64_t>(contexts_.size() - 1, kContextMask);
    for (uint32_t i = 0; i < count; ++i)
        stream.points.push_back((first + i * stream.stride - stream.base_address) << kContextBits | context_index);
    if (stream.points.size() > 4 * stream.pruned_count + kMaxRunCount) prune_points(stream);
}

/// For each address, keeps only the first access and the last access by another thread, which suffice to detect any
/// race.
void SimtAccessLog::prune_points(Stream& stream) const {
    std::vector<uint64_t>& points = stream.points;
    sort_words(points);
    const auto get_thread = [&](uint64_t point) { return contexts_[point & kContextMask].thread; };
    size_t kept_count = 0;
    for (size_t first = 0, end = 0; first < points.size(); first = end) {
        while (end < points.size() && (points[end] ^ points[first]) <= kContextMask) ++end;
        size_t other = end - 1;
        while (other > first && get_thread(points[other]) == get_thread(points[first])) --other;
        points[kept_count++] = points[first];
        if (other > first) points[kept_count++] = points[other];
    }
    points.resize(stream.pruned_count = kept_count);
}

std::span<const ThreadStream* const> SimtAccessLog::end_phase(std::span<const ThreadClock> end_times) {
    set_current_thread(0, {});
    uint8_t block_sharing = 0;
    for (const ThreadClock time : end_times) block_sharing |= compute_sharing_flags(0, time, time);
    for (Stream& stream : streams_) {
        // After a barrier, one thread's fence or acquiring read applies to the whole block.
        if ((block_sharing & SharingFlags::kAfterRelease) != 0 && stream.footprint.sharing != 0)
            stream.footprint.sharing |= SharingFlags::kBeforeRelease;
        if (stream.access_count == 0) continue;
        used_streams_.push_back(&stream);
        if (!stream.points.empty()) prune_points(stream);
        for (const uint64_t point : stream.points) {
            const auto [thread, time] = contexts_[point & kContextMask];
            stream.runs.push_back(
                {stream.base_address + (point >> kContextBits), stream.byte_count, 0, 0, 1, thread, 1, time});
        }
        stream.footprint.sharing |= inherited_sharing_;
        for (const ThreadRun& run : stream.runs) {
            stream.footprint.sharing |= compute_sharing_flags(stream.kind, run.time, end_times[run.first_thread]);
            // Threads that matched the prediction have not updated the stream's bounds.
            for (const uint64_t corner :
                 {run.get_address(run.thread_count - 1, 0), run.get_address(run.thread_count - 1, run.count - 1)}) {
                stream.begin_address = std::min(stream.begin_address, corner);
                stream.end_address = std::max(stream.end_address, corner + run.byte_count);
            }
        }
        stream.footprint.add_stream(stream);
    }
    inherited_sharing_ |= block_sharing;
    return used_streams_;
}

void SimtAccessLog::begin_phase() {
    for (Stream& stream : streams_) {
        stream.access_count = stream.warp_mask = stream.end_address = stream.pruned_count = stream.sampled_warp_count =
            0;
        stream.begin_address = ~0ULL;
        stream.sampled_warp = ~0U;
        stream.prediction = {};
        stream.is_extent_only = stream.is_scattered = false;
        stream.runs.clear();
        stream.samples.clear();
        stream.previous_runs.clear();
        stream.points.clear();
    }
    used_streams_.clear();
    contexts_.clear();
}

void SimtAccessLog::flush_to_footprint(Footprint& footprint) {
    for (Stream& stream : streams_) stream.footprint.flush_to_footprint(footprint, stream, stream.allocation);
}

}  // namespace davsim::machine
