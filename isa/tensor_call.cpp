#include "isa/tensor_call.h"

#include <algorithm>
#include <span>

namespace davsim {
namespace {

using Role = TensorOperand::Role;

/// The scalars of a call are its two sources, followed by the mask bits at this index.
constexpr uint64_t kMaskScalarIndex = 2;

class TensorCallExpander {
public:
    explicit TensorCallExpander(const TensorCall& call)
        : call_(call), lane_count_(get_lanes_per_repeat(call)), type_(get_working_type(call)) {}

    std::vector<RegisterOp> emit_program() && {
        if (call_.extent.repeat_count > 0) emit_prologue();
        for (repeat_ = 0; repeat_ < call_.extent.repeat_count; ++repeat_) emit_repeat();
        return std::move(ops_);
    }

private:
    enum Scratch : RegisterId { kA = kFirstScratch, kB, kResult, kSelector, kBits, kMaskOfWidth };

    /// Narrower sources are widened to the type of the first step, unless that step is the cast.
    static DType get_working_type(const TensorCall& call) {
        return call.step_count == 0 || call.steps[0].code == Opcode::Cast ? call.a.type : call.steps[0].type;
    }

    void emit_op(Operation operation, RegisterId dst, RegisterId a = kNoRegister, RegisterId b = kNoRegister,
                 RegisterId mask = kFullMask, uint64_t operand = 0) {
        ops_.push_back({operation, dst, a, b, mask, operand, nullptr});
    }

    void emit_prologue() {
        for (const auto& [source, id] : {std::pair(call_.a, kA), std::pair(call_.b, kB)}) {
            const DType bits = get_unsigned_type(get_element_size(source.type));
            if (source.role == Role::kScalar)
                emit_op({Opcode::Splat, bits, 0, Operation::kScalar}, id, kNoRegister, kNoRegister, kFullMask, id - kA);
            if (source.role == Role::kScalarInUb)
                emit_op({Opcode::Load, bits, static_cast<uint8_t>(Shuffle::First)}, id, kNoRegister, kNoRegister,
                        kFullMask, source.address);
        }
        if (call_.extent.kind != Extent::kBits) return;
        for (uint32_t width = 1; width * lane_count_ <= kVectorBytes; width *= 2) {
            const auto has_width = [&](const TensorOperand& operand) {
                return operand.role == Role::kTensor && get_element_size(operand.type) == width;
            };
            if (std::ranges::any_of(std::array{call_.dst, call_.a, call_.b}, has_width)) {
                emit_op({Opcode::MaskOfScalars, get_unsigned_type(width)}, get_mask(width), kNoRegister, kNoRegister,
                        kFullMask, kMaskScalarIndex);
            }
        }
    }

    RegisterId get_mask(uint32_t width) const {
        if (call_.extent.kind == Extent::kBits) return kMaskOfWidth + std::countr_zero(width);
        const uint64_t lane_offset = call_.extent.kind == Extent::kCount ? uint64_t{repeat_} * lane_count_ : 0;
        return get_prefix_mask(width, std::min<uint64_t>(call_.extent.mask[0] - lane_offset, lane_count_));
    }

    uint64_t get_address(const TensorOperand& operand) const {
        if (operand.role == Role::kSameBits) return operand.address;
        if (operand.role == Role::kBitPerLane) return operand.address + repeat_ * lane_count_ / 8;
        return operand.address + uint64_t{repeat_} * (operand.repeat_stride < 0
                                                          ? lane_count_ * get_element_size(operand.type)
                                                          : operand.repeat_stride * kBlockBytes);
    }

    /// Only the bits of the first repeat must be block-aligned.
    Operation make_bit_access(Opcode code) const {
        return {code, DType::U8, 0, static_cast<uint8_t>(repeat_ == 0 ? 0 : Operation::kUnaligned)};
    }

    void emit_access(Opcode contiguous, Opcode strided, const TensorOperand& operand, RegisterId dst, RegisterId src) {
        const uint32_t width = get_element_size(operand.type);
        const bool is_strided = operand.block_stride != 1;
        emit_op(
            {is_strided ? strided : contiguous, get_unsigned_type(width), 0, 0, is_strided ? operand.block_stride : 0U},
            dst, src, kNoRegister, is_strided || contiguous == Opcode::Store ? get_mask(width) : kFullMask,
            get_address(operand));
    }

    RegisterId emit_load(const TensorOperand& source, RegisterId id) {
        if (source.role == Role::kAbsent) return kNoRegister;
        if (source.role != Role::kTensor) return id;
        emit_access(Opcode::Load, Opcode::LoadBlocks, source, id, kNoRegister);
        if (get_element_size(source.type) < get_element_size(type_))
            emit_op({Opcode::Cast, type_, 0, 0, encode_cast_detail(source.type, kDenseLayout)}, id, id);
        return id;
    }

    RegisterId emit_selector_load() {
        const bool in_ub = call_.selector.role != Role::kCompareMask;
        if (in_ub)
            emit_op(make_bit_access(Opcode::Load), kBits, kNoRegister, kNoRegister, kFullMask,
                    get_address(call_.selector));
        emit_op({Opcode::MaskOfBits, get_unsigned_type(get_element_size(type_)), 0, Operation::kPaired}, kSelector,
                in_ub ? RegisterId{kBits} : kCompareRegister);
        return kSelector;
    }

    void emit_repeat() {
        RegisterId value = emit_load(call_.a, kA);
        RegisterId second = emit_load(call_.b, kB);
        DType type = type_;
        for (Operation step : std::span(call_.steps, call_.step_count)) {
            const DataflowKind form = get_opcode_info(step.code).dataflow_kind;
            RegisterId step_mask = kFullMask;
            if (form == DataflowKind::Accumulate) emit_load(call_.dst, kResult);
            if (form == DataflowKind::Cast) step.detail = encode_cast_detail(type, kDenseLayout);
            if (form == DataflowKind::Select) step_mask = emit_selector_load();
            if (form == DataflowKind::Compare) step_mask = get_mask(get_element_size(type));
            emit_op(step, kResult, value, std::exchange(second, kNoRegister), step_mask);
            value = kResult;
            type = step.type;
        }
        if (call_.dst.role == Role::kTensor)
            return emit_access(Opcode::Store, Opcode::StoreBlocks, call_.dst, kNoRegister, value);

        const bool to_ub = call_.dst.role != Role::kCompareMask;
        emit_op({Opcode::BitsOfMask, get_unsigned_type(get_element_size(type)), 0, Operation::kPaired},
                to_ub ? RegisterId{kBits} : kCompareRegister, value);
        const uint64_t remaining_count =
            call_.extent.kind == Extent::kCount ? call_.extent.mask[0] - uint64_t{repeat_} * lane_count_ : lane_count_;
        if (to_ub)
            emit_op(make_bit_access(Opcode::Store), kNoRegister, kBits, kNoRegister,
                    get_prefix_mask(1, (std::min<uint64_t>(remaining_count, lane_count_) + 7) / 8),
                    get_address(call_.dst));
    }

    const TensorCall& call_;
    uint32_t lane_count_;
    DType type_;
    uint32_t repeat_ = 0;
    std::vector<RegisterOp> ops_;
};

}  // namespace

void pair_four_bit_lanes(TensorCall& call) {
    if (call.step_count != 1 || call.steps[0].code != Opcode::Cast) return;
    const DType from = call.a.type;
    const DType to = call.dst.type;
    if (!is_four_bits(from) && !is_four_bits(to)) return;
    call.a.type = get_cast_lane_type(from, to);
    call.dst.type = call.steps[0].type = get_cast_lane_type(to, from);
    if (call.extent.kind != Extent::kBits) {
        call.extent.mask[0] = (call.extent.mask[0] + 1) / 2;
        return;
    }
    const ByteSet bits{std::to_array(call.extent.mask)};
    ByteSet pairs;
    for (uint32_t lane = 0; lane < kVectorBytes; lane += 2) {
        if (bits.test(lane)) pairs.set(lane / 2);
    }
    std::ranges::copy(pairs.words, call.extent.mask);
}

void resolve_extent(Extent& extent, uint32_t lane_count, const ControlRegisters& state) {
    if (extent.kind == Extent::kMaskState)
        extent = {Extent::kBits, extent.repeat_count, {state.mask[0], state.mask[1]}};
    if ((state.control & ControlRegisters::kCounterMode) != 0) extent.kind = Extent::kCount;
    if (extent.kind == Extent::kCount) {
        // Any count beyond the UB size is out of bounds, so it is clamped to limit the expansion.
        const uint64_t count = std::min<uint64_t>(static_cast<uint32_t>(extent.mask[0]), 2ULL * state.ub_bytes);
        extent = {Extent::kCount, static_cast<uint32_t>((count + lane_count - 1) / lane_count), {count}};
    } else if (extent.kind == Extent::kBits) {
        const ByteSet bits = ByteSet{std::to_array(extent.mask)} & ByteSet::make_prefix(lane_count);
        std::ranges::copy(bits.words, extent.mask);
        // Most bit masks select a prefix of the lanes, for which a constant mask exists.
        if (const uint32_t run_length = (~bits).find_next(0); bits == ByteSet::make_prefix(run_length))
            extent = {Extent::kLanes, extent.repeat_count, {run_length}};
    }
}

void extract_scalars(TensorCall& call, std::vector<uint64_t>& scalars) {
    for (TensorOperand* source : {&call.a, &call.b})
        scalars.push_back(source->role == Role::kScalar ? std::exchange(source->address, 0) : 0);
    if (call.extent.kind != Extent::kBits) return;
    for (uint64_t& word : call.extent.mask) scalars.push_back(std::exchange(word, 0));
}

std::vector<RegisterOp> expand_tensor_call(const TensorCall& call) { return TensorCallExpander(call).emit_program(); }

}  // namespace davsim
