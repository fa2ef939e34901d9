#include "sim/timing/vector_model.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <queue>

#include "isa/dtype.h"
#include "sim/timing/banks.h"

namespace davsim::timing {
namespace {

bool is_store(const RegisterOp& op) {
    return op.get_dataflow_kind() == DataflowKind::Store || op.get_dataflow_kind() == DataflowKind::Scatter ||
           op.code == Opcode::ScalarStore;
}

/// Returns, for each instruction, the number of register values whose live range ends at it.
std::vector<uint8_t> count_last_uses(std::span<const RegisterOp> ops) {
    std::vector<uint8_t> counts(ops.size());
    std::bitset<kRegisterCount> is_live;
    for (size_t i = ops.size(); i-- > 0;) {
        const auto mark_live = [&](RegisterId id) {
            if (id < kFirstWritable || is_live[id]) return;
            is_live[id] = true;
            ++counts[i];
        };
        mark_live(ops[i].dst);
        is_live[ops[i].dst] = false;
        for (const RegisterId id : {ops[i].a, ops[i].b, ops[i].mask}) mark_live(id);
        if (ops[i].reads_destination()) mark_live(ops[i].dst);
    }
    return counts;
}

/// Marks the start of each innermost loop. Loops are recorded unrolled, so one is detected as a repeating sequence of
/// distinct instructions.
std::vector<bool> find_loop_starts(std::span<const RegisterOp> ops) {
    const auto make_key = [&](size_t i) { return std::tuple(ops[i].site, ops[i].code, ops[i].dst, ops[i].a); };
    std::vector<size_t> periods(ops.size());
    std::map<decltype(make_key(0)), size_t> next_occurrence;
    for (size_t i = ops.size(); i-- > 0;) {
        periods[i] = std::exchange(next_occurrence.try_emplace(make_key(i), i).first->second, i) - i;
    }
    std::vector<bool> starts(ops.size());
    for (size_t i = 0, end = 0; i < ops.size(); i = end) {
        while (end < ops.size() && periods[end] == periods[i]) ++end;
        starts[i] = periods[i] > 0 && end - i >= periods[i];
    }
    return starts;
}

/// Slots that instructions acquire in program order and release in any order.
class SlotPool {
public:
    explicit SlotPool(uint32_t slot_count) : unused_count_(slot_count) {}

    /// Returns the first cycle at which a slot is free. If all slots are still held, the compiler would spill, which is
    /// not modeled.
    uint32_t acquire_slot() {
        if (unused_count_ > 0) {
            --unused_count_;
            return 0;
        }
        if (release_cycles_.empty()) return 0;
        const uint32_t cycle = release_cycles_.top();
        release_cycles_.pop();
        return cycle;
    }
    void release_slot(uint32_t cycle) { release_cycles_.push(cycle); }

private:
    uint32_t unused_count_;
    std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> release_cycles_;
};

/// Schedules each instruction, in program order, at the first cycle when its operands and resources are available.
class Scoreboard {
public:
    explicit Scoreboard(const platform::Platform::Timing& timing)
        : timing_(timing), window_(timing.vf_window), registers_(timing.vf_register_count) {}

    void start_loop() {
        front_end_cycle_ = std::max(front_end_cycle_, next_loop_cycle_);
        next_loop_cycle_ = front_end_cycle_ + timing_.vf_loop_cycles;
    }

    void schedule_instruction(const RegisterOp& op, uint32_t last_use_count) {
        front_end_cycle_ = std::max<double>(front_end_cycle_, op.dst >= kFirstWritable ? registers_.acquire_slot() : 0);
        uint32_t start = std::max({get_register_state(op.a).ready_cycle, get_register_state(op.b).ready_cycle,
                                   get_register_state(op.mask).ready_cycle,
                                   op.reads_destination() ? get_register_state(op.dst).ready_cycle : 0});
        // The compiler removes plain register copies, and the second half of a register pair is computed with the
        // first.
        const bool is_copy = op.code == Opcode::Move && op.get_shuffle() == Shuffle::Copy && op.mask == kFullMask;
        const bool is_paired = op.has_flag(Operation::kPaired) && !accesses_memory(op.get_dataflow_kind());
        uint32_t result = is_copy ? start : std::max(start, last_result_cycle_);
        if (!is_copy && !is_paired) {
            front_end_cycle_ = std::max<double>(front_end_cycle_ + 1 / timing_.vf_issue_width, window_.acquire_slot());
            const platform::Platform::UnitCost cost = compute_unit_cost(op);
            start = reserve_resources(op, std::max(start, static_cast<uint32_t>(front_end_cycle_)), cost);
            window_.release_slot(start);
            result = last_result_cycle_ = start + static_cast<uint32_t>(cost.latency_cycles);
            end_cycle_ = std::max(end_cycle_, result);
            if (op.get_dataflow_kind() == DataflowKind::Barrier) fence_cycle_ = result;
            if (is_store(op)) stores_done_cycle_ = std::max(stores_done_cycle_, result);
        }
        if (op.dst >= kFirstWritable) get_register_state(op.dst) = {result, is_paired};
        while (last_use_count-- > 0) registers_.release_slot(start + static_cast<uint32_t>(timing_.vf_release_cycles));
    }

    VectorCost get_total_cost() const {
        return {static_cast<float>(timing_.vf_overhead_cycles + end_cycle_), static_cast<float>(conflict_cycles_)};
    }
    double count_ub_busy_cycles() const {
        return static_cast<double>(std::ranges::count_if(reservation_table_, &CycleReservations::port_count));
    }

private:
    struct RegisterState {
        uint32_t ready_cycle = 0;
        bool is_pair_half = false;
    };
    /// The resources that are reserved in one cycle.
    struct CycleReservations {
        /// One bit per arithmetic unit; `slow_unit_mask` is for its transcendental pipeline.
        uint8_t unit_mask = 0;
        uint8_t slow_unit_mask = 0;
        uint8_t result_count = 0;
        uint8_t port_count = 0;
        bool has_store = false;
        uint32_t bank_mask = 0;
    };

    RegisterState& get_register_state(RegisterId id) {
        if (id >= register_states_.size()) register_states_.resize(id + 1);
        return register_states_[id];
    }
    CycleReservations& get_reservations(uint32_t cycle) {
        if (cycle >= reservation_table_.size()) reservation_table_.resize(2 * cycle + 64);
        return reservation_table_[cycle];
    }

    static ExecutionUnit get_unit(const RegisterOp& op) {
        if (op.code == Opcode::Move && op.get_shuffle() != Shuffle::Copy && op.get_shuffle() != Shuffle::First)
            return ExecutionUnit::Permute;
        if (op.code == Opcode::ReduceMax || op.code == Opcode::ReduceMin) return ExecutionUnit::ReduceExtreme;
        if (op.code == Opcode::Div && is_integer(op.type))
            return op.get_width() == 8 ? ExecutionUnit::LongDivide : ExecutionUnit::IntegerDivide;
        return get_opcode_info(op.code).unit;
    }

    platform::Platform::UnitCost compute_unit_cost(const RegisterOp& op) {
        const ExecutionUnit unit = get_unit(op);
        platform::Platform::UnitCost cost = timing_.unit_costs[static_cast<size_t>(unit)];
        // These units process a fixed number of lanes per cycle.
        const bool is_integral = is_integer(op.type) || (op.get_dataflow_kind() == DataflowKind::Cast &&
                                                         is_integer(op.get_cast_source_type()));
        if (is_integral &&
            (unit == ExecutionUnit::Add || unit == ExecutionUnit::Multiply || unit == ExecutionUnit::Convert))
            cost.issue_cycles *= 2;
        if (unit == ExecutionUnit::Transcendental && op.get_width() == 2) {
            cost.latency_cycles += cost.issue_cycles;
            cost.issue_cycles *= 2;
        }
        if (op.get_width() == 8 && op.get_dataflow_kind() == DataflowKind::Lanewise &&
            !get_register_state(op.a).is_pair_half) {
            cost.issue_cycles *= timing_.unsplit_64_bit_cost;
            cost.latency_cycles *= timing_.unsplit_64_bit_cost;
        }
        return cost;
    }

    /// Returns the cycle from which the latency of `op` is counted.
    uint32_t reserve_resources(const RegisterOp& op, uint32_t earliest, platform::Platform::UnitCost cost) {
        if (op.get_dataflow_kind() == DataflowKind::Barrier) return std::max(earliest, stores_done_cycle_);
        if (accesses_memory(op.get_dataflow_kind())) return reserve_ports(op, std::max(earliest, fence_cycle_), cost);
        return reserve_unit(get_unit(op) == ExecutionUnit::Transcendental ? &CycleReservations::slow_unit_mask
                                                                          : &CycleReservations::unit_mask,
                            earliest, cost);
    }

    uint32_t reserve_unit(uint8_t CycleReservations::* mask_member, uint32_t earliest,
                          platform::Platform::UnitCost cost) {
        const auto length = static_cast<uint32_t>(cost.issue_cycles);
        std::array<uint32_t, 8> free_cycle_counts{};
        for (uint32_t cycle = earliest;; ++cycle) {
            // Tries the highest unit first, to keep unit 0 free for the instructions that only it can execute.
            for (uint32_t unit = cost.unit_count; unit-- > 0;) {
                free_cycle_counts[unit] =
                    (get_reservations(cycle).*mask_member >> unit & 1U) == 0 ? free_cycle_counts[unit] + 1 : 0;
                const uint32_t start = cycle + 1 - length;
                if (free_cycle_counts[unit] < length ||
                    get_reservations(start).result_count >= timing_.vf_results_per_cycle)
                    continue;
                for (uint32_t i = start; i <= cycle; ++i) get_reservations(i).*mask_member |= 1U << unit;
                ++get_reservations(start).result_count;
                return start;
            }
        }
    }

    /// UB serves two reads, or a read and a write, per cycle if they use different banks. Stores execute in order.
    uint32_t reserve_ports(const RegisterOp& op, uint32_t earliest, platform::Platform::UnitCost cost) {
        const bool is_write = is_store(op);
        const BankUsage usage = compute_bank_usage(op, timing_.banks_per_group);
        uint32_t remaining_cycles = std::max(static_cast<uint32_t>(cost.issue_cycles), usage.pass_count);
        conflict_cycles_ += remaining_cycles - static_cast<uint32_t>(cost.issue_cycles);
        // A load that cannot be paired with another takes both ports.
        const uint8_t port_count = cost.unit_count == 1 && !is_write ? 2 : 1;
        for (uint32_t cycle = std::max(earliest, is_write ? last_store_cycle_ : 0);; ++cycle) {
            CycleReservations& slot = get_reservations(cycle);
            const bool is_occupied = is_write ? slot.has_store : slot.result_count >= timing_.vf_results_per_cycle;
            if (is_occupied || slot.port_count + port_count > 2 || (slot.bank_mask & usage.bank_mask) != 0) continue;
            slot.port_count += port_count;
            slot.bank_mask |= usage.bank_mask;
            slot.has_store |= is_write;
            if (--remaining_cycles > 0) continue;
            if (is_write) last_store_cycle_ = cycle;
            else ++slot.result_count;
            return cycle;
        }
    }

    const platform::Platform::Timing& timing_;
    std::vector<CycleReservations> reservation_table_;
    std::vector<RegisterState> register_states_;
    SlotPool window_;
    SlotPool registers_;
    double front_end_cycle_ = 0;
    double next_loop_cycle_ = 0;
    uint32_t last_result_cycle_ = 0;
    uint32_t last_store_cycle_ = 0;
    uint32_t stores_done_cycle_ = 0;
    uint32_t fence_cycle_ = 0;
    uint32_t end_cycle_ = 0;
    uint32_t conflict_cycles_ = 0;
};

/// The part of a program's cost that does not depend on its data.
struct StaticCost {
    VectorCost cost;
    double ub_busy_cycles;
    bool has_indices;
};

StaticCost compute_static_cost(std::span<const RegisterOp> ops, const platform::Platform::Timing& timing) {
    Scoreboard scoreboard(timing);
    const std::vector<uint8_t> last_use_counts = count_last_uses(ops);
    const std::vector<bool> starts = find_loop_starts(ops);
    for (size_t i = 0; i < ops.size(); ++i) {
        if (starts[i]) scoreboard.start_loop();
        scoreboard.schedule_instruction(ops[i], last_use_counts[i]);
    }
    return {scoreboard.get_total_cost(), scoreboard.count_ub_busy_cycles(),
            std::ranges::any_of(ops, &RegisterOp::has_indices)};
}

}  // namespace

VectorCost compute_vector_cost(const VectorProgram& program, const Trace& trace,
                               const platform::Platform::Timing& timing) {
    const StaticCost& static_cost =
        program.get_or_compute<StaticCost>([&] { return compute_static_cost(program.get_ops(), timing); });
    if (!static_cost.has_indices) return static_cost.cost;
    // Indices differ between calls, so their conflicts are added to UB's busy time instead of being scheduled in the
    // scoreboard.
    const auto min_pass_count =
        static_cast<uint32_t>(timing.unit_costs[static_cast<size_t>(ExecutionUnit::StridedLoad)].issue_cycles);
    const auto extra_cycles = static_cast<float>(count_index_conflicts(program.get_ops(), trace, min_pass_count));
    const auto ub_bound = static_cast<float>(timing.vf_overhead_cycles + static_cost.ub_busy_cycles) + extra_cycles;
    return {std::max(static_cost.cost.cycles, ub_bound), static_cost.cost.conflict_cycles + extra_cycles};
}

}  // namespace davsim::timing
