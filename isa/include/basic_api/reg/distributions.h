// The enumerations of register loads, stores and barriers.
#pragma once

#include "davsim/abi.h"

namespace davsim {

/// Encodes a distribution as a `shuffle` of elements of `width` bytes. A `width` of 0 means the element size of the
/// data.
constexpr int encode_distribution(Shuffle shuffle, int width) { return static_cast<int>(shuffle) << 4 | width; }

}  // namespace davsim

namespace AscendC::Reg {

#define DAVSIM_DIST(name, shuffle, width) DIST_##name = davsim::encode_distribution(davsim::Shuffle::shuffle, width)
enum class LoadDist {
    DAVSIM_DIST(NORM, Copy, 0),
    DAVSIM_DIST(BRC_B8, First, 1),
    DAVSIM_DIST(BRC_B16, First, 2),
    DAVSIM_DIST(BRC_B32, First, 4),
    DAVSIM_DIST(US_B8, Duplicate, 1),
    DAVSIM_DIST(US_B16, Duplicate, 2),
    DAVSIM_DIST(DS_B8, Even, 1),
    DAVSIM_DIST(DS_B16, Even, 2),
    // These entries give the shuffle of the second result; the first result is always the even elements.
    DAVSIM_DIST(DINTLV_B8, Odd, 1),
    DAVSIM_DIST(DINTLV_B16, Odd, 2),
    DAVSIM_DIST(DINTLV_B32, Odd, 4),
    DAVSIM_DIST(UNPACK_B8, WidenLow, 1),
    DAVSIM_DIST(UNPACK_B16, WidenLow, 2),
    DAVSIM_DIST(UNPACK_B32, WidenLow, 4),
    DAVSIM_DIST(UNPACK4_B8, Widen4, 1),
    DAVSIM_DIST(BLK, Block, 1),
    DAVSIM_DIST(E2B_B16, ElementToBlock, 2),
    DAVSIM_DIST(E2B_B32, ElementToBlock, 4),
};
enum class StoreDist {
    DAVSIM_DIST(NORM, Copy, 0),
    DAVSIM_DIST(NORM_B8, Copy, 1),
    DAVSIM_DIST(NORM_B16, Copy, 2),
    DAVSIM_DIST(NORM_B32, Copy, 4),
    DAVSIM_DIST(FIRST_ELEMENT_B8, First, 1),
    DAVSIM_DIST(FIRST_ELEMENT_B16, First, 2),
    DAVSIM_DIST(FIRST_ELEMENT_B32, First, 4),
    DAVSIM_DIST(PACK_B16, NarrowLow, 2),
    DAVSIM_DIST(PACK_B32, NarrowLow, 4),
    DAVSIM_DIST(PACK_B64, NarrowLow, 8),
    DAVSIM_DIST(PACK4_B32, Narrow4, 4),
    DAVSIM_DIST(INTLV_B8, ZipLow, 1),
    DAVSIM_DIST(INTLV_B16, ZipLow, 2),
    DAVSIM_DIST(INTLV_B32, ZipLow, 4),
};
#undef DAVSIM_DIST

enum class MaskDist { DIST_NORM, DIST_US = 1, DIST_DS = 2, DIST_PACK = 1 };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

}  // namespace AscendC::Reg
