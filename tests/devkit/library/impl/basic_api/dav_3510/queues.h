#pragma once

#include "tensors.h"

namespace AscendC {

__BLOCK_LOCAL__ inline uint8_t next_lock_id;
inline uint8_t AllocMutexID() { return next_lock_id++; }

enum class TBufState : uint8_t { FREE, OCCUPIED };

struct TBufType {
    uint32_t address;
    uint32_t dataLen;
    uint8_t lock_id;
    TBufState state;
};

template <typename T>
LocalTensor<T> make_tensor(TBufType* record, uint32_t offset = 0) {
    LocalTensor<T> tensor;
    tensor.SetAddr({reinterpret_cast<TBufHandle>(record), record->address + offset, record->dataLen});
    return tensor;
}

template <TPosition src, TPosition dst, int32_t depth>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor() {
        return Buf2Tensor<T>(AllocBuffer());
    }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor) {
        tensor.SetAddr(make_tensor<T>(reinterpret_cast<TBufType*>(AllocBuffer())).address_);
    }
    template <typename T>
    void EnQue(const LocalTensor<T>& tensor) {
        EnQue(tensor.address_.bufferHandle);
    }
    template <typename T>
    LocalTensor<T> DeQue() {
        return Buf2Tensor<T>(DeQue());
    }
    template <typename T>
    void DeQue(LocalTensor<T>& tensor) {
        acquire_and_release_lock(kConsumer, tensor.address_.bufferHandle, false);
    }
    template <typename T>
    void FreeTensor(LocalTensor<T>& tensor) {
        FreeBuffer(tensor.address_.bufferHandle);
    }
    template <typename Pool>
    void InitBufHandle(Pool* /*pool*/, uint32_t /*index*/, TBufHandle handle, uint32_t address, uint32_t byte_count) {
        *reinterpret_cast<TBufType*>(handle) = {address, byte_count, AllocMutexID()};
    }

    void attach_records(TBufType* records, uint8_t count) {
        bufStart = records;
        bufNum = count;
        for (uint8_t i = 0; i < count; ++i) records[i].lock_id = AllocMutexID();
    }

private:
    static constexpr pipe_t kProducer = src == TPosition::GM ? PIPE_MTE2 : PIPE_V;
    static constexpr pipe_t kConsumer = src == TPosition::GM ? PIPE_V : PIPE_MTE3;

    static void acquire_and_release_lock(pipe_t pipe, TBufHandle handle, bool is_non_blocking) {
        get_buf(pipe, reinterpret_cast<TBufType*>(handle)->lock_id, is_non_blocking);
        rls_buf(pipe, reinterpret_cast<TBufType*>(handle)->lock_id, is_non_blocking);
    }
    template <typename T>
    LocalTensor<T> Buf2Tensor(TBufHandle handle) {
        return make_tensor<T>(reinterpret_cast<TBufType*>(handle));
    }
    TBufHandle AllocBuffer() {
        TBufType* record = nullptr;
        while (record == nullptr || record->state != TBufState::FREE) record = bufStart + allocation_count_++ % bufNum;
        record->state = TBufState::OCCUPIED;
        acquire_and_release_lock(kProducer, reinterpret_cast<TBufHandle>(record), false);
        return reinterpret_cast<TBufHandle>(record);
    }
    void EnQue(TBufHandle handle) {
        if constexpr (depth != 0) ring_[push_count_++ % depth] = handle;
        acquire_and_release_lock(kProducer, handle, true);
    }
    TBufHandle DeQue() {
        const TBufHandle handle = ring_[pop_count_++ % depth];
        acquire_and_release_lock(kConsumer, handle, false);
        return handle;
    }
    void FreeBuffer(TBufHandle handle) {
        acquire_and_release_lock(kConsumer, handle, true);
        reinterpret_cast<TBufType*>(handle)->state = TBufState::FREE;
    }

    uint32_t allocation_count_ = 0, push_count_ = 0, pop_count_ = 0;
    uint8_t bufNum = 0;
    TBufHandle ring_[depth];
    TBufType* bufStart;
};

template <TPosition position, int32_t depth>
class TQue : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                             position == TPosition::VECIN ? position : TPosition::GM, depth> {};

template <TPosition position = TPosition::VECCALC>
class TBuf {
public:
    template <typename T>
    LocalTensor<T> Get() {
        return Get<T>(0);
    }
    template <typename T>
    LocalTensor<T> Get(uint32_t /*count*/) {
        return make_tensor<T>(bufStart);
    }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t /*count*/, uint32_t offset) {
        return make_tensor<T>(bufStart, offset);
    }

    void attach_records(TBufType* records, uint8_t /*count*/) { bufStart = records; }

private:
    TBufType* bufStart = nullptr;
};

}  // namespace AscendC
