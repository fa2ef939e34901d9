// A list of tensors in GM. Layout: the offset of the address table; then, for each tensor, a 64-bit word with its rank
// and index, followed by its shape.
#pragma once

#include "basic_api/tensor.h"

namespace AscendC {

class ListTensorDesc;

template <typename T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
    uint64_t GetDim() const { return rank_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
    T* GetDataPtr() const { return data_; }
    /// The size of the returned tensor is in bytes, as in the vendor's implementation.
    GlobalTensor<T> GetDataObj() const {
        uint64_t size = sizeof(T);
        for (uint32_t i = 0; i < rank_; ++i) size *= shape_[i];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint32_t rank_ = 0;
    uint32_t index_ = 0;
    uint64_t* shape_ = nullptr;
    T* data_ = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void* data, uint32_t /*length*/ = ~0U, uint32_t /*shapeSize*/ = ~0U) { Init(data); }

    void Init(void* data, uint32_t /*length*/ = ~0U, uint32_t /*shapeSize*/ = ~0U) {
        base_address_ = davsim::get_address(data);
        table_index_ = read_word(0) / sizeof(uint64_t);
        rank_ = static_cast<uint32_t>(read_word(1));
    }

    /// The index field of the first tensor holds the count. If it is 0, the count is the last tensor's index plus 1.
    uint32_t GetSize() const {
        const uint32_t count = read_word(1) >> 32U;
        return count != 0 ? count : (read_word(table_index_ - (rank_ == 0 ? 2 : 1 + rank_)) >> 32U) + 1;
    }

    template <typename T>
    T* GetDataPtr(uint32_t index) const {
        return reinterpret_cast<T*>(read_word(table_index_ + index));
    }

    template <typename T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        desc.rank_ = rank_;
        desc.index_ = index;
        desc.data_ = GetDataPtr<T>(index);
        for (uint32_t i = 0; i < rank_; ++i) desc.shape_[i] = read_word(2 + index * (1 + rank_) + i);
    }

private:
    uint64_t read_word(uint64_t index) const {
        return davsim::read_scalar<uint64_t>(base_address_ + index * sizeof(uint64_t));
    }

    uint64_t base_address_ = 0;
    uint64_t table_index_ = 0;
    uint32_t rank_ = 0;
};

}  // namespace AscendC
