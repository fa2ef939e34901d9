// The happens-before order of the host and its streams, and the memory accesses that it leaves unordered.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "sim/checkers/launch_footprint.h"
#include "sim/checkers/range_map.h"
#include "sim/runtime/acl/operation.h"

namespace davsim::runtime::acl {

using StreamId = uint32_t;
/// All host threads count as one, in the order in which they call the runtime.
constexpr StreamId kHost = 0;

/// For each stream, how many of its tasks are included. Tasks that the host has waited for may be omitted: they
/// precede everything that the host submits afterwards.
using StreamClock = std::map<StreamId, uint64_t>;

struct StreamTask {
    HostOperation operation;
    StreamId stream;
    uint64_t sequence_number;  ///< within the stream, from 1
};

/// An access that is not ordered after an earlier task's access to the same byte.
struct StreamConflict {
    const StreamTask& earlier_task;
    checkers::AccessKind earlier_kind;
    checkers::AccessKind later_kind;
    uint64_t address;
};

class StreamOrder {
public:
    using ConflictHandler = std::function<void(const StreamConflict&)>;

    StreamId add_stream();
    /// Returns the clock that includes everything submitted to `stream` so far.
    StreamClock capture_clock(StreamId stream) const;
    /// Orders the later tasks of `stream` after `clock`. With kHost, it orders everything later.
    void wait_for(StreamId stream, const StreamClock& clock);
    void wait_for_all_streams();
    /// Whether the host has waited for all tasks in `clock`.
    bool is_complete(const StreamClock& clock) const;
    bool has_pending_tasks() const { return !pending_streams_.empty(); }
    bool has_pending_access(uint64_t base) const;

    /// Calls `handle` for the conflicts of an access by the next task of `stream` to the allocation at `base`.
    void find_conflicts(StreamId stream, uint64_t base, checkers::AccessKind kind, const checkers::RangeSet& ranges,
                        const ConflictHandler& handle);
    void submit_task(StreamId stream, HostOperation operation, checkers::MemoryFootprint footprint);
    /// Discards the accesses to the allocation at `base`.
    void erase_accesses(uint64_t base);

private:
    using TaskPointer = std::shared_ptr<const StreamTask>;

    /// One stream's accesses of one kind to one allocation. Only the latest task for each byte is needed: whatever is
    /// ordered after that task is ordered after the stream's earlier tasks too.
    struct AccessHistory {
        uint64_t latest_sequence_number = 0;
        /// Ranges are expanded into `latest_tasks` on demand, since the host usually waits before anything looks.
        std::vector<std::pair<TaskPointer, checkers::RangeSet>> backlog;
        uint64_t backlog_entry_count = 0;
        std::unique_ptr<checkers::RangeMap<TaskPointer>> latest_tasks;

        void expand_backlog(uint64_t completed_count);
    };

    struct StreamState {
        uint64_t submitted_count = 0;
        uint64_t completed_count = 0;  ///< the tasks that the host has waited for
        StreamClock awaited;
        std::map<std::pair<uint64_t, checkers::AccessKind>, AccessHistory> histories;

        auto get_histories(this auto& self, uint64_t base) {
            return std::ranges::subrange(self.histories.lower_bound({base, {}}),
                                         self.histories.lower_bound({base + 1, {}}));
        }
    };

    void complete_tasks(StreamId stream, uint64_t count);

    std::deque<StreamState> streams_ = std::deque<StreamState>(1);
    std::set<StreamId> pending_streams_;
};

}  // namespace davsim::runtime::acl
