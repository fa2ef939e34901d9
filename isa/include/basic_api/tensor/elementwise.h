// Element-wise tensor calls. Each has an overload with a count and an overload with a mask and repeats.
#pragma once

#include "basic_api/cast_rules.h"
#include "basic_api/tensor/fused.h"

namespace davsim {

/// A cast between equal types rounds to an integral value.
template <typename To, typename From>
Operation make_tensor_cast(AscendC::RoundMode mode) {
    if constexpr (std::is_same_v<To, From>) return make_operation<To>(Opcode::Truncate, get_rounding(mode));
    else
        return make_operation<To>(Opcode::Cast, resolve_cast_rounding<To, From>(get_rounding(mode)),
                                  Operation::kSaturate);
}

/// `flags` is the subnormal flag of the call's algorithm.
template <typename T>
void compute_rsqrt(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, Extent extent,
                   const AscendC::UnaryRepeatParams& p, uint8_t flags) {
    if constexpr (std::is_same_v<T, half>) {
        // The default algorithm selects the square root for a negative element. That differs from its reciprocal only
        // in saturation mode, where the root is 0 instead of NaN.
        if (flags == 0 && (davsim_get_registers()->control & ControlRegisters::kFloatsOverflow) == 0) {
            RepeatLoop<T> repeats(extent);
            AscendC::Reg::RegTensor<T> root, result;
            AscendC::Reg::MaskReg is_negative;
            for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
                const AscendC::Reg::RegTensor<T> value = repeats.load(src, i, p.srcBlkStride, p.srcRepStride);
                AscendC::Reg::Compares<T, AscendC::CMPMODE::LT>(is_negative, value, 0, repeats.get_repeat_mask(i));
                AscendC::Reg::Sqrt(root, value, repeats.get_repeat_mask(i));
                record_operation(make_operation<T>(Opcode::Reciprocal), result, get_register_id(root), kNoRegister,
                                 kFullMask);
                AscendC::Reg::Select(result, root, result, is_negative);
                repeats.store(dst, result, i, p.dstBlkStride, p.dstRepStride);
            }
            return;
        }
    }
    issue_tensor_call({make_operation<T>(Opcode::Sqrt, 0, flags), make_operation<T>(Opcode::Reciprocal, 0, flags)},
                      extent, make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride),
                      make_tensor_operand(src, p.srcBlkStride, p.srcRepStride));
}

/// `vaxpy` lacks bfloat16_t, so for that type the vendor's library rounds the product before it adds.
template <typename T>
void compute_unfused_axpy(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, T scalar,
                          Extent extent, const AscendC::UnaryRepeatParams& p) {
    RepeatLoop<T> repeats(extent);
    AscendC::Reg::RegTensor<T> scale, result;
    AscendC::Reg::Duplicate(scale, scalar);
    for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
        const AscendC::Reg::MaskReg& mask = repeats.get_repeat_mask(i);
        AscendC::Reg::Mul(result, repeats.load(src, i, p.srcBlkStride, p.srcRepStride), scale, mask);
        AscendC::Reg::Add(result, result, repeats.load(dst, i, p.dstBlkStride, p.dstRepStride), mask);
        repeats.store(dst, result, i, p.dstBlkStride, p.dstRepStride);
    }
}

template <typename T, typename Distance>
TensorOperand make_distance_operand(const Distance& distance) {
    if constexpr (kIsTensor<Distance>) return make_tensor_operand(distance);
    else return make_scalar_operand<T>(resolve_shift_distance(distance));
}

/// `distance` is a scalar or a tensor.
template <typename T, typename Distance>
void shift_tensor(Opcode code, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                  const Distance& distance, Extent extent) {
    // These distances are adjusted before the shift, which the steps of a TensorCall cannot express.
    if constexpr (kIsTensor<Distance> && (kHasWideIntegers || sizeof(T) == 8)) {
        RepeatLoop<T> repeats(extent);
        AscendC::Reg::RegTensor<T> result;
        for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
            record_tensor_shift(code, 0, result, repeats.load(src, i, 1, 8),
                                repeats.load(distance.template ReinterpretCast<T>(), i, 1, 8), kFullMask);
            repeats.store(dst, result, i, 1, 8);
        }
    } else {
        issue_tensor_call({make_operation<T>(code)}, extent, make_tensor_operand(dst), make_tensor_operand(src),
                          make_distance_operand<T>(distance));
    }
}

}  // namespace davsim

namespace AscendC {

// The trailing arguments of these macros are the operations of the call, in terms of T and `config`.
#define DAVSIM_UNARY_COUNT(Name, Config, ...)                                                \
    template <typename T, const auto& config = Config>                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {         \
        DAVSIM_CHECK(Tensor, Name, count, T);                                                \
        using namespace davsim;                                                              \
        issue_tensor_call({__VA_ARGS__}, make_count_extent(count), make_tensor_operand(dst), \
                          make_tensor_operand(src));                                         \
    }
#define DAVSIM_UNARY(Name, Config, ...)                                                        \
    DAVSIM_UNARY_COUNT(Name, Config, __VA_ARGS__)                                              \
    template <typename T, bool isSetMask = true, const auto& config = Config>                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, davsim::MaskArgument mask, \
              davsim::RepeatCount repeatTime, const UnaryRepeatParams& p) {                    \
        DAVSIM_CHECK(Tensor, Name, masked, T);                                                 \
        using namespace davsim;                                                                \
        issue_tensor_call({__VA_ARGS__}, mask.resolve_extent<T>(isSetMask, repeatTime),        \
                          make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride),            \
                          make_tensor_operand(src, p.srcBlkStride, p.srcRepStride));           \
    }

#define DAVSIM_BINARY_FORMS(Name, Source, check, ...)                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
              int32_t count) {                                                                             \
        check;                                                                                             \
        using namespace davsim;                                                                            \
        issue_tensor_call({__VA_ARGS__}, make_count_extent(count), make_tensor_operand(dst),               \
                          make_tensor_operand(src0), make_tensor_operand(src1));                           \
    }
#define DAVSIM_BINARY_REPEATS(Name, Source, check, ...)                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
              davsim::MaskArgument mask, davsim::RepeatCount repeatTime, const BinaryRepeatParams& p) {    \
        check;                                                                                             \
        using namespace davsim;                                                                            \
        issue_tensor_call({__VA_ARGS__}, mask.resolve_extent<Wider<T, Source>>(isSetMask, repeatTime),     \
                          make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride),                        \
                          make_tensor_operand(src0, p.src0BlkStride, p.src0RepStride),                     \
                          make_tensor_operand(src1, p.src1BlkStride, p.src1RepStride));                    \
    }
#define DAVSIM_BINARY_COUNT(Name, ...)                                  \
    template <typename T, const DivConfig& config = DEFAULT_DIV_CONFIG> \
    DAVSIM_BINARY_FORMS(Name, T, DAVSIM_CHECK(Tensor, Name, count, T), __VA_ARGS__)
#define DAVSIM_BINARY(Name, ...)                                                               \
    DAVSIM_BINARY_COUNT(Name, __VA_ARGS__)                                                     \
    template <typename T, bool isSetMask = true, const DivConfig& config = DEFAULT_DIV_CONFIG> \
    DAVSIM_BINARY_REPEATS(Name, T, DAVSIM_CHECK(Tensor, Name, masked, T), __VA_ARGS__)
#define DAVSIM_MIXED_COUNT(Name, ...) \
    template <typename T, typename U> \
    DAVSIM_BINARY_FORMS(Name, U, DAVSIM_CHECK_PAIR(Tensor, Name, count_pair, T, U), __VA_ARGS__)
#define DAVSIM_BINARY_MIXED(Name, ...)                       \
    DAVSIM_MIXED_COUNT(Name, __VA_ARGS__)                    \
    template <typename T, typename U, bool isSetMask = true> \
    DAVSIM_BINARY_REPEATS(Name, U, DAVSIM_CHECK_PAIR(Tensor, Name, masked_pair, T, U), __VA_ARGS__)

// The scalar may be either operand, and may be the first element of a tensor.
#define DAVSIM_WITH_SCALAR(Name, code)                                                                              \
    template <typename T = BinaryDefaultType, bool isSetMask = true,                                                \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V>               \
    void Name(const LocalTensor<U>& dst, S src0, V src1, int32_t count) {                                           \
        DAVSIM_CHECK(Tensor, Name, count, U);                                                                       \
        static_assert(std::is_same_v<U, typename davsim::MixedSources<config.scalarTensorIndex, S, V>::Type>,       \
                      #Name ": dst and the source tensor must have the same element type");                         \
        using namespace davsim;                                                                                     \
        const MixedSources<config.scalarTensorIndex, S, V> sources(src0, src1);                                     \
        issue_tensor_call({make_operation<U>(Opcode::code)}, make_count_extent(count), make_tensor_operand(dst),    \
                          sources.a, sources.b);                                                                    \
    }                                                                                                               \
    template <typename T = BinaryDefaultType, bool isSetMask = true,                                                \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V>               \
    void Name(const LocalTensor<U>& dst, S src0, V src1, davsim::MaskArgument mask, davsim::RepeatCount repeatTime, \
              const UnaryRepeatParams& p) {                                                                         \
        DAVSIM_CHECK(Tensor, Name, masked, U);                                                                      \
        static_assert(std::is_same_v<U, typename davsim::MixedSources<config.scalarTensorIndex, S, V>::Type>,       \
                      #Name ": dst and the source tensor must have the same element type");                         \
        using namespace davsim;                                                                                     \
        const MixedSources<config.scalarTensorIndex, S, V> sources(src0, src1, p.srcBlkStride, p.srcRepStride);     \
        issue_tensor_call({make_operation<U>(Opcode::code)}, mask.resolve_extent<U>(isSetMask, repeatTime),         \
                          make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride), sources.a, sources.b);          \
    }

#define DAVSIM_STEP(code) make_operation<T>(Opcode::code)
#define DAVSIM_NARROW make_operation<T>(Opcode::Cast, Rounding::NearestEven, Operation::kSaturate)
#define DAVSIM_CONFIGURED(code) make_operation<T>(Opcode::code, 0, get_subnormal_flag(DAVSIM_CONFIG.algo))

// clang-format off
DAVSIM_UNARY(Abs, DEFAULT_BINARY_CONFIG, DAVSIM_STEP(Abs))
DAVSIM_UNARY_COUNT(Neg, DEFAULT_BINARY_CONFIG, DAVSIM_STEP(Neg))
DAVSIM_UNARY(Not, DEFAULT_BINARY_CONFIG, DAVSIM_STEP(Not))
DAVSIM_UNARY(Relu, DEFAULT_BINARY_CONFIG, DAVSIM_STEP(Relu))
DAVSIM_UNARY(Exp, DEFAULT_EXP_CONFIG, (check_exp_precision<T, config.precision>(), DAVSIM_CONFIGURED(Exp)))
DAVSIM_UNARY(Ln, DEFAULT_LN_CONFIG, DAVSIM_CONFIGURED(Ln))
DAVSIM_UNARY(Sqrt, DEFAULT_SQRT_CONFIG, DAVSIM_CONFIGURED(Sqrt))
DAVSIM_UNARY(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, DAVSIM_CONFIGURED(Reciprocal))
DAVSIM_BINARY(Add, DAVSIM_STEP(Add))
DAVSIM_BINARY(Sub, DAVSIM_STEP(Sub))
DAVSIM_BINARY(Mul, DAVSIM_STEP(Mul))
DAVSIM_BINARY(Div, DAVSIM_CONFIGURED(Div))
DAVSIM_BINARY(Max, DAVSIM_STEP(Max))
DAVSIM_BINARY(Min, DAVSIM_STEP(Min))
DAVSIM_BINARY(And, DAVSIM_STEP(And))
DAVSIM_BINARY(Or, DAVSIM_STEP(Or))
DAVSIM_BINARY_COUNT(Prelu, DAVSIM_STEP(Prelu))
DAVSIM_BINARY_COUNT(AbsSub, DAVSIM_STEP(AbsSub))
DAVSIM_BINARY_COUNT(FusedAbsSub, DAVSIM_STEP(AbsSub))
DAVSIM_BINARY(AddRelu, DAVSIM_STEP(Add), DAVSIM_STEP(Relu))
DAVSIM_BINARY(SubRelu, DAVSIM_STEP(Sub), DAVSIM_STEP(Relu))
DAVSIM_BINARY(FusedMulAdd, DAVSIM_STEP(MulDstAdd))
DAVSIM_BINARY(MulAddRelu, DAVSIM_STEP(MulDstAdd), DAVSIM_STEP(Relu))
DAVSIM_BINARY(FusedMulAddRelu, DAVSIM_STEP(MulDstAdd), DAVSIM_STEP(Relu))
DAVSIM_BINARY_MIXED(MulAddDst, DAVSIM_STEP(MulAddDst))
DAVSIM_MIXED_COUNT(ExpSub,
                   (forms::check_extension_Tensor_ExpSub<forms::Pair<T, U>>(), DAVSIM_STEP(Sub)), DAVSIM_STEP(Exp))
DAVSIM_MIXED_COUNT(FusedExpSub,
                   (forms::check_extension_Tensor_FusedExpSub<forms::Pair<T, U>>(), DAVSIM_STEP(Sub)), DAVSIM_STEP(Exp))
DAVSIM_BINARY_MIXED(MulCast, make_operation<U>(Opcode::Mul), DAVSIM_NARROW)
DAVSIM_BINARY_MIXED(AddReluCast, make_operation<U>(Opcode::Add), make_operation<U>(Opcode::Relu), DAVSIM_NARROW)
DAVSIM_BINARY_MIXED(SubReluCast, make_operation<U>(Opcode::Sub), make_operation<U>(Opcode::Relu), DAVSIM_NARROW)
DAVSIM_WITH_SCALAR(Adds, Add)
DAVSIM_WITH_SCALAR(Subs, Sub)
DAVSIM_WITH_SCALAR(Muls, Mul)
DAVSIM_WITH_SCALAR(Divs, Div)
DAVSIM_WITH_SCALAR(Maxs, Max)
DAVSIM_WITH_SCALAR(Mins, Min)
DAVSIM_WITH_SCALAR(Ands, And)
DAVSIM_WITH_SCALAR(Ors, Or)
DAVSIM_WITH_SCALAR(LeakyRelu, Prelu)
// clang-format on

// If `distance` is a tensor, it gives a shift count for each element.
#define DAVSIM_SHIFT(Name)                                                                              \
    template <typename T, bool isSetMask = true, typename Distance>                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Distance distance, int32_t count) { \
        DAVSIM_CHECK(Tensor, Name, count, T);                                                           \
        if constexpr (davsim::kIsTensor<Distance>) {                                                    \
            DAVSIM_CHECK_PAIR(Tensor, Name, shift, T, typename Distance::PrimType);                     \
        }                                                                                               \
        using namespace davsim;                                                                         \
        shift_tensor(Opcode::Name, dst, src, distance, make_count_extent(count));                       \
    }                                                                                                   \
    template <typename T, bool isSetMask = true>                                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, davsim::NonDeduced<T> distance,     \
              davsim::MaskArgument mask, davsim::RepeatCount repeatTime, const UnaryRepeatParams& p,    \
              bool roundEn = false) {                                                                   \
        DAVSIM_CHECK(Tensor, Name, masked, T);                                                          \
        using namespace davsim;                                                                         \
        if (roundEn) davsim_abort_unsupported("a rounding shift");                                      \
        issue_tensor_call({DAVSIM_STEP(Name)}, mask.resolve_extent<T>(isSetMask, repeatTime),           \
                          make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride),                     \
                          make_tensor_operand(src, p.srcBlkStride, p.srcRepStride),                     \
                          make_distance_operand<T>(distance));                                          \
    }
// clang-format off
DAVSIM_SHIFT(ShiftLeft)
DAVSIM_SHIFT(ShiftRight)
// clang-format on

#undef DAVSIM_UNARY_COUNT
#undef DAVSIM_UNARY
#undef DAVSIM_BINARY_COUNT
#undef DAVSIM_MIXED_COUNT
#undef DAVSIM_BINARY_FORMS
#undef DAVSIM_BINARY_REPEATS
#undef DAVSIM_BINARY
#undef DAVSIM_BINARY_MIXED
#undef DAVSIM_WITH_SCALAR
#undef DAVSIM_SHIFT
#undef DAVSIM_STEP
#undef DAVSIM_NARROW
#undef DAVSIM_CONFIGURED

template <typename T, const auto& config = DEFAULT_RSQRT_CONFIG>
void Rsqrt(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {
    DAVSIM_CHECK(Tensor, Rsqrt, count, T);
    using namespace davsim;
    compute_rsqrt(dst, src, make_count_extent(count), {}, get_subnormal_flag(DAVSIM_CONFIG.algo));
}

template <typename T, bool isSetMask = true, const auto& config = DEFAULT_RSQRT_CONFIG>
void Rsqrt(const LocalTensor<T>& dst, const LocalTensor<T>& src, davsim::MaskArgument mask,
           davsim::RepeatCount repeatTime, const UnaryRepeatParams& p) {
    DAVSIM_CHECK(Tensor, Rsqrt, masked, T);
    using namespace davsim;
    compute_rsqrt(dst, src, mask.resolve_extent<T>(isSetMask, repeatTime), p, get_subnormal_flag(DAVSIM_CONFIG.algo));
}

template <typename T, typename U, bool isSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::NonDeduced<U> scalarValue,
          davsim::MaskArgument mask, davsim::RepeatCount repeatTime, const UnaryRepeatParams& p) {
    DAVSIM_CHECK_PAIR(Tensor, Axpy, masked_pair, T, U);
    using namespace davsim;
    if constexpr (std::is_same_v<T, bfloat16_t>)
        return compute_unfused_axpy(dst, src, scalarValue, mask.resolve_extent<T>(isSetMask, repeatTime), p);
    issue_tensor_call({make_operation<T>(Opcode::MulAddDst)}, mask.resolve_extent<T>(isSetMask, repeatTime),
                      make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride),
                      make_tensor_operand(src, p.srcBlkStride, p.srcRepStride), make_scalar_operand<T>(scalarValue));
}

template <typename T, typename U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::NonDeduced<U> scalarValue, int32_t count) {
    DAVSIM_CHECK_PAIR(Tensor, Axpy, count_pair, T, U);
    using namespace davsim;
    if constexpr (std::is_same_v<T, bfloat16_t>)
        return compute_unfused_axpy(dst, src, scalarValue, make_count_extent(count), {});
    issue_tensor_call({make_operation<T>(Opcode::MulAddDst)}, make_count_extent(count), make_tensor_operand(dst),
                      make_tensor_operand(src), make_scalar_operand<T>(scalarValue));
}

template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, davsim::MaskArgument mask,
          davsim::RepeatCount repeatTime, const UnaryRepeatParams& p) {
    using namespace davsim;
    if (!check_tensor_cast<T, U>(roundMode, true, dst.GetPhyAddr() == src.GetPhyAddr())) return;
    if constexpr (library::kIsScaledCast<T, U>)
        return library::dequantize_to_half(dst, src, mask.resolve_extent<U>(isSetMask, repeatTime), p);
    issue_tensor_call({make_tensor_cast<T, U>(roundMode)}, mask.resolve_extent<Wider<T, U>>(isSetMask, repeatTime),
                      make_tensor_operand(dst, p.dstBlkStride, p.dstRepStride),
                      make_tensor_operand(src, p.srcBlkStride, p.srcRepStride));
}

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, uint32_t count) {
    using namespace davsim;
    if (!check_tensor_cast<T, U>(roundMode, false, dst.GetPhyAddr() == src.GetPhyAddr())) return;
    if constexpr (library::kIsScaledCast<T, U>) return CastDequant(dst, src, count);
    issue_tensor_call({make_tensor_cast<T, U>(roundMode)}, make_count_extent(count), make_tensor_operand(dst),
                      make_tensor_operand(src));
}

template <typename T, RoundMode roundMode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    DAVSIM_CHECK(Tensor, Truncate, element, T);
    DAVSIM_CHECK(Tensor, Truncate, round, roundMode);
    using namespace davsim;
    issue_tensor_call({make_operation<T>(Opcode::Truncate, get_rounding(roundMode))}, make_count_extent(count),
                      make_tensor_operand(dst), make_tensor_operand(src));
}

template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, davsim::NonDeduced<T> scalarValue, davsim::MaskArgument mask,
               davsim::RepeatCount repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride) {
    DAVSIM_CHECK(Tensor, Duplicate, masked, T);
    using namespace davsim;
    issue_tensor_call({}, mask.resolve_extent<T>(isSetMask, repeatTime),
                      make_tensor_operand(dst, dstBlockStride, dstRepeatStride), make_scalar_operand<T>(scalarValue));
}

/// The value is a scalar, or the first element of a tensor.
template <typename T, typename Value>
void Duplicate(const LocalTensor<T>& dst, Value value, int32_t count) {
    DAVSIM_CHECK(Tensor, Duplicate, count, T);
    using namespace davsim;
    issue_tensor_call({}, make_count_extent(count), make_tensor_operand(dst), make_scalar_operand<T>(value));
}

struct CopyRepeatParams {
    uint16_t dstStride = DEFAULT_BLK_STRIDE;
    uint16_t srcStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, davsim::MaskArgument mask,
          davsim::RepeatCount repeatTime, const CopyRepeatParams& p) {
    DAVSIM_CHECK(Tensor, Copy, masked_size, sizeof(T));
    using namespace davsim;
    if ((davsim_get_registers()->control & ControlRegisters::kCounterMode) != 0) {
        // Unlike other calls, Copy keeps its repeats in counter mode, and the mask counts the elements of each.
        for (uint32_t i = 0; i < repeatTime; ++i) {
            TensorOperand to = make_tensor_operand(dst, p.dstStride, p.dstStride * DEFAULT_BLK_NUM);
            TensorOperand from = make_tensor_operand(src, p.srcStride, p.srcStride * DEFAULT_BLK_NUM);
            to.address += i * p.dstRepeatSize * kBlockBytes;
            from.address += i * p.srcRepeatSize * kBlockBytes;
            issue_tensor_call({}, mask.resolve_extent<T>(isSetMask, 1), to, from);
        }
        return;
    }
    issue_tensor_call({}, mask.resolve_extent<T>(isSetMask, repeatTime),
                      make_tensor_operand(dst, p.dstStride, p.dstRepeatSize),
                      make_tensor_operand(src, p.srcStride, p.srcRepeatSize));
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    davsim::issue_tensor_call({}, davsim::make_count_extent(count), davsim::make_tensor_operand(dst),
                              davsim::make_tensor_operand(src));
}

}  // namespace AscendC
