#include "sim/trace/launch_recorder.h"

#include <fmt/core.h>

#include <cmath>

#include "sim/checkers/finding_log.h"
#include "sim/support/files.h"

namespace davsim::trace {
namespace {

struct ProgramSummary {
    std::vector<RegisterId> live_in_registers;  ///< The registers that the program reads before writing them.
    std::optional<DType> stored_type;
};

ProgramSummary summarize_program(const VectorProgram& program) {
    ProgramSummary summary;
    std::vector<bool> seen(kRegisterCount);
    std::vector<std::optional<DType>> types(kRegisterCount);
    for (const RegisterOp& op : program.get_ops()) {
        const bool reads_dst = !op.has_flag(Operation::kNewDestination) &&
                               (op.has_flag(Operation::kMerging) || op.get_dataflow_kind() == DataflowKind::Accumulate);
        for (const RegisterId id : {op.a, op.b, op.mask, reads_dst ? op.dst : kNoRegister}) {
            if (id >= kFirstWritable && !seen[id]) summary.live_in_registers.push_back(id);
            seen[id] = true;
        }
        seen[op.dst] = true;
        // Loads, stores and shuffles have only an element width, so the type is propagated from arithmetic
        // instructions.
        if (op.get_dataflow_kind() == DataflowKind::Store || op.get_dataflow_kind() == DataflowKind::Scatter)
            summary.stored_type = types[op.a];
        else if (op.get_dataflow_kind() == DataflowKind::Shuffle) types[op.dst] = types[op.a];
        else types[op.dst] = accesses_memory(op.get_dataflow_kind()) ? std::nullopt : std::optional(op.type);
    }
    return summary;
}

/// Returns a name without spaces for use in stepper commands, such as "inQueue.1" for a queue's second buffer.
std::string make_short_name(const machine::UbBuffer& buffer) {
    std::string identifier = checkers::find_buffer_name(buffer);
    if (identifier.empty()) return fmt::format("ub_{:x}", buffer.begin);
    std::erase(identifier, ' ');
    return buffer.index > 0 ? fmt::format("{}.{}", identifier, buffer.index) : identifier;
}

}  // namespace

class LaunchRecorder::BlockRecorder : public machine::CoreObserver {
public:
    BlockRecorder(LaunchRecorder& launch, const machine::CoreView& core)
        : launch_(launch), core_(core), block_(launch.recording_.blocks[core.get_block()]) {
        if (launch.options_.remaining_instruction_count > 0 && launch.try_reserve_bytes(core.get_ub().size))
            block_.initial_ub_offset = launch.writer_.write_bytes({core.get_ub().data, core.get_ub().size});
    }

    uint8_t get_event_mask() const override { return kAllEvents; }

    void handle_issue(const Instruction& instruction) override {
        if (launch_.options_.remaining_instruction_count == 0) return static_cast<void>(++block_.omitted_count);
        --launch_.options_.remaining_instruction_count;
        const uint32_t index = block_.instructions.size();
        RecordedInstruction& entry = block_.instructions.emplace_back();
        entry.pipe = instruction.pipe;
        entry.ends_kernel = core_.has_returned() && !instruction.accesses_memory();
        entry.call = launch_.intern_call_stack(instruction.stack);
        entry.ticks.issue = launch_.recording_.tick_count++;
        if (const auto* signal = instruction.get_if<Signal>()) {
            entry.kind = RecordedInstruction::kSignal;
            entry.channel = signal->channel;
            signals_.push_back(index);
        } else if (const auto* wait = instruction.get_if<Wait>()) {
            entry.kind = RecordedInstruction::kWait;
            entry.channel = wait->channel;
            waits_[index] = wait;
        } else if (const auto* arrive = instruction.get_if<CrossCoreSet>()) {
            entry.kind = RecordedInstruction::kArrive;
            entry.channel.id = arrive->flag;
            launch_.arrivals_[{core_.get_block(), arrive->flag, arrive->round}] = index;
        } else if (const auto* await = instruction.get_if<CrossCoreWait>()) {
            entry.kind = RecordedInstruction::kAwait;
            entry.channel.id = await->flag;
            launch_.awaits_[{core_.get_block(), await->flag, await->round}] = index;
        } else if (const auto* copy = instruction.get_if<Copy>()) {
            entry.type = copy->transfer.type;
        } else if (!instruction.accesses_memory()) {
            entry.kind = RecordedInstruction::kBarrier;
        }
        record_queue_changes(index);
    }

    void handle_start(const Instruction& instruction) override {
        RecordedInstruction* const entry = find_entry(instruction);
        if (entry == nullptr) return;
        entry->ticks.start = launch_.recording_.tick_count++;
        if (const auto wait = waits_.extract(instruction.seq - 1)) link_signals(*entry, *wait.mapped());
        if (const auto* call = instruction.get_if<VectorCall>(); call != nullptr && launch_.options_.include_values)
            record_function_call(*entry, *call, instruction.scalars);
    }

    void handle_completion(const Instruction& instruction) override {
        RecordedInstruction* const entry = find_entry(instruction);
        if (entry == nullptr) return;
        entry->ticks.finish = launch_.recording_.tick_count++;
        entry->first_access = block_.accesses.size();
        for (const Access& access : instruction.footprint->accesses) {
            if (access.count == 0 || access.byte_count == 0) continue;
            const SourceLocation* const site = access.site != nullptr ? access.site : instruction.stack->site;
            // Reads are not expanded, because a gather has thousands of elements and no displayed value depends on
            // them.
            if (access.is_write())
                access.for_each_unpatterned_access([&](const Access& plain) { record_access(plain, site); });
            else record_access(access, site);
        }
        entry->access_count = block_.accesses.size() - entry->first_access;
    }

    void handle_allocation(const machine::UbBuffer& buffer) override {
        block_.buffers.push_back({{},
                                  buffer.begin,
                                  buffer.byte_count,
                                  launch_.intern_location(buffer.stack->site),
                                  core_.get_issued_count()});
    }

    void handle_diagnostic(const machine::Diagnostic& fault) override {
        const uint32_t location_index = launch_.intern_location(fault.stack->site);
        if (std::ranges::count(block_.diagnostics, location_index, &DiagnosticMark::location_index) == 0)
            block_.diagnostics.push_back({core_.get_issued_count(), location_index});
    }

    void handle_block_end() override {
        for (const auto& [index, wait] : waits_) link_signals(block_.instructions[index], *wait);
        std::map<std::string, uint32_t> name_counts;
        for (size_t i = 0; i < block_.buffers.size(); ++i) {
            const std::string name = make_short_name(core_.buffers.get_buffers()[i]);
            const uint32_t number = ++name_counts[name];
            block_.buffers[i].name = number == 1 ? name : fmt::format("{}#{}", name, number);
        }
        for (const machine::Queue& queue : core_.queues.get_queues()) {
            for (const machine::Queue::Slot& slot : queue.slots) {
                if (const uint32_t buffer = find_buffer_index(slot.pointer); buffer != kNone)
                    block_.buffers[buffer].queue = block_.queues.size();
            }
            block_.queues.push_back(queue.config);
        }
    }

private:
    RecordedInstruction* find_entry(const Instruction& instruction) {
        return instruction.seq <= block_.instructions.size() ? &block_.instructions[instruction.seq - 1] : nullptr;
    }

    uint32_t find_buffer_index(uint64_t pointer) const {
        const machine::UbBuffer* buffer = core_.buffers.find_buffer(pointer);
        return buffer == nullptr ? kNone : static_cast<uint32_t>(buffer - core_.buffers.get_buffers().data());
    }

    /// Links `entry` to its signals. This cannot be done at issue, because a wait may be issued before its signal.
    void link_signals(RecordedInstruction& entry, const Wait& wait) const {
        for (const Pipe pipe : kPipes) {
            if (wait.after[pipe] - 1 < signals_.size()) entry.signals[pipe] = signals_[wait.after[pipe] - 1];
        }
    }

    void record_queue_changes(uint32_t index) {
        queue_states_.resize(block_.buffers.size());
        // A later queue may reuse the buffers of an earlier one, and then overrides their states.
        std::vector<machine::Queue::State> states = queue_states_;
        for (const machine::Queue& queue : core_.queues.get_queues()) {
            for (const machine::Queue::Slot& slot : queue.slots) {
                if (const uint32_t buffer = find_buffer_index(slot.pointer); buffer != kNone)
                    states[buffer] = slot.state;
            }
        }
        for (uint32_t buffer = 0; buffer < states.size(); ++buffer) {
            if (std::exchange(queue_states_[buffer], states[buffer]) != states[buffer])
                block_.queue_changes.push_back({index, buffer, states[buffer]});
        }
    }

    void record_function_call(RecordedInstruction& entry, const VectorCall& call,
                              const std::vector<uint64_t>& scalars) {
        const ProgramSummary& summary =
            call.program->get_or_compute<ProgramSummary>([&] { return summarize_program(*call.program); });
        entry.type = summary.stored_type;
        if (!launch_.try_reserve_bytes(scalars.size() * sizeof(uint64_t) +
                                       summary.live_in_registers.size() * kVectorBytes))
            return;
        entry.function = block_.functions.size();
        FunctionCall& function = block_.functions.emplace_back();
        function = {launch_.intern_program(call.program), call.control, scalars, {}};
        for (const RegisterId id : summary.live_in_registers) {
            function.registers.push_back({id, {}});
            std::copy_n(core_.get_vector_unit().read_register(id), kVectorBytes,
                        function.registers.back().bytes.begin());
        }
    }

    void record_access(const Access& access, const SourceLocation* site) {
        if (access.addresses != nullptr) {
            for (const uint64_t address : std::span(access.addresses, access.count))
                record_access({access.space, access.mode, 1, address, access.byte_count}, site);
            return;
        }
        RecordedAccess recorded{access.space,
                                access.mode,
                                kNone,
                                launch_.intern_location(site),
                                access.count,
                                get_ub_offset(access.address),
                                static_cast<int64_t>(access.byte_count),
                                access.stride};
        std::span<const uint8_t> memory(core_.get_ub().data, core_.get_ub().size);
        if (access.space == MemorySpace::UB) {
            recorded.memory_index = find_buffer_index(access.address);
        } else if (const machine::Allocation* allocation = core_.find_nearest_allocation(access.address)) {
            recorded.memory_index = launch_.get_tensor_index(*allocation);
            recorded.offset = static_cast<int64_t>(access.address - allocation->get_address());
            memory = {allocation->data(), allocation->get_capacity()};
        } else {
            return;
        }
        recorded.is_scattered = access.pattern != nullptr;
        if (access.is_write() && launch_.try_reserve_bytes(access.count * access.byte_count))
            record_written_bytes(recorded, access, memory);
        block_.accesses.push_back(recorded);
    }

    void record_written_bytes(RecordedAccess& recorded, const Access& access, std::span<const uint8_t> memory) {
        RecordingWriter& writer = launch_.writer_;
        recorded.data_offset = writer.get_position();
        recorded.first_undefined_range = block_.undefined_ranges.size();
        for (uint32_t i = 0; i < recorded.count; ++i) {
            const int64_t run = recorded.get_run_offset(i);
            for (const auto& [offset, bytes] : launch_.undefined_range_queries[core_.get_block()](
                     access.space, access.get_run_address(i), access.byte_count))
                block_.undefined_ranges.push_back(
                    {run + static_cast<int64_t>(offset), run + static_cast<int64_t>(offset + bytes)});
            // An out-of-bounds write may extend past either end of `memory`. That part is recorded as zeros.
            const int64_t begin = std::clamp<int64_t>(run, 0, std::ssize(memory));
            const int64_t in_bounds_bytes = std::clamp<int64_t>(run + recorded.bytes, 0, std::ssize(memory)) - begin;
            const int64_t leading_bytes = std::clamp<int64_t>(-run, 0, recorded.bytes);
            writer.write_zeros(leading_bytes);
            writer.write_bytes(memory.subspan(begin, in_bounds_bytes));
            writer.write_zeros(recorded.bytes - leading_bytes - in_bounds_bytes);
        }
        recorded.undefined_range_count = block_.undefined_ranges.size() - recorded.first_undefined_range;
    }

    LaunchRecorder& launch_;
    const machine::CoreView& core_;
    Block& block_;
    std::vector<uint32_t> signals_;                    ///< The instruction index of each signal, by signal number.
    std::unordered_map<uint32_t, const Wait*> waits_;  ///< The waits that have not started.
    std::vector<machine::Queue::State> queue_states_;
};

LaunchRecorder::LaunchRecorder(const machine::Launch& launch, uint32_t index,
                               std::span<const diagnostics::BlockPlacement> placements, RecordingOptions& options)
    : undefined_range_queries(launch.block_count), options_(options), writer_(options.file_descriptor) {
    recording_.launch = index;
    recording_.kernel = launch.kernel;
    recording_.core_count = launch.get_core_count();
    recording_.ub_bytes = launch.platform->ub_physical_bytes;
    recording_.clock_mhz = launch.platform->clock_mhz;
    recording_.blocks.resize(launch.block_count);
    for (uint32_t block = 0; block < launch.block_count; ++block)
        recording_.blocks[block].core = placements[block].core;
    for (const machine::Allocation* allocation : launch.memory->get_allocations()) {
        tensor_indices_[allocation] = recording_.tensors.size();
        Tensor& tensor = recording_.tensors.emplace_back();
        tensor = {allocation->get_name(), allocation->size()};
        std::erase(tensor.name, ' ');
        allocation->undefined_ranges.for_each_range(
            0, tensor.bytes,
            [&](int64_t begin, int64_t end, const machine::UndefinedRanges::OriginPointer& /*source*/) {
                tensor.undefined_ranges.push_back({begin, end});
            });
        // At least half of the remaining budget is reserved for the kernel's writes.
        if (tensor.bytes <= options.remaining_byte_count / 2 && try_reserve_bytes(tensor.bytes))
            tensor.initial_data_offset = writer_.write_bytes({allocation->data(), tensor.bytes});
    }
}

std::unique_ptr<machine::CoreObserver> LaunchRecorder::create_core_observer(const machine::CoreView& core) {
    if (options_.cores.empty() || options_.cores.contains(recording_.blocks[core.get_block()].core))
        return std::make_unique<BlockRecorder>(*this, core);
    return std::make_unique<machine::CoreObserver>();
}

void LaunchRecorder::handle_barrier_release(const machine::BarrierRelease& release) {
    BarrierKeys& keys = barrier_releases_.emplace_back();
    for (const uint32_t block : release.senders) keys.senders.emplace_back(block, release.flag, release.round);
    for (const uint32_t block : release.receivers) keys.receivers.emplace_back(block, release.flag, release.round);
}

void LaunchRecorder::handle_launch_end(diagnostics::LaunchResult& result) {
    assign_cycles(result.placements);
    assign_causes();
    writer_.write_recording(recording_);
}

bool LaunchRecorder::try_reserve_bytes(uint64_t bytes) {
    if (!options_.include_values || bytes > options_.remaining_byte_count) return false;
    options_.remaining_byte_count -= bytes;
    return true;
}

uint32_t LaunchRecorder::intern_location(const SourceLocation* site) {
    const auto [position, is_new] = location_indices_.try_emplace(site, recording_.locations.size());
    if (is_new) {
        recording_.locations.push_back(site == nullptr ? RecordedLocation{}
                                                       : RecordedLocation{support::format_path(site->file),
                                                                          site->function, site->callee, site->line});
    }
    return position->second;
}

uint32_t LaunchRecorder::intern_call_stack(const CallStack* stack) {
    if (const auto position = call_indices_.find(stack); position != call_indices_.end()) return position->second;
    const CallFrame call{intern_location(stack->site),
                         stack->caller == nullptr ? kNone : intern_call_stack(stack->caller)};
    recording_.calls.push_back(call);
    return call_indices_[stack] = recording_.calls.size() - 1;
}

uint32_t LaunchRecorder::intern_program(const ProgramCache::Program& program) {
    const auto [position, is_new] = program_indices_.try_emplace(program, recording_.programs.size());
    if (!is_new) return position->second;
    Program& copy = recording_.programs.emplace_back();
    copy.ops.assign(program->get_ops().begin(), program->get_ops().end());
    for (RegisterOp& op : copy.ops) {
        copy.location_indices.push_back(op.site == nullptr ? kNone : intern_location(op.site));
        op.site = nullptr;
    }
    return position->second;
}

void LaunchRecorder::assign_cycles(std::span<const diagnostics::BlockPlacement> placements) {
    for (size_t block_index = 0; block_index < recording_.blocks.size(); ++block_index) {
        Block& block = recording_.blocks[block_index];
        const auto to_launch_cycle = [&](double time) -> uint64_t {
            return std::llround(placements[block_index].start_cycle + time);
        };
        uint64_t end = to_launch_cycle(0);
        uint64_t issue_cycle = end;
        PerPipe<uint64_t> pipe_finish_cycles{};
        for (size_t seq = 1; RecordedInstruction& entry : block.instructions) {
            const timing::InstructionTimes times =
                seq < timeline[block_index].size() ? timeline[block_index][seq] : timing::InstructionTimes{};
            issue_cycle = std::max<uint64_t>(issue_cycle, to_launch_cycle(times.issue));
            entry.queue_stall_cycles = static_cast<uint32_t>(times.queue_stall_cycles);
            if (times.finish > 0) {
                entry.cycles = {to_launch_cycle(times.issue), to_launch_cycle(times.start),
                                to_launch_cycle(times.finish)};
            } else {
                // The instruction never started in the timing model, so it gets the cycle at which its pipe stopped.
                const uint64_t stop_cycle = std::max(issue_cycle, pipe_finish_cycles[entry.pipe]);
                entry.cycles = {issue_cycle, stop_cycle, stop_cycle};
            }
            if (entry.pipe == Pipe::S) issue_cycle = std::max(issue_cycle, entry.cycles.finish);
            pipe_finish_cycles[entry.pipe] = std::max(pipe_finish_cycles[entry.pipe], entry.cycles.finish);
            end = std::max(end, entry.cycles.finish);
            ++seq;
        }
        recording_.cycles = std::max(recording_.cycles, end);
    }
}

void LaunchRecorder::assign_causes() {
    const auto update_if_later = [&](InstructionRef& latest, InstructionRef other) {
        const auto make_sort_key = [&](InstructionRef ref) {
            return std::pair(!recording_[ref].is_finished(), recording_[ref].cycles.finish);
        };
        if (other && (!latest || make_sort_key(other) > make_sort_key(latest))) latest = other;
    };
    for (uint32_t block = 0; block < recording_.blocks.size(); ++block) {
        PerPipe<InstructionRef> last_to_finish{};
        for (uint32_t index = 0; RecordedInstruction& entry : recording_.blocks[block].instructions) {
            for (const uint32_t signal : entry.signals) update_if_later(entry.cause, {block, signal});
            if (entry.is_signal() || entry.kind == RecordedInstruction::kBarrier) {
                const InstructionRef predecessor = last_to_finish[entry.pipe];
                if (predecessor && recording_[predecessor].cycles.finish >= entry.cycles.issue)
                    entry.cause = predecessor;
            } else if (entry.kind == RecordedInstruction::kWork || entry.cycles.finish > entry.cycles.start ||
                       !entry.is_finished()) {
                update_if_later(last_to_finish[entry.pipe], {block, index});
            }
            ++index;
        }
    }
    for (const BarrierKeys& keys : barrier_releases_) {
        InstructionRef last;
        for (const BarrierKey& barrier_key : keys.senders) {
            if (const auto found = arrivals_.find(barrier_key); found != arrivals_.end())
                update_if_later(last, {std::get<0>(barrier_key), found->second});
        }
        for (const BarrierKey& barrier_key : keys.receivers) {
            if (const auto found = awaits_.find(barrier_key); found != awaits_.end())
                recording_.blocks[std::get<0>(barrier_key)].instructions[found->second].cause = last;
        }
    }
}

}  // namespace davsim::trace
