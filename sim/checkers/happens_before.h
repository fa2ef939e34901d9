// The happens-before relation, as vector clocks over pipes and cores. It depends only on the program, never on timing
// or the schedule.
#pragma once

#include <map>

#include "sim/checkers/cross_core_clock.h"
#include "sim/checkers/finding_log.h"
#include "sim/checkers/gm_flags.h"

namespace davsim::checkers {

/// The instructions that are guaranteed to have completed when an instruction starts.
struct VectorClock {
    /// This core's pipes. The S entry covers only flags and fences; `get_ordering` separately handles the rule that
    /// scalar code precedes the instructions that it issues.
    PipeClock local{};
    const CrossCoreClock* remote = nullptr;
};

enum class Ordering : uint8_t {
    Ordered,
    Tolerated,  ///< violates the Ascend C API reference, but the vendor's kernels or checker accept it
    Unordered,
};

/// Returns the ordering of two conflicting accesses of one core. `earlier` has already executed, and `clock` is that of
/// `later`.
Ordering get_ordering(const InstructionInfo& earlier, bool earlier_writes, const InstructionInfo& later,
                      const VectorClock& clock);

/// Must be the first observer, because the other observers read its clocks.
class HappensBefore : public machine::Observer {
public:
    explicit HappensBefore(const machine::Launch& launch)
        : launch_(launch),
          cores_(launch.block_count),
          clocks_(launch.block_count),
          gm_flags_(launch.polling_loops, clocks_) {}

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override;
    void handle_barrier_release(const machine::BarrierRelease& release) override;

    /// Valid from the start of `instruction` until its completion.
    const VectorClock& get_start_clock(uint32_t block, const Instruction& instruction) const {
        return (*cores_[block].clocks_by_slot)[instruction.slot];
    }
    /// The clock of the instruction's GM accesses. A pre-read copy ignores the waits on its pipe, so it follows only
    /// what had finished when it was issued.
    const VectorClock& get_gm_clock(uint32_t block, const Instruction& instruction) const {
        return instruction.is_pre_read() ? cores_[block].pre_read_clocks.at(instruction.slot)
                                         : get_start_clock(block, instruction);
    }
    const GmFlags& get_gm_flags() const { return gm_flags_; }
    /// Increases with each barrier release and each acquire, so that sorting by epoch is consistent with
    /// happens-before.
    uint32_t get_epoch() const { return epoch_; }

private:
    class CoreClockTracker;
    using Round = std::pair<uint8_t, uint32_t>;
    struct BlockState {
        const std::vector<VectorClock>* clocks_by_slot = nullptr;
        std::map<uint32_t, VectorClock> pre_read_clocks;  ///< by slot
        std::map<Round, VectorClock> arrivals;
        std::map<Round, const CrossCoreClock*> releases;
    };

    const machine::Launch& launch_;
    std::vector<BlockState> cores_;
    CrossCoreClockPool clocks_;
    GmFlags gm_flags_;
    std::map<machine::GmFlagValue, const CrossCoreClock*> flag_clocks_;
    uint32_t epoch_ = 0;
};

}  // namespace davsim::checkers
