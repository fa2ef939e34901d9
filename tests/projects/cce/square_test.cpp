#include <gtest/gtest.h>

#include <numeric>

#include "acl/acl.h"

#ifdef __CCE_AICORE__
#error "host code must not see the device's macros"
#endif

void launch_square(float* values, bool waits_for_load);

static float compute_last_square(bool waits_for_load) {
    float values[64];
    std::iota(values, values + 64, 0.0F);
    void* device = nullptr;
    aclrtMalloc(&device, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    launch_square(static_cast<float*>(device), waits_for_load);
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof values, device, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(device);
    return values[63];
}

TEST(Square, Synchronized) { EXPECT_EQ(compute_last_square(true), 63 * 63); }
TEST(Square, Racing) { EXPECT_EQ(compute_last_square(false), 63 * 63); }
