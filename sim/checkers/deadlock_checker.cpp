// Reports deadlocks, and the diagnostics that the machine raised during execution.
#include "sim/checkers/checks.h"

namespace davsim::checkers {
namespace {

class DeadlockChecker : public machine::CoreObserver {
public:
    DeadlockChecker(const machine::CoreView& core, FindingLog& log) : core_(core), log_(log) {}

    void handle_diagnostic(const machine::Diagnostic& diagnostic) override {
        log_.report_message(core_.get_block(), diagnostic.message,
                            InstructionInfo::from_call_stack(core_, diagnostic.stack), diagnostic.is_error);
    }

    void handle_block_end() override {
        if (core_.get_state() != machine::CoreView::State::Blocked) return;
        if (core_.gm_flag_sync.is_waiting()) {
            const InstructionInfo instruction_info = InstructionInfo::from_call_stack(core_, core_.get_last_stack());
            return log_.report_message(core_.get_block(),
                                       make_message<rule::kDeadlockGmFlag>({{"block", core_.get_block()}}),
                                       instruction_info);
        }
        std::vector<const Instruction*> blocked;
        for (const Pipe pipe : get_pipes(core_.get_kind())) {
            if (const Instruction* head = core_.pipes.get_head(pipe)) blocked.push_back(head);
        }
        // A blocked PIPE_ALL or final drain is only a consequence of the other blocked pipes.
        if (blocked.size() > 1 && is_drain(*blocked.front())) blocked.erase(blocked.begin());
        // The first instruction in program order cannot be waiting for work after the others, so it is the root cause.
        std::ranges::sort(blocked, {}, &Instruction::seq);
        log_.add(
            core_.get_block(), {rule::kDeadlockWait, blocked.front()->stack->site}, [&](diagnostics::Finding& finding) {
                finding.message = make_message<rule::kDeadlockWait>(
                    {{"block", core_.get_block()}, {"reason", describe_blocked_wait(*blocked.front())}});
                for (const Instruction* instruction : blocked)
                    finding.sites.push_back(make_finding_site(InstructionInfo::from_instruction(*instruction),
                                                              core_.get_block(), describe_blocked_wait(*instruction)));
            });
    }

private:
    static bool is_drain(const Instruction& instruction) {
        const auto* const wait = instruction.get_if<Wait>();
        return wait != nullptr && wait->channel.kind == Channel::kDrain;
    }

    diagnostics::Message describe_blocked_wait(const Instruction& instruction) const {
        const std::string_view pipe = get_name(instruction.pipe);
        if (const auto* cross_core_wait = instruction.get_if<CrossCoreWait>()) {
            const machine::Launch& launch = core_.get_launch();
            const machine::CrossCoreFlagCounter& flag = core_.pipes.cross_flags[cross_core_wait->flag];
            if (flag.pair_only && flag.has_arrived())
                return make_message<note::kWaitsForBlock>(
                    {{"pipe", pipe}, {"flag", cross_core_wait->flag}, {"block", core_.get_block() ^ 1U}});
            if (launch.block_count > launch.get_core_count() && flag.has_arrived())
                return make_message<note::kWaitsForAllBlocks>(
                    {{"pipe", pipe}, {"block_count", launch.block_count}, {"core_count", launch.get_core_count()}});
            return make_message<note::kWaitsForAnyBlock>({{"pipe", pipe}, {"flag", cross_core_wait->flag}});
        }
        const Wait& wait = std::get<Wait>(instruction.action);
        const Pipe from = *std::ranges::find_if(
            kPipes, [&](Pipe candidate) { return !core_.pipes.has_finished(candidate, wait.after[candidate]); });
        switch (wait.channel.kind) {
            case Channel::kFlag:
                return select_message<note::kWaitsForUnsetFlag, note::kWaitsForBlockedFlag>(
                    wait.after[from] == Wait::kNotYetIssued ? 0 : 1,
                    {{"pipe", pipe}, {"event", format_event_name(wait.channel)}, {"id", wait.channel.id}});
            case Channel::kLock:
            case Channel::kQueue:
                return make_message<note::kWaitsForLock>(
                    {{"pipe", pipe}, {"holder", get_name(from)}, {"id", wait.channel.id}});
            default: return make_message<note::kWaitsForPipe>({{"pipe", pipe}, {"other_pipe", get_name(from)}});
        }
    }

    const machine::CoreView& core_;
    FindingLog& log_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_deadlock_checker(FindingLog& log) {
    return create_per_core_observer<DeadlockChecker>(log);
}

}  // namespace davsim::checkers
