// Reports modes that are still enabled when a kernel ends, and tensors that it uses after freeing them or never frees.
#include "sim/checkers/checks.h"

namespace davsim::checkers {
namespace {

class ExitStateChecker : public machine::CoreObserver {
public:
    ExitStateChecker(const machine::CoreView& core, FindingLog& log) : core_(core), log_(log) {}

    uint8_t get_event_mask() const override { return kIssuedWork; }

    void handle_issue(const Instruction& instruction) override {
        if (const auto* call = instruction.get_if<VectorCall>()) {
            if ((call->control & ControlRegisters::kCounterMode) != 0)
                last_counter_mode_use_ = InstructionInfo::from_instruction(instruction);
            for (const auto& [pointer, is_write] : call->program->get_buffers())
                check_use_after_free(instruction, pointer, nullptr);
            return;
        }
        if (const auto* copy = instruction.get_if<Copy>()) {
            if (copy->transfer.atomic != Atomic::None)
                last_atomic_use_ = InstructionInfo::from_instruction(instruction);
            if (has_loop_mode()) last_loop_mode_use_ = InstructionInfo::from_instruction(instruction);
        }
        for (const Access& access : instruction.footprint->accesses) {
            if (access.space == MemorySpace::UB) check_use_after_free(instruction, access.address, access.site);
        }
    }

    void handle_block_end() override {
        if (core_.get_state() != machine::CoreView::State::Finished) return;
        // A TPipe resets these modes, so they affect only a following kernel without one. An atomic mode then corrupts
        // every store.
        const ControlRegisters& state = core_.registers;
        if (state.get_atomic_operation() != Atomic::None)
            report_mode(make_message<rule::kBadParameterAtomicModeLeftOn>(), last_atomic_use_);
        if ((state.control & ControlRegisters::kCounterMode) != 0)
            report_mode(make_message<rule::kBadParameterCounterModeLeftOn>(), last_counter_mode_use_);
        if (has_loop_mode()) report_mode(make_message<rule::kBadParameterLoopModeLeftOn>(), last_loop_mode_use_);

        for (const machine::Queue& queue : core_.queues.get_queues()) {
            for (const machine::Queue::Slot& slot : queue.slots) {
                // A tensor that is only allocated is commonly used as scratch memory.
                if (slot.state != machine::Queue::State::Queued && slot.state != machine::Queue::State::Dequeued)
                    continue;
                log_.add(core_.get_block(), {rule::kQueueMisuseLeakQueued, slot.last_call->site},
                         [&](diagnostics::Finding& finding) {
                             finding.message =
                                 select_message<rule::kQueueMisuseLeakQueued, rule::kQueueMisuseLeakDequeued>(
                                     slot.state == machine::Queue::State::Queued ? 0 : 1,
                                     {{"memory", describe_buffer(core_.buffers.find_buffer(slot.pointer))}});
                             finding.sites.push_back(make_finding_site(
                                 InstructionInfo::from_call_stack(core_, slot.last_call), core_.get_block()));
                         });
            }
        }
    }

private:
    bool has_loop_mode() const {
        const auto is_repeating = [](const Transfer::Loop& loop) { return loop.count != 1; };
        return std::ranges::any_of(core_.registers.load_loops, is_repeating) ||
               std::ranges::any_of(core_.registers.store_loops, is_repeating);
    }

    void check_use_after_free(const Instruction& instruction, uint64_t pointer, const SourceLocation* site) {
        const machine::UbBuffer* const buffer = core_.buffers.find_buffer(pointer);
        if (buffer == nullptr || buffer->free_stack == nullptr) return;
        const InstructionInfo instruction_info = InstructionInfo::from_instruction(instruction, site);
        log_.add(
            core_.get_block(), {rule::kQueueMisuseUseAfterFree, buffer->free_stack->site, instruction_info.site},
            [&](diagnostics::Finding& finding) {
                finding.message = make_message<rule::kQueueMisuseUseAfterFree>({{"memory", describe_buffer(buffer)}});
                finding.sites.push_back(make_finding_site(InstructionInfo::from_call_stack(core_, buffer->free_stack),
                                                          core_.get_block(), make_message<note::kFreedHere>()));
                finding.sites.push_back(
                    make_finding_site(instruction_info, core_.get_block(), make_message<note::kUsedHere>()));
            });
    }

    void report_mode(const diagnostics::Message& message, const InstructionInfo& last_use) {
        log_.add(core_.get_block(), {*message.source, last_use.site}, [&](diagnostics::Finding& finding) {
            finding.message = message;
            if (last_use.seq != 0)
                finding.sites.push_back(
                    make_finding_site(last_use, core_.get_block(), make_message<note::kLastUsedHere>()));
        });
    }

    const machine::CoreView& core_;
    FindingLog& log_;
    InstructionInfo last_atomic_use_;
    InstructionInfo last_counter_mode_use_;
    InstructionInfo last_loop_mode_use_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_exit_state_checker(FindingLog& log) {
    return create_per_core_observer<ExitStateChecker>(log);
}

}  // namespace davsim::checkers
