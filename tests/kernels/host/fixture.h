// The checks of host code: the order of streams, events and copies, and the use of pointers and handles.
#pragma once

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

/// Both a kernel and host code call this function.
[[gnu::noinline]] int load_and_increment(const int* value) { return *value + 1; }

__global__ __vector__ void add_one(__gm__ int* input, __gm__ int* output) { output[0] = load_and_increment(input); }

/// A store to this variable keeps a load from being optimized away.
volatile int sink;
/// The optimizer cannot fold a size that depends on this variable, so library calls remain calls.
volatile int two = 2;

/// The names that are in scope in the body of a TEST_HOST_CODE.
struct HostFixture {
    HostFixture() {
        aclrtCreateStream(&first);
        aclrtCreateStream(&second);
        aclrtCreateEvent(&event);
        for (int** pointer : {&a, &b, &c}) {
            aclrtMalloc((void**)pointer, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
            aclrtMemset(*pointer, 1024, 0, 1024);
        }
        aclrtMallocHost((void**)&pinned, 128);
        aclrtMemset(pinned, 128, 0, 128);
    }
    void run_body();

    aclrtStream first, second;
    aclrtEvent event;
    /// 256 zeros in GM each.
    int *a, *b, *c;
    /// 32 zeros in pinned host memory.
    int* pinned;
    /// For the device address that aclrtHostRegister returns.
    int* mapped;
    int pageable[16] = {};
    int exit_status = 0;
};

/// Ends the test with exit status 1 unless `condition` holds.
#define REQUIRE(condition) \
    if (!(condition)) return printf("%s is false\n", #condition), void(exit_status = 1)

/// Defines `main`, and starts the body of a host function.
#define TEST_HOST_CODE()            \
    int main() {                    \
        HostFixture fixture;        \
        fixture.run_body();         \
        aclrtSynchronizeDevice();   \
        return fixture.exit_status; \
    }                               \
    void HostFixture::run_body()
