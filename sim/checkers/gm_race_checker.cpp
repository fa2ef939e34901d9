// Detects GM races within a core and between cores. Only bytes that are written and accessed at least twice are
// analyzed.
#include "sim/checkers/access_set.h"
#include "sim/checkers/checks.h"
#include "sim/checkers/gm_history.h"
#include "sim/checkers/range_map.h"

namespace davsim::checkers {
namespace {

using LogEntry = GmLogEntry;

struct AccessRun {
    uint64_t begin;
    uint64_t end;
    const LogEntry* entry;
};

class GmRaceChecker : public ResultObserver {
public:
    GmRaceChecker(const machine::Launch& launch, const HappensBefore& happens_before, const GmHistory& accesses,
                  FindingLog& log)
        : launch_(launch), happens_before_(happens_before), accesses_(accesses), log_(log) {}

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& /*core*/) override {
        return std::make_unique<machine::CoreObserver>();
    }

    void handle_launch_end(diagnostics::LaunchResult& /*result*/) override {
        for (const GmHistory::WrittenAllocation& written : accesses_.get_written_allocations())
            check_allocation(written);
    }

private:
    struct History {
        const LogEntry* write = nullptr;
        AccessSet reads_and_atomics;  ///< the reads and atomic updates since the write
    };

    void check_allocation(const GmHistory::WrittenAllocation& written) {
        check_simt_cache(*written.allocation, written.blocks, launch_.platform->simt.line_bytes, log_);
        std::span remaining_runs(written.overlaps->runs);
        std::vector<AccessRun> group;
        for (const size_t group_size : written.overlaps->group_sizes) {
            group.clear();
            for (const auto& [begin, end, record] : remaining_runs.first(group_size))
                group.push_back({begin, end, &written.blocks[record->block][record->index]});
            check_overlapping_runs(*written.allocation, group);
            remaining_runs = remaining_runs.subspan(group_size);
        }
    }

    /// Processes overlapping `runs` in an order that is consistent with happens-before.
    void check_overlapping_runs(const machine::Allocation& allocation, std::span<AccessRun> runs) {
        std::ranges::sort(runs, {}, [](const AccessRun& run) {
            return std::tuple(run.entry->epoch, run.entry->block, run.entry, run.begin);
        });
        RangeMap<History> histories;
        for (const AccessRun& run : runs) {
            const LogEntry& entry = *run.entry;
            const auto visit = [&](uint64_t begin, uint64_t end, History& history) {
                const auto compare_with = [&](const RaceAccess& earlier) {
                    return check_pair(allocation, earlier, entry, begin, end);
                };
                if (history.write != nullptr) compare_with(history.write->to_race_access());
                history.reads_and_atomics.compare_conflicts(entry.access->mode, compare_with);
                if (entry.access->mode != AccessMode::Write) history.reads_and_atomics.insert(entry.to_race_access());
            };
            if (entry.access->mode == AccessMode::Write) histories.replace(run.begin, run.end, {&entry, {}}, visit);
            else histories.update(run.begin, run.end, visit);
        }
    }

    /// Returns whether the two accesses are an error.
    bool check_pair(const machine::Allocation& allocation, const RaceAccess& earlier, const LogEntry& later,
                    uint64_t begin, uint64_t end) {
        const Ordering ordering = get_ordering(earlier, later.to_race_access(), later.clock);
        // Threads that synchronize through memory are ordered only by the order in which the cores ran in this run.
        const bool may_synchronize =
            ((earlier.sharing | later.access->sharing) & (SharingFlags::kAfterAcquire | SharingFlags::kSignals)) != 0;
        if ((ordering != Ordering::Ordered || may_synchronize) && earlier.block != later.block &&
            happens_before_.get_gm_flags().is_intended_conflict(earlier, later.to_race_access(), begin, end))
            return false;
        report_race(log_, ordering, earlier, later.to_race_access(), begin, end,
                    [&] { return make_gm_region(allocation, allocation.get_address()); });
        return ordering == Ordering::Unordered;
    }

    const machine::Launch& launch_;
    const HappensBefore& happens_before_;
    const GmHistory& accesses_;
    FindingLog& log_;
};

}  // namespace

std::unique_ptr<ResultObserver> create_gm_race_checker(const machine::Launch& launch,
                                                       const HappensBefore& happens_before, const GmHistory& accesses,
                                                       FindingLog& log) {
    return std::make_unique<GmRaceChecker>(launch, happens_before, accesses, log);
}

}  // namespace davsim::checkers
