#include "sim/machine/memory/gm_access_log.h"

#include <algorithm>
#include <ranges>

#include "sim/machine/core_view.h"

namespace davsim::machine {
namespace {

/// An allocation that a block has read this many times without any write is assumed to be read-only. If that is wrong,
/// the launch is redone.
constexpr uint32_t kReadOnlyThreshold = 16;

/// Sorts the runs of `overlaps`, and keeps only the groups that may have a conflict.
void group_overlapping_runs(GmAccessLog::Overlaps& overlaps) {
    std::vector<GmAccessLog::Run>& runs = overlaps.runs;
    std::ranges::sort(runs, {}, &GmAccessLog::Run::begin);
    size_t kept_count = 0;
    for (size_t first = 0, last = 0; first < runs.size(); first = last) {
        bool has_write = runs[first].record->access.is_write();
        uint64_t end = runs[first].end;
        for (++last; last < runs.size() && runs[last].begin < end; ++last) {
            end = std::max(end, runs[last].end);
            has_write = has_write || runs[last].record->access.is_write();
        }
        if (!has_write || last - first == 1) continue;
        overlaps.group_sizes.push_back(last - first);
        for (size_t i = first; i < last; ++i) runs[kept_count++] = runs[i];
    }
    runs.resize(kept_count);
    runs.shrink_to_fit();
}

/// The highest end address among some runs, overall and among the blocks other than the one that has it.
class HighestEnds {
public:
    void add_run(uint32_t block, uint64_t end) {
        if (block != block_) other_end_ = std::max(other_end_, std::min(end_, end));
        if (end <= end_) return;
        end_ = end;
        block_ = block;
    }
    uint64_t get_end_excluding(uint32_t block) const { return block == block_ ? other_end_ : end_; }

private:
    uint64_t end_ = 0;
    uint64_t other_end_ = 0;
    uint32_t block_ = 0;
};

}  // namespace

class GmAccessLog::Logger : public CoreObserver {
public:
    Logger(const CoreView& core, BlockLog& block, const uint32_t& phase) : core_(core), block_(block), phase_(phase) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_completion(const Instruction& instruction) override {
        if (instruction.get_if<VectorCall>() != nullptr) return;
        for (const Access& access : instruction.footprint->accesses) {
            Allocation* const allocation =
                access.space == MemorySpace::GM ? core_.find_nearest_allocation(access.address) : nullptr;
            if (allocation == nullptr) continue;
            AllocationUsage& usage = block_.usages[allocation];
            if (!access.is_write() && usage.record_count >= kReadOnlyThreshold && allocation->assume_read_only())
                continue;
            block_.records.push_back({access, allocation, core_.get_block(), usage.record_count++, phase_});
            usage.has_write = usage.has_write || access.is_write();
        }
    }

private:
    const CoreView& core_;
    BlockLog& block_;
    const uint32_t& phase_;
};

std::unique_ptr<CoreObserver> GmAccessLog::create_core_observer(const CoreView& core) {
    blocks_[core.get_block()] = std::make_unique<BlockLog>();
    return std::make_unique<Logger>(core, *blocks_[core.get_block()], phase_);
}

void GmAccessLog::find_overlaps() {
    auto started_blocks = blocks_ | std::views::filter([](const auto& block) { return block != nullptr; });
    for (const auto& block : started_blocks) {
        for (const auto& [allocation, usage] : block->usages) {
            if (usage.has_write) overlaps_.try_emplace(allocation);
        }
    }
    for (const auto& block : started_blocks) {
        for (const Record& record : block->records) {
            const auto written = overlaps_.find(record.allocation);
            for (uint32_t i = 0; written != overlaps_.end() && i < record.access.count; ++i) {
                const uint64_t begin = record.access.get_run_address(i);
                written->second.runs.push_back({begin, begin + record.access.byte_count, &record});
            }
        }
    }
    for (Overlaps& overlaps : overlaps_ | std::views::values) group_overlapping_runs(overlaps);
}

bool GmAccessLog::has_concurrent_conflict() const {
    struct PhaseEnds {
        HighestEnds accesses;
        HighestEnds writes;
    };
    for (const Overlaps& overlaps : overlaps_ | std::views::values) {
        std::vector<PhaseEnds> phases(overlaps.runs.empty() ? 0 : phase_ + 1);
        for (const auto& [begin, end, record] : overlaps.runs) {
            auto& [accesses, writes] = phases[record->phase];
            const bool is_write = record->access.is_write();
            if ((is_write ? accesses : writes).get_end_excluding(record->block) > begin) return true;
            accesses.add_run(record->block, end);
            if (is_write) writes.add_run(record->block, end);
        }
    }
    return false;
}

}  // namespace davsim::machine
