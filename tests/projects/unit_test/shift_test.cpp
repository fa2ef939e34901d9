#include "gtest/gtest.h"
#include "shift_tiling.h"
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void shift(GM_ADDR x, GM_ADDR y, GM_ADDR tiling);
int AddShift(int value, int shift);

/// What two blocks of 8 make of the last of 10, 11, ... 25.
int32_t ComputeLastResult(uint64_t key, int32_t amount) {
    auto* const x = static_cast<int32_t*>(AscendC::GmAlloc(64));
    auto* const y = static_cast<int32_t*>(AscendC::GmAlloc(64));
    auto* const tiling = static_cast<ShiftTiling*>(AscendC::GmAlloc(sizeof(ShiftTiling)));
    for (int i = 0; i < 16; ++i) x[i] = 10 + i;
    EXPECT_EQ(GetFirstElement(y), 0);
    *tiling = {8, amount};
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_SET_TILING_KEY(key);
    ICPU_RUN_KF(shift, 2, (uint8_t*)x, (uint8_t*)y, (uint8_t*)tiling);
    const int32_t last = y[15];
    for (void* each : std::initializer_list<void*>{x, y, tiling}) AscendC::GmFree(each);
    return last;
}

TEST(Faulty, Race) { EXPECT_EQ(ComputeLastResult(2, 5), AddShift(25, 5)); }
TEST(Faulty, Hang) { ComputeLastResult(3, 5); }
TEST(Sound, Shift) { EXPECT_EQ(ComputeLastResult(1, 5), AddShift(25, 5)); }
TEST(Sound, Pointer) { EXPECT_EQ(ComputeLastResult(4, 0), AddShift(25, 18)); }
