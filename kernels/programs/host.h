// The host code that the example programs share.
#pragma once

#include <cmath>
#include <cstdio>
#include <vector>

#include "acl/acl.h"

/// Floats in device memory.
class DeviceArray {
public:
    explicit DeviceArray(size_t count) : bytes_(count * sizeof(float)) {
        aclrtMalloc(&data_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST);
    }
    explicit DeviceArray(const std::vector<float>& values) : DeviceArray(values.size()) {
        aclrtMemcpy(data_, bytes_, values.data(), bytes_, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    ~DeviceArray() { aclrtFreeWithDevSync(data_); }
    DeviceArray(const DeviceArray&) = delete;
    DeviceArray& operator=(const DeviceArray&) = delete;

    float* data() const { return static_cast<float*>(data_); }
    std::vector<float> fetch() const {
        aclrtSynchronizeDevice();
        std::vector<float> values(bytes_ / sizeof(float));
        aclrtMemcpy(values.data(), bytes_, data_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST);
        return values;
    }

private:
    size_t bytes_;
    void* data_ = nullptr;
};

/// Values between -1 and 1 that differ from their neighbours and from those of another `phase`.
inline std::vector<float> Wave(size_t count, int phase) {
    std::vector<float> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>((i * 37 + phase * 211) % 2001) / 1000 - 1;
    return values;
}

/// Prints the outcome and gives the program's exit status.
template <typename Expected>
int Verify(const std::vector<float>& actual, Expected expected) {
    size_t wrong = 0;
    for (size_t i = 0; i < actual.size(); ++i) wrong += std::fabs(actual[i] - expected(i)) <= 1e-6F ? 0 : 1;
    if (wrong == 0) std::printf("all %zu values are right\n", actual.size());
    else std::printf("%zu of %zu values are wrong\n", wrong, actual.size());
    return wrong == 0 ? 0 : 1;
}
