// Nothing here defines ProbeData: it comes from the operator's host side.
#include "register/op_def_registry.h"
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void read_tiling(GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    AscendC::printf("axis %d, size %d\n", data.inner.axis, (int)data.sizes[2]);
    AscendC::printf("reserved %d\n", (int)(AscendC::GetUserWorkspace(tiling) - tiling));
}

int main() {
    auto* const tiling = static_cast<ProbeData*>(AscendC::GmAlloc(sizeof(ProbeData)));
    tiling->inner.axis = -3;
    tiling->sizes[2] = 77;
    ICPU_RUN_KF(read_tiling, 1, reinterpret_cast<uint8_t*>(tiling));
}
