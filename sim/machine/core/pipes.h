// The instruction queues of one core's pipes, and the rules for which instruction may proceed.
#pragma once

#include <deque>

#include "isa/instruction.h"
#include "sim/machine/sync/cross_core_flags.h"

namespace davsim::machine {

class Pipes {
public:
    class Client {
    public:
        virtual void start_instruction(Instruction& instruction) = 0;
        virtual void complete_instruction(Instruction& instruction) = 0;

    protected:
        ~Client() = default;
    };

    /// A state transition: `instruction` starts or, if it is `in_flight`, completes.
    struct Step {
        Instruction* instruction = nullptr;
        bool in_flight = false;
        uint64_t due_time = 0;
    };

    explicit Pipes(Client& client) : client_(client) {}

    /// Enqueues `instruction`, then executes every enabled step that is due by `now`.
    void push_instruction(Instruction& instruction, uint64_t now);
    void advance_to(uint64_t now);
    /// Returns the enabled step with the earliest due time. Its instruction is null if every pipe is empty or blocked.
    Step find_next_step() const;
    void execute_step(Step step);

    size_t get_occupancy(Pipe pipe) const { return queued_[pipe].size() + in_flight_[pipe].size(); }
    bool is_idle() const { return pending_count_ == 0; }
    /// Returns the next instruction to start on `pipe`, or null.
    const Instruction* get_head(Pipe pipe) const { return queued_[pipe].empty() ? nullptr : queued_[pipe].front(); }
    bool has_finished(Pipe pipe, uint32_t signal) const { return completed_signals_[pipe] >= signal; }

    CrossCoreFlagCounters cross_flags{};

private:
    bool can_start(const Instruction& instruction) const;
    void complete_instruction(Instruction& instruction);

    Client& client_;
    PerPipe<std::deque<Instruction*>> queued_;
    PerPipe<std::vector<Instruction*>> in_flight_;
    PerPipe<uint32_t> completed_signals_{};
    size_t pending_count_ = 0;
};

}  // namespace davsim::machine
