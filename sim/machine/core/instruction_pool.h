// Recycles a core's instruction records, so that issuing an instruction does not allocate.
#pragma once

#include <deque>
#include <vector>

#include "isa/instruction.h"

namespace davsim::machine {

class InstructionPool {
public:
    /// The result keeps its `slot`, and has stale values in all other members.
    Instruction& acquire_instruction() {
        if (free_instructions_.empty()) {
            free_instructions_.push_back(&instructions_.emplace_back());
            instructions_.back().slot = instructions_.size() - 1;
        }
        Instruction& instruction = *free_instructions_.back();
        free_instructions_.pop_back();
        return instruction;
    }
    void release_instruction(Instruction& instruction) { free_instructions_.push_back(&instruction); }
    /// The largest number of instructions that were unfinished at the same time.
    size_t get_slot_count() const { return instructions_.size(); }

private:
    std::deque<Instruction> instructions_;
    std::vector<Instruction*> free_instructions_;
};

}  // namespace davsim::machine
