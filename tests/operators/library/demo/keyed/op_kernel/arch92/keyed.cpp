#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
T GetBlockCount() {
    return GetBlockNum();
}

// Declared after the template, so it does not make the name there ambiguous.
namespace GetBlockNum {}

__global__ __aicore__ void keyed(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    AscendC::printf("the newer kernel on %d, %d block\n", __NPU_ARCH__, GetBlockCount<int>());
}
