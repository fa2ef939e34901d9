// A program whose kernel runs the variant that the first argument names. It uses only the part of the API that
// tests/devkit/library has.
#pragma once

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

/// x[i] is i, and `y` and `flags` are zeros. Each has 1024 elements.
struct Fixture {
    __aicore__ void run_body(int variant);

    GlobalTensor<float> x, y;
    GlobalTensor<int32_t> flags;
    TPipe pipe;
};

__global__ __vector__ void run_test(__gm__ float* x, __gm__ float* y, __gm__ int32_t* flags, int variant) {
    Fixture fixture;
    fixture.x.SetGlobalBuffer(x);
    fixture.y.SetGlobalBuffer(y);
    fixture.flags.SetGlobalBuffer(flags);
    fixture.run_body(variant);
}

/// The arguments are the variant, 0 by default, and the block count. Prints y[1].
int main(int argc, char** argv) {
    static float values[1024];
    const auto upload_values = [] {
        void* address = nullptr;
        aclrtMalloc(&address, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(address, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
        return address;
    };
    auto* const y = static_cast<float*>(upload_values());
    auto* const flags = static_cast<int32_t*>(upload_values());
    for (int i = 0; i < 1024; ++i) values[i] = i;
    auto* const x = static_cast<float*>(upload_values());
    const int block_count = argc > 2 ? atoi(argv[2]) : 1;
    const int variant = argc > 1 ? atoi(argv[1]) : 0;
    run_test<<<block_count, 0, nullptr>>>(x, y, flags, variant);
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof values, y, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("y[1] = %g\n", values[1]);
}
