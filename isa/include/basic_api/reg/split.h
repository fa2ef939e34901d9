// Instructions on two-register tensors, whose layout intrinsics/reg/pairs.h describes.
#pragma once

#include "basic_api/supported_forms.h"
#include "intrinsics/registers.h"

namespace davsim {

/// A placeholder for an unused source operand.
struct NoSource : Register {};

template <typename R>
constexpr uint32_t kRegistersPerTensor = sizeof(R) / sizeof(Register);
template <typename R>
constexpr bool kIsSplit = kRegistersPerTensor<R> == 2;
/// The number of bytes of an element in each register, which is also the spacing of the mask bits.
template <typename R>
constexpr uint32_t kLaneBytes = sizeof(Element<R>) / kRegistersPerTensor<R>;

template <typename R>
RegisterPair join_halves(const R& source) {
    if constexpr (std::is_same_v<R, NoSource>) {
        return {};
    } else {
        static_assert(kIsSplit<R>, "the operands must all have two registers");
        return join_halves(kLaneBytes<R>, get_register(source), get_register(source, 1));
    }
}

template <typename R>
void split_halves(R& dst, const RegisterPair& joined) {
    split_halves(kLaneBytes<R>, get_register(dst), get_register(dst, 1), joined);
}

/// Records an element-wise instruction on one-register or two-register tensors.
template <typename R, typename A, typename B>
void record_lanes(Operation operation, R& dst, const A& a, const B& b, RegisterId mask, uint64_t operand = 0) {
    if constexpr (!kIsSplit<R> && !kIsSplit<A>) {
        record_operation(operation, dst, get_register_id(a), get_register_id(b), mask, operand);
    } else {
        const RegisterPair first = join_halves(a);
        const RegisterPair second = join_halves(b);
        const RegisterPair masks = join_mask(mask, get_element_size(operation.type));
        RegisterPair result;
        if constexpr (kIsSplit<R>) {
            const bool accumulates = operation.code == Opcode::MulAddDst || operation.code == Opcode::MulDstAdd;
            if (accumulates || (operation.flags & Operation::kMerging) != 0) result = join_halves(dst);
        }
        for (uint32_t i = 0; i < 2; ++i)
            result.registers[i].id =
                davsim_record_instruction(operation, result[i], first[i], second[i], masks[i], operand);
        if constexpr (kIsSplit<R>) split_halves(dst, result);
        else get_register(dst) = record_shuffle(1, Shuffle::Even, result[0], result[1]);
    }
}

/// Moves elements within each register of a tensor.
template <typename R>
void record_move(Shuffle kind, uint8_t flags, R& dst, const R& src, RegisterId mask) {
    for (uint32_t i = 0; i < kRegistersPerTensor<R>; ++i)
        record_lane_move(kLaneBytes<R>, kind, flags, get_register(dst, i), get_register(src, i).id, mask);
}

/// Records a cast between a two-register tensor and a one-register tensor with the same element count.
template <typename S, typename V>
void record_split_cast(Operation cast, S& dst, const V& src, RegisterId mask) {
    constexpr uint32_t kNarrowBytes = kLaneBytes<V>;
    cast.detail = encode_cast_detail(get_dtype<Element<V>>(), 0);
    const RegisterPair masks = join_mask(mask, 2 * kNarrowBytes);
    RegisterPair from;
    if constexpr (kIsSplit<V>) from = join_halves(src);
    else
        from = {{record_shuffle(kNarrowBytes, Shuffle::WidenLow, get_register_id(src)),
                 record_shuffle(kNarrowBytes, Shuffle::WidenHigh, get_register_id(src))}};
    const RegisterPair to = {{record_to_new_register(cast, from[0], kNoRegister, masks[0]),
                              record_to_new_register(cast, from[1], kNoRegister, masks[1])}};
    if constexpr (kIsSplit<S>) split_halves(dst, to);
    else get_register(dst) = record_shuffle(kNarrowBytes, Shuffle::Even, to[0], to[1]);
}

template <typename R>
void record_split_reduction(Opcode code, R& dst, const R& src, RegisterId mask) {
    using T = Element<R>;
    const RegisterPair values = join_halves(src);
    const RegisterPair masks = join_mask(mask, sizeof(T));
    const Operation reduce = make_operation<T>(code, Group::Register);
    const Register low = record_to_new_register(reduce, values[0], kNoRegister, masks[0]);
    Register high = record_to_new_register(reduce, values[1], kNoRegister, masks[1]);
    RegisterPair result;
    if (code == Opcode::ReduceSum) {
        result.registers[0] = record_to_new_register(make_operation<T>(Opcode::Add), low.id, high.id);
    } else {
        // Lane 1 holds an index relative to the start of its half.
        const Register shifted =
            record_to_new_register(make_operation<T>(Opcode::Add, 0, Operation::kScalar | Operation::kPaired), high.id,
                                   kNoRegister, get_prefix_mask(sizeof(T), 2), kVectorBytes / sizeof(T));
        high = record_to_new_register(make_operation<T>(Opcode::Select, 0, Operation::kPaired), high.id, shifted.id,
                                      get_prefix_mask(sizeof(T), 1));
        const Register high_is_better = record_to_new_register(
            make_operation<T>(code == Opcode::ReduceMax ? Opcode::Greater : Opcode::Less), high.id, low.id);
        result.registers[0] = record_to_new_register(make_operation<T>(Opcode::Select), high.id, low.id,
                                                     record_shuffle(sizeof(T), Shuffle::First, high_is_better.id).id);
    }
    result.registers[1] = record_to_new_register(
        make_operation<T>(Opcode::Splat, 0, Operation::kScalar | Operation::kPaired), kNoRegister);
    split_halves(dst, result);
}

}  // namespace davsim
