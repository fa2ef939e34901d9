// Validates the extent and the operand layout of tensor calls. A device build performs none of these checks.
#include "isa/tensor_call.h"
#include "sim/checkers/checks.h"

namespace davsim::checkers {
namespace {

/// The UB addresses of the repeats of one operand.
class OperandLayout {
public:
    OperandLayout(const TensorCall& call, const TensorOperand& operand)
        : start(get_ub_offset(operand.address)),
          width(get_element_size(operand.type)),
          lanes_per_repeat_(get_lanes_per_repeat(call)),
          block_stride_(operand.block_stride * kBlockBytes),
          extent_(call.extent) {
        repeat_stride = operand.repeat_stride < 0 ? lanes_per_repeat_ * width : operand.repeat_stride * kBlockBytes;
        const uint32_t last = extent_.repeat_count - 1;
        end = start + uint64_t{last} * repeat_stride + compute_repeat_extent(last);
        if (last > 0) end = std::max(end, start + uint64_t{last - 1} * repeat_stride + compute_repeat_extent(0));
    }

    bool is_same(const OperandLayout& other) const {
        return start == other.start && width == other.width && repeat_stride == other.repeat_stride &&
               block_stride_ == other.block_stride_;
    }
    bool repeats_may_overlap() const { return extent_.repeat_count > 1 && repeat_stride < compute_repeat_extent(0); }

    /// Calls `visit(UB block index, bit mask of the selected bytes)` for each block of `repeat`.
    template <typename Visit>
    void for_each_block(uint32_t repeat, Visit visit) const {
        const ByteSet selected_bytes = compute_selected_bytes(repeat);
        for (uint32_t block = 0; block < kVectorBytes / kBlockBytes; ++block) {
            if (const auto bits = static_cast<uint32_t>(selected_bytes.words[block / 2] >> block % 2 * kBlockBytes);
                bits != 0)
                visit((start + uint64_t{repeat} * repeat_stride + block * block_stride_) / kBlockBytes, bits);
        }
    }

    uint64_t start;
    uint64_t end;
    uint32_t width;
    uint32_t repeat_stride;

private:
    uint32_t get_lane_count(uint32_t repeat) const {
        if (extent_.kind == Extent::kBits) return lanes_per_repeat_;
        return std::min<uint64_t>(extent_.mask[0] - (extent_.kind == Extent::kCount ? repeat * lanes_per_repeat_ : 0),
                                  lanes_per_repeat_);
    }
    uint64_t compute_repeat_extent(uint32_t repeat) const {
        const uint32_t byte_count = get_lane_count(repeat) * width;
        return byte_count == 0 ? 0
                               : (byte_count - 1) / kBlockBytes * block_stride_ + (byte_count - 1) % kBlockBytes + 1;
    }
    ByteSet compute_selected_bytes(uint32_t repeat) const {
        if (extent_.kind != Extent::kBits) return ByteSet::make_prefix(get_lane_count(repeat) * width);
        ByteSet selected_bytes;
        ByteSet{std::to_array(extent_.mask)}.for_each_run(
            [&](uint32_t lane, uint32_t count) { selected_bytes |= ByteSet::make_range(lane * width, count * width); });
        return selected_bytes;
    }

    uint32_t lanes_per_repeat_;
    uint32_t block_stride_;
    const Extent& extent_;
};

/// Returns the first repeat whose `source` reads bytes that an earlier repeat wrote to `dst`, or 0.
uint32_t find_first_dependent_repeat(const OperandLayout& dst, const OperandLayout& source, uint32_t repeat_count) {
    thread_local std::vector<uint32_t> written;
    const uint64_t base = dst.start / kBlockBytes;
    written.assign(dst.end / kBlockBytes + 1 - base, 0);
    for (uint32_t repeat = 0; repeat < repeat_count; ++repeat) {
        bool found = false;
        source.for_each_block(repeat, [&](uint64_t block, uint32_t bits) {
            found = found || (block - base < written.size() && (written[block - base] & bits) != 0);
        });
        if (found) return repeat;
        dst.for_each_block(repeat, [&](uint64_t block, uint32_t bits) {
            if (block - base < written.size()) written[block - base] |= bits;
        });
    }
    return 0;
}

class ParameterChecker : public machine::CoreObserver {
public:
    explicit ParameterChecker(const machine::CoreView& core) : core_(core) {}

    uint8_t get_event_mask() const override { return kTensorCalls; }
    void handle_extent(const Extent& extent, uint32_t lane_count, machine::DiagnosticReporter reporter) override;
    /// Checks whether the repeats of `call` overlap.
    void handle_tensor_call(const TensorCall& call, machine::DiagnosticReporter reporter) override;

private:
    const machine::CoreView& core_;
};

void ParameterChecker::handle_extent(const Extent& extent, uint32_t lane_count, machine::DiagnosticReporter reporter) {
    const ControlRegisters& state = core_.registers;
    if ((state.control & ControlRegisters::kCounterMode) == 0) {
        if (extent.kind == Extent::kLanes && extent.mask[0] > lane_count && extent.repeat_count > 0)
            reporter.report_message(make_message<rule::kBadParameterMask>(
                {{"mask", static_cast<int64_t>(extent.mask[0])}, {"lane_count", lane_count}}));
        return;
    }
    const auto count = static_cast<uint32_t>(extent.kind == Extent::kMaskState ? state.mask[0] : extent.mask[0]);
    if (extent.kind == Extent::kCount) return;
    if (count > state.ub_bytes) {
        reporter.report_message(make_message<rule::kBadParameterCounterMask>({{"mask", count}}));
    } else if (extent.repeat_count > 1 && extent.repeat_count != (count + lane_count - 1) / lane_count) {
        // 0 and 1 are the usual placeholders for the ignored argument.
        reporter.report_message(
            make_message<rule::kBadParameterCounterRepeat>({{"repeat_count", extent.repeat_count}, {"count", count}}));
    }
}

void ParameterChecker::handle_tensor_call(const TensorCall& call, machine::DiagnosticReporter reporter) {
    const uint32_t repeat_count = call.extent.repeat_count;
    if (call.dst.role != TensorOperand::kTensor || repeat_count < 2) return;
    const OperandLayout dst(call, call.dst);
    // The bounds checker reports a destination that extends past UB.
    if (dst.end > core_.get_ub().size) return;
    bool accumulates =
        call.step_count > 0 && get_opcode_info(call.steps[0].code).dataflow_kind == DataflowKind::Accumulate;
    for (const TensorOperand* operand : {&call.b, &call.a}) {
        if (operand->role != TensorOperand::kTensor) continue;
        const OperandLayout source(call, *operand);
        if (source.end <= dst.start || dst.end <= source.start || (source.is_same(dst) && !dst.repeats_may_overlap()))
            continue;
        // The Ascend C API reference allows repeats to accumulate into the second source, and the vendor's kernels also
        // use the first.
        const bool in_place = source.start == dst.start && (dst.repeat_stride == 0 || source.repeat_stride == 0);
        accumulates = accumulates || in_place;
        if (in_place && operand == &call.b) continue;
        if (const uint32_t repeat = find_first_dependent_repeat(dst, source, repeat_count); repeat > 0)
            return reporter.report_message(
                select_message<rule::kBadParameterOperandOverlapFirst, rule::kBadParameterOperandOverlapSecond>(
                    operand == &call.a ? 0 : 1, {{"repeat", repeat}}),
                !in_place);
    }
    // Repeats that write one constant value may overlap.
    if (accumulates || call.a.role != TensorOperand::kTensor || !dst.repeats_may_overlap()) return;
    if (const uint32_t repeat = find_first_dependent_repeat(dst, dst, repeat_count); repeat > 0)
        reporter.report_message(make_message<rule::kBadParameterRepeatOverlap>(
            {{"stride", dst.repeat_stride / kBlockBytes}, {"repeat", repeat}}));
}

}  // namespace

std::unique_ptr<machine::Observer> create_parameter_checker() { return create_per_core_observer<ParameterChecker>(); }

}  // namespace davsim::checkers
