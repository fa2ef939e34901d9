#pragma once

namespace AscendC {

enum class TPosition : uint8_t { GM, A1, VECIN, VECOUT, VECCALC };
enum class Hardware : uint8_t { GM, UB, L1 };

constexpr Hardware GetPhyType(TPosition position) {
    if (position == TPosition::GM) return Hardware::GM;
    return position == TPosition::A1 ? Hardware::L1 : Hardware::UB;
}

using TBufHandle = uint8_t*;

struct TBuffAddr {
    TBufHandle bufferHandle;
    uint32_t bufferAddr;
    uint32_t dataLen;
    uint8_t logicPos;
};

template <typename T>
class BaseLocalTensor {
public:
    void SetAddr(const TBuffAddr& address) { address_ = address; }
    void InitBuffer(uint32_t offset, uint32_t count) { address_ = {nullptr, offset, count * uint32_t{sizeof(T)}}; }

    TBuffAddr address_;
};

template <typename T>
class LocalTensor : public BaseLocalTensor<T> {
public:
    using BaseLocalTensor<T>::address_;

    LocalTensor() {}
    LocalTensor(TPosition position, uint32_t address, uint32_t count) { CreateTensor(position, address, count); }

    uint64_t GetPhyAddr() const { return GetPhyAddr(0); }
    uint64_t GetPhyAddr(uint32_t index) const { return address_.bufferAddr + index * sizeof(T); }
    T GetValue(uint32_t index) const { return *(__ubuf__ T*)GetPhyAddr(index); }
    void SetValue(uint32_t index, T value) const { ((__ubuf__ T*)uint64_t{address_.bufferAddr})[index] = value; }
    __ubuf__ T& operator()(uint32_t index) const { return *(__ubuf__ T*)GetPhyAddr(index); }

    LocalTensor operator[](uint32_t index) const {
        LocalTensor view = *this;
        view.address_.bufferAddr += index * sizeof(T);
        return view;
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> view;
        view.address_.bufferHandle = address_.bufferHandle;
        view.address_.bufferAddr = address_.bufferAddr;
        view.address_.logicPos = address_.logicPos;
        return view;
    }

private:
    void CreateTensor(TPosition position, uint32_t address, uint32_t count) {
        address_.bufferAddr = address;
        address_.dataLen = count * sizeof(T);
        address_.logicPos = static_cast<uint8_t>(position);
    }
};

template <typename T>
class GlobalTensor {
public:
    void SetGlobalBuffer(__gm__ T* address) { oriAddress_ = address; }
    const __gm__ T* GetPhyAddr() const { return oriAddress_; }
    T GetValue(uint64_t index) const { return oriAddress_[index]; }
    void SetValue(uint64_t index, T value) { oriAddress_[index] = value; }
    __gm__ T& operator()(uint64_t index) const { return oriAddress_[index]; }
    GlobalTensor operator[](uint64_t index) const { return {oriAddress_ + index}; }

    __gm__ T* oriAddress_;
};

template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
public:
    template <TPosition position, typename T>
    LocalTensor<T> Alloc(uint32_t count) {
        return {position, std::exchange(top_, top_ + count * sizeof(T)), count};
    }

private:
    uint32_t top_ = 0;
};

}  // namespace AscendC
