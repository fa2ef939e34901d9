#include "isa/vector_plan.h"

#include <bitset>

#include "isa/constant_masks.h"
#include "isa/lanes/shuffle_source.h"
#include "isa/modes.h"

namespace davsim {
namespace {

/// Returns, for each instruction, whether its sources a and b are overwritten before they are read again.
std::vector<std::array<bool, 2>> find_dead_sources(std::span<const RegisterOp> ops) {
    std::vector<std::array<bool, 2>> is_last_use(ops.size());
    std::bitset<kRegisterCount> dead;
    for (size_t i = ops.size(); i-- > 0;) {
        const RegisterOp& op = ops[i];
        dead[op.dst] = !op.reads_destination();
        is_last_use[i] = {dead[op.a], dead[op.b]};
        dead[op.a] = dead[op.b] = dead[op.mask] = false;
    }
    return is_last_use;
}

class Planner {
public:
    using Step = VectorPlan::Step;
    using enum VectorPlan::Field;

    Planner(std::span<const RegisterOp> ops, const LaneTable& lanes, uint32_t ub_bytes, uint64_t control)
        : ops_(ops), lanes_(lanes), ub_bytes_(ub_bytes), control_(control), is_last_use_(find_dead_sources(ops)) {
        for (uint32_t i = 0; i < ops_.size(); ++i) {
            if (is_whole_copy(ops_[i], DataflowKind::Load)) forward_load(ops_[i].dst, get_ub_offset(ops_[i].operand));
            // The plan executes in program order, so a barrier is a no-op.
            else if (ops_[i].get_dataflow_kind() != DataflowKind::Barrier) i += add_step(i);
        }
        materialize_forwarded_loads([](const ForwardedLoad& /*load*/) { return true; });
    }

    std::vector<Step> steps;
    uint32_t trace_word_count = 0;

private:
    /// A register whose load was eliminated. Its value is read directly from UB at `address`.
    struct ForwardedLoad {
        RegisterId id;
        VectorAddress address;
    };
    static constexpr size_t kMaxForwardedLoadCount = 32;

    bool is_in_bounds(const RegisterOp& op) const {
        return uint64_t{get_ub_offset(op.operand)} + 2 * kVectorBytes <= ub_bytes_;
    }
    static bool is_unmasked(const RegisterOp& op) { return get_constant_masks().is_full(op.mask, op.get_width()); }
    bool is_whole_copy(const RegisterOp& op, DataflowKind form) const {
        return op.get_dataflow_kind() == form && op.get_shuffle() == Shuffle::Copy && is_unmasked(op) &&
               is_in_bounds(op) && !op.has_flag(Operation::kUnaligned) && op.operand % kBlockBytes == 0;
    }

    void use_select_function(const RegisterOp& op, Step& step, VectorAddress false_operand) const {
        step.action.lane_function = lanes_.get_select_function(op.get_width());
        step.action.logs_mask = op.get_trace_word_count() > 0;
        step.first[kB] = false_operand;
        step.first[kOld] = step.first[kMask];
    }

    /// Assigns `step` a function that implements all of `op`, if one exists.
    void select_fast_path(const RegisterOp& op, Step& step) {
        if (step.action.may_alias_ub) return;
        if (op.get_dataflow_kind() == DataflowKind::Select) return use_select_function(op, step, step.first[kB]);
        if (op.get_dataflow_kind() == DataflowKind::Store && op.get_shuffle() == Shuffle::Copy && !is_unmasked(op) &&
            !partially_overlaps(step.first[kA], step.first[kDst]) && step.first[kMask] >= kRegisterFile)
            return use_select_function(op, step, step.first[kDst]);
        if (!is_unmasked(op)) return;
        switch (op.get_dataflow_kind()) {
            case DataflowKind::Lanewise:
            case DataflowKind::Accumulate:
            case DataflowKind::Compare:
                if (!should_clamp_half(op, control_))
                    step.action.lane_function =
                        lanes_.find_function(op.code, op.type, uses_alternate_lane_function(op, control_));
                if (step.action.lane_function == nullptr || !op.has_flag(Operation::kScalar)) return;
                step.action.splat_width = op.get_width();
                step.first[kB] = get_splat_address(op);
                step.first[kScalar] = op.operand;
                return;
            case DataflowKind::Cast:
                if (op.get_cast_layout() == kDenseLayout ||
                    get_element_size(op.get_cast_source_type()) == op.get_width())
                    step.action.shuffle = lanes_.find_fast_cast(make_conversion(op, control_));
                return;
            case DataflowKind::Store:
                if (get_store_ratio(op.get_shuffle()) != 1) return;
                [[fallthrough]];
            case DataflowKind::Load:
            case DataflowKind::Shuffle:
                step.action.shuffle = lanes_.get_shuffle_function(op.get_shuffle(), op.get_width());
                return;
            default: return;
        }
    }

    Step make_step(uint32_t index) {
        const RegisterOp& op = ops_[index];
        const bool has_direct_address =
            (op.get_dataflow_kind() == DataflowKind::Load || op.get_dataflow_kind() == DataflowKind::Store) &&
            is_in_bounds(op);
        Step step{{.may_alias_ub = accesses_memory(op.get_dataflow_kind()) && !has_direct_address},
                  VectorPlan::get_operand_addresses(op)};
        if (step.action.may_alias_ub && op.dst == kNoRegister)
            materialize_forwarded_loads([](const ForwardedLoad& /*load*/) { return true; });
        for (VectorAddress& source : std::span(step.first).first(kAddressFieldCount).subspan(kA)) {
            const auto is_source = [&](const ForwardedLoad& load) {
                return VectorPlan::get_register_address(load.id) == source;
            };
            if (const auto found = std::ranges::find_if(forwarded_loads_, is_source); found != forwarded_loads_.end())
                source = found->address;
        }
        if (has_direct_address)
            step.first[op.get_dataflow_kind() == DataflowKind::Load ? kA : kDst] = get_ub_offset(op.operand);
        if (has_direct_address && op.get_dataflow_kind() == DataflowKind::Load && has_two_sources(op.get_shuffle()))
            step.first[kB] = step.first[kA] + kVectorBytes;
        step.first[kOp] = index;
        step.first[kTrace] = std::exchange(trace_word_count, trace_word_count + op.get_trace_word_count());
        select_fast_path(op, step);
        return step;
    }

    /// An instruction in a loop usually has the same scalar in each iteration, so each source location keeps its splat
    /// register.
    VectorAddress get_splat_address(const RegisterOp& op) {
        const std::pair key(op.site, op.code);
        const size_t index = std::ranges::find(splats_, key) - splats_.begin();
        if (index == splats_.size() && index < VectorPlan::kSplatCount) splats_.push_back(key);
        return VectorPlan::get_register_address(VectorPlan::kFirstSplat + index % VectorPlan::kSplatCount);
    }

    /// Returns 1 if the next instruction, a store, is fused into the step, and 0 otherwise.
    uint32_t add_step(uint32_t index) {
        const RegisterOp& op = ops_[index];
        Step step = make_step(index);
        VectorAddress& dst = step.first[kDst];
        const RegisterOp* const next = index + 1 < ops_.size() ? &ops_[index + 1] : nullptr;
        const auto conflicts_with_store = [&](VectorAddress source) {
            return partially_overlaps(source, get_ub_offset(next->operand));
        };
        const bool fuses_store =
            next != nullptr && op.dst != kNoRegister && next->a == op.dst &&
            is_whole_copy(*next, DataflowKind::Store) &&
            std::ranges::none_of(std::span(step.first).first(kAddressFieldCount), conflicts_with_store);
        if (fuses_store) dst = get_ub_offset(next->operand);
        if (is_last_use_[index][0]) drop_forwarded_load(op.a);
        if (is_last_use_[index][1]) drop_forwarded_load(op.b);
        drop_forwarded_load(op.dst);
        if (dst < kRegisterFile)
            materialize_forwarded_loads([&](const ForwardedLoad& load) { return vectors_overlap(load.address, dst); });
        steps.push_back(step);
        if (fuses_store && !is_last_use_[index + 1][0]) forward_load(op.dst, dst);
        return fuses_store ? 1 : 0;
    }

    static bool vectors_overlap(uint64_t a, uint64_t b) { return a < b + kVectorBytes && b < a + kVectorBytes; }

    /// A lane function's destination may overlap a source only if their addresses are equal.
    static bool partially_overlaps(VectorAddress a, VectorAddress b) { return a != b && vectors_overlap(a, b); }

    void drop_forwarded_load(RegisterId id) {
        std::erase_if(forwarded_loads_, [&](const ForwardedLoad& load) { return load.id == id; });
    }

    void forward_load(RegisterId id, VectorAddress address) {
        drop_forwarded_load(id);
        if (forwarded_loads_.size() == kMaxForwardedLoadCount)
            materialize_forwarded_loads([](const ForwardedLoad& /*load*/) { return true; });
        forwarded_loads_.push_back({id, address});
    }

    template <typename Predicate>
    void materialize_forwarded_loads(Predicate is_needed) {
        std::erase_if(forwarded_loads_, [&](const ForwardedLoad& load) {
            if (!is_needed(load)) return false;
            Step& copy =
                steps.emplace_back(VectorPlan::Action{.shuffle = lanes_.get_shuffle_function(Shuffle::Copy, 1)},
                                   VectorPlan::get_operand_addresses({}));
            copy.first[kDst] = VectorPlan::get_register_address(load.id);
            copy.first[kA] = load.address;
            return true;
        });
    }

    std::span<const RegisterOp> ops_;
    const LaneTable& lanes_;
    uint32_t ub_bytes_;
    uint64_t control_;
    std::vector<std::array<bool, 2>> is_last_use_;
    std::vector<ForwardedLoad> forwarded_loads_;
    std::vector<std::pair<const SourceLocation*, Opcode>> splats_;
};

}  // namespace

VectorPlan::Fields VectorPlan::get_operand_addresses(const RegisterOp& op) {
    // An unwritten register holds the poison value as a source, and selects no lanes as a mask.
    const auto get_source_address = [](RegisterId id) {
        return get_register_address(id == kNoRegister ? kPoisonRegister : id);
    };
    return {get_source_address(op.dst),
            op.get_dataflow_kind() == DataflowKind::BitsOfMask ? get_register_address(op.a) : get_source_address(op.a),
            get_source_address(op.b), get_source_address(op.reads_destination() ? op.dst : kNoRegister),
            get_register_address(op.mask)};
}

VectorPlan::VectorPlan(std::span<const RegisterOp> ops, const LaneTable& lanes, uint32_t ub_bytes, uint64_t control)
    : modes(control & kVectorModes) {
    const Planner planner(ops, lanes, ub_bytes, control);
    loops = reroll_loops(planner.steps);
    trace_word_count = planner.trace_word_count;
}

bool VectorPlan::is_valid_for(uint64_t control) const { return (control & kVectorModes) == modes; }

}  // namespace davsim
