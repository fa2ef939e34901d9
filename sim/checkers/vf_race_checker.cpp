// Detects races inside one vector function. Its loads and stores execute out of order, unless register dependences or
// LocalMemBar order them.
#include "isa/constant_masks.h"
#include "isa/liveness.h"
#include "sim/checkers/checks.h"
#include "sim/checkers/race.h"
#include "sim/checkers/range_map.h"

namespace davsim::checkers {
namespace {

/// The values of Reg::MemType. The last two each cover both loads and stores.
enum AccessClass : uint8_t { kVecStore, kVecLoad, kScalarStore, kScalarLoad, kVecAll, kScalarAll };

AccessClass get_access_class(const RegisterOp& op) {
    if (op.get_dataflow_kind() == DataflowKind::ScalarAccess)
        return op.code == Opcode::ScalarStore ? kScalarStore : kScalarLoad;
    return op.get_dataflow_kind() == DataflowKind::Store || op.get_dataflow_kind() == DataflowKind::Scatter ? kVecStore
                                                                                                            : kVecLoad;
}

bool covers_class(uint32_t barrier_class, uint32_t access_class) {
    return barrier_class == access_class || barrier_class == kVecAll + access_class / 2;
}

struct Hazard {
    const RegisterOp* earlier;
    const RegisterOp* later;
    uint64_t begin;
    uint64_t end;
    /// A WAR hazard that is ordered if loads that are ready together issue in program order.
    bool depends_on_load_order;
};

/// Returns the source variable that each instruction loads into or stores from. Register IDs are unsuitable: a variable
/// declared in a loop gets a new ID in each iteration, and unrelated variables reuse IDs. So a variable is identified
/// by the location that first writes it, plus a number that distinguishes simultaneously live variables of that
/// location.
std::vector<uint32_t> compute_variable_ids(std::span<const RegisterOp> ops) {
    struct LiveRange {
        const SourceLocation* site;
        size_t last_use;
        uint32_t copy_of;  ///< its own index, unless a move created it
        uint32_t variable = 0;
    };
    std::vector<LiveRange> live_ranges;
    std::vector<uint32_t> current(kRegisterCount, ~0U);
    std::vector<uint32_t> result(ops.size());
    for (size_t i = 0; i < ops.size(); ++i) {
        const RegisterOp& op = ops[i];
        for (const RegisterId id : {op.a, op.b, op.mask, op.dst}) {
            if (current[id] == ~0U || (id == op.dst && id != kNoRegister && op.has_flag(Operation::kNewDestination))) {
                current[id] = live_ranges.size();
                const bool is_copy = id == op.dst && op.code == Opcode::Move && id != op.a && op.a != kNoRegister;
                live_ranges.push_back({id == op.dst ? op.site : nullptr, i, is_copy ? current[op.a] : current[id]});
            }
            live_ranges[current[id]].last_use = i;
        }
        result[i] = current[op.dst == kNoRegister ? op.a : op.dst];
        // A store may first shuffle its source, as a store of a register pair does. It is still attributed to the
        // source variable.
        if (op.dst == kNoRegister && live_ranges[result[i]].site == op.site) {
            result[i] = live_ranges[result[i]].copy_of;
            live_ranges[result[i]].last_use = i;
        }
    }

    std::map<const SourceLocation*, std::vector<std::pair<uint32_t, size_t>>>
        by_site;  // Each variable, and its last use.
    std::vector<bool> is_assigned(live_ranges.size());
    uint32_t count = 0;
    for (size_t i = 0; i < ops.size(); ++i) {
        LiveRange& live_range = live_ranges[result[i]];
        if (!is_assigned[result[i]]) {
            auto& slots = by_site[live_range.site];
            auto slot = std::ranges::find_if(slots, [&](const auto& entry) { return entry.second < i; });
            if (slot == slots.end()) slot = slots.insert(slot, {count++, 0});
            slot->second = live_range.last_use;
            live_range.variable = slot->first;
            is_assigned[result[i]] = true;
        }
        result[i] = live_range.variable;
    }
    return result;
}

/// Accesses through one variable stay in order, so happens-before is a vector clock over variables.
class DependenceTracker {
public:
    explicit DependenceTracker(std::span<const RegisterOp> ops) : ops_(ops), streams_(compute_variable_ids(ops)) {
        std::map<uint32_t, uint32_t> dense_ids;
        for (size_t i = 0; i < ops.size(); ++i) {
            if (!accesses_memory(ops[i].get_dataflow_kind())) continue;
            const uint32_t variable = ops[i].get_dataflow_kind() == DataflowKind::ScalarAccess ? ~0U : streams_[i];
            streams_[i] = dense_ids.try_emplace(variable, dense_ids.size()).first->second;
        }
        zero_clock_.resize(dense_ids.size());
        by_stream_.assign(dense_ids.size(), zero_clock_);
        unaligned_stores_ = zero_clock_;
        barrier_clocks_.fill(zero_clock_);
        issued_clocks_.fill(zero_clock_);
    }

    void process_op(size_t index) {
        const RegisterOp& op = ops_[index];
        if (op.get_dataflow_kind() == DataflowKind::Barrier) {
            for (uint32_t from = 0; from < issued_clocks_.size(); ++from) {
                for (uint32_t to = 0; to < barrier_clocks_.size(); ++to) {
                    if (covers_class(op.variant, from) && covers_class(op.detail, to))
                        merge_clock(barrier_clocks_[to], issued_clocks_[from]);
                }
            }
            return;
        }
        current_clock_ = zero_clock_;
        for (const RegisterId id : {op.a, op.b, op.mask, op.reads_destination() ? op.dst : kNoRegister}) {
            if (const auto found = registers_.find(id); found != registers_.end())
                merge_clock(current_clock_, found->second);
        }
        if (accesses_memory(op.get_dataflow_kind())) {
            OpClock& stream = by_stream_[streams_[index]];
            merge_clock(current_clock_, stream);
            merge_clock(current_clock_, barrier_clocks_[get_access_class(op)]);
            // Each unaligned store passes its trailing bytes to the next through a dedicated register.
            const bool is_chained =
                get_access_class(op) == kVecStore && op.has_flag(Operation::kUnaligned) && !op.has_indices();
            if (is_chained) merge_clock(current_clock_, unaligned_stores_);
            if (get_access_class(op) == kVecLoad) load_dependencies_[index] = current_clock_;
            current_clock_[streams_[index]] = index + 1;
            if (is_chained) unaligned_stores_ = current_clock_;
            stream = current_clock_;
            merge_clock(issued_clocks_[get_access_class(op)], current_clock_);
        }
        if (op.dst != kNoRegister) registers_[op.dst] = current_clock_;
    }

    /// Whether the access at `index` completes before the most recently processed access.
    bool is_completed(size_t index) const { return current_clock_[streams_[index]] > index; }
    /// Whether the most recently processed access depends on a load that follows the load at `index` and cannot be
    /// ready before it. A load with a computed mask or indices may also wait for arithmetic, which the clocks do not
    /// cover.
    bool follows_later_load(size_t index) const {
        const RegisterOp& load = ops_[index];
        if (get_access_class(load) != kVecLoad || load.has_indices() || load.mask >= kFirstWritable) return false;
        const OpClock& dependencies = load_dependencies_.at(index);
        return std::any_of(load_dependencies_.upper_bound(index), load_dependencies_.end(), [&](const auto& later) {
            return is_completed(later.first) && std::ranges::equal(dependencies, later.second, std::less_equal());
        });
    }
    uint32_t get_stream(size_t index) const { return streams_[index]; }

private:
    using OpClock = std::vector<uint32_t>;

    static void merge_clock(OpClock& clock, const OpClock& other) {
        for (size_t i = 0; i < clock.size(); ++i) clock[i] = std::max(clock[i], other[i]);
    }

    std::span<const RegisterOp> ops_;
    std::vector<uint32_t> streams_;
    OpClock zero_clock_;
    OpClock current_clock_;
    OpClock unaligned_stores_;
    std::vector<OpClock> by_stream_;
    std::map<RegisterId, OpClock> registers_;
    std::map<size_t, OpClock> load_dependencies_;  ///< the accesses that each load waits for, by its index
    std::array<OpClock, 4> barrier_clocks_;
    std::array<OpClock, 4> issued_clocks_;
};

/// Returns only the first hazard for each pair of source locations.
std::vector<Hazard> find_hazards(std::span<const RegisterOp> ops, const Trace* trace) {
    struct MemoryUse {
        size_t index;
        AccessMode mode;
        uint64_t pointer;
        uint32_t byte_count;
    };
    std::vector<MemoryUse> uses;
    for_each_use(ops, trace, [&](const RegisterOp& op, AccessMode mode, uint64_t pointer, uint32_t byte_count) {
        uses.push_back({static_cast<size_t>(&op - ops.data()), mode, pointer, byte_count});
    });

    struct History {
        std::optional<size_t> write;
        std::vector<size_t> reads;  ///< the last read of each variable
    };
    RangeMap<History> histories;
    DependenceTracker dependences(ops);
    std::vector<Hazard> hazards;
    size_t processed_count = 0;
    for (; !uses.empty(); uses.pop_back()) {
        const MemoryUse use = uses.back();
        while (processed_count <= use.index) dependences.process_op(processed_count++);
        const RegisterOp& later = ops[use.index];
        const uint64_t offset = get_ub_offset(use.pointer);
        const auto visit = [&](uint64_t begin, uint64_t end, History& history) {
            const auto check_earlier_op = [&](size_t index) {
                const RegisterOp& earlier = ops[index];
                if (dependences.is_completed(index)) return;
                const bool depends_on_load_order = dependences.follows_later_load(index);
                const auto is_known = [&](const Hazard& hazard) {
                    return hazard.earlier->site == earlier.site && hazard.later->site == later.site &&
                           hazard.depends_on_load_order == depends_on_load_order;
                };
                // A load that overruns into the next buffer is an error only if those lanes are used.
                const bool is_partial_overrun =
                    get_ub_buffer_id(earlier.operand) != get_ub_buffer_id(later.operand) &&
                    (get_access_class(earlier) == kVecLoad || get_access_class(later) == kVecLoad);
                if (!is_partial_overrun && std::ranges::none_of(hazards, is_known))
                    hazards.push_back({&earlier, &later, begin, end, depends_on_load_order});
            };
            if (history.write) check_earlier_op(*history.write);
            if (use.mode != AccessMode::Read)
                return static_cast<void>(std::ranges::for_each(history.reads, check_earlier_op));
            std::erase_if(history.reads, [&](size_t read) {
                return dependences.get_stream(read) == dependences.get_stream(use.index);
            });
            history.reads.push_back(use.index);
        };
        if (use.mode == AccessMode::Read) histories.update(offset, offset + use.byte_count, visit);
        else histories.replace(offset, offset + use.byte_count, {use.index, {}}, visit);
    }
    return hazards;
}

/// Whether a written range overlaps any other range. In most functions none does.
bool has_overlap(std::vector<Access> accesses) {
    std::ranges::sort(accesses, {}, [](const Access& access) { return get_ub_offset(access.address); });
    uint64_t written_end = 0;
    uint64_t accessed_end = 0;
    for (const Access& access : accesses) {
        const uint64_t begin = get_ub_offset(access.address);
        if (begin < (access.is_write() ? accessed_end : written_end)) return true;
        accessed_end = std::max(accessed_end, begin + access.byte_count);
        if (access.is_write()) written_end = std::max(written_end, begin + access.byte_count);
    }
    return false;
}

/// A footprint merges the ranges of one source location, which hides overlaps between that location's own stores.
bool stores_bytes_twice(std::span<const RegisterOp> ops, const std::vector<Access>& accesses) {
    int64_t excess_bytes = 0;
    for (const RegisterOp& op : ops) {
        if (op.get_dataflow_kind() != DataflowKind::Store || op.mask >= kFirstWritable) continue;
        const ByteSet lanes = get_constant_masks().bits[op.mask].expand_selected_lanes(op.get_width());
        for (const uint64_t word : lanes.words) excess_bytes += std::popcount(word) / get_store_ratio(op.get_shuffle());
    }
    for (const Access& access : accesses)
        excess_bytes -= access.is_write() ? static_cast<int64_t>(access.byte_count) : 0;
    return excess_bytes > 0;
}

class VfRaceChecker : public machine::CoreObserver {
public:
    VfRaceChecker(const machine::CoreView& core, FindingLog& log) : core_(core), log_(log) {}

    uint8_t get_event_mask() const override { return kFinishedWork; }

    void handle_completion(const Instruction& instruction) override {
        const auto* call = instruction.get_if<VectorCall>();
        if (call == nullptr || call->program->is_tensor_call()) return;
        const std::span<const RegisterOp> ops = call->program->get_ops();
        // Masks that are computed at run time decide which lanes of a load matter, so the trace is always used.
        CachedHazards& cached = call->program->get_or_compute<CachedHazards>([] { return CachedHazards{}; });
        if (!cached.trace || (cached.depends_on_trace && *cached.trace != instruction.trace)) {
            cached.trace = instruction.trace;
            const std::vector<Access>& accesses = instruction.footprint->accesses;
            const bool overlaps = has_overlap(accesses) || stores_bytes_twice(ops, accesses);
            cached.hazards = overlaps ? find_hazards(ops, &instruction.trace) : std::vector<Hazard>{};
            cached.depends_on_trace = needs_trace(ops) || (overlaps && !find_hazards(ops, nullptr).empty());
        }
        for (const Hazard& hazard : cached.hazards) report_hazard(instruction, hazard);
    }

private:
    struct CachedHazards {
        std::optional<Trace> trace;
        bool depends_on_trace = false;
        std::vector<Hazard> hazards;
    };

    void report_hazard(const Instruction& instruction, const Hazard& hazard) {
        const RegisterOp* const first = instruction.get_if<VectorCall>()->program->get_ops().data();
        const auto make_race_access = [&](const RegisterOp* op) {
            const AccessClass kind = get_access_class(*op);
            return RaceAccess{InstructionInfo::from_instruction(instruction, op->site), core_.get_block(),
                              kind == kVecStore || kind == kScalarStore ? AccessMode::Write : AccessMode::Read,
                              static_cast<uint32_t>(op - first), kind >= kScalarStore};
        };
        // The API reference requires a barrier in both cases, but the vendor's example of correct use omits this one.
        const Ordering ordering = hazard.depends_on_load_order ? Ordering::Tolerated : Ordering::Unordered;
        diagnostics::Finding* const finding =
            report_race(log_, ordering, make_race_access(hazard.earlier), make_race_access(hazard.later), hazard.begin,
                        hazard.end, [&] { return make_ub_region(core_, hazard.later->operand); });
        if (hazard.depends_on_load_order) finding->remarks = {make_message<note::kLoadOrder>()};
    }

    const machine::CoreView& core_;
    FindingLog& log_;
};

}  // namespace

std::unique_ptr<machine::Observer> create_vf_race_checker(FindingLog& log) {
    return create_per_core_observer<VfRaceChecker>(log);
}

}  // namespace davsim::checkers
