#include "sim/machine/core/pipes.h"

#include <algorithm>

namespace davsim::machine {
namespace {

/// On a pipe that completes out of order, these instructions start immediately and complete later.
bool is_asynchronous(const Instruction& instruction) {
    return completes_out_of_order(instruction.pipe) &&
           (instruction.get_if<Copy>() != nullptr || instruction.get_if<Signal>() != nullptr ||
            instruction.get_if<CrossCoreSet>() != nullptr);
}

}  // namespace

bool Pipes::can_start(const Instruction& instruction) const {
    if (const auto* wait = instruction.get_if<Wait>()) {
        return std::ranges::all_of(kPipes, [&](Pipe pipe) { return has_finished(pipe, wait->after[pipe]); });
    }
    if (const auto* cross_core_wait = instruction.get_if<CrossCoreWait>())
        return cross_flags[cross_core_wait->flag].release_count > cross_core_wait->round;
    return instruction.get_if<Barrier>() == nullptr || in_flight_[instruction.pipe].empty();
}

void Pipes::complete_instruction(Instruction& instruction) {
    if (const auto* signal = instruction.get_if<Signal>()) completed_signals_[instruction.pipe] = signal->number;
    if (const auto* cross_core_set = instruction.get_if<CrossCoreSet>()) {
        ++cross_flags[cross_core_set->flag].arrival_count;
        cross_flags[cross_core_set->flag].pair_only = cross_core_set->pair_only;
    }
    client_.complete_instruction(instruction);
}

void Pipes::push_instruction(Instruction& instruction, uint64_t now) {
    // Fast path: in program order, nearly every instruction can execute when it is issued.
    if (is_idle() && instruction.due_time <= now && can_start(instruction)) {
        client_.start_instruction(instruction);
        return complete_instruction(instruction);
    }
    queued_[instruction.pipe].push_back(&instruction);
    ++pending_count_;
    advance_to(now);
}

void Pipes::advance_to(uint64_t now) {
    for (Step step = find_next_step(); step.instruction != nullptr && step.due_time <= now; step = find_next_step())
        execute_step(step);
}

Pipes::Step Pipes::find_next_step() const {
    Step best;
    const auto consider_step = [&](Step step) {
        if (best.instruction == nullptr ||
            std::pair(step.due_time, step.instruction->seq) < std::pair(best.due_time, best.instruction->seq))
            best = step;
    };
    for (const Pipe pipe : kPipes) {
        if (!queued_[pipe].empty() && can_start(*queued_[pipe].front())) {
            Instruction* const first = queued_[pipe].front();
            consider_step({first, false, is_asynchronous(*first) ? 0 : first->due_time});
        }
        // Copies may complete out of order, but a signal completes only after everything before it.
        for (Instruction* const candidate : in_flight_[pipe]) {
            const Instruction* const oldest = in_flight_[pipe].front();
            if (candidate == oldest ||
                (candidate->accesses_memory() && may_reorder(candidate->position, oldest->position)))
                consider_step({candidate, true, candidate->due_time});
        }
    }
    return best;
}

void Pipes::execute_step(Step step) {
    Instruction& instruction = *step.instruction;
    if (step.in_flight) {
        std::erase(in_flight_[instruction.pipe], &instruction);
    } else {
        queued_[instruction.pipe].pop_front();
        client_.start_instruction(instruction);
        if (is_asynchronous(instruction)) return in_flight_[instruction.pipe].push_back(&instruction);
    }
    --pending_count_;
    complete_instruction(instruction);
}

}  // namespace davsim::machine
