#pragma once

#include <cstdint>

struct BagSumTiling {
    int32_t bags;
    int32_t bagsPerCore;
    int32_t offsetCount;
    int32_t indexCount;
    int32_t paddingIdx;
    uint32_t columns;
    uint32_t pitch;
    uint32_t weightRowFactor;  ///< rows in a chunk
};
