#pragma once

#include <cstdint>

struct ShiftTiling {
    uint32_t count;
    int32_t shift;
};

/// The test calls this too, so the linker sees two copies, of which only the kernel's can reach UB.
__attribute__((noinline)) inline int32_t GetFirstElement(const int32_t* values) { return values[0]; }
