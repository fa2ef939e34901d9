// Value types with operators for vector registers, so that the vector function of a library call can be written as a
// formula.
#pragma once

#include "basic_api/tensor/call.h"
#include "davsim/rules.h"

namespace davsim::library {

using AscendC::LocalTensor;
using Mask = AscendC::Reg::MaskReg;

template <uint32_t byte_count>
using Unsigned = std::conditional_t<
    byte_count == 1, uint8_t,
    std::conditional_t<byte_count == 2, uint16_t, std::conditional_t<byte_count == 4, uint32_t, uint64_t>>>;
template <typename T>
constexpr bool kIsFloat = AscendC::Std::is_floating_point_v<T>;

template <typename T>
struct Lanes : VectorRegister<T> {
    static constexpr uint32_t kCount = kVectorBytes / sizeof(T);

    /// The contents are undefined.
    Lanes() = default;
    template <typename Number, typename = std::enable_if_t<!std::is_class_v<Number> || std::is_same_v<Number, T>>>
    Lanes(Number value) {
        record_operation(make_move_operation(Opcode::Splat, sizeof(T), 0, Operation::kScalar), *this, kNoRegister,
                         kNoRegister, kFullMask, get_bits(static_cast<T>(value)));
    }

    /// Reinterprets the bits as lanes of type `U`.
    template <typename U>
    const Lanes<U>& as() const {
        return reinterpret_cast<const Lanes<U>&>(*this);
    }
};

using Floats = Lanes<float>;
using Ints = Lanes<int32_t>;
using UInts = Lanes<uint32_t>;

/// Records one instruction. `b` is a register or a scalar. By default integers wrap, and subnormals follow `--cce-ftz`.
template <typename Result, typename T, typename B>
Result apply_opcode(Opcode code, const Lanes<T>& a, const B& b, uint8_t flags = kIsFloat<T> ? 0 : Operation::kWraps) {
    Result result;
    if constexpr (std::is_class_v<B>) {
        record_operation(make_operation<T>(code, 0, flags), result, get_register_id(a), get_register_id(b), kFullMask);
    } else {
        record_operation(make_operation<T>(code, 0, flags | Operation::kScalar), result, get_register_id(a),
                         kNoRegister, kFullMask, get_bits(static_cast<T>(b)));
    }
    return result;
}

#define DAVSIM_BINARY(name, code, Result)                \
    template <typename T, typename B>                    \
    Result name(const Lanes<T>& a, const B& b) {         \
        return apply_opcode<Result>(Opcode::code, a, b); \
    }
#define DAVSIM_UNARY(name, code)                                    \
    template <typename T>                                           \
    Lanes<T> name(const Lanes<T>& a) {                              \
        return apply_opcode<Lanes<T>>(Opcode::code, a, Lanes<T>()); \
    }
#define DAVSIM_ON_MASKS(name, code)                                                                             \
    inline Mask name(const Mask& a, const Mask& b) {                                                            \
        Mask result;                                                                                            \
        record_operation(make_operation<uint8_t>(Opcode::code), result, get_register_id(a), get_register_id(b), \
                         kFullMask);                                                                            \
        return result;                                                                                          \
    }
// clang-format off
DAVSIM_BINARY(operator+, Add, Lanes<T>)
DAVSIM_BINARY(operator-, Sub, Lanes<T>)
DAVSIM_BINARY(operator*, Mul, Lanes<T>)
DAVSIM_BINARY(operator/, Div, Lanes<T>)
DAVSIM_BINARY(operator&, And, Lanes<T>)
DAVSIM_BINARY(operator|, Or, Lanes<T>)
DAVSIM_BINARY(operator^, Xor, Lanes<T>)
DAVSIM_BINARY(operator<<, ShiftLeft, Lanes<T>)
DAVSIM_BINARY(operator>>, ShiftRight, Lanes<T>)
DAVSIM_BINARY(min, Min, Lanes<T>)
DAVSIM_BINARY(max, Max, Lanes<T>)
DAVSIM_BINARY(operator==, Equal, Mask)
DAVSIM_BINARY(operator!=, NotEqual, Mask)
DAVSIM_BINARY(operator<, Less, Mask)
DAVSIM_BINARY(operator<=, LessEqual, Mask)
DAVSIM_BINARY(operator>, Greater, Mask)
DAVSIM_BINARY(operator>=, GreaterEqual, Mask)
DAVSIM_UNARY(operator-, Neg)
DAVSIM_UNARY(operator~, Not)
DAVSIM_UNARY(abs, Abs)
DAVSIM_UNARY(exp, Exp)
DAVSIM_UNARY(ln, Ln)
DAVSIM_UNARY(sqrt, Sqrt)
DAVSIM_UNARY(reciprocal, Reciprocal)
DAVSIM_ON_MASKS(operator&, And)
DAVSIM_ON_MASKS(operator|, Or)
DAVSIM_ON_MASKS(operator^, Xor)
// clang-format on
#undef DAVSIM_BINARY
#undef DAVSIM_UNARY
#undef DAVSIM_ON_MASKS

template <typename T>
Mask make_prefix_lane_mask(uint32_t count) {
    return {{Register(get_prefix_mask(sizeof(T), count))}};
}

template <typename T = float>
Lanes<T> select(const Mask& mask, const NonDeduced<Lanes<T>>& if_true, const NonDeduced<Lanes<T>>& if_false) {
    Lanes<T> result;
    record_operation(make_move_operation(Opcode::Select, sizeof(T)), result, get_register_id(if_true),
                     get_register_id(if_false), get_register_id(mask));
    return result;
}

/// a * b + c, rounded once.
template <typename T>
Lanes<T> fma(const Lanes<T>& a, const NonDeduced<Lanes<T>>& b, NonDeduced<Lanes<T>> c) {
    record_operation(make_operation<T>(Opcode::MulAddDst), c, get_register_id(a), get_register_id(b), kFullMask);
    return c;
}

/// The narrower element occupies the low bytes of the wider lane.
template <typename To, typename From>
Lanes<To> convert_lanes(Lanes<From> value, Rounding mode = Rounding::NearestEven) {
    if constexpr (std::is_same_v<To, From>) {
        return value;
    } else {
        Lanes<To> result;
        record_operation(
            make_operation<To>(Opcode::Cast, mode, Operation::kSaturate, encode_cast_detail(get_dtype<From>(), 0)),
            result, get_register_id(value), kNoRegister, kFullMask);
        return result;
    }
}

template <typename T>
Lanes<T> round(const Lanes<T>& value, Rounding mode = Rounding::NearestEven) {
    Lanes<T> result;
    record_operation(make_operation<T>(Opcode::Truncate, mode, 0, encode_cast_detail(get_dtype<T>(), 0)), result,
                     get_register_id(value), kNoRegister, kFullMask);
    return result;
}

template <typename T>
Lanes<T> shuffle_lanes(Shuffle kind, const Lanes<T>& a, const Lanes<T>& b = {}, uint32_t width = sizeof(T)) {
    Lanes<T> result;
    record_operation(make_move_operation(Opcode::Move, width, kind), result, get_register_id(a), get_register_id(b),
                     kFullMask);
    return result;
}

template <typename T>
Lanes<T> make_lane_indices(T first = 0) {
    return apply_opcode<Lanes<T>>(Opcode::Arange, Lanes<T>(), first);
}

/// Reduces the first `count` lanes of `value` into lane 0.
template <typename T>
Lanes<T> reduce_lanes(Opcode code, const Lanes<T>& value, uint32_t count = Lanes<T>::kCount) {
    Lanes<T> result;
    record_operation(make_operation<T>(code, Group::Register), result, get_register_id(value), kNoRegister,
                     get_prefix_mask(sizeof(T), count));
    return result;
}

/// Returns kUnaligned unless element `offset` starts a block. Only the start of a tensor must be aligned, not its rows.
template <typename T>
uint8_t get_alignment_flag(uint32_t offset) {
    return offset * sizeof(T) % kBlockBytes == 0 ? 0 : Operation::kUnaligned;
}

/// Loads elements from `offset`, each into the low bytes of a lane of `width` bytes.
template <uint32_t width = 0, typename T>
Lanes<T> load_lanes(const LocalTensor<T>& src, uint32_t offset) {
    constexpr uint32_t kRatio = width / sizeof(T);
    constexpr Shuffle kUnpack = kRatio <= 1 ? Shuffle::Copy : kRatio == 2 ? Shuffle::WidenLow : Shuffle::Widen4;
    Lanes<T> result;
    record_operation(make_move_operation(Opcode::Load, sizeof(T), kUnpack, get_alignment_flag<T>(offset)), result,
                     kNoRegister, kNoRegister, kFullMask, src.GetPhyAddr(offset));
    if constexpr (kRatio == 8) return shuffle_lanes(Shuffle::WidenLow, result, {}, 4);
    return result;
}

/// Loads the element at `offset` into every lane.
template <typename T>
Lanes<T> load_broadcast_element(const LocalTensor<T>& src, uint32_t offset) {
    Lanes<T> result;
    record_operation(make_move_operation(Opcode::Load, sizeof(T), Shuffle::First), result, kNoRegister, kNoRegister,
                     kFullMask, src.GetPhyAddr(offset));
    return result;
}

/// The inverse of `load_lanes`, for the first `count` lanes.
template <uint32_t width = 0, typename T>
void store_lanes(const LocalTensor<T>& dst, uint32_t offset, const NonDeduced<Lanes<T>>& value, uint32_t count) {
    if constexpr (width == 8 * sizeof(T)) {
        store_lanes<4>(dst, offset, shuffle_lanes(Shuffle::NarrowLow, value, {}, 8), AscendC::Std::min(count, 32U));
    } else {
        constexpr uint32_t kWidth = AscendC::Std::max(width, sizeof(T));
        constexpr uint32_t kRatio = kWidth / sizeof(T);
        constexpr Shuffle kPack = kRatio == 1 ? Shuffle::Copy : kRatio == 2 ? Shuffle::NarrowLow : Shuffle::Narrow4;
        // Only an aligned store can pack.
        if (kRatio > 1 && get_alignment_flag<T>(offset) != 0)
            return store_lanes(dst, offset, shuffle_lanes(kPack, value, {}, kWidth), count);
        davsim_record_effect(make_move_operation(Opcode::Store, kWidth, kPack, get_alignment_flag<T>(offset)),
                             get_register_id(value), kNoRegister, get_prefix_mask(kWidth, count),
                             dst.GetPhyAddr(offset));
    }
}

template <typename T>
constexpr uint32_t kGatherWidth = sizeof(T) < 4 ? 4 : sizeof(T);

/// src[offset + indices[i]] for the first `count` lanes, which are at least 32 bits wide.
template <typename T>
Lanes<T> gather_lanes(const LocalTensor<T>& src, uint32_t offset, const UInts& indices, uint32_t count) {
    Lanes<T> result;
    record_operation(make_move_operation(Opcode::Gather, kGatherWidth<T>, 4, Operation::kUnaligned, sizeof(T) * 0x101),
                     result, kNoRegister, get_register_id(indices), get_prefix_mask(kGatherWidth<T>, count),
                     src.GetPhyAddr(offset));
    return result;
}

/// The inverse of `gather_lanes`.
template <typename T>
void scatter_lanes(const LocalTensor<T>& dst, uint32_t offset, const UInts& indices, const Lanes<T>& value,
                   uint32_t count) {
    davsim_record_effect(
        make_move_operation(Opcode::Scatter, kGatherWidth<T>, 4, Operation::kUnaligned, sizeof(T) * 0x101),
        get_register_id(value), get_register_id(indices), get_prefix_mask(kGatherWidth<T>, count),
        dst.GetPhyAddr(offset));
}

template <typename T>
Floats load_floats(const LocalTensor<T>& src, uint32_t offset) {
    return convert_lanes<float>(load_lanes<4>(src, offset));
}

template <typename T>
void store_floats(const LocalTensor<T>& dst, uint32_t offset, Floats value, uint32_t count) {
    store_lanes<4>(dst, offset, convert_lanes<T>(std::move(value)), count);
}

/// Orders all earlier UB accesses of this vector function before all later ones.
inline void record_memory_barrier() {
    using AscendC::Reg::MemType;
    AscendC::Reg::LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
}

/// Calls `body(offset, get_lane_count)` for each register-sized chunk of `count` elements.
template <typename T, typename Body>
void for_each_register(uint32_t count, Body body) {
    // Bounds the loop. The clamped `count` still exceeds UB, so the overrun is reported.
    count = AscendC::Std::min(count, 2 * davsim_get_registers()->ub_bytes);
    for (uint32_t offset = 0; offset < count; offset += Lanes<T>::kCount)
        body(offset, AscendC::Std::min(count - offset, Lanes<T>::kCount));
}

/// Writes undefined bytes to `scratch`, where the vendor's code stores intermediate values, so that an overlap with
/// live data is detected.
inline void poison_scratch(const LocalTensor<uint8_t>& scratch, uint32_t byte_count) {
    const VectorScope scope(true);
    for_each_register<uint8_t>(
        AscendC::Std::min(byte_count, scratch.GetLength()),
        [&](uint32_t offset, uint32_t lane_count) { store_lanes(scratch, offset, {}, lane_count); });
}

/// Returns `source`, a tensor or a scalar, as lanes of type `ComputeT`.
template <typename ComputeT, typename T, typename Source>
Lanes<ComputeT> load_source(const Source& source, uint32_t offset) {
    if constexpr (kIsTensor<Source>) return convert_lanes<ComputeT>(load_lanes<sizeof(ComputeT)>(source, offset));
    else return static_cast<ComputeT>(static_cast<T>(source));
}

/// Computes dst = formula(sources...) element-wise in type `ComputeT`.
template <typename ComputeT, typename T, typename Formula, typename... Sources>
void map_elements(const LocalTensor<T>& dst, uint32_t count, Formula formula, const Sources&... sources) {
    const VectorScope scope(true);
    for_each_register<ComputeT>(count, [&](uint32_t offset, uint32_t lane_count) {
        store_lanes<sizeof(ComputeT)>(
            dst, offset, convert_lanes<T>(formula(load_source<ComputeT, T>(sources, offset)...)), lane_count);
    });
}

}  // namespace davsim::library
