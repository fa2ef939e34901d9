// Its argument is a Fault, by number.
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "negate.h"

int main(int /*argc*/, char** argv) {
    float values[kCount] = {1, 2, 3, 4, 5, 6, 7, 8};
    void* device = nullptr;
    aclrtMalloc(&device, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    Negate(static_cast<float*>(device), static_cast<Fault>(std::atoi(argv[1])));
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof values, device, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("the last of %d is %g\n", kCount, values[kCount - 1]);
}
