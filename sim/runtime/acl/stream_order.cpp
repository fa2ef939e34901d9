#include "sim/runtime/acl/stream_order.h"

#include <algorithm>

namespace davsim::runtime::acl {
namespace {

/// Bounds the memory of a stream that is never synchronized.
constexpr uint64_t kMaxBacklogEntryCount = 1U << 16U;

bool can_conflict(checkers::AccessKind first, checkers::AccessKind second) {
    if (first == checkers::AccessKind::Write || second == checkers::AccessKind::Write) return true;
    return (first == checkers::AccessKind::Atomic) != (second == checkers::AccessKind::Atomic);
}

}  // namespace

void StreamOrder::AccessHistory::expand_backlog(uint64_t completed_count) {
    if (latest_tasks == nullptr) latest_tasks = std::make_unique<checkers::RangeMap<TaskPointer>>();
    for (const auto& [task, ranges] : backlog) {
        if (task->sequence_number <= completed_count) continue;
        ranges.for_each(
            [&](uint64_t begin, uint64_t end) { latest_tasks->replace(begin, end, task, [](auto&&...) {}); });
    }
    backlog.clear();
    backlog_entry_count = 0;
}

StreamId StreamOrder::add_stream() {
    streams_.emplace_back();
    return streams_.size() - 1;
}

StreamClock StreamOrder::capture_clock(StreamId stream) const {
    StreamClock clock = streams_[stream].awaited;
    clock[stream] = streams_[stream].submitted_count;
    return clock;
}

void StreamOrder::wait_for(StreamId stream, const StreamClock& clock) {
    StreamClock& awaited = streams_[stream].awaited;
    for (const auto& [other, count] : clock) {
        if (stream == kHost) complete_tasks(other, count);
        else awaited[other] = std::max(awaited[other], count);
    }
    std::erase_if(awaited, [&](const auto& entry) { return entry.second <= streams_[entry.first].completed_count; });
}

void StreamOrder::wait_for_all_streams() {
    while (has_pending_tasks()) {
        const StreamId stream = *pending_streams_.begin();
        complete_tasks(stream, streams_[stream].submitted_count);
    }
}

void StreamOrder::complete_tasks(StreamId stream, uint64_t count) {
    StreamState& state = streams_[stream];
    state.completed_count = std::max(state.completed_count, count);
    if (state.completed_count < state.submitted_count) return;
    state.histories.clear();
    pending_streams_.erase(stream);
}

bool StreamOrder::is_complete(const StreamClock& clock) const {
    return std::ranges::all_of(
        clock, [&](const auto& entry) { return entry.second <= streams_[entry.first].completed_count; });
}

bool StreamOrder::has_pending_access(uint64_t base) const {
    return std::ranges::any_of(pending_streams_, [&](StreamId stream) {
        const StreamState& state = streams_[stream];
        return std::ranges::any_of(state.get_histories(base), [&](const auto& entry) {
            return entry.second.latest_sequence_number > state.completed_count;
        });
    });
}

void StreamOrder::find_conflicts(StreamId stream, uint64_t base, checkers::AccessKind kind,
                                 const checkers::RangeSet& ranges, const ConflictHandler& handle) {
    const StreamClock& awaited = streams_[stream].awaited;
    for (const StreamId other : pending_streams_) {
        if (other == stream) continue;
        StreamState& state = streams_[other];
        const auto entry = awaited.find(other);
        const uint64_t ordered_count = std::max(state.completed_count, entry == awaited.end() ? 0 : entry->second);
        for (auto& [key, history] : state.get_histories(base)) {
            if (history.latest_sequence_number <= ordered_count || !can_conflict(key.second, kind)) continue;
            history.expand_backlog(state.completed_count);
            const StreamTask* previous_task = nullptr;
            const auto check_task = [&](uint64_t address, const TaskPointer& task) {
                if (task == nullptr || task->sequence_number <= ordered_count) return;
                if (std::exchange(previous_task, task.get()) != task.get()) handle({*task, key.second, kind, address});
            };
            ranges.for_each(
                [&](uint64_t begin, uint64_t end) { history.latest_tasks->for_each(begin, end, check_task); });
        }
    }
}

void StreamOrder::submit_task(StreamId stream, HostOperation operation, checkers::MemoryFootprint footprint) {
    StreamState& state = streams_[stream];
    const auto task = std::make_shared<const StreamTask>(std::move(operation), stream, ++state.submitted_count);
    pending_streams_.insert(stream);
    for (auto& [key, ranges] : footprint) {
        AccessHistory& history = state.histories[key];
        if (history.backlog_entry_count > kMaxBacklogEntryCount) history.expand_backlog(state.completed_count);
        history.latest_sequence_number = task->sequence_number;
        history.backlog_entry_count += ranges.get_entry_count();
        history.backlog.emplace_back(task, std::move(ranges));
    }
}

void StreamOrder::erase_accesses(uint64_t base) {
    for (const StreamId stream : pending_streams_) {
        const auto histories = streams_[stream].get_histories(base);
        streams_[stream].histories.erase(histories.begin(), histories.end());
    }
}

}  // namespace davsim::runtime::acl
