// The tensors, buffers and host code that most kernel tests share. docs/developing.md describes the format of a test.
#pragma once

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

template <HardEvent kEvent>
__aicore__ inline void synchronize_pipes() {
    SetFlag<kEvent>(0);
    WaitFlag<kEvent>(0);
}

/// Returns a mask that selects the first `count` float lanes.
__aicore__ inline Reg::MaskReg make_mask(uint32_t count) { return Reg::UpdateMask<float>(count); }

/// The names that are in scope in the body of a TEST_KERNEL. A topic's fixture derives from this one.
struct Fixture {
    /// `optnone`, here and on `launch_test`, shortens the compilation of each test.
    [[clang::optnone]] __aicore__ void initialize(__gm__ float* input, __gm__ float* output, __gm__ float* workspace) {
        x.SetGlobalBuffer(px = input);
        y.SetGlobalBuffer(py = output);
        z.SetGlobalBuffer(pz = workspace);
        pipe.InitBuffer(bufA, 1024);
        pipe.InitBuffer(bufB, 1024);
        pipe.InitBuffer(bufC, 1024);
        a = bufA.Get<float>();
        b = bufB.Get<float>();
        c = bufC.Get<float>();
        pa = (__ubuf__ float*)a.GetPhyAddr();
        pb = (__ubuf__ float*)b.GetPhyAddr();
        pc = (__ubuf__ float*)c.GetPhyAddr();
    }
    /// Waits for all pipes, then makes the program print `tensor[index]` as y[0].
    __aicore__ void print_element(const LocalTensor<float>& tensor, int index) {
        PipeBarrier<PIPE_ALL>();
        py[0] = tensor.GetValue(index);
    }
    /// A derived fixture hides these to run code before and after the test's body.
    __aicore__ void set_up() {}
    __aicore__ void tear_down() {}

    /// x has 4096 elements, and x[i] is i. y has 4096 zeros, and the host reads it after the launch. z has 250
    /// uninitialized elements, and the host does not read it.
    GlobalTensor<float> x, y, z;
    __gm__ float *px, *py, *pz;
    TPipe pipe;
    TBuf<> bufA, bufB, bufC;
    /// Adjacent in UB, with 256 uninitialized elements each.
    LocalTensor<float> a, b, c;
    __ubuf__ float *pa, *pb, *pc;
};

/// a[i] is i, and b and c are uninitialized.
struct LoadedFixture : Fixture {
    __aicore__ void set_up() {
        DataCopy(a, x, 256);
        PipeBarrier<PIPE_ALL>();
    }
    /// Waits for all pipes, then copies the first `count` elements of b to y.
    __aicore__ void store_output(uint32_t count) {
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(y, b, DataCopyExtParams(1, 4 * count, 0, 0, 0));
    }
    /// Copies the first `count` elements of x to c, and waits for the copy.
    __aicore__ void load_padded(uint32_t count, DataCopyPadExtParams<float> padding = {}) {
        DataCopyPad(c, x, DataCopyExtParams(1, 4 * count, 0, 0, 0), padding);
        PipeBarrier<PIPE_ALL>();
    }
};

template <typename Test>
__global__ __vector__ void run_test(__gm__ float* x, __gm__ float* y, __gm__ float* z) {
    Test test;
    test.initialize(x, y, z);
    test.set_up();
    test.run_body();
    test.tear_down();
}

/// Launches `Test` on `block_count` blocks, and prints y[0] and y[1].
template <typename Test>
[[clang::optnone]] int launch_test(uint32_t block_count = 1) {
    static float values[4096];
    float *x, *y, *z;
    aclrtMalloc((void**)&y, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(y, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    for (int i = 0; i < 4096; ++i) values[i] = i;
    aclrtMalloc((void**)&x, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    aclrtMalloc((void**)&z, 250 * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST);
    run_test<Test><<<block_count, 0, nullptr>>>(x, y, z);
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof values, y, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("y[0] = %g\ny[1] = %g\n", values[0], values[1]);
    return 0;
}

/// Defines `main`, and starts the body of a kernel that has the members of `Base` in scope. An optional second argument
/// is the block count.
#define TEST_KERNEL(Base, ...)                            \
    struct Test : Base {                                  \
        __aicore__ void run_body();                       \
    };                                                    \
    int main() { return launch_test<Test>(__VA_ARGS__); } \
    __aicore__ void Test::run_body()
