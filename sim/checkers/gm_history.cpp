#include "sim/checkers/gm_history.h"

namespace davsim::checkers {
namespace {

GmAccessPath get_access_path(const Instruction& instruction) {
    if (const auto* run = instruction.get_if<ScalarRun>())
        return run->bypasses_cache ? GmAccessPath::Direct : GmAccessPath::ScalarCache;
    const auto* const copy = instruction.get_if<Copy>();
    return copy != nullptr && copy->transfer.nddma ? GmAccessPath::NdDmaCache : GmAccessPath::Direct;
}

}  // namespace

class GmHistory::Annotator : public machine::CoreObserver {
public:
    Annotator(const machine::CoreView& core, const HappensBefore& happens_before,
              const machine::GmAccessLog::BlockRecords& records, BlockLog& block)
        : core_(core), happens_before_(happens_before), records_(records), block_(block) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_completion(const Instruction& instruction) override {
        if (instruction.get_if<VectorCall>() != nullptr) return;
        const auto* const simt_call = instruction.get_if<SimtCall>();
        const bool invalidates = simt_call != nullptr && simt_call->invalidates;
        generation_ += invalidates ? 1 : 0;
        for (; annotated_count_ < records_.size(); ++annotated_count_) {
            const machine::GmAccessLog::Record& record = records_[annotated_count_];
            const Access& access = record.access;
            AllocationLog& log = block_[record.allocation];
            const GmAccessPath path =
                access.mode == AccessMode::Atomic ? GmAccessPath::Direct : get_access_path(instruction);
            log.entries.push_back({&access, InstructionInfo::from_instruction(instruction, access.site),
                                   happens_before_.get_gm_clock(core_.get_block(), instruction), core_.get_block(),
                                   happens_before_.get_epoch(), invalidates ? GmLogEntry::kNoGeneration : generation_,
                                   path});
            log.has_write = log.has_write || access.is_write();
            log.has_cached_access = log.has_cached_access || path != GmAccessPath::Direct;
        }
    }

private:
    const machine::CoreView& core_;
    const HappensBefore& happens_before_;
    const machine::GmAccessLog::BlockRecords& records_;
    BlockLog& block_;
    size_t annotated_count_ = 0;
    uint32_t generation_ = 0;
};

std::unique_ptr<machine::CoreObserver> GmHistory::create_core_observer(const machine::CoreView& core) {
    return std::make_unique<Annotator>(core, happens_before_, log_->get_records(core.get_block()),
                                       blocks_[core.get_block()]);
}

std::vector<GmHistory::WrittenAllocation> GmHistory::get_written_allocations() const {
    std::map<uint32_t, const machine::Allocation*> allocations;
    for (const BlockLog& block : blocks_) {
        for (const auto& [allocation, log] : block) {
            if (log.has_write) allocations[allocation->get_index()] = allocation;
        }
    }
    std::vector<WrittenAllocation> result;
    for (const auto& [index, allocation] : allocations) {
        WrittenAllocation& entry = result.emplace_back(allocation, &log_->get_overlaps(*allocation));
        for (const BlockLog& block : blocks_) {
            const auto found = block.find(allocation);
            entry.blocks.push_back(found == block.end() ? std::span<const GmLogEntry>{} : found->second.entries);
            entry.has_cached_access =
                entry.has_cached_access || (found != block.end() && found->second.has_cached_access);
        }
    }
    return result;
}

}  // namespace davsim::checkers
