// What the host tells the kernel.
#pragma once

#include <cstdint>

// Tiling keys are macros, since the build reads them from the kernel's preprocessed text.
#define BAG_KEY_REGISTERS 100
#define BAG_KEY_SIMT 200

constexpr uint32_t kBagThreads = 256;

enum BagMode : uint32_t { kBagSum, kBagMean, kBagMax };

struct EmbeddingBagTiling {
    int64_t columns;
    int32_t bags;
    int32_t offsetCount;
    int32_t indexCount;
    int32_t paddingIdx;
    uint32_t mode;
    uint32_t tileColumns;
    uint32_t weightRowFactor;  ///< rows in a chunk
};
