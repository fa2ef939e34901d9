// Calls that compute and then convert.
#pragma once

#include "basic_api/tensor/lanes.h"
#include "davsim/rules.h"

namespace davsim::library {

constexpr uint32_t kDeqLaneCount = 16;

template <typename To, typename From>
constexpr bool kIsScaledCast = std::is_same_v<To, half> && std::is_same_v<From, int32_t>;

/// Packs `scale`, a 9-bit `offset` and `is_signed` into the 64-bit format that the register and UB use.
inline uint64_t encode_deq_config(float scale, int16_t offset, bool is_signed) {
    return uint64_t{is_signed} << 46U | static_cast<uint64_t>(offset & 0x1ff) << 37U | get_bits(scale);
}

/// Multiplies the values from `load_integers(repeats, i)` by the scale that SetDeqScale set, and stores them as half.
template <typename Loader>
void dequantize_to_half(const LocalTensor<half>& dst, Extent extent, uint32_t block_stride, uint32_t repeat_stride,
                        bool applies_relu, Loader load_integers) {
    if (!davsim_get_registers()->has_deq_scale) report_rule<rule::kBadParameterMissingScale>();
    RepeatLoop<int32_t> repeats(extent);
    const Floats scale = davsim_get_registers()->deq_scale;
    for (uint32_t i = 0; i < repeats.get_repeat_count(); ++i) {
        const AscendC::Reg::RegTensor<int32_t> integer_values = load_integers(repeats, i);
        const Floats value = convert_lanes<float>(reinterpret_cast<const Ints&>(integer_values)) * scale;
        Mask mask;
        AscendC::Reg::Pack(mask, repeats.get_repeat_mask(i));
        davsim_record_effect(make_move_operation(Opcode::StoreBlocks, 2, 0, 0, block_stride),
                             get_register_id(shuffle_lanes(
                                 Shuffle::NarrowLow, convert_lanes<half>(applies_relu ? max(value, 0) : value), {}, 4)),
                             kNoRegister, get_register_id(mask), dst.GetPhyAddr() + i * repeat_stride * kBlockBytes);
    }
}

inline void dequantize_to_half(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src, Extent extent,
                               const AscendC::UnaryRepeatParams& p) {
    dequantize_to_half(dst, extent, p.dstBlkStride, p.dstRepStride, false,
                       [&](auto& repeats, uint32_t i) { return repeats.load(src, i, p.srcBlkStride, p.srcRepStride); });
}

/// Converts each block of 16 integers to half a block of bytes.
template <bool per_lane, bool upper_half, typename T>
void requantize_to_bytes(const LocalTensor<T>& dst, const LocalTensor<int16_t>& src, Extent extent,
                         const AscendC::UnaryRepeatParams& p) {
    davsim_resolve_extent(&extent, Lanes<int16_t>::kCount);
    const VectorScope scope(true);
    const uint64_t deq_config = davsim_get_registers()->deq_config;
    const Lanes<uint64_t> lane_configs =
        per_lane ? load_lanes(LocalTensor<uint64_t>({deq_config}), 0) : Lanes<uint64_t>(deq_config);
    const Floats scale = (shuffle_lanes(Shuffle::Even, lane_configs.as<uint32_t>()) & 0xffffe000).as<float>();
    const Ints offset = shuffle_lanes(Shuffle::Odd, lane_configs.as<int32_t>()) << 18 >> 23;
    for (uint32_t block = 0; block < 8 * extent.repeat_count; ++block) {
        const uint32_t repeat = block / 8, lane = block % 8 * kDeqLaneCount;
        const int64_t remaining_count = extent.mask[0] - (extent.kind == Extent::kCount ? block * kDeqLaneCount : lane);
        uint64_t bits[4] = {remaining_count <= 0 ? 0 : (1ULL << AscendC::Std::min(remaining_count, kDeqLaneCount)) - 1};
        if (extent.kind == Extent::kBits) bits[0] = extent.mask[lane / 64] >> lane % 64 & 0xffff;
        const Floats x = load_floats(src, (repeat * p.srcRepStride + block % 8 * p.srcBlkStride) * kDeqLaneCount);
        const Ints value = convert_lanes<int32_t>(min(max(x * scale, -256), 255)) + offset;
        const Register mask(davsim_record_mask(DType::U32, bits));
        davsim_record_effect(make_move_operation(Opcode::Scatter, 4, 4, Operation::kUnaligned, 0x101),
                             get_register_id(convert_lanes<T>(value)),
                             get_register_id(make_lane_indices<uint32_t>(upper_half ? kDeqLaneCount : 0)), mask.id,
                             dst.GetPhyAddr((repeat * p.dstRepStride + block % 8 * p.dstBlkStride) * kBlockBytes));
    }
}

}  // namespace davsim::library

namespace AscendC {

constexpr uint8_t VDEQ_TENSOR_SIZE = davsim::library::kDeqLaneCount;

struct VdeqInfo {
    VdeqInfo() = default;
    VdeqInfo(const float scale[], const int16_t offset[], const bool signMode[]) {
        for (uint32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i)
            vdeqScale[i] = scale[i], vdeqOffset[i] = offset[i], vdeqSignMode[i] = signMode[i];
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

inline void SetDeqScale(half scale) {
    davsim_get_registers()->deq_scale = scale;
    davsim_get_registers()->has_deq_scale = true;
}

inline void SetDeqScale(float scale, int16_t offset, bool signMode) {
    davsim_get_registers()->deq_config = davsim::library::encode_deq_config(scale, offset, signMode);
}

template <typename T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info) {
    for (uint32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i)
        vdeq.SetValue(i,
                      davsim::library::encode_deq_config(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]));
    davsim_get_registers()->deq_config = vdeq.GetPhyAddr();
}

#define DAVSIM_DEQUANT(Name)                                                                                          \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::MaskArgument mask, uint8_t repeatTime,    \
              const UnaryRepeatParams& p) {                                                                           \
        DAVSIM_CHECK_PAIR(Tensor, Name, dst_src, T, U);                                                               \
        using namespace davsim::library;                                                                              \
        if constexpr (sizeof(U) == 4) dequantize_to_half(dst, src, mask.resolve_extent<U>(isSetMask, repeatTime), p); \
        else requantize_to_bytes<isVecDeq, halfBlock>(dst, src, mask.resolve_extent<U>(isSetMask, repeatTime), p);    \
    }                                                                                                                 \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {                                 \
        DAVSIM_CHECK_PAIR(Tensor, Name, dst_src, T, U);                                                               \
        using namespace davsim::library;                                                                              \
        if constexpr (sizeof(U) == 4) dequantize_to_half(dst, src, davsim::make_count_extent(count), {1, 1, 4, 8});   \
        else requantize_to_bytes<isVecDeq, halfBlock>(dst, src, davsim::make_count_extent(count), {});                \
    }
#define DAVSIM_MULS_CAST(Name)                                                                            \
    template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType,                           \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename A, typename B>     \
    void Name(const LocalTensor<T>& dst, A src0, B src1, uint32_t count) {                                \
        DAVSIM_CHECK_PAIR(Tensor, Name, dst_src, T,                                                       \
                          typename davsim::MixedSources<config.scalarTensorIndex, A, B>::Type);           \
        using namespace davsim;                                                                           \
        const MixedSources<config.scalarTensorIndex, A, B> sources(src0, src1);                           \
        issue_tensor_call(                                                                                \
            {make_operation<float>(Opcode::Mul), make_operation<T>(Opcode::Cast, Rounding::NearestAway)}, \
            make_count_extent(count), make_tensor_operand(dst), sources.a, sources.b);                    \
    }
// clang-format off
DAVSIM_DEQUANT(CastDequant)
DAVSIM_DEQUANT(CastDeq)
DAVSIM_MULS_CAST(MulsCast)
DAVSIM_MULS_CAST(FusedMulsCast)
// clang-format on
#undef DAVSIM_DEQUANT
#undef DAVSIM_MULS_CAST

template <typename T = half, typename U = int32_t, bool isSetMask = true>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                davsim::MaskArgument mask, uint8_t repeatTime, const BinaryRepeatParams& p) {
    DAVSIM_CHECK_PAIR(Tensor, AddDeqRelu, dst_src, T, U);
    davsim::library::dequantize_to_half(dst, mask.resolve_extent<U>(isSetMask, repeatTime), p.dstBlkStride,
                                        p.dstRepStride, true, [&](auto& repeats, uint32_t i) {
                                            auto sum = repeats.load(src0, i, p.src0BlkStride, p.src0RepStride);
                                            Reg::Add(sum, sum, repeats.load(src1, i, p.src1BlkStride, p.src1RepStride),
                                                     repeats.get_repeat_mask(i));
                                            return sum;
                                        });
}

template <typename T = half, typename U = int32_t>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count) {
    DAVSIM_CHECK_PAIR(Tensor, AddDeqRelu, dst_src, T, U);
    using namespace davsim::library;
    dequantize_to_half(dst, davsim::make_count_extent(count), 1, 4, true, [&](auto& repeats, uint32_t i) {
        auto sum = repeats.load(src0, i, 1, 8);
        Reg::Add(sum, sum, repeats.load(src1, i, 1, 8), repeats.get_repeat_mask(i));
        return sum;
    });
}

/// The low and the high halves of each product.
template <typename T>
void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, uint32_t count) {
    DAVSIM_CHECK(Tensor, Mull, element, T);
    using namespace davsim::library;
    const davsim::VectorScope scope(true);
    for_each_register<T>(count, [&](uint32_t offset, uint32_t lane_count) {
        const Lanes<T> a = load_lanes(src0, offset), b = load_lanes(src1, offset);
        store_lanes(dst0, offset, a * b, lane_count);
        store_lanes(dst1, offset, apply_opcode<Lanes<T>>(davsim::Opcode::MulHigh, a, b), lane_count);
    });
}

}  // namespace AscendC
