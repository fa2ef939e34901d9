#include "tools/debugger/state_formatting.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "sim/diagnostics/text.h"
#include "sim/trace/event_format.h"
#include "tools/debugger/value_formatting.h"

namespace davsim::stepper {
namespace {

/// Returns the call stack at `position`, innermost frame first.
std::vector<const RecordedLocation*> get_call_stack(const DebugPosition& position) {
    const Recording& launch = position.get_launch();
    std::vector<const RecordedLocation*> stack;
    const uint32_t issued_count = position.count_issued_instructions();
    const bool is_selected_block =
        position.executed_event_count > 0 && position.get_last_event().ref.block == position.block;
    if (!is_selected_block && position.get_block().instructions.empty()) return stack;
    const RecordedInstruction& entry =
        launch[is_selected_block ? position.get_last_event().ref
                                 : InstructionRef{position.block, std::max(issued_count, 1U) - 1}];
    if (is_selected_block && position.executed_op_count > 0 &&
        position.get_program()->location_indices[position.executed_op_count - 1] != kNone)
        stack.push_back(&launch.locations[position.get_program()->location_indices[position.executed_op_count - 1]]);
    for (uint32_t call = entry.call; call != kNone; call = launch.calls[call].caller_index) {
        const RecordedLocation& location = launch.locations[launch.calls[call].location_index];
        const bool is_same_frame = call == entry.call && !stack.empty() && stack.back()->function == location.function;
        if (!location.file.empty() && !is_same_frame) stack.push_back(&location);
    }
    return stack;
}

uint64_t get_event_cycle(const DebugPosition& position, uint32_t event_index) {
    return position.history.events[event_index].cycle;
}

std::string_view get_instruction_status(const DebugPosition& position, InstructionRef ref) {
    if (!position.is_started(ref)) return "queued";
    return position.get_launch()[ref].is_blocking() ? "stalled" : "running";
}

/// Describes the scalar unit's state when it has no pending instruction.
std::string format_scalar_status(const DebugPosition& position) {
    const uint32_t issued_count = position.count_issued_instructions();
    if (issued_count == position.get_block().instructions.size()) return "ended";
    const RecordedInstruction& next_instruction = position.get_block().instructions[issued_count];
    const bool is_blocked = next_instruction.queue_stall_cycles > 0 &&
                            position.get_cycle() + next_instruction.queue_stall_cycles >= next_instruction.cycles.issue;
    return is_blocked ? fmt::format("waits for a free slot in the queue of {}", get_name(next_instruction.pipe))
                      : "in scalar code";
}

/// Returns the wait that stalls `pipe`, or else its oldest pending instruction.
InstructionRef find_front_instruction(const DebugPosition& position, Pipe pipe) {
    const std::vector<InstructionRef> pending = position.find_pending_instructions(pipe);
    const auto stalled_instruction = std::ranges::find_if(
        pending, [&](InstructionRef ref) { return get_instruction_status(position, ref) == "stalled"; });
    if (stalled_instruction != pending.end()) return *stalled_instruction;
    return pending.empty() ? InstructionRef{} : pending.front();
}

class StallAnalyzer {
public:
    explicit StallAnalyzer(const DebugPosition& position) : position_(position), launch_(position.get_launch()) {}

    std::string explain_pipe(Pipe pipe) {
        if (const InstructionRef front = find_front_instruction(position_, pipe)) explain_instruction(front);
        else explain_idle_pipe(position_.block, pipe);
        return text_;
    }

private:
    template <typename... Values>
    void append_line(fmt::format_string<Values...> format, Values&&... values) {
        text_ += (text_.empty() ? "" : "  ") + fmt::format(format, std::forward<Values>(values)...) + '\n';
    }

    DebugPosition get_block_position(uint32_t block) const {
        return {position_.history, position_.executed_event_count, 0, block};
    }

    std::string format_pipe_name(InstructionRef ref) const {
        const std::string_view pipe = get_name(launch_[ref].pipe);
        return ref.block == position_.block ? std::string(pipe)
                                            : fmt::format("{} of {}", pipe, format_core(launch_, ref.block));
    }

    std::string format_finish_time(InstructionRef ref) const {
        const uint32_t event_index = position_.history.get_event_indices(ref).finish;
        return event_index == kNone ? "forever"
                                    : fmt::format("until cycle {}", get_event_cycle(position_, event_index));
    }

    void explain_idle_pipe(uint32_t block, Pipe pipe) {
        const std::vector<RecordedInstruction>& entries = launch_.blocks[block].instructions;
        InstructionRef next_instruction{block, get_block_position(block).count_issued_instructions()};
        while (next_instruction.index < entries.size() && pipe != Pipe::S &&
               entries[next_instruction.index].pipe != pipe)
            ++next_instruction.index;
        if (next_instruction.index < entries.size()) {
            const uint64_t cycle =
                get_event_cycle(position_, position_.history.get_event_indices(next_instruction).issue);
            if (pipe == Pipe::S && launch_[next_instruction].queue_stall_cycles == 0)
                return append_line("S is in scalar code, and issues {} at cycle {}",
                                   describe_instruction(launch_, next_instruction), cycle);
            if (pipe == Pipe::S) {
                append_line("S needs a free slot in the queue of {}, and issues {} at cycle {}",
                            format_pipe_name(next_instruction), describe_instruction(launch_, next_instruction), cycle);
                const InstructionRef front =
                    find_front_instruction(get_block_position(block), launch_[next_instruction].pipe);
                return front ? explain_instruction(front) : void();
            }
            append_line("{} is idle: S issues {} only at cycle {}", get_name(pipe),
                        describe_instruction(launch_, next_instruction), cycle);
        } else {
            append_line("{} has no more instructions", get_name(pipe));
        }
        if (const InstructionRef front = find_front_instruction(get_block_position(block), Pipe::S))
            explain_instruction(front);
    }

    void explain_instruction(InstructionRef ref) {
        if (!visited_.emplace(ref.block, ref.index).second)
            return append_line("which closes a cycle of waits: a deadlock");
        const RecordedInstruction& entry = launch_[ref];
        if (entry.kind == RecordedInstruction::kWork && position_.is_started(ref))
            return append_line("{} is running {} {}", format_pipe_name(ref), describe_instruction(launch_, ref),
                               format_finish_time(ref));
        if (!position_.is_started(ref)) {
            const InstructionRef oldest_pending =
                get_block_position(ref.block).find_pending_instructions(entry.pipe).front();
            if (oldest_pending != ref) return explain_instruction(oldest_pending);
            return append_line("{} is about to start {}", format_pipe_name(ref), describe_instruction(launch_, ref));
        }
        append_line("{} is stalled {} on {}", format_pipe_name(ref), format_finish_time(ref),
                    describe_instruction(launch_, ref));
        const InstructionRef cause = entry.cause;
        if (!cause && entry.kind == RecordedInstruction::kAwait) return list_missing_arrivals(ref);
        if (!cause) return entry.is_finished() ? void() : append_line("nothing ever sets {}", format_channel(entry));
        if (entry.kind == RecordedInstruction::kBarrier)
            return position_.is_finished(cause) ? void() : explain_instruction(cause);
        const std::string signal =
            fmt::format("{} on {}", describe_instruction(launch_, cause), format_pipe_name(cause));
        if (position_.is_finished(cause)) return append_line("{} has finished, and its signal is in flight", signal);
        if (!position_.is_issued(cause)) {
            append_line("it needs {}, which S has not issued yet", signal);
            const InstructionRef front = find_front_instruction(get_block_position(cause.block), Pipe::S);
            return front ? explain_instruction(front) : explain_idle_pipe(cause.block, Pipe::S);
        }
        append_line("it needs {}, which follows that pipe's earlier work", signal);
        explain_instruction(get_block_position(cause.block).find_pending_instructions(launch_[cause].pipe).front());
    }

    void list_missing_arrivals(InstructionRef await) {
        const auto count_arrivals = [&](const Block& block) {
            return std::ranges::count_if(block.instructions, [&](const RecordedInstruction& entry) {
                return entry.kind == RecordedInstruction::kArrive && entry.is_finished() &&
                       entry.channel.id == launch_[await].channel.id;
            });
        };
        const auto expected_count = std::max<int64_t>(count_arrivals(launch_.blocks[await.block]), 1);
        std::vector<uint32_t> blocks;
        for (uint32_t block = 0; block < launch_.blocks.size(); ++block) {
            if (count_arrivals(launch_.blocks[block]) < expected_count) blocks.push_back(block);
        }
        if (!blocks.empty()) append_line("blocks with no recorded arrival: {}", fmt::join(blocks, ", "));
    }

    const DebugPosition& position_;
    const Recording& launch_;
    std::set<std::pair<uint32_t, uint32_t>> visited_;
    std::string text_;
};

}  // namespace

std::string format_position(const DebugPosition& position) {
    const Recording& launch = position.get_launch();
    if (position.executed_event_count == 0)
        return fmt::format("at the start of launch {}, {}\n", launch.launch, launch.kernel);
    const Event& event = position.get_last_event();
    const RecordedInstruction& entry = launch[event.ref];
    std::string text =
        fmt::format("cycle {}, {}, {}: ", event.cycle, format_core(launch, event.ref.block), get_name(entry.pipe));
    const std::vector<const RecordedLocation*> stack =
        get_call_stack({position.history, position.executed_event_count, position.executed_op_count, event.ref.block});
    const std::string source =
        stack.empty()
            ? ""
            : fmt::format("{:5} | {}\n", stack[0]->line, diagnostics::read_source_line(stack[0]->file, stack[0]->line));
    if (position.executed_op_count > 0) {
        return text + fmt::format("register instruction {} of {} at {}\n{}  {}", position.executed_op_count,
                                  position.get_program()->ops.size(),
                                  stack.empty() ? RecordedLocation{}.to_string() : stack[0]->to_string(), source,
                                  format_register_op(position));
    }
    text += fmt::format("{} {}\n{}", Event::kNames[event.kind], describe_instruction(launch, event.ref), source);
    return event.kind == Event::kFinish && entry.access_count > 0
               ? text + "  " + format_accesses(launch, event.ref) + '\n'
               : text;
}

std::string format_backtrace(const DebugPosition& position) {
    std::string text;
    for (size_t depth = 0; const RecordedLocation* location : get_call_stack(position))
        text += fmt::format("#{} {} at {}\n", depth++, location->function, location->to_string());
    return text.empty() ? "no source location is available\n" : text;
}

std::string format_source_listing(const DebugPosition& position) {
    constexpr uint32_t kContextLineCount = 5;
    const std::vector<const RecordedLocation*> stack = get_call_stack(position);
    if (stack.empty()) return "no source location is available\n";
    const RecordedLocation& location = *stack[0];
    std::string text;
    for (uint32_t line = std::max(location.line, kContextLineCount + 1) - kContextLineCount;
         line <= location.line + kContextLineCount; ++line)
        text += fmt::format("{}{:4} | {}\n", line == location.line ? '>' : ' ', line,
                            diagnostics::read_source_line(location.file, line));
    return text;
}

std::string format_pipes(const DebugPosition& position) {
    constexpr size_t kMaxLineCount = 12;
    std::string text;
    for (const Pipe pipe : kPipes) {
        const std::vector<InstructionRef> pending = position.find_pending_instructions(pipe);
        if (pending.empty())
            text += fmt::format("{:5} {}\n", get_name(pipe), pipe == Pipe::S ? format_scalar_status(position) : "idle");
        for (size_t i = 0; i < std::min(pending.size(), kMaxLineCount); ++i) {
            text +=
                fmt::format("{:5} {:8}{}\n", i == 0 ? get_name(pipe) : "", get_instruction_status(position, pending[i]),
                            describe_instruction(position.get_launch(), pending[i]));
        }
        if (pending.size() > kMaxLineCount) text += fmt::format("      and {} more\n", pending.size() - kMaxLineCount);
    }
    return text;
}

std::string format_flags(const DebugPosition& position) {
    struct FlagState {
        InstructionRef last_finished;
        int balance = 0;
        InstructionRef waiter;
    };
    const Recording& launch = position.get_launch();
    const auto get_finish_index = [&](InstructionRef ref) { return position.history.get_event_indices(ref).finish; };
    std::map<std::tuple<bool, Channel::Kind, uint8_t, Pipe, Pipe>, std::pair<InstructionRef, FlagState>> flags;
    for (InstructionRef ref{position.block, 0};
         ref.index < position.get_block().instructions.size() && position.is_issued(ref); ++ref.index) {
        const RecordedInstruction& entry = launch[ref];
        const bool is_cross_core =
            entry.kind == RecordedInstruction::kArrive || entry.kind == RecordedInstruction::kAwait;
        if (!is_cross_core && entry.channel.kind == Channel::kDrain) continue;
        Channel channel = entry.channel;
        if (channel.kind == Channel::kLock || channel.kind == Channel::kQueue) channel.from = channel.to = Pipe::S;
        auto& [representative, flag] = flags[{is_cross_core, channel.kind, channel.id, channel.from, channel.to}];
        representative = ref;
        if (position.is_finished(ref)) {
            flag.balance += entry.is_signal() ? 1 : -1;
            if (!flag.last_finished || get_finish_index(ref) > get_finish_index(flag.last_finished))
                flag.last_finished = ref;
        } else if (position.is_started(ref)) {
            flag.waiter = ref;
        }
    }
    std::string text;
    for (const auto& [key, value] : flags) {
        const auto& [representative, flag] = value;
        const Channel::Kind kind = launch[representative].channel.kind;
        std::string state = flag.balance > 0 ? "set" : "clear";
        if (kind == Channel::kLock || kind == Channel::kQueue) {
            const bool is_held = flag.last_finished && launch[flag.last_finished].is_blocking();
            state = is_held ? fmt::format("held by {}", get_name(launch[flag.last_finished].pipe)) : "free";
        }
        if (flag.last_finished)
            state += fmt::format(" since {}", launch.get_location(launch[flag.last_finished]).to_string());
        if (flag.waiter)
            state += fmt::format("; {} waits at {}", get_name(launch[flag.waiter].pipe),
                                 launch.get_location(launch[flag.waiter]).to_string());
        text += fmt::format("{:20} {}\n", format_channel(launch[representative]), state);
    }
    return text.empty() ? "no flag or lock has been used yet\n" : text;
}

std::string format_queues(const DebugPosition& position) {
    constexpr std::array<std::string_view, 4> kStates = {"free", "allocated", "queued", "dequeued"};
    const Block& block = position.get_block();
    const uint32_t issued_count = position.count_issued_instructions();
    std::vector<machine::Queue::State> states(block.buffers.size());
    for (const QueueChange& change : block.queue_changes) {
        if (change.index < issued_count) states[change.buffer] = change.state;
    }
    // S changes a buffer's queue state before the pipes have finished using it, so the pending accesses are listed too.
    std::map<uint32_t, std::string> pending_users;
    for (const Pipe pipe : kPipes) {
        for (const InstructionRef ref : position.find_pending_instructions(pipe)) {
            std::set<uint32_t> accessed_buffers;
            for (const RecordedAccess& access : block.get_accesses(position.get_launch()[ref])) {
                if (access.space == MemorySpace::UB && accessed_buffers.insert(access.memory_index).second &&
                    std::ranges::count(pending_users[access.memory_index], ';') < 2)
                    pending_users[access.memory_index] +=
                        fmt::format("; {} on {}: {}", get_instruction_status(position, ref), get_name(pipe),
                                    describe_instruction(position.get_launch(), ref));
            }
        }
    }
    std::map<uint32_t, std::string> lines;
    for (size_t i = 0; i < block.buffers.size(); ++i) {
        const Buffer& buffer = block.buffers[i];
        if (buffer.queue == kNone || buffer.creation_index > issued_count) continue;
        std::string& line = lines[buffer.queue];
        const QueueConfig& shape = block.queues[buffer.queue];
        if (line.empty())
            line = fmt::format("{}: {} to {}, depth {}\n", buffer.name, get_name(shape.producer),
                               get_name(shape.consumer), shape.depth);
        line += fmt::format("  {:16} {}{}\n", buffer.name, kStates[static_cast<size_t>(states[i])], pending_users[i]);
    }
    std::string text;
    for (const auto& [queue, line] : lines) text += line;
    return text.empty() ? "no queue has been created yet\n" : text;
}

std::string format_buffers(const DebugPosition& position) {
    const uint32_t issued_count = position.count_issued_instructions();
    std::vector<Buffer> buffers = position.get_block().buffers;
    std::erase_if(buffers, [&](const Buffer& buffer) { return buffer.creation_index > issued_count; });
    std::ranges::sort(buffers, {},
                      [](const Buffer& buffer) { return std::tie(buffer.begin, buffer.creation_index, buffer.name); });
    std::string text;
    for (const Buffer& buffer : buffers) {
        text += fmt::format("UB {:#07x} {:10} bytes  {:16} {}\n", buffer.begin, buffer.bytes, buffer.name,
                            position.get_launch().locations[buffer.location_index].to_string());
    }
    for (const Tensor& tensor : position.get_launch().tensors)
        text += fmt::format("GM {:18} bytes  {}\n", tensor.bytes, tensor.name);
    return text;
}

std::string format_cores(const DebugPosition& position) {
    std::string text;
    for (uint32_t core = 0; core < position.get_launch().core_count; ++core) {
        const DebugPosition core_position{position.history, position.executed_event_count, 0,
                                          find_current_block(position.history, core, position.executed_event_count)};
        std::vector<std::string> pipes;
        for (const Pipe pipe : kPipes) {
            if (const InstructionRef front = find_front_instruction(core_position, pipe))
                pipes.push_back(fmt::format("{} {}", get_name(pipe), get_instruction_status(core_position, front)));
        }
        const uint32_t issued_count = core_position.count_issued_instructions();
        if (core_position.get_block().instructions.empty()) pipes = {"not recorded"};
        if (pipes.empty()) pipes = {format_scalar_status(core_position)};
        text += fmt::format(
            "{} {}: {}{}\n", core_position.block == position.block ? '*' : ' ',
            format_core(position.get_launch(), core_position.block), fmt::join(pipes, ", "),
            issued_count == 0 ? ""
                              : "; S at " + position.get_launch()
                                                .get_location(core_position.get_block().instructions[issued_count - 1])
                                                .to_string());
    }
    return text;
}

std::string explain_stall(const DebugPosition& position, Pipe pipe) {
    return StallAnalyzer(position).explain_pipe(pipe);
}

}  // namespace davsim::stepper
