// Helpers for kernels that compare vector results with scalar reference code.
#pragma once

#include "../../support/named_checks.h"
#include "kernel_operator.h"

using namespace AscendC;

inline uint64_t generate_random_bits() {
    static uint64_t state = 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state ^ state >> 29U;
}

inline uint8_t* allocate_device_bytes(size_t byte_count) {
    void* memory = nullptr;
    aclrtMalloc(&memory, byte_count, ACL_MEM_MALLOC_HUGE_FIRST);
    return static_cast<uint8_t*>(memory);
}

/// Returns the 8 KiB region of UB at `index`, which is from 0 to 5.
template <typename T>
LocalTensor<T> get_tensor(int index) {
    return LocalTensor<T>(TPosition::VECCALC, index * 8192, 8192 / sizeof(T));
}

/// Returns the address of `get_tensor(index)`.
template <typename T>
__ubuf__ T* get_region(int index) {
    return reinterpret_cast<__ubuf__ T*>(get_tensor<T>(index).GetPhyAddr());
}

/// Sets element i of the region at `index` to `get_value(i)` for each i below `count`, and returns the region.
template <typename T, typename Function>
__ubuf__ T* fill_region(int index, int count, Function get_value) {
    for (int i = 0; i < count; ++i) get_region<T>(index)[i] = static_cast<T>(get_value(i));
    return get_region<T>(index);
}

template <typename T>
__ubuf__ T* randomize_region(int index, int count) {
    return fill_region<T>(index, count, [](int) { return generate_random_bits(); });
}

/// Returns whether a mask that is loaded from `bits` selects `lane`, for elements of `element_size` bytes.
inline bool is_lane_selected(__ubuf__ uint8_t* bits, int lane, int element_size) {
    return (bits[lane * element_size / 8] >> (lane * element_size % 8) & 1) != 0;
}

template <typename Body>
void run_between_barriers(Body body) {
    PipeBarrier<PIPE_ALL>();
    body();
    PipeBarrier<PIPE_ALL>();
}

/// Records one check of `is_correct(i)` for each i below `count`. It fails if `count` is 0.
template <typename Predicate>
void check_each_index(const char* name, int count, Predicate is_correct) {
    int index = 0;
    while (index < count && is_correct(index)) ++index;
    if (index < count) printf("%s is false for i = %d\n", name, index);
    record_check(name, count > 0 && index == count);
}

#define RUN_VECTOR_SCOPE(...) run_between_barriers([&] { __VEC_SCOPE__{__VA_ARGS__}; })
#define CHECK_EACH(count, ...) \
    check_each_index(FORMAT_CHECK_NAME(__LINE__, #__VA_ARGS__), count, [&](int i) { return __VA_ARGS__; })
