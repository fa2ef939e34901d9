// What the host tells the RoPE core about one tensor.
#pragma once

#include <cstdint>

enum RopeMode : uint32_t { kRopeHalf, kRopeInterleave, kRopeQuarter, kRopeInterleaveHalf };

/// x has three axes before its columns. Along each, the tables (cos and sin) either match it or are broadcast. The
/// axes are listed so that the tables' longest comes last; tiles run along that one. Strides count elements.
struct RopeTiling {
    int64_t tableSizes[3];
    int64_t tableStrides[3];
    int64_t copies[3];  ///< the size of x where the tables are broadcast, and otherwise 1
    int64_t strides[3];
    int64_t firstColumn;  ///< of those that are rotated
    uint32_t columns;
    uint32_t mode;
    uint32_t tileRows;
    uint32_t halfPitch;  ///< the UB elements that the first of each of a line's pairs take up
};

struct ApplyRopeTiling {
    RopeTiling query;
    RopeTiling key;
};
