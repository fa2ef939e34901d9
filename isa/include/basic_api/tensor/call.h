// Code shared by tensor calls: strides, extents, and the two ways to issue a call to the V pipe. An element-wise call
// is passed to the simulator as a TensorCall. Any other call is implemented in these headers as a vector function.
#pragma once

#include <initializer_list>

#include "basic_api/limits.h"
#include "basic_api/reg/compute.h"
#include "basic_api/reg/memory.h"
#include "basic_api/reg/rearrange.h"
#include "basic_api/reg/reduce.h"
#include "basic_api/tensor.h"

namespace AscendC {

struct UnaryRepeatParams {
    UnaryRepeatParams() = default;
    UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep, bool halfBlockIn = false)
        : dstBlkStride(dstBlk),
          srcBlkStride(srcBlk),
          dstRepStride(dstRep),
          srcRepStride(srcRep),
          halfBlock(halfBlockIn) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    BinaryRepeatParams() = default;
    BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep, uint8_t src0Rep,
                       uint8_t src1Rep)
        : dstBlkStride(dstBlk),
          src0BlkStride(src0Blk),
          src1BlkStride(src1Blk),
          dstRepStride(dstRep),
          src0RepStride(src0Rep),
          src1RepStride(src1Rep) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

/// Selects the source that is used as a scalar when both are tensors.
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

}  // namespace AscendC

namespace davsim {

/// The `mask` argument of a call: a lane count, or an array with one bit per lane.
class MaskArgument {
public:
    template <typename Number, typename = std::enable_if_t<std::is_convertible_v<Number, uint64_t>>>
    MaskArgument(Number lane_count) : lane_count_(lane_count) {}
    MaskArgument(const uint64_t* bits) : bits_(bits) {}

    template <typename T>
    Extent resolve_extent(bool is_set_mask, uint32_t repeat_count) const {
        if (!is_set_mask) return {Extent::kMaskState, repeat_count, {}};
        if (bits_ == nullptr) return {Extent::kLanes, repeat_count, {lane_count_}};
        Extent result = {Extent::kBits, repeat_count, {}};
        for (size_t i = 0; i < (sizeof(T) > 4 ? 1 : 4 / sizeof(T)); ++i) result.mask[i] = bits_[i];
        // Unlike a lane count, a bit array is written to the mask register and remains there.
        if (ControlRegisters& state = *davsim_get_registers();
            sizeof(T) > 1 && (state.control & ControlRegisters::kCounterMode) == 0) {
            state.mask[0] = result.mask[0];
            state.mask[1] = result.mask[1];
        }
        return result;
    }

private:
    uint64_t lane_count_ = 0;
    const uint64_t* bits_ = nullptr;
};

inline Extent make_count_extent(uint32_t count) { return {Extent::kCount, 0, {count}}; }

template <typename T>
TensorOperand make_tensor_operand(const AscendC::LocalTensor<T>& tensor, uint16_t block_stride = 1,
                                  int32_t repeat_stride = -1) {
    return {tensor.GetPhyAddr(), TensorOperand::kTensor, get_dtype<T>(), block_stride, repeat_stride};
}

template <typename T, typename Value>
TensorOperand make_scalar_operand(Value value) {
    return {get_bits(static_cast<T>(value)), TensorOperand::kScalar, get_dtype<T>()};
}

template <typename T, typename U>
TensorOperand make_scalar_operand(AscendC::LocalTensor<U> tensor) {
    return {tensor.GetPhyAddr(), TensorOperand::kScalarInUb, get_dtype<T>()};
}

template <typename T>
constexpr bool kIsTensor = false;
template <typename T>
constexpr bool kIsTensor<AscendC::LocalTensor<T>> = true;

/// The sources of a call that takes one tensor and one scalar, in either order.
template <int scalar_index, typename A, typename B>
struct MixedSources {
    static constexpr bool kScalarFirst = !kIsTensor<A> || (kIsTensor<B> && scalar_index == 0);
    using Type = typename std::conditional_t<kScalarFirst, B, A>::PrimType;

    MixedSources(A first, B second, uint16_t block_stride = 1, int32_t repeat_stride = -1) {
        if constexpr (kScalarFirst) {
            a = make_scalar_operand<Type>(first);
            b = make_tensor_operand(second, block_stride, repeat_stride);
        } else {
            a = make_tensor_operand(first, block_stride, repeat_stride);
            b = make_scalar_operand<Type>(second);
        }
    }
    TensorOperand a, b;
};

inline void issue_tensor_call(std::initializer_list<Operation> steps, Extent extent, TensorOperand dst, TensorOperand a,
                              TensorOperand b = {}, TensorOperand selector = {}) {
    TensorCall call{dst, a, b, selector, extent, 0, {}};
    for (const Operation& step : steps) call.steps[call.step_count++] = step;
    davsim_issue_tensor_call(&call);
}

/// Opens the vector function of one tensor call, and provides the masks, loads and stores for its repeats over elements
/// of type `T`.
template <typename T>
class RepeatLoop {
public:
    static constexpr uint32_t kLaneCount = kVectorBytes / sizeof(T);

    explicit RepeatLoop(Extent extent) : extent_(extent) {
        davsim_resolve_extent(&extent_, kLaneCount);
        if (extent_.kind == Extent::kBits)
            get_register(mask_) = Register(davsim_record_mask(get_unsigned_type(sizeof(T)), extent_.mask));
    }

    uint32_t get_repeat_count() const { return extent_.repeat_count; }

    const AscendC::Reg::MaskReg& get_repeat_mask(uint32_t repeat) {
        if (extent_.kind != Extent::kBits) {
            const uint64_t element_offset = extent_.kind == Extent::kCount ? uint64_t{repeat} * kLaneCount : 0;
            get_register(mask_) = Register(get_prefix_mask(sizeof(T), extent_.mask[0] - element_offset));
        }
        return mask_;
    }

    AscendC::Reg::RegTensor<T> load(const AscendC::LocalTensor<T>& src, uint32_t repeat, uint32_t block_stride,
                                    uint32_t repeat_stride) {
        AscendC::Reg::RegTensor<T> result;
        auto* const address = reinterpret_cast<__ubuf__ T*>(src.GetPhyAddr() + repeat * repeat_stride * kBlockBytes);
        if (block_stride == 1) AscendC::Reg::LoadAlign(result, address);
        else
            AscendC::Reg::LoadAlign<T, AscendC::Reg::DataCopyMode::DATA_BLOCK_COPY>(
                skip_form_check(result), address, block_stride, get_repeat_mask(repeat));
        return result;
    }

    void store(const AscendC::LocalTensor<T>& dst, const AscendC::Reg::RegTensor<T>& value, uint32_t repeat,
               uint32_t block_stride, uint32_t repeat_stride) {
        auto* const address = reinterpret_cast<__ubuf__ T*>(dst.GetPhyAddr() + repeat * repeat_stride * kBlockBytes);
        if (block_stride == 1) AscendC::Reg::StoreAlign(address, value, get_repeat_mask(repeat));
        else
            AscendC::Reg::StoreAlign<T, AscendC::Reg::DataCopyMode::DATA_BLOCK_COPY>(
                address, skip_form_check(value), block_stride, get_repeat_mask(repeat));
    }

private:
    VectorScope scope_{true};
    Extent extent_;
    AscendC::Reg::MaskReg mask_;
};

template <typename T>
__ubuf__ T* get_element_pointer(const AscendC::LocalTensor<T>& tensor, uint32_t offset = 0) {
    return reinterpret_cast<__ubuf__ T*>(tensor.GetPhyAddr(offset));
}

template <typename T, typename U>
using Wider = std::conditional_t<(sizeof(T) >= sizeof(U)), T, U>;

}  // namespace davsim
