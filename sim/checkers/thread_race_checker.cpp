// Detects races between the threads of one SIMT function, and checks that enough UB remains for the SIMT cache.
#include "isa/thread_access.h"
#include "sim/checkers/checks.h"
#include "sim/checkers/race.h"

namespace davsim::checkers {
namespace {

/// A range that one thread accessed or, if the run's lanes are contiguous, that several consecutive threads accessed.
struct ThreadSegment {
    uint64_t begin;
    uint64_t end;
    const ThreadStream* stream;
    const ThreadRun* run;
    uint32_t thread;

    bool is_single_thread() const { return end - begin == run->byte_count; }
};

class ThreadRaceChecker : public machine::CoreObserver {
public:
    ThreadRaceChecker(const machine::CoreView& core, FindingLog& log) : core_(core), log_(log) {}

    void handle_allocation(const machine::UbBuffer& buffer) override {
        if (buffer.begin + buffer.byte_count > highest_buffer_.begin + highest_buffer_.byte_count)
            highest_buffer_ = buffer;
    }

    void handle_block_end() override {
        const platform::Platform& platform = *core_.get_launch().platform;
        const uint64_t end = highest_buffer_.begin + highest_buffer_.byte_count;
        const uint64_t capacity = platform.ub_bytes - std::min(platform.ub_bytes, platform.simt.min_cache_bytes);
        if (call_stack_ == nullptr || end <= capacity) return;
        // A static array gets its name only after it is allocated, so the buffer is looked up again.
        highest_buffer_ = *core_.buffers.find_buffer(make_ub_pointer(highest_buffer_.id, 0));
        // A launch validates the sizes of static arrays. The vendor's kernels give all of UB to a TPipe but use less.
        const bool is_error = highest_buffer_.name != nullptr || accessed_ub_end_ > capacity;
        log_.add(
            core_.get_block(), {rule::kUbOverflowSimtCache, is_error, highest_buffer_.stack->site},
            [&](diagnostics::Finding& finding) {
                finding.message = make_message<rule::kUbOverflowSimtCache>(
                    {{"memory", describe_buffer(&highest_buffer_)}, {"end", end}, {"capacity", capacity}});
                finding.sites.push_back(make_finding_site(
                    InstructionInfo::from_call_stack(core_, highest_buffer_.stack), core_.get_block()));
                if (call_stack_->site != nullptr)
                    finding.sites.push_back(make_finding_site(InstructionInfo::from_call_stack(core_, call_stack_),
                                                              core_.get_block(), make_message<note::kThreadsStart>()));
            });
    }

    void handle_thread_barrier(const Instruction& instruction, const SimtPhase& phase) override {
        call_stack_ = instruction.stack;
        instruction_ = &instruction;
        end_times_ = phase.end_times;
        // Buffers may overlap, so UB is checked as one memory.
        std::map<uint64_t, std::vector<const ThreadStream*>> by_memory;
        for (const ThreadStream* stream : phase.streams) {
            by_memory[stream->get_space() == MemorySpace::UB ? 0 : stream->base_address].push_back(stream);
            if (stream->get_space() == MemorySpace::UB)
                accessed_ub_end_ = std::max(accessed_ub_end_, stream->end_address - stream->base_address);
        }
        for (const auto& [memory, streams] : by_memory) {
            if (may_conflict(streams, std::identity())) check_streams(streams);
        }
    }

private:
    template <typename Range, typename GetStream>
    static bool may_conflict(const Range& range, GetStream get_stream) {
        const AccessMode first = std::invoke(get_stream, *range.begin())->get_mode();
        return first == AccessMode::Write || std::ranges::any_of(range, [&](const auto& element) {
                   return std::invoke(get_stream, element)->get_mode() != first;
               });
    }

    void check_streams(const std::vector<const ThreadStream*>& streams) {
        segments_.clear();
        for (const ThreadStream* stream : streams) {
            const auto overlaps_stream = [&](const ThreadStream* other) {
                return other->begin_address - other->base_address < stream->end_address - stream->base_address &&
                       stream->begin_address - stream->base_address < other->end_address - other->base_address &&
                       may_conflict(std::array{stream, other}, std::identity());
            };
            if (std::ranges::none_of(streams, overlaps_stream)) continue;
            for (const ThreadRun& run : stream->runs) add_segments(*stream, run);
        }
        // A scattered stream's segments are sorted and at the end, and they are usually the majority.
        const auto sorted_begin =
            std::ranges::is_sorted_until(segments_.rbegin(), segments_.rend(), std::greater(), &ThreadSegment::begin)
                .base();
        std::ranges::sort(segments_.begin(), sorted_begin, {}, &ThreadSegment::begin);
        thread_segments_.resize(segments_.size());
        std::ranges::merge(segments_.begin(), sorted_begin, sorted_begin, segments_.end(), thread_segments_.begin(), {},
                           &ThreadSegment::begin, &ThreadSegment::begin);
        segments_.swap(thread_segments_);
        for (auto first = segments_.begin(), last = first; first != segments_.end(); first = last) {
            for (uint64_t end = first->end; last != segments_.end() && last->begin < end; ++last)
                end = std::max(end, last->end);
            const std::span cluster(first, last);
            const auto matches_first_segment = [&](const ThreadSegment& segment) {
                return have_same_threads(*first, segment);
            };
            if (!std::ranges::all_of(cluster, matches_first_segment) && may_conflict(cluster, &ThreadSegment::stream))
                compare_threads(cluster);
        }
    }

    void add_segments(const ThreadStream& stream, const ThreadRun& run) {
        // If all threads access the same bytes, the first and the last thread represent the rest.
        uint32_t step = run.lane_stride == 0 ? std::max(1, run.thread_count - 1) : 1;
        if (run.are_lanes_contiguous()) step = run.thread_count;
        for (uint32_t i = 0; i < run.count; ++i) {
            for (uint32_t lane = 0; lane < run.thread_count; lane += step) {
                const uint64_t begin = run.get_address(lane, i) - stream.base_address;
                segments_.push_back({begin, begin + run.byte_count * (run.are_lanes_contiguous() ? step : 1), &stream,
                                     &run, run.first_thread + lane});
            }
        }
    }

    /// Whether each byte that `a` and `b` share is accessed by the same thread in both.
    static bool have_same_threads(const ThreadSegment& a, const ThreadSegment& b) {
        if (a.is_single_thread() && b.is_single_thread() && a.thread == b.thread && a.begin <= b.begin &&
            b.end <= a.end)
            return true;
        return a.run->byte_count == b.run->byte_count &&
               a.begin - a.thread * a.run->byte_count == b.begin - b.thread * b.run->byte_count;
    }

    void compare_threads(std::span<const ThreadSegment> cluster) {
        thread_segments_.clear();
        for (const ThreadSegment& segment : cluster) {
            uint32_t thread = segment.thread;
            for (uint64_t offset = segment.begin; offset < segment.end; offset += segment.run->byte_count)
                thread_segments_.push_back(
                    {offset, offset + segment.run->byte_count, segment.stream, segment.run, thread++});
        }
        std::ranges::sort(thread_segments_, {},
                          [](const ThreadSegment& segment) { return std::pair(segment.begin, segment.thread); });
        active_segments_.clear();
        for (const ThreadSegment& segment : thread_segments_) {
            std::erase_if(active_segments_, [&](const ThreadSegment* other) { return other->end <= segment.begin; });
            for (const ThreadSegment* other : active_segments_) check_pair(*other, segment);
            // For each stream, the first and the latest thread suffice to detect any race.
            const auto is_same_stream = [&](const ThreadSegment* other) {
                return other->stream == segment.stream && other->end <= segment.end;
            };
            const auto latest = std::find_if(active_segments_.rbegin(), active_segments_.rend(), is_same_stream);
            const bool is_replaceable =
                latest != active_segments_.rend() && ((*latest)->thread == segment.thread ||
                                                      std::any_of(latest + 1, active_segments_.rend(), is_same_stream));
            if (is_replaceable) *latest = &segment;
            else active_segments_.push_back(&segment);
        }
    }

    RaceAccess make_race_access(const ThreadSegment& segment) const {
        return {.instruction_info = InstructionInfo::from_instruction(*instruction_, segment.stream->site),
                .block = core_.get_block(),
                .mode = segment.stream->get_mode(),
                .op_index = segment.thread,
                .sharing = compute_sharing_flags(segment.stream->kind, segment.run->time, end_times_[segment.thread])};
    }

    void check_pair(const ThreadSegment& a, const ThreadSegment& b) {
        if (a.thread == b.thread || !may_conflict(std::array{&a, &b}, &ThreadSegment::stream)) return;
        if (a.thread / kWarpSize == b.thread / kWarpSize && a.run->time.exchange_count != b.run->time.exchange_count)
            return;
        const RaceAccess earlier = make_race_access(a.thread < b.thread ? a : b);
        const RaceAccess later = make_race_access(a.thread < b.thread ? b : a);
        report_race(log_, get_thread_ordering(earlier, later), earlier, later, b.begin, std::min(a.end, b.end), [&] {
            const uint64_t memory = b.stream->base_address;
            return b.stream->get_space() == MemorySpace::UB ? make_ub_region(core_, memory)
                                                            : make_gm_region(*core_.find_nearest_allocation(memory), 0);
        });
    }

    const machine::CoreView& core_;
    FindingLog& log_;
    machine::UbBuffer highest_buffer_{};
    uint64_t accessed_ub_end_ = 0;  ///< the highest UB offset that threads have accessed
    const CallStack* call_stack_ = nullptr;
    const Instruction* instruction_ = nullptr;
    std::span<const ThreadClock> end_times_;
    std::vector<ThreadSegment> segments_;
    std::vector<ThreadSegment> thread_segments_;
    std::vector<const ThreadSegment*> active_segments_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_thread_race_checker(FindingLog& log) {
    return create_per_core_observer<ThreadRaceChecker>(log);
}

}  // namespace davsim::checkers
