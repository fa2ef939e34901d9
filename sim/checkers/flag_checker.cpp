// Checks the usage rules of flags and locks in program order, in which the k-th set pairs with the k-th wait.
#include "sim/checkers/checks.h"
#include "sim/machine/sync/synchronizer.h"

namespace davsim::checkers {
namespace {

class FlagChecker : public machine::CoreObserver {
public:
    FlagChecker(const machine::CoreView& core, FindingLog& log) : core_(core), log_(log) {}

    uint8_t get_event_mask() const override { return kIssuedSync; }

    void handle_issue(const Instruction& instruction) override {
        if (const auto* signal = instruction.get_if<Signal>()) {
            if (signal->channel.kind == Channel::kFlag)
                handle_set(signal->channel, InstructionInfo::from_instruction(instruction));
            if (signal->channel.kind == Channel::kLock)
                handle_unlock(signal->channel, InstructionInfo::from_instruction(instruction));
        } else if (const auto* wait = instruction.get_if<Wait>()) {
            if (wait->channel.kind == Channel::kFlag) --get_flag_state(wait->channel).balance;
            if (wait->channel.kind == Channel::kLock)
                handle_lock(wait->channel, InstructionInfo::from_instruction(instruction));
        }
    }

    void handle_block_end() override {
        if (core_.get_state() != machine::CoreView::State::Finished) return;
        for (const auto& [key, state] : flags_) {
            if (state.balance > 0)
                report_misuse({}, state.last_set,
                              make_message<rule::kFlagMisuseUnconsumed>(
                                  {{"event", format_event_name(state.channel)}, {"id", state.channel.id}}));
        }
        for (size_t id = 0; id < locks_.size(); ++id) {
            if (locks_[id].seq != 0)
                report_misuse({}, locks_[id], make_message<rule::kFlagMisuseNeverUnlocked>({{"id", id}}));
        }
    }

private:
    static constexpr uint8_t kFirstReservedId = 6;

    struct FlagState {
        Channel channel;
        int balance = 0;
        InstructionInfo last_set;
    };

    FlagState& get_flag_state(Channel channel) {
        return flags_.try_emplace({channel.from, channel.to, channel.id}, FlagState{channel, 0, {}}).first->second;
    }

    void handle_set(Channel channel, const InstructionInfo& instruction_info) {
        FlagState& state = get_flag_state(channel);
        if (channel.from == channel.to && channel.from != Pipe::V)
            report_misuse({}, instruction_info,
                          make_message<rule::kFlagMisuseInvalidEvent>({{"event", format_event_name(channel)}}));
        if (channel.id >= kFirstReservedId)
            report_misuse({}, instruction_info, make_message<rule::kFlagMisuseReservedEventId>({{"id", channel.id}}));
        if (++state.balance > 1)
            report_misuse(
                state.last_set, instruction_info,
                make_message<rule::kFlagMisuseDoubleSet>({{"event", format_event_name(channel)}, {"id", channel.id}}));
        state.last_set = instruction_info;
    }

    void handle_lock(Channel channel, const InstructionInfo& instruction_info) {
        const InstructionInfo holder = std::exchange(locks_[channel.id], instruction_info);
        if (holder.seq != 0)
            report_misuse(holder, instruction_info, make_message<rule::kFlagMisuseDoubleLock>({{"id", channel.id}}));
    }

    void handle_unlock(Channel channel, const InstructionInfo& instruction_info) {
        const InstructionInfo holder = std::exchange(locks_[channel.id], {});
        if (holder.seq == 0 || holder.pipe != instruction_info.pipe)
            report_misuse(holder, instruction_info,
                          make_message<rule::kFlagMisuseUnlockNotHeld>(
                              {{"pipe", get_name(instruction_info.pipe)}, {"id", channel.id}}));
    }

    void report_misuse(const InstructionInfo& earlier, const InstructionInfo& instruction_info,
                       diagnostics::Message message) {
        log_.add(core_.get_block(), {*message.source, earlier.site, instruction_info.site},
                 [&](diagnostics::Finding& finding) {
                     finding.message = std::move(message);
                     if (earlier.seq != 0)
                         finding.sites.push_back(
                             make_finding_site(earlier, core_.get_block(), make_message<note::kFirstHere>()));
                     finding.sites.push_back(make_finding_site(
                         instruction_info, core_.get_block(),
                         earlier.seq != 0 ? make_message<note::kThenHere>() : diagnostics::Message{}));
                 });
    }

    const machine::CoreView& core_;
    FindingLog& log_;
    std::map<std::tuple<Pipe, Pipe, uint8_t>, FlagState> flags_;
    std::array<InstructionInfo, machine::Synchronizer::kLockCount> locks_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_flag_checker(FindingLog& log) {
    return create_per_core_observer<FlagChecker>(log);
}

}  // namespace davsim::checkers
