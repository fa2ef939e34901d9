// Shapes, tensors and attributes for tiling and shape inference.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>

#include "host_api/types.h"

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& dims) {
        for (const int64_t dim : dims) AppendDim(dim);
    }

    size_t GetDimNum() const { return count_; }
    void SetDimNum(size_t count) { count_ = count; }
    bool IsScalar() const { return count_ == 0; }
    void SetScalar() { count_ = 0; }
    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
    void SetDim(size_t index, int64_t value) {
        if (index >= kMaxDimNum) return;
        dims_[index] = value;
        count_ = std::max(count_, index + 1);
    }
    Shape& AppendDim(int64_t value) {
        if (count_ < kMaxDimNum) dims_[count_++] = value;
        return *this;
    }
    const int64_t& operator[](size_t index) const { return dims_[index]; }
    int64_t& operator[](size_t index) { return dims_[index]; }
    int64_t GetShapeSize() const {
        int64_t size = 1;
        for (size_t i = 0; i < count_; ++i) {
            if (ge::MulOverflow(size, dims_[i], size)) return kInvalidDimValue;
        }
        return size;
    }
    bool operator==(const Shape& other) const {
        return std::equal(dims_, dims_ + count_, other.dims_, other.dims_ + other.count_);
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    size_t count_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

class Stride : public Shape {
public:
    static constexpr int64_t kInvalidStrideValue = kInvalidDimValue;

    using Shape::Shape;
    int64_t GetStride(size_t index) const { return GetDim(index); }
    void SetStride(size_t index, int64_t value) { SetDim(index, value); }
    Stride& AppendStride(int64_t value) { return static_cast<Stride&>(AppendDim(value)); }
};

class StorageShape {
public:
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}

    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_;
    Shape storage_;
};

/// The axes of size 1 that a storage format adds to an origin shape.
class ExpandDimsType {
public:
    using AxisIndex = uint64_t;
    static constexpr size_t kMaxExpandSize = 56;

    ExpandDimsType() = default;
    explicit ExpandDimsType(const char* rule);
    explicit ExpandDimsType(int64_t mask);

    // Only the default constructor is defined, so every object is the empty rule.
    AxisIndex GetFullSize() const { return 0; }
    bool IsExpandIndex(AxisIndex /*index*/) const { return false; }
    bool operator==(const ExpandDimsType& /*other*/) const { return true; }
    void SetExpandIndex(AxisIndex index);
    ge::graphStatus Expand(Shape& shape) const;
    ge::graphStatus Expand(const Shape& shape, Shape& result) const;
};

class StorageFormat {
public:
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType& /*rule*/)
        : origin_(origin), storage_(storage) {}

    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }
    void SetOriginFormat(ge::Format format) { origin_ = format; }
    void SetStorageFormat(ge::Format format) { storage_ = format; }
    ExpandDimsType GetExpandDimsType() const { return {}; }
    void SetExpandDimsType(const ExpandDimsType& /*rule*/) {}
    ExpandDimsType& MutableExpandDimsType();
    bool operator==(const StorageFormat& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageFormat& other) const { return !(*this == other); }

private:
    ge::Format origin_ = ge::FORMAT_ND;
    ge::Format storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc : public StorageFormat {
public:
    const StorageFormat& GetFormat() const { return *this; }
    ge::DataType GetDataType() const { return type_; }
    void SetDataType(ge::DataType type) { type_ = type; }
    /// Always true, because a context returns null for an absent tensor.
    bool IsExist() const { return true; }
    void SetExist(bool exists);

private:
    ge::DataType type_ = ge::DT_UNDEFINED;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };
enum TensorOperateType { kGetTensorAddress, kFreeTensor, kPlusShareCount, kTensorOperateType };
enum TensorVersion : uint8_t { kTensorV1, kTensorV2 };
using TensorAddress = void*;
using ConstTensorAddress = void* const;
using ConstTensorAddressPtr = const void*;
using TensorAddrManager = ge::graphStatus (*)(TensorAddress address, TensorOperateType operation, void** result);

class TensorPlacementUtils {
public:
    static bool IsOnDevice(TensorPlacement value) { return value == kOnDeviceHbm || value == kOnDeviceP2p; }
    static bool IsOnHost(TensorPlacement value) { return value == kOnHost || value == kFollowing; }
    static bool IsOnHostFollowing(TensorPlacement value) { return value == kFollowing; }
    static bool IsOnHostNotFollowing(TensorPlacement value) { return value == kOnHost; }
    static bool IsOnDeviceHbm(TensorPlacement value) { return value == kOnDeviceHbm; }
    static bool IsOnDeviceP2p(TensorPlacement value) { return value == kOnDeviceP2p; }
};

/// A tensor's storage. Memory managers are not modeled.
class TensorData {
public:
    explicit TensorData(TensorAddress address = nullptr) : address_(address) {}
    TensorData(TensorAddress address, TensorAddrManager manager);
    TensorData(TensorAddress address, TensorAddrManager manager, size_t size, TensorPlacement placement);

    TensorAddress GetAddr() const { return address_; }
    ge::graphStatus SetAddr(ConstTensorAddressPtr address, TensorAddrManager manager);
    size_t GetSize() const;
    void SetSize(size_t size);
    TensorPlacement GetPlacement() const;
    void SetPlacement(TensorPlacement placement);
    bool IsSharedWith(const TensorData& other) const;
    ge::graphStatus ShareFrom(const TensorData& other);
    ge::graphStatus Free();

private:
    TensorAddress address_;
};

class Tensor : public CompileTimeTensorDesc {
public:
    Tensor() = default;
    Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type) : shape_(shape) {
        static_cast<StorageFormat&>(*this) = format;
        SetDataType(type);
    }
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement /*placement*/, ge::DataType type,
           TensorAddress address)
        : Tensor(shape, format, type) {
        SetData(TensorData(address));
    }
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement placement, ge::DataType type,
           TensorAddress address, TensorAddrManager manager);
    static std::unique_ptr<uint8_t[]> CreateFollowing(int64_t element_count, ge::DataType type, size_t& total_size);
    static std::unique_ptr<uint8_t[]> CreateFollowing(ge::DataType type, size_t data_size, size_t& total_size);

    const StorageShape& GetShape() const { return shape_; }
    StorageShape& GetShape() { return shape_; }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
    Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }
    TensorPlacement GetPlacement() const { return GetAddr() == nullptr ? kOnDeviceHbm : kOnHost; }
    TensorVersion GetVersion() const { return kTensorV1; }
    StorageFormat& MutableFormat() { return *this; }
    const TensorData& GetTensorData() const { return data_; }
    TensorData& MutableTensorData() { return data_; }
    void SetData(TensorData&& data) { data_ = data; }
    void SetSize(size_t size);
    void SetPlacement(TensorPlacement placement);

    /// Null unless the operator declares that it depends on this input's values.
    const void* GetAddr() const { return data_.GetAddr(); }
    void* GetAddr() { return data_.GetAddr(); }
    template <typename T>
    const T* GetData() const {
        return static_cast<const T*>(GetAddr());
    }
    template <typename T>
    T* GetData() {
        return static_cast<T*>(GetAddr());
    }

private:
    StorageShape shape_;
    TensorData data_;
};

/// A strided view. Every tensor of a launch is contiguous, so no context returns one.
class TensorV2 : public Tensor {
public:
    using Tensor::Tensor;

    const Stride& GetStride() const;
    Stride& MutableStride();
    int64_t GetOffset() const;
    void SetOffset(int64_t offset);
};

template <typename T>
class Range {
public:
    Range() = default;
    explicit Range(T* both) : min_(both), max_(both) {}
    Range(T* min, T* max) : min_(min), max_(max) {}

    const T* GetMin() const { return min_; }
    const T* GetMax() const { return max_; }
    T* GetMin() { return min_; }
    T* GetMax() { return max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }
    bool operator==(const Range& other) const {
        return (min_ == other.min_ && max_ == other.max_) || (*min_ == *other.min_ && *max_ == *other.max_);
    }

private:
    T* min_ = nullptr;
    T* max_ = nullptr;
};
using TensorRange = Range<Tensor>;

/// A vector whose elements follow this header in memory.
class ContinuousVector {
public:
    template <typename T>
    static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
        size_t total_size = 0;
        return Create<T>(capacity, total_size);
    }
    template <typename T>
    static std::unique_ptr<uint8_t[]> Create(size_t capacity, size_t& total_size) {
        total_size = sizeof(ContinuousVector) + capacity * sizeof(T);
        auto bytes = std::make_unique<uint8_t[]>(total_size);
        reinterpret_cast<ContinuousVector*>(bytes.get())->Init(capacity);
        return bytes;
    }

    void Init(size_t capacity) { capacity_ = capacity, size_ = 0; }
    size_t GetCapacity() const { return capacity_; }
    size_t GetSize() const { return size_; }
    ge::graphStatus SetSize(size_t size) {
        if (size <= capacity_) size_ = size;
        return size <= capacity_ ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    const void* GetData() const { return this + 1; }
    void* MutableData() { return this + 1; }

private:
    size_t capacity_ = 0;
    size_t size_ = 0;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

/// A vector of pointers to the inner vectors.
class ContinuousVectorVector : public ContinuousVector {
public:
    const ContinuousVector* Get(size_t index) const {
        return index < GetSize() ? static_cast<const ContinuousVector* const*>(GetData())[index] : nullptr;
    }
};

class RuntimeAttrs {
public:
    size_t GetAttrNum() const { return values.size(); }
    template <typename T>
    const T* GetAttrPointer(size_t index) const {
        return index < values.size() ? static_cast<const T*>(values[index]) : nullptr;
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }
    const ContinuousVectorVector* GetListListFloat(size_t index) const { return GetListListInt(index); }
    const Tensor* GetTensor(size_t index) const;

    std::vector<const void*> values;
};

}  // namespace gert
