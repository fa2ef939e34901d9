// The GM accesses of one run of a launch. They show the machine whether the cores shared data, and the checkers read
// the same records.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "sim/machine/memory/global_memory.h"
#include "sim/machine/observer.h"

namespace davsim::machine {

/// Each block has its own records, so cores share no state while they run. Most reads of an allocation that seems to be
/// read-only are omitted; see `Allocation::assume_read_only`.
class GmAccessLog : public Observer {
public:
    struct Record {
        Access access;
        const Allocation* allocation;
        uint32_t block;
        uint32_t index;  ///< among the records of `block` for `allocation`
        /// Every access of a phase takes effect before any access of the next, on any number of host threads.
        uint32_t phase;
    };
    /// In completion order. A record's address never changes.
    using BlockRecords = std::deque<Record>;

    /// One contiguous range of a record's access.
    struct Run {
        uint64_t begin;
        uint64_t end;
        const Record* record;
    };
    /// The runs of one allocation that may conflict, in ascending order of `begin`.
    struct Overlaps {
        std::vector<Run> runs;
        /// Partitions `runs` into groups that are connected by overlaps. Each has a write and at least two runs.
        std::vector<size_t> group_sizes;
    };

    explicit GmAccessLog(uint32_t block_count) : blocks_(block_count) {}

    std::unique_ptr<CoreObserver> create_core_observer(const CoreView& core) override;
    /// Must be called while no core runs, and no core has made an access that is not logged yet.
    void start_phase() { ++phase_; }
    /// Must be called after the run, before `get_overlaps` and `has_concurrent_conflict`.
    void find_overlaps();

    /// `block` must have started. An instruction's records exist by the time that other observers see its completion.
    const BlockRecords& get_records(uint32_t block) const { return blocks_[block]->records; }
    /// The launch must have a record of a write to `allocation`.
    const Overlaps& get_overlaps(const Allocation& allocation) const { return overlaps_.at(&allocation); }
    /// Whether two blocks accessed one byte in one phase, and either wrote it. Otherwise the order in which host
    /// threads ran the cores cannot have changed a value.
    bool has_concurrent_conflict() const;

private:
    class Logger;
    struct AllocationUsage {
        uint32_t record_count = 0;
        bool has_write = false;
    };
    struct BlockLog {
        BlockRecords records;
        std::map<const Allocation*, AllocationUsage> usages;
    };

    std::vector<std::unique_ptr<BlockLog>> blocks_;  ///< null until the block starts
    uint32_t phase_ = 0;
    std::map<const Allocation*, Overlaps> overlaps_;
};

}  // namespace davsim::machine
