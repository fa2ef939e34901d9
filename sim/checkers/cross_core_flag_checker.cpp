// Checks the usage rules of cross-core flags, in each block's program order.
#include "sim/checkers/checks.h"

namespace davsim::checkers {
namespace {

class CrossCoreFlagChecker : public machine::CoreObserver {
public:
    CrossCoreFlagChecker(const machine::CoreView& core, FindingLog& log) : core_(core), log_(log) {}

    uint8_t get_event_mask() const override { return kIssuedSync; }

    void handle_issue(const Instruction& instruction) override {
        if (const auto* cross_core_set = instruction.get_if<CrossCoreSet>())
            handle_set(*cross_core_set, InstructionInfo::from_instruction(instruction));
        else if (const auto* cross_core_wait = instruction.get_if<CrossCoreWait>())
            --flags_[cross_core_wait->flag].balance;
    }

    /// A wait through a word of GM, as in IBWait and the software SyncAll.
    void handle_gm_acquire(machine::GmFlagValue /*letter*/) override {
        check_batch_mode({.site = davsim_context.site, .position = {}});
    }

    void handle_block_end() override {
        if (core_.get_state() != machine::CoreView::State::Finished) return;
        for (size_t id = 0; id < flags_.size(); ++id) {
            if (flags_[id].balance > 0)
                report_misuse(flags_[id].last_set, make_message<rule::kFlagMisuseCrossCoreUnconsumed>({{"flag", id}}));
        }
    }

private:
    static constexpr int kCounterLimit = 15;

    struct FlagState {
        int balance = 0;
        bool pair_only = false;
        InstructionInfo last_set;
    };

    void handle_set(const CrossCoreSet& cross_core_set, const InstructionInfo& instruction_info) {
        FlagState& state = flags_[cross_core_set.flag];
        // The last flag belongs to the barriers that davsim inserts to try a fix.
        if (!cross_core_set.pair_only && cross_core_set.flag != machine::kCrossCoreFlagCount - 1)
            check_batch_mode(instruction_info);
        if (instruction_info.pipe == Pipe::S)
            report_misuse(instruction_info, make_message<rule::kFlagMisuseCrossCorePipe>());
        if (state.balance > 0 && state.pair_only != cross_core_set.pair_only)
            report_misuse(instruction_info,
                          make_message<rule::kFlagMisuseCrossCoreMode>({{"flag", cross_core_set.flag}}));
        if (++state.balance == kCounterLimit + 1)
            report_misuse(instruction_info,
                          make_message<rule::kFlagMisuseCrossCoreOverflow>(
                              {{"flag", cross_core_set.flag}, {"count", state.balance}, {"max", kCounterLimit}}));
        state.pair_only = cross_core_set.pair_only;
        state.last_set = instruction_info;
    }

    void check_batch_mode(const InstructionInfo& instruction_info) {
        if (core_.get_launch().has_batch_mode || core_.get_launch().block_count == 1) return;
        report_misuse(instruction_info, make_message<rule::kFlagMisuseScheduleMode>());
    }

    void report_misuse(const InstructionInfo& instruction_info, diagnostics::Message message) {
        log_.report_message(core_.get_block(), std::move(message), instruction_info);
    }

    const machine::CoreView& core_;
    FindingLog& log_;
    std::array<FlagState, machine::kCrossCoreFlagCount> flags_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_cross_core_flag_checker(FindingLog& log) {
    return create_per_core_observer<CrossCoreFlagChecker>(log);
}

}  // namespace davsim::checkers
