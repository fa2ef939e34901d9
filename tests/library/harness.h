// Runs one call on UB copies of host vectors, and compares its result with a scalar reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "../support/named_checks.h"
#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kBufferBytes = 32768;

struct Buffers {
    template <typename T>
    LocalTensor<T> get_buffer(int index) const {
        return LocalTensor<T>(TPosition::VECCALC, index * kBufferBytes, kBufferBytes / sizeof(T));
    }
    template <typename T = float>
    LocalTensor<T> get_y() const {
        return get_buffer<T>(0);
    }
    template <typename T = float>
    LocalTensor<T> get_a() const {
        return get_buffer<T>(1);
    }
    template <typename T = float>
    LocalTensor<T> get_b() const {
        return get_buffer<T>(2);
    }
    template <typename T = uint8_t>
    LocalTensor<T> get_temporary() const {
        return get_buffer<T>(3);
    }
    /// Returns a buffer for results that are not compared.
    template <typename T = float>
    LocalTensor<T> get_scratch() const {
        return get_buffer<T>(4);
    }
};

template <typename Call>
__global__ __vector__ void run_call(uint8_t* memory, Call call) {
    TPipe pipe;
    TBuf<> reserved;
    pipe.InitBuffer(reserved, 5 * kBufferBytes);
    const Buffers ub;
    GlobalTensor<uint8_t> gm;
    gm.SetGlobalBuffer(memory);
    for (int i = 0; i < 3; ++i) DataCopy(ub.get_buffer<uint8_t>(i), gm[i * kBufferBytes], kBufferBytes);
    PipeBarrier<PIPE_ALL>();
    call(ub);
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, ub.get_y<uint8_t>(), kBufferBytes);
}

inline std::mt19937 generator(1);

template <typename T = float>
std::vector<T> generate_random(size_t count, double low = -4, double high = 4) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(low + (high - low) * (generator() / 0x1p32));
    return values;
}

struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

/// Runs `call` on the inputs `a` and `b`. y[i] must be `expected(i)` for each i below `count`, which must not be 0, and
/// the rest of y must be unchanged.
template <typename Y = float, typename A, typename B = A, typename Call, typename Expected>
void check_call(const char* name, size_t count, const std::vector<A>& a, const std::vector<B>& b, Call call,
                Expected expected, Tolerance tolerance = {}) {
    constexpr uint8_t kSentinel = 0x5a;
    std::vector<uint8_t> host(3 * kBufferBytes, kSentinel);
    std::memcpy(&host[kBufferBytes], a.data(), a.size() * sizeof(A));
    std::memcpy(&host[2 * kBufferBytes], b.data(), b.size() * sizeof(B));
    void* device = nullptr;
    aclrtMalloc(&device, host.size(), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, host.size(), host.data(), host.size(), ACL_MEMCPY_HOST_TO_DEVICE);
    run_call<Call><<<1, nullptr, nullptr>>>(static_cast<uint8_t*>(device), call);
    aclrtSynchronizeDevice();
    aclrtMemcpy(host.data(), kBufferBytes, device, kBufferBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(device);

    bool is_correct =
        std::count(&host[count * sizeof(Y)], &host[kBufferBytes], kSentinel) == kBufferBytes - count * sizeof(Y);
    for (size_t i = 0; i < count && is_correct; ++i) {
        const double actual = reinterpret_cast<const Y*>(host.data())[i], expected_value = static_cast<Y>(expected(i));
        is_correct =
            actual == expected_value || (std::isnan(actual) && std::isnan(expected_value)) ||
            (std::isfinite(expected_value) &&
             std::fabs(actual - expected_value) <= tolerance.absolute + tolerance.relative * std::fabs(expected_value));
        if (!is_correct) std::printf("%s: element %zu is %.9g, not %.9g\n", name, i, actual, expected_value);
    }
    record_check(name, is_correct && count > 0);
}

#define CALL(...) [=](Buffers ub) { __VA_ARGS__; }
#define FORMULA(...) [&](size_t i) { return __VA_ARGS__; }
