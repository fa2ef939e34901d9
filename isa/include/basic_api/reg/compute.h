// Element-wise arithmetic, comparisons and fills on registers.
#pragma once

#include "basic_api/reg/split.h"

namespace AscendC::Reg {

template <typename Algo>
struct AlgoMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    Algo algo = Algo::INTRINSIC;
};
template <typename Algo>
struct PrecisionMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    Algo algo = Algo::INTRINSIC;
};
struct ExpSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    ExpAlgo algo = ExpAlgo::INTRINSIC;
    ExpPrecision precision = ExpPrecision::NORMAL;
};
using LnSpecificMode = AlgoMode<LnAlgo>;
using LogSpecificMode = AlgoMode<LogAlgo>;
using Log2SpecificMode = AlgoMode<Log2Algo>;
using Log10SpecificMode = AlgoMode<Log10Algo>;
using DivSpecificMode = PrecisionMode<DivAlgo>;
using SqrtSpecificMode = PrecisionMode<SqrtAlgo>;

}  // namespace AscendC::Reg

namespace davsim {

constexpr uint8_t get_mode_flags(AscendC::Reg::MaskMergeMode mode) { return get_mode_flags(static_cast<::Mode>(mode)); }

template <typename Mode>
constexpr uint8_t get_mode_flags(const Mode* mode) {
    return get_mode_flags(mode->mrgMode) | get_subnormal_flag(mode->algo);
}

/// `precisionMode` selects FAST_INVERSE, whatever `algo` is.
constexpr uint8_t get_mode_flags(const AscendC::Reg::SqrtSpecificMode* mode) {
    return get_mode_flags(mode->mrgMode) |
           get_subnormal_flag(mode->precisionMode ? AscendC::SqrtAlgo::FAST_INVERSE : mode->algo);
}

/// The algorithms of Div and Sqrt that correct the instruction's result support fewer types than the instruction.
template <auto mode, typename R>
constexpr bool check_algorithm() {
    using namespace AscendC;
    if constexpr (std::is_same_v<decltype(mode), const Reg::DivSpecificMode*>) {
        if constexpr (mode->precisionMode || mode->algo == DivAlgo::PRECISION_0ULP_FTZ_TRUE) {
            DAVSIM_CHECK_REG(Div, R, precise, Element<R>);
        }
        if constexpr (mode->algo == DivAlgo::PRECISION_1ULP_FTZ_FALSE) {
            DAVSIM_CHECK_REG(Div, R, subnormal, Element<R>);
        } else if constexpr (mode->algo == DivAlgo::PRECISION_0ULP_FTZ_FALSE) {
            DAVSIM_CHECK_REG(Div, R, exact, Element<R>);
        }
    } else if constexpr (std::is_same_v<decltype(mode), const Reg::SqrtSpecificMode*>) {
        if constexpr (mode->precisionMode || mode->algo == SqrtAlgo::PRECISION_0ULP_FTZ_FALSE ||
                      mode->algo == SqrtAlgo::FAST_INVERSE) {
            DAVSIM_CHECK_REG(Sqrt, R, precise, Element<R>);
        }
    }
    return true;
}

template <auto mode>
constexpr uint8_t kModeFlags = get_mode_flags(mode);

/// The vendor's library computes Log2 and Log10 of half in float, where no half is subnormal.
template <Opcode code, typename T>
constexpr uint8_t kWideningFlags =
    (code == Opcode::Log2 || code == Opcode::Log10) && std::is_same_v<T, half> ? Operation::kKeepSubnormals : 0;

/// As in the vendor's library, 8-bit and 4-bit formats use the low byte of `scalar` unconverted, and bool uses its
/// value as a byte.
template <typename T, typename Scalar>
uint64_t get_scalar_bits(Scalar scalar) {
    if constexpr (std::is_class_v<T> && sizeof(T) == 1) return get_bits(scalar) & 0xffU;
    else if constexpr (std::is_same_v<T, bool>) return static_cast<uint8_t>(scalar);
    else return get_bits(static_cast<T>(scalar));
}

template <typename R, typename A, typename Scalar>
[[gnu::always_inline]] inline void record_with_scalar(Opcode code, uint8_t flags, R& dst, const A& a, Scalar scalar,
                                                      RegisterId mask) {
    record_lanes(make_operation<Element<R>>(code, 0, flags | Operation::kScalar), dst, a, NoSource{}, mask,
                 get_scalar_bits<Element<R>>(scalar));
}

// Where the SoC has shifts by unsigned distances, the vendor's library uses those, so a negative distance is a large
// one.

constexpr int64_t resolve_shift_distance(int64_t distance) {
    return clamp_shift_distance(static_cast<std::conditional_t<kHasWideIntegers, uint16_t, int16_t>>(distance));
}

template <typename R, typename Distances>
void record_tensor_shift(Opcode code, uint8_t flags, R& dst, const R& src, const Distances& distances,
                         RegisterId mask) {
    const Operation shift = make_operation<Element<R>>(code, 0, flags);
    constexpr bool kIsLong = sizeof(Element<R>) == 8;
    if constexpr (!kIsLong && !kHasWideIntegers) return record_lanes(shift, dst, src, distances, mask);
    Distances adjusted;
    const auto adjust = [&](Operation step, const Distances& source, uint64_t operand) {
        record_lanes(step, adjusted, source, NoSource{}, kFullMask, operand);
    };
    if constexpr (kIsLong) {
        // Only the low word of a 64-bit distance is read.
        constexpr uint8_t kFlags = Operation::kScalar | Operation::kPaired;
        adjust(make_operation<int64_t>(Opcode::ShiftLeft, 0, kFlags), distances, 32);
        adjust(make_operation<int64_t>(Opcode::ShiftRight, 0, kFlags), adjusted, 32);
    }
    if constexpr (kHasWideIntegers)
        adjust(make_distance_clamp(sizeof(Element<R>)), kIsLong ? adjusted : distances, kMaxShiftDistance);
    record_lanes(shift, dst, src, adjusted, mask);
}

template <Opcode code, typename R>
void record_unary(uint8_t flags, R& dst, const R& src, RegisterId mask) {
    const Operation operation = make_operation<Element<R>>(code, 0, flags | kWideningFlags<code, Element<R>>);
    if constexpr (code == Opcode::Abs && std::is_same_v<Element<R>, int64_t>) {
        // The vendor's library negates the selected negative elements, and copies all others.
        R result;
        record_lanes(operation, result, src, NoSource{}, mask);
        record_lanes(make_operation<int64_t>(Opcode::Select, 0, Operation::kPaired), dst, result, src, mask);
    } else {
        record_lanes(operation, dst, src, NoSource{}, mask);
    }
}

/// The vendor's Duplicate drops `mode` and `pos` for complex elements.
template <typename R>
constexpr bool kIgnoresDuplicateModes = kIsOneOf<Element<R>, DAVSIM_COMPLEX>;

}  // namespace davsim

namespace AscendC::Reg {

#define DAVSIM_UNARY(Name, code)                                                                       \
    template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U>                \
    void Name(U& dstReg, const U& srcReg, const MaskReg& mask) {                                       \
        DAVSIM_CHECK_ELEMENT(Name, T, U);                                                              \
        DAVSIM_CHECK_MERGE(Name, U, mode);                                                             \
        static_assert(davsim::check_algorithm<mode, U>());                                             \
        davsim::record_unary<davsim::Opcode::code>(davsim::kModeFlags<mode>, dstReg, srcReg, mask.id); \
    }
#define DAVSIM_BINARY(Name, code)                                                                             \
    template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U>                       \
    void Name(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {                           \
        DAVSIM_CHECK_ELEMENT(Name, T, U);                                                                     \
        DAVSIM_CHECK_MERGE(Name, U, mode);                                                                    \
        static_assert(davsim::check_algorithm<mode, U>());                                                    \
        using namespace davsim;                                                                               \
        record_lanes(make_operation<Element<U>>(Opcode::code, 0, kModeFlags<mode>), dstReg, srcReg0, srcReg1, \
                     get_register_id(mask));                                                                  \
    }
#define DAVSIM_WITH_SCALAR(Name, code) DAVSIM_WITH_OPERAND(Name, code, scalarValue)
#define DAVSIM_WITH_OPERAND(Name, code, operand)                                                                \
    template <typename T = DefaultType, typename U, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S>    \
    void Name(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask) {                                 \
        DAVSIM_CHECK_ELEMENT(Name, T, S);                                                                       \
        DAVSIM_CHECK_MERGE(Name, S, mode);                                                                      \
        DAVSIM_CHECK_REG(Name, S, scalar, U);                                                                   \
        using namespace davsim;                                                                                 \
        record_with_scalar(Opcode::code, get_mode_flags(mode), dstReg, srcReg, operand, get_register_id(mask)); \
    }
#define DAVSIM_SHIFT(Name)                                                                                     \
    template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, \
              typename S, typename V>                                                                          \
    void Name(S& dstReg, const S& srcReg0, const V& srcReg1, const MaskReg& mask) {                            \
        DAVSIM_CHECK_ELEMENT(Name, T, S);                                                                      \
        DAVSIM_CHECK_MERGE(Name, S, mode);                                                                     \
        DAVSIM_CHECK_MATCH(Name, U, V);                                                                        \
        DAVSIM_CHECK_REG(Name, V, distance, davsim::Element<V>);                                               \
        using namespace davsim;                                                                                \
        record_tensor_shift(Opcode::Name, get_mode_flags(mode), dstReg, srcReg0, srcReg1, mask.id);            \
    }
#define DAVSIM_ON_MASKS(Name, intrinsic)                                                            \
    inline void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
        intrinsic(dst, src0, src1, mask);                                                           \
    }

// clang-format off
DAVSIM_UNARY(Abs, Abs)
DAVSIM_UNARY(Neg, Neg)
DAVSIM_UNARY(Not, Not)
DAVSIM_UNARY(Relu, Relu)
DAVSIM_UNARY(Ln, Ln)
DAVSIM_UNARY(Log, Ln)
DAVSIM_UNARY(Log2, Log2)
DAVSIM_UNARY(Log10, Log10)
DAVSIM_UNARY(Sqrt, Sqrt)
DAVSIM_BINARY(Add, Add)
DAVSIM_BINARY(Sub, Sub)
DAVSIM_BINARY(Mul, Mul)
DAVSIM_BINARY(Div, Div)
DAVSIM_BINARY(Max, Max)
DAVSIM_BINARY(Min, Min)
DAVSIM_BINARY(And, And)
DAVSIM_BINARY(Or, Or)
DAVSIM_BINARY(Xor, Xor)
DAVSIM_BINARY(Prelu, Prelu)
DAVSIM_BINARY(AbsSub, AbsSub)
DAVSIM_BINARY(FusedAbsSub, AbsSub)
DAVSIM_BINARY(MulAddDst, MulAddDst)
DAVSIM_BINARY(Mula, MulAddDst)
DAVSIM_BINARY(MulDstAdd, MulDstAdd)
DAVSIM_BINARY(FusedMulDstAdd, MulDstAdd)
DAVSIM_WITH_SCALAR(Adds, Add)
DAVSIM_WITH_SCALAR(Muls, Mul)
DAVSIM_WITH_SCALAR(Maxs, Max)
DAVSIM_WITH_SCALAR(Mins, Min)
DAVSIM_WITH_OPERAND(ShiftLefts, ShiftLeft, resolve_shift_distance(scalarValue))
DAVSIM_WITH_OPERAND(ShiftRights, ShiftRight, resolve_shift_distance(scalarValue))
DAVSIM_WITH_SCALAR(LeakyRelu, Prelu)
DAVSIM_WITH_SCALAR(Axpy, MulAddDst)
DAVSIM_SHIFT(ShiftLeft)
DAVSIM_SHIFT(ShiftRight)
DAVSIM_ON_MASKS(And, pand)
DAVSIM_ON_MASKS(Or, por)
DAVSIM_ON_MASKS(Xor, pxor)
DAVSIM_ON_MASKS(Select, psel)
DAVSIM_ON_MASKS(MaskAnd, pand)
DAVSIM_ON_MASKS(MaskOr, por)
DAVSIM_ON_MASKS(MaskXor, pxor)
DAVSIM_ON_MASKS(MaskSel, psel)
// clang-format on

#undef DAVSIM_UNARY
#undef DAVSIM_BINARY
#undef DAVSIM_WITH_SCALAR
#undef DAVSIM_WITH_OPERAND
#undef DAVSIM_SHIFT
#undef DAVSIM_ON_MASKS

template <typename T = DefaultType, auto mode = MaskMergeMode::ZEROING, typename U>
void Exp(U& dstReg, const U& srcReg, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Exp, T, U);
    DAVSIM_CHECK_MERGE(Exp, U, mode);
    using namespace davsim;
    if constexpr (std::is_pointer_v<decltype(mode)>) check_exp_precision<Element<U>, mode->precision>();
    record_lanes(make_operation<Element<U>>(Opcode::Exp, 0, kModeFlags<mode>), dstReg, srcReg, NoSource{},
                 get_register_id(mask));
}

inline void Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { pnot(dst, src, mask); }
inline void MaskNot(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { Not(dst, src, mask); }

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U>
void Compare(MaskReg& dst, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Compare, T, U);
    using namespace davsim;
    record_lanes(make_operation<Element<U>>(get_compare_opcode(mode)), dst, srcReg0, srcReg1, get_register_id(mask));
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S>
void Compares(MaskReg& dst, const U& srcReg, S scalarValue, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Compares, T, U);
    using namespace davsim;
    record_lanes(make_operation<Element<U>>(get_compare_opcode(mode), 0, Operation::kScalar), dst, srcReg, NoSource{},
                 get_register_id(mask), get_bits(static_cast<Element<U>>(scalarValue)));
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S>
void CompareScalar(MaskReg& dst, const U& srcReg, S scalarValue, const MaskReg& mask) {
    Compares<T, mode>(dst, srcReg, scalarValue, mask);
}

template <typename T = DefaultType, typename U>
void Select(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(Select, T, U);
    using namespace davsim;
    record_lanes(make_operation<Element<U>>(Opcode::Select), dstReg, srcReg0, srcReg1, get_register_id(mask));
}

template <typename T = DefaultType, typename U, typename S>
void Duplicate(S& dstReg, U scalarValue) {
    DAVSIM_CHECK_ELEMENT(Duplicate, T, S);
    davsim::record_with_scalar(davsim::Opcode::Splat, 0, dstReg, davsim::NoSource{}, scalarValue, davsim::kFullMask);
}

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, typename S,
          typename = std::enable_if_t<!std::is_same_v<U, S>>>
void Duplicate(S& dstReg, U scalarValue, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Duplicate, T, S);
    using namespace davsim;
    constexpr uint8_t kFlags = kIgnoresDuplicateModes<S> ? 0 : get_mode_flags(mode);
    record_with_scalar(Opcode::Splat, kFlags, dstReg, NoSource{}, scalarValue, get_register_id(mask));
}

template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename S>
void Duplicate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Duplicate, T, S);
    using namespace davsim;
    if constexpr (kIgnoresDuplicateModes<S>) {
        record_move(Shuffle::First, 0, dstReg, srcReg, mask.id);
    } else if constexpr (pos == HighLowPart::HIGHEST && kLaneBytes<S> == 8) {
        // The vendor's library pads the register to 64 elements with zeros, and broadcasts the last of those.
        Duplicate<T, mode>(dstReg, 0, mask);
    } else {
        record_move(get_broadcast_shuffle(static_cast<Pos>(pos)), get_mode_flags(mode), dstReg, srcReg, mask.id);
    }
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, typename S>
void Arange(S& dstReg, U scalarValue) {
    DAVSIM_CHECK_ELEMENT(Arange, T, S);
    using namespace davsim;
    // The vendor's library ignores `order` for 64-bit elements in one register.
    constexpr bool kIsAscending = order == IndexOrder::INCREASE_ORDER || kLaneBytes<S> == 8;
    constexpr Opcode kCode = get_range_opcode(kIsAscending ? Order::INC_ORDER_VALUE : Order::DEC_ORDER_VALUE);
    if constexpr (kIsSplit<S>) {
        const auto make_half_range = [&](bool upper) {
            return record_to_new_register(
                make_operation<Element<S>>(kCode, 0, Operation::kScalar), kNoRegister, kNoRegister, kFullMask,
                static_cast<Element<S>>(scalarValue) + (upper ? kVectorBytes / sizeof(Element<S>) : 0));
        };
        split_halves(dstReg, {{make_half_range(!kIsAscending), make_half_range(kIsAscending)}});
    } else {
        record_with_scalar(kCode, 0, dstReg, NoSource{}, scalarValue, kFullMask);
    }
}

}  // namespace AscendC::Reg
