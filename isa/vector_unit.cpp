#include "isa/vector_unit.h"

#include <algorithm>
#include <numeric>

#include "isa/dtype.h"
#include "isa/lanes/float_formats.h"
#include "isa/modes.h"

namespace davsim {
namespace {

/// The value that a masked-off lane contributes to a reduction.
uint64_t get_reduction_identity(Opcode code, DType type) {
    if (code == Opcode::ReduceSum) return 0;
    const bool is_max = code == Opcode::ReduceMax;
    const uint64_t sign = 1ULL << (8 * get_element_size(type) - 1);
    if (is_integer(type)) return (is_max ? 0 : ~0ULL) ^ (is_signed_integer(type) ? sign : 0);
    return number::get_float_format(type).infinity | (is_max ? sign : 0);
}

/// Common sizes use a copy of constant length, which compiles to a single move.
void copy_segment(uint8_t* to, const uint8_t* from, uint32_t byte_count) {
    if (byte_count == 4) std::memcpy(to, from, 4);
    else if (byte_count == 2) std::memcpy(to, from, 2);
    else if (byte_count == kBlockBytes) std::memcpy(to, from, kBlockBytes);
    else std::memcpy(to, from, byte_count);
}

uint64_t load_element(const uint8_t* address, uint32_t byte_count) {
    const auto load = [&](auto bits) -> uint64_t {
        std::memcpy(&bits, address, sizeof bits);
        return bits;
    };
    if (byte_count <= 2) return byte_count == 1 ? *address : load(uint16_t{});
    return byte_count == 4 ? load(uint32_t{}) : load(uint64_t{});
}

}  // namespace

VectorUnit::VectorUnit(UnifiedBuffer ub, const LaneTable& functions)
    : ub_(ub),
      lanes_(functions),
      registers_(std::make_unique_for_overwrite<Vector[]>(VectorPlan::kRegisterFileEnd - kFirstWritable)),
      regions_{ub.data, get_register_data(kFirstWritable), const_cast<uint8_t*>(masks_.bytes[0])} {
    for (uint32_t i = 0; i < kVectorBytes; ++i)
        get_register_data(VectorPlan::kPoisonRegister)[i] = static_cast<uint8_t>(0xa5 + 59 * i);
    reset();
}

void VectorUnit::reset() {
    for (RegisterId id = kFirstWritable; id < kFirstAllocated; ++id)
        write_register(id, get_register_data(VectorPlan::kPoisonRegister));
    scattered_elements_.clear();
    pending_conflicts_.clear();
}

void VectorUnit::finish_call() {
    verify_scattered_elements(nullptr);
    finished_conflicts_.swap(pending_conflicts_);
    pending_conflicts_.clear();
}

void VectorUnit::execute_ops(std::span<const RegisterOp> ops, Arguments arguments, Trace& trace) {
    using enum VectorPlan::Field;
    for (const RegisterOp& op : ops) {
        const VectorPlan::Fields addresses = VectorPlan::get_operand_addresses(op);
        trace.resize(trace.size() + op.get_trace_word_count());
        interpret_op(
            op,
            {get_host_address(addresses[kDst]), get_host_address(addresses[kA]), get_host_address(addresses[kB]),
             get_host_address(addresses[kOld]), get_host_address(addresses[kMask])},
            arguments, trace.data() + trace.size() - op.get_trace_word_count());
    }
}

[[gnu::always_inline]] inline void VectorUnit::execute_iterations(const VectorPlan::Step& step, uint32_t batch,
                                                                  uint32_t iteration_count,
                                                                  std::span<const RegisterOp> ops,
                                                                  const Arguments& arguments, uint64_t* trace) {
    using enum VectorPlan::Field;
    const auto get_batch_start = [&](VectorPlan::Field field) {
        return step.first[field] + batch * step.batch_stride[field];
    };
    const auto get_stride = [&](VectorPlan::Field field) { return static_cast<int32_t>(step.iteration_stride[field]); };
    const auto get_index = [&](VectorPlan::Field field, uint32_t iteration) {
        return get_batch_start(field) + iteration * get_stride(field);
    };
    const auto get_operand = [&](VectorPlan::Field field, uint32_t iteration) {
        return get_host_address(get_index(field, iteration));
    };
    const VectorPlan::Action& action = step.action;
    if (action.shuffle != nullptr) {
        uint8_t* dst = get_operand(kDst, 0);
        const uint8_t* a = get_operand(kA, 0);
        const uint8_t* b = get_operand(kB, 0);
        for (; iteration_count > 0;
             --iteration_count, dst += get_stride(kDst), a += get_stride(kA), b += get_stride(kB))
            action.shuffle(dst, a, b);
        return;
    }
    // Consecutive iterations share one call of the lane function, unless they are interpreted or their scalars differ.
    for (uint32_t iteration = 0, end = 0; iteration < iteration_count; iteration = end) {
        const Operands operands{get_operand(kDst, iteration), get_operand(kA, iteration), get_operand(kB, iteration),
                                get_operand(kOld, iteration), nullptr};
        end = iteration_count;
        if (action.lane_function == nullptr) {
            interpret_op(ops[get_index(kOp, iteration)],
                         {operands.dst, operands.a, operands.b, operands.old, get_operand(kMask, iteration)}, arguments,
                         trace + get_index(kTrace, iteration));
            end = iteration + 1;
            continue;
        }
        if (action.splat_width != 0) {
            const uint64_t bits = arguments.scalars[get_index(kScalar, iteration)];
            for (end = iteration + 1; end < iteration_count && arguments.scalars[get_index(kScalar, end)] == bits;)
                ++end;
            broadcast_scalar(get_batch_start(kB), bits, action.splat_width);
        }
        if (action.logs_mask) {
            for (uint32_t i = iteration; i < end; ++i) log_mask(get_operand(kMask, i), trace + get_index(kTrace, i));
        }
        action.lane_function(operands.dst, operands.a, operands.b, operands.old,
                             {end - iteration, get_stride(kDst), get_stride(kA), get_stride(kB), get_stride(kOld)});
    }
}

void VectorUnit::broadcast_scalar(VectorAddress splat, uint64_t bits, uint32_t width) {
    auto& cached = splats_[(splat - VectorPlan::get_register_address(VectorPlan::kFirstSplat)) / kVectorBytes];
    if (cached.first == bits && cached.second == width) return;
    cached = {bits, width};
    lanes_.fill_register(get_host_address(splat), width, bits);
}

void VectorUnit::execute_ops(std::span<const RegisterOp> ops, const VectorPlan& plan, Arguments arguments, Trace& trace,
                             Prefetcher& prefetcher) {
    // Host memory delivers about this many cache lines during one step.
    constexpr uint32_t kLinesPerStep = 2;
    trace.resize(plan.trace_word_count);
    for (const VectorPlan::Loop& loop : plan.loops) {
        for (uint32_t batch = 0, completed_count = 0; completed_count < loop.iteration_count;
             ++batch, completed_count += loop.batch_size) {
            const uint32_t iteration_count = std::min(loop.batch_size, loop.iteration_count - completed_count);
            for (const VectorPlan::Step& step : loop.body) {
                prefetcher.prefetch_lines(kLinesPerStep * iteration_count);
                execute_iterations(step, batch, iteration_count, ops, arguments, trace.data());
            }
        }
    }
}

void VectorUnit::interpret_op(const RegisterOp& op, const Operands& operands, const Arguments& arguments,
                              uint64_t* trace) {
    if (op.mask >= kFirstWritable) log_mask(operands.mask, trace);
    constexpr size_t kIndexWordCount = kVectorBytes / sizeof *trace;
    if (op.has_indices()) std::memcpy(trace + op.get_trace_word_count() - kIndexWordCount, operands.b, kVectorBytes);
    switch (op.get_dataflow_kind()) {
        case DataflowKind::Lanewise:
        case DataflowKind::Accumulate:
        case DataflowKind::Compare: return execute_lanewise(op, operands, arguments);
        case DataflowKind::Select:
            return lanes_.get_select_function(op.get_width())(operands.dst, operands.a, operands.b, operands.mask);
        case DataflowKind::Cast: return execute_cast(op, operands, arguments.control);
        case DataflowKind::Shuffle:
            return execute_masked_op(op, operands, op.get_width(), 0, [&](uint8_t* result) {
                lanes_.get_shuffle_function(op.get_shuffle(), op.get_width())(result, operands.a, operands.b);
            });
        case DataflowKind::Reduce: return execute_reduce(op, operands, arguments.control);
        case DataflowKind::Count: return execute_count(op, operands);
        case DataflowKind::Permute: return execute_permute(op, operands);
        case DataflowKind::MaskOfScalars:
            return convert_bits_to_mask(op, operands.dst,
                                        reinterpret_cast<const uint8_t*>(&arguments.scalars[op.operand]));
        case DataflowKind::MaskOfBits: return convert_bits_to_mask(op, operands.dst, operands.a + op.detail);
        case DataflowKind::BitsOfMask: return convert_mask_to_bits(op, operands);
        case DataflowKind::Load:
            return lanes_.get_shuffle_function(op.get_shuffle(), op.get_width())(
                operands.dst, ub_.get_host_address(op.operand), ub_.get_host_address(op.operand) + kVectorBytes);
        case DataflowKind::Store: return execute_store(op, operands);
        case DataflowKind::Gather: return execute_gather(op, operands);
        case DataflowKind::Scatter: return execute_scatter(op, operands);
        // Barriers are no-ops in program order, and the kernel's own code has already performed the scalar access.
        case DataflowKind::ScalarAccess:
        case DataflowKind::Barrier: return;
    }
}

template <typename Compute>
void VectorUnit::execute_masked_op(const RegisterOp& op, const Operands& operands, uint32_t width, uint32_t mask_offset,
                                   Compute compute) {
    if (masks_.is_full(op.mask, mask_offset == 0 ? width : get_element_size(op.get_cast_source_type())))
        return compute(operands.dst);
    Vector result;
    compute(result.bytes);
    lanes_.get_select_function(width)(operands.dst, result.bytes,
                                      op.has_flag(Operation::kMerging) ? operands.old : zero_.bytes,
                                      operands.mask + mask_offset);
}

void VectorUnit::execute_lanewise(const RegisterOp& op, const Operands& operands, const Arguments& arguments) {
    const LaneFunction function =
        lanes_.get_function(op.code, op.type, uses_alternate_lane_function(op, arguments.control));
    Vector scalar;
    if (op.has_flag(Operation::kScalar))
        lanes_.fill_register(scalar.bytes, op.get_width(), arguments.scalars[op.operand]);
    execute_masked_op(op, operands, op.get_width(), 0, [&](uint8_t* result) {
        function(result, operands.a, op.has_flag(Operation::kScalar) ? scalar.bytes : operands.b, operands.old);
        clamp_halves(op, arguments.control, result);
    });
}

void VectorUnit::clamp_halves(const RegisterOp& op, uint64_t control, uint8_t* result) const {
    if (should_clamp_half(op, control))
        lanes_.convert_elements(result, result, kVectorBytes / 2, {.from = op.type, .to = op.type, .saturate = true});
}

void VectorUnit::execute_cast(const RegisterOp& op, const Operands& operands, uint64_t control) {
    const Conversion conversion = make_conversion(op, control);
    const uint32_t from = get_element_size(op.get_cast_source_type());
    const uint32_t to = op.get_width();
    const uint32_t count = kVectorBytes / std::max(get_element_size(conversion.from), get_element_size(conversion.to));
    const bool dense = from == to || op.get_cast_layout() == kDenseLayout;
    const uint32_t offset = dense ? 0 : op.get_cast_layout() * std::min(from, to);
    execute_masked_op(op, operands, std::max(from, to), from < to ? offset : 0, [&](uint8_t* result) {
        Vector elements[2];
        if (dense) {
            if (from > to) copy_vector(elements[0].bytes, zero_);
            lanes_.convert_elements(elements[0].bytes, operands.a, count, conversion);
            copy_vector(result, elements[0]);
        } else if (from < to) {
            lanes_.get_shuffle_function(to == 2 * from ? Shuffle::NarrowLow : Shuffle::Narrow4, to)(
                elements[0].bytes, operands.a + offset, nullptr);
            lanes_.convert_elements(result, elements[0].bytes, count, conversion);
        } else {
            lanes_.convert_elements(elements[0].bytes, operands.a, count, conversion);
            lanes_.get_shuffle_function(from == 2 * to ? Shuffle::WidenLow : Shuffle::Widen4, to)(
                offset == 0 ? result : elements[1].bytes, elements[0].bytes, nullptr);
            if (offset == 0) return;
            std::memset(result, 0, offset);
            std::memcpy(result + offset, elements[1].bytes, kVectorBytes - offset);
        }
    });
}

void VectorUnit::execute_reduce(const RegisterOp& op, const Operands& operands, uint64_t control) {
    const uint32_t width = op.get_width();
    // Without this assumption, GCC warns about the table indices that a `width` of 0 would give.
    [[assume(width != 0)]];
    const auto group = static_cast<Group>(op.variant);
    const uint8_t* values = operands.a;
    Vector selected;
    if (!masks_.is_full(op.mask, width)) {
        lanes_.fill_register(selected.bytes, width, get_reduction_identity(op.code, op.type));
        lanes_.get_select_function(width)(selected.bytes, values, selected.bytes, operands.mask);
        values = selected.bytes;
    }
    Vector result;
    lanes_.get_reduce_function(op.code, op.type)(result.bytes, values, get_group_bytes(group, width));
    if (group == Group::Register && op.code != Opcode::ReduceSum) {
        // max(x, x) canonicalizes NaN, so that the values can be compared bitwise.
        Vector extreme;
        lanes_.get_function(Opcode::Max, op.type)(selected.bytes, values, values, values);
        lanes_.get_shuffle_function(Shuffle::First, width)(extreme.bytes, result.bytes, nullptr);
        lanes_.get_function(Opcode::Equal, get_unsigned_type(width))(selected.bytes, selected.bytes, extreme.bytes,
                                                                     values);
        const uint64_t index =
            (lanes_.pack_mask(selected.bytes) & get_mask_bits(op, operands)).find_next(0) % kVectorBytes / width;
        std::memcpy(result.bytes + width, &index, width);
    }
    clamp_halves(op, control, result.bytes);
    copy_vector(operands.dst, result);
}

void VectorUnit::execute_count(const RegisterOp& op, const Operands& operands) {
    const uint8_t* const values = operands.a;
    Vector result;
    if (op.code == Opcode::CountBefore) {
        uint64_t prefix_count = 0;
        for (uint32_t offset = 0; offset < kVectorBytes; prefix_count += values[offset] & 1U, offset += op.get_width())
            std::memcpy(result.bytes + offset, &prefix_count, op.get_width());
    } else {
        std::array<uint16_t, 256> bins{};
        for (uint32_t offset = 0; offset < kVectorBytes; ++offset) bins[values[offset]] += operands.mask[offset] & 1U;
        if (op.code == Opcode::CountAtMost) std::partial_sum(bins.begin(), bins.end(), bins.begin());
        std::memcpy(result.bytes, &bins[op.detail], kVectorBytes);
    }
    copy_vector(operands.dst, result);
}

void VectorUnit::execute_permute(const RegisterOp& op, const Operands& operands) {
    const int width_log2 = std::countr_zero(op.get_width());
    if (op.code == Opcode::Lookup) lanes_.lookups[width_log2](operands.dst, operands.a, operands.b);
    else lanes_.compressions[width_log2](operands.dst, operands.a, operands.mask);
}

void VectorUnit::convert_bits_to_mask(const RegisterOp& op, uint8_t* dst, const uint8_t* bits) {
    Vector mask;
    for (uint32_t byte = 0; byte < kBlockBytes / op.get_width(); ++byte) {
        // Spreads eight bits over eight bytes, then sets each nonzero byte to 0xff.
        const uint64_t spread_bits = bits[byte] * 0x0101010101010101ULL & 0x8040201008040201ULL;
        const uint64_t filled = ((spread_bits + 0x7f7f7f7f7f7f7f7fULL) >> 7U & 0x0101010101010101ULL) * 0xff;
        std::memcpy(mask.bytes + 8 * byte, &filled, 8);
    }
    for (uint32_t width = 1; width < op.get_width(); width *= 2)
        lanes_.get_shuffle_function(Shuffle::Duplicate, width)(mask.bytes, mask.bytes, nullptr);
    copy_vector(dst, mask);
}

void VectorUnit::convert_mask_to_bits(const RegisterOp& op, const Operands& operands) {
    Vector mask;
    lanes_.get_shuffle_function(Shuffle::Copy, 1)(mask.bytes, operands.a, nullptr);
    for (uint32_t width = op.get_width(); width > 1; width /= 2)
        lanes_.get_shuffle_function(Shuffle::NarrowLow, width)(mask.bytes, mask.bytes, nullptr);
    lanes_.fill_register(operands.dst, 1, 0);
    std::memcpy(operands.dst, lanes_.pack_mask(mask.bytes).words.data(), sizeof(ByteSet));
}

void VectorUnit::execute_store(const RegisterOp& op, const Operands& operands) {
    uint8_t* const target = ub_.get_host_address(op.operand);
    const ShuffleFunction shuffle = lanes_.get_shuffle_function(op.get_shuffle(), op.get_width());
    const uint32_t ratio = get_store_ratio(op.get_shuffle());
    const int leading_bytes = masks_.get_leading_bytes(op.mask, op.get_width());
    if (leading_bytes == kVectorBytes && ratio == 1) return shuffle(target, operands.a, operands.b);

    Vector value;
    shuffle(value.bytes, operands.a, operands.b);
    if (leading_bytes >= 0) {
        std::memcpy(target, value.bytes, leading_bytes / ratio);
        return;
    }
    Vector mask;
    shuffle(mask.bytes, operands.mask, operands.mask);
    lanes_.get_select_function(op.get_width() / ratio)(target, value.bytes, target, mask.bytes);
}

IndexedAddressing VectorUnit::make_gather_addressing(const RegisterOp& op, const Operands& operands) const {
    return {operands.b, op.variant, get_ub_offset(op.operand), op.detail & 0xffU, op.detail >> 8U, ub_.size};
}

void VectorUnit::execute_gather(const RegisterOp& op, const Operands& operands) {
    if (op.code == Opcode::Gather)
        return lanes_.gathers[std::countr_zero(op.get_width())](operands.dst, ub_.data, operands.mask,
                                                                make_gather_addressing(op, operands));
    Vector result = {};
    for_each_segment(op, compute_moved_bytes(op, get_mask_bits(op, operands)), operands.b,
                     [&](uint32_t offset, uint32_t byte_count, uint64_t address) {
                         copy_segment(result.bytes + offset, ub_.get_host_address(address), byte_count);
                     });
    copy_vector(operands.dst, result);
}

void VectorUnit::execute_scatter(const RegisterOp& op, const Operands& operands) {
    const uint8_t* const values = operands.a;
    const ByteSet moved = compute_moved_bytes(op, get_mask_bits(op, operands));
    if (op.code != Opcode::Scatter) {
        return for_each_segment(op, moved, operands.b, [&](uint32_t offset, uint32_t bytes, uint64_t address) {
            copy_segment(ub_.get_host_address(address), values + offset, bytes);
        });
    }
    lanes_.scatters[std::countr_zero(op.get_width())](ub_.data, values, operands.mask,
                                                      make_gather_addressing(op, operands));
    for_each_segment(op, moved, operands.b, [&](uint32_t offset, uint32_t byte_count, uint64_t address) {
        if (ub_.contains(address, byte_count))
            scattered_elements_.push_back({address, load_element(values + offset, byte_count), byte_count});
    });
    if (!op.has_flag(Operation::kUniqueInCall)) verify_scattered_elements(op.site);
}

/// An element that no longer holds its lane's value was overwritten by another lane with the same index.
void VectorUnit::verify_scattered_elements(const SourceLocation* site) {
    const auto overwritten = std::ranges::find_if(scattered_elements_, [&](const ScatteredElement& element) {
        return load_element(ub_.get_host_address(element.address), element.byte_count) != element.bits;
    });
    if (overwritten != scattered_elements_.end()) pending_conflicts_.push_back({site, overwritten->address});
    scattered_elements_.clear();
}

}  // namespace davsim
