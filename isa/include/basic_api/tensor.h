// Views of UB and GM.
#pragma once

#include "basic_api/common.h"
#include "intrinsics/core/operands.h"

namespace AscendC {

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t dim, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dim, sizes, dim, sizes, format) {}
    ShapeInfo(uint8_t dim, const uint32_t sizes[], uint8_t originalDim, const uint32_t originalSizes[],
              DataFormat format)
        : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format) {
        for (int i = 0; i < dim; ++i) shape[i] = sizes[i];
        for (int i = 0; i < originalDim; ++i) originalShape[i] = originalSizes[i];
    }

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[8] = {};
    uint32_t originalShape[8] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline uint64_t GetShapeSize(const ShapeInfo& shapeInfo) {
    uint64_t size = 1;
    for (int i = 0; i < shapeInfo.shapeDim; ++i) size *= shapeInfo.shape[i];
    return size;
}

}  // namespace AscendC

namespace davsim {

/// True for 4-bit types. Indices and counts are in single elements, even if the type name ends in x2.
template <typename T>
constexpr bool kIsPacked = AscendC::SupportType<T, int4b_t, fp4x2_e2m1_t, fp4x2_e1m2_t>();

template <typename T>
constexpr uint64_t count_bytes(uint64_t count) {
    return kIsPacked<T> ? count / 2 : count * sizeof(T);
}

/// The bits that an element occupies in a tensor's size and in the offset of a view. The vendor's library counts FP4 in
/// single elements only on the 950; on the 960s it counts bytes.
template <typename T>
constexpr uint64_t kViewBits = kIsPacked<T> && (__NPU_ARCH__ == 3510 || std::is_same_v<T, int4b_t>) ? 4 : 8 * sizeof(T);

template <typename T>
constexpr uint64_t count_view_bytes(uint64_t count) {
    return kViewBits<T> == 4 ? count / 2 : count * sizeof(T);
}

/// `address` is the address of the byte that contains element `index`.
template <typename T>
T read_element(uint64_t address, uint64_t index) {
    if constexpr (!kIsPacked<T>) return read_scalar<T>(address, kTensorAccessor);
    else
        return __builtin_bit_cast(
            T, static_cast<uint8_t>(read_scalar<uint8_t>(address, kTensorAccessor) >> (index % 2 * 4) & 15));
}

template <typename T>
void write_element(uint64_t address, uint64_t index, T value, uint32_t kind) {
    if constexpr (!kIsPacked<T>) {
        write_scalar(address, value, kind);
    } else {
        const uint32_t shift = index % 2 * 4;
        write_scalar<uint8_t>(
            address, (read_scalar<uint8_t>(address, kind) & (0xf0 >> shift)) | (get_bits(value) & 15) << shift, kind);
    }
}

inline uint64_t mark_tensor_access(uint64_t address) {
    davsim_mark_tensor_access(address);
    return address;
}

/// Stores the ShapeInfo out of line, because few tensors have one and the others should stay small.
class ShapeHolder {
public:
    void SetShapeInfo(const AscendC::ShapeInfo& shapeInfo) {
        shape_ = static_cast<const AscendC::ShapeInfo*>(davsim_intern_bytes(&shapeInfo, sizeof shapeInfo));
    }
    AscendC::ShapeInfo GetShapeInfo() const { return shape_ != nullptr ? *shape_ : AscendC::ShapeInfo(); }

private:
    const AscendC::ShapeInfo* shape_ = nullptr;
};

/// The UB range of a LocalTensor.
struct UbSpan {
    uint64_t address = 0;
    uint32_t byte_count = 0;
    AscendC::TPosition position = AscendC::TPosition::VECCALC;
};

}  // namespace davsim

namespace AscendC {

template <typename T>
class LocalTensor : public davsim::ShapeHolder {
public:
    using PrimType = T;

    LocalTensor() = default;
    explicit LocalTensor(davsim::UbSpan span) : span_(span) {}
    LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize) {
        if (!davsim::is_ub(pos)) davsim_abort_unsupported("a tensor in the cube core's memory");
        const uint64_t byte_count = davsim::count_view_bytes<T>(tileSize);
        span_ = {davsim_register_buffer(addr, byte_count), static_cast<uint32_t>(byte_count), pos};
    }

    /// `dst = a + b` and the like; see tensor/expressions.h.
    template <typename Expression, typename = typename Expression::IsTensorExpression>
    void operator=(const Expression& expression) {
        expression.assign_to(*this);
    }

    /// As in the vendor's library, an `offset` of FP4 is in bytes here.
    uint64_t GetPhyAddr(uint32_t offset = 0) const {
        return add_offset(std::is_same_v<T, int4b_t> ? offset / 2 : offset * sizeof(T));
    }
    T GetValue(uint32_t index) const {
        return davsim::read_element<T>(add_offset(davsim::count_bytes<T>(index)), index);
    }
    template <typename S>
    void SetValue(uint32_t index, S value) const {
        davsim::write_element(add_offset(davsim::count_bytes<T>(index)), index, static_cast<T>(value),
                              davsim::kTensorAccessor);
    }
    __ubuf__ T& operator()(uint32_t index) const {
        return *reinterpret_cast<__ubuf__ T*>(davsim::mark_tensor_access(GetPhyAddr(index)));
    }
    LocalTensor operator[](uint32_t offset) const {
        const uint64_t byte_offset = davsim::count_view_bytes<T>(offset);
        LocalTensor view = *this;
        view.span_.address = add_offset(byte_offset);
        view.span_.byte_count -= byte_offset;
        return view;
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(span_);
    }

    int32_t GetPosition() const { return static_cast<int32_t>(span_.position); }
    uint32_t GetSize() const { return span_.byte_count * 2 / davsim::count_view_bytes<T>(2); }
    uint32_t GetLength() const { return span_.byte_count; }
    void SetSize(uint32_t size) { span_.byte_count = davsim::count_view_bytes<T>(size); }
    template <typename S>
    void SetAddrWithOffset(const LocalTensor<S>& src, uint32_t offset) {
        span_ = src.span_;
        span_.address = add_offset(offset * sizeof(S));
    }
    void SetBufferLen(uint32_t bytes) { span_.byte_count = bytes; }

private:
    template <typename>
    friend class LocalTensor;

    /// UB addresses have 32 bits, so a large `byte_offset` is negative.
    uint64_t add_offset(uint64_t byte_offset) const { return span_.address + static_cast<int32_t>(byte_offset); }

    davsim::UbSpan span_;
};

template <typename T>
class GlobalTensor : public davsim::ShapeHolder {
public:
    using PrimType = T;

    void SetGlobalBuffer(T* buffer, uint64_t bufferSize = 0) {
        address_ = buffer;
        bufferSize_ = bufferSize;
    }
    const T* GetPhyAddr() const { return address_; }
    T* GetPhyAddr(uint64_t offset) const { return address_ + (davsim::kIsPacked<T> ? offset / 2 : offset); }
    T GetValue(uint64_t offset) const {
        return davsim::read_element<T>(davsim::get_address(GetPhyAddr(offset)), offset);
    }
    // Unlike the other accessors, SetValue is not tracked by auto-sync.
    void SetValue(uint64_t offset, T value) const {
        davsim::write_element(davsim::get_address(GetPhyAddr(offset)), offset, value, 0);
    }
    T& operator()(uint64_t offset) const {
        return *reinterpret_cast<T*>(davsim::mark_tensor_access(davsim::get_address(address_ + offset)));
    }
    /// As in the vendor's library, the view has the size of the whole tensor.
    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor view = *this;
        view.address_ += davsim::kViewBits<T> == 4 ? offset / 2 : offset;
        return view;
    }
    template <typename U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> view;
        view.SetGlobalBuffer(reinterpret_cast<U*>(address_), bufferSize_ * davsim::kViewBits<T> / davsim::kViewBits<U>);
        static_cast<davsim::ShapeHolder&>(view) = *this;
        view.cacheMode_ = cacheMode_;
        return view;
    }
    uint64_t GetSize() const { return bufferSize_; }
    template <CacheRwMode rwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) {
        cacheMode_ = mode;
    }

    // These members are public because kernels access them.
    T* address_ = nullptr;
    uint64_t bufferSize_ = 0;
    CacheMode cacheMode_ = CacheMode::CACHE_MODE_NORMAL;
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
public:
    LocalMemAllocator() : top_(davsim_get_static_bytes()) {}
    uint32_t GetCurAddr() const { return top_; }

    template <TPosition pos, typename T>
    LocalTensor<T> Alloc(uint32_t tileSize) {
        if (hard != Hardware::UB) davsim_abort_unsupported("a tensor in the cube core's memory");
        const LocalTensor<T> tensor(pos, top_, tileSize);
        // As in the vendor's library, the next tensor is misaligned unless this one is whole blocks.
        top_ += tensor.GetLength();
        return tensor;
    }
    template <TPosition pos, typename T, uint32_t tileSize>
    LocalTensor<T> Alloc() {
        return Alloc<pos, T>(tileSize);
    }
    template <typename T>
    LocalTensor<T> Alloc(uint32_t tileSize) {
        return Alloc<TPosition::VECCALC, T>(tileSize);
    }
    template <typename T, uint32_t tileSize>
    LocalTensor<T> Alloc() {
        return Alloc<TPosition::VECCALC, T>(tileSize);
    }

private:
    uint32_t top_;
};

}  // namespace AscendC
