// Host helpers that run a lambda on SIMT threads.
#pragma once

#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

template <typename Body>
__global__ __launch_bounds__(2048) void run_thread(Body body) {
    body(blockIdx.x * blockDim.x * blockDim.y + threadIdx.y * blockDim.x + threadIdx.x);
}

/// Calls `body` in each thread with the thread's index in the grid. Each block has 1024 bytes of dynamic UB.
template <typename Body>
void launch_threads(dim3 grid_shape, dim3 block_shape, Body body) {
    run_thread<<<grid_shape, block_shape, 1024, nullptr>>>(body);
}

template <typename T>
T* copy_to_device(const std::vector<T>& values) {
    void* memory = nullptr;
    const size_t byte_count = values.size() * sizeof(T);
    aclrtMalloc(&memory, byte_count, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, byte_count, values.data(), byte_count, ACL_MEMCPY_HOST_TO_DEVICE);
    return static_cast<T*>(memory);
}

template <typename T>
T* allocate_zeros(size_t count) {
    return copy_to_device(std::vector<T>(count));
}

template <typename T>
std::vector<T> copy_to_host(const T* memory, size_t count) {
    std::vector<T> values(count);
    aclrtSynchronizeDevice();
    aclrtMemcpy(values.data(), count * sizeof(T), memory, count * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
    return values;
}
