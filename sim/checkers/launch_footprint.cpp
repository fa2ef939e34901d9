#include "sim/checkers/launch_footprint.h"

#include <algorithm>

#include "sim/machine/core_view.h"

namespace davsim::checkers {
namespace {

class BlockFootprintCollector : public machine::CoreObserver {
public:
    BlockFootprintCollector(const machine::CoreView& core, MemoryFootprint& footprint)
        : core_(core), footprint_(footprint) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_completion(const Instruction& instruction) override {
        if (instruction.get_if<VectorCall>() != nullptr) return;
        for (const Access& access : instruction.footprint->accesses) {
            if (access.space != MemorySpace::GM || access.byte_count == 0 || access.count == 0) continue;
            if (const machine::Allocation* allocation = core_.find_nearest_allocation(access.address))
                add(allocation->get_address(), access);
        }
    }

private:
    void add(uint64_t base, const Access& access) {
        if (access.is_write())
            return footprint_[{base, access.mode == AccessMode::Atomic ? AccessKind::Atomic : AccessKind::Write}].add(
                access);
        RangeSet& reads = footprint_[{base, AccessKind::Read}];
        if ((access.sharing & SharingFlags::kExtentOnly) == 0) return reads.add(access);
        // Only the first and the last byte of an extent are known to have been read.
        reads.add(access.get_begin_address(), 1);
        reads.add(access.get_end_address() - 1, 1);
        footprint_[{base, AccessKind::PossibleRead}].add(access);
    }

    const machine::CoreView& core_;
    MemoryFootprint& footprint_;
};

class FootprintCollector : public ResultObserver {
public:
    FootprintCollector(const machine::Launch& launch, MemoryFootprint& footprint)
        : blocks_(launch.block_count), footprint_(footprint) {}

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override {
        return std::make_unique<BlockFootprintCollector>(core, blocks_[core.get_block()]);
    }

    void handle_launch_end(diagnostics::LaunchResult& /*result*/) override {
        for (MemoryFootprint& block : blocks_) {
            for (auto& [key, ranges] : block) footprint_[key].append(std::move(ranges));
        }
    }

private:
    std::vector<MemoryFootprint> blocks_;
    MemoryFootprint& footprint_;
};

}  // namespace

bool RangeSet::StridedRanges::try_extend(uint64_t next_address, uint64_t next_byte_count) {
    if (count == 1 && next_address >= address && next_address <= address + byte_count) {
        byte_count = std::max(byte_count, next_address + next_byte_count - address);
        return true;
    }
    if (next_byte_count != byte_count) return false;
    if (count == 1) stride = static_cast<int64_t>(next_address - address);
    if (next_address != address + count * stride) return false;
    ++count;
    return true;
}

void RangeSet::add(uint64_t address, uint64_t byte_count, uint64_t count, int64_t stride) {
    if (stride >= 0 && std::cmp_less_equal(stride, byte_count)) byte_count += (std::exchange(count, 1) - 1) * stride;
    if (count == 1 && !strided_.empty() && strided_.back().try_extend(address, byte_count)) return;
    strided_.push_back({address, byte_count, count, stride});
    ++entry_count_;
}

void RangeSet::add(const Access& access) {
    if (access.addresses == nullptr) return add(access.address, access.byte_count, access.count, access.stride);
    scattered_.emplace_back(access.byte_count, std::vector(access.addresses, access.addresses + access.count));
    entry_count_ += access.count;
}

void RangeSet::append(RangeSet other) {
    for (const StridedRanges& ranges : other.strided_)
        add(ranges.address, ranges.byte_count, ranges.count, ranges.stride);
    for (auto& list : other.scattered_) entry_count_ += scattered_.emplace_back(std::move(list)).second.size();
}

std::unique_ptr<ResultObserver> create_footprint_collector(const machine::Launch& launch, MemoryFootprint& footprint) {
    return std::make_unique<FootprintCollector>(launch, footprint);
}

}  // namespace davsim::checkers
