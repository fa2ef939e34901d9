// Adds the instruction and the vector clock to each record of the machine's GM access log, for the checkers that run
// after a launch.
#pragma once

#include "sim/checkers/race.h"
#include "sim/machine/memory/gm_access_log.h"

namespace davsim::checkers {

enum class GmAccessPath : uint8_t { Direct, ScalarCache, NdDmaCache };

struct GmLogEntry {
    static constexpr uint32_t kNoGeneration = ~0U;

    const Access* access;
    InstructionInfo instruction_info;
    VectorClock clock;
    uint32_t block;
    uint32_t epoch;
    /// The number of times that threads have invalidated the block's SIMT cache. `kNoGeneration` within a function that
    /// invalidates it.
    uint32_t generation;
    GmAccessPath path;

    RaceAccess to_race_access() const {
        return {.instruction_info = instruction_info, .block = block, .mode = access->mode, .sharing = access->sharing};
    }
};

class GmHistory : public machine::Observer {
public:
    struct WrittenAllocation {
        const machine::Allocation* allocation;
        const machine::GmAccessLog::Overlaps* overlaps;
        /// Each block's accesses to `allocation`, in completion order, and so indexed by `Record::index`.
        std::vector<std::span<const GmLogEntry>> blocks = {};
        bool has_cached_access = false;  ///< some access has a path other than Direct
    };

    GmHistory(const machine::Launch& launch, const HappensBefore& happens_before,
              std::shared_ptr<const machine::GmAccessLog> log)
        : happens_before_(happens_before), log_(std::move(log)), blocks_(launch.block_count) {}

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override;
    /// Omits read-only allocations, which cannot have races or coherence errors.
    std::vector<WrittenAllocation> get_written_allocations() const;

private:
    class Annotator;
    struct AllocationLog {
        std::vector<GmLogEntry> entries;
        bool has_write = false;
        bool has_cached_access = false;
    };
    using BlockLog = std::map<const machine::Allocation*, AllocationLog>;

    const HappensBefore& happens_before_;
    std::shared_ptr<const machine::GmAccessLog> log_;
    std::vector<BlockLog> blocks_;
};

/// `blocks` contains each block's accesses to `allocation`, in completion order.
void check_simt_cache(const machine::Allocation& allocation, std::span<const std::span<const GmLogEntry>> blocks,
                      uint64_t line_bytes, FindingLog& log);

}  // namespace davsim::checkers
