// The modes that say how a load or a store distributes elements over a register. The vendor's library casts its own
// enumerations to these, which fixes the values.
#pragma once

#include "intrinsics/recording.h"
#include "intrinsics/tags.h"

/// For loads, and for mask stores. The modes of masks reuse the first values.
enum class Dist {
    DIST_NORM,
    DIST_BRC_B8,
    DIST_BRC_B16,
    DIST_BRC_B32,
    DIST_US_B8 = 6,
    DIST_US_B16,
    DIST_DS_B8,
    DIST_DS_B16,
    DIST_BDINTLV,
    DIST_DINTLV_B8,
    DIST_DINTLV_B16,
    DIST_UNPK_B8,
    DIST_UNPK_B16,
    DIST_BLK,
    DIST_E2B_B16,
    DIST_E2B_B32,
    DIST_UNPK_B32,
    DIST_DINTLV_B32,
    DIST_UNPK4_B8,
    DIST_SPLT4CHN_B8,
    DIST_SPLT2CHN_B8,
    DIST_SPLT2CHN_B16,
    DIST_US = 1,
    DIST_DS = 2,
    DIST_PK = 1,
};

/// For stores of vectors.
enum class DistVST {
    DIST_NORM_B8,
    DIST_NORM_B16,
    DIST_NORM_B32,
    DIST_ONEPT_B8,
    DIST_ONEPT_B16,
    DIST_ONEPT_B32,
    DIST_PK_B16,
    DIST_PK_B32,
    DIST_INTLV_B8,
    DIST_INTLV_B16,
    DIST_PK_B64,
    DIST_INTLV_B32,
    DIST_PK4_B32,
    DIST_MRG4CHN_B8,
    DIST_MRG2CHN_B8,
    DIST_MRG2CHN_B16,
};

// Each row has a tag, its shuffle and the size of the elements that it moves. For two registers, the shuffle is that of
// the second result of a load and that of the first half of a store.
// clang-format off
#define DAVSIM_LOAD_DISTRIBUTIONS(ROW)                                                         \
    ROW(BRC_B8, First, 1) ROW(BRC_B16, First, 2) ROW(BRC_B32, First, 4)                        \
    ROW(US_B8, Duplicate, 1) ROW(US_B16, Duplicate, 2) ROW(DS_B8, Even, 1) ROW(DS_B16, Even, 2) \
    ROW(DINTLV_B8, Odd, 1) ROW(DINTLV_B16, Odd, 2) ROW(DINTLV_B32, Odd, 4)                     \
    ROW(UNPK_B8, WidenLow, 1) ROW(UNPK_B16, WidenLow, 2) ROW(UNPK_B32, WidenLow, 4)            \
    ROW(UNPK4_B8, Widen4, 1) ROW(BLK, Block, 1)                                                \
    ROW(E2B_B16, ElementToBlock, 2) ROW(E2B_B32, ElementToBlock, 4)
#define DAVSIM_STORE_DISTRIBUTIONS(ROW)                                                 \
    ROW(NORM_B8, Copy, 1) ROW(NORM_B16, Copy, 2) ROW(NORM_B32, Copy, 4)                 \
    ROW(ONEPT_B8, First, 1) ROW(ONEPT_B16, First, 2) ROW(ONEPT_B32, First, 4)           \
    ROW(PK_B16, NarrowLow, 2) ROW(PK_B32, NarrowLow, 4) ROW(PK_B64, NarrowLow, 8)       \
    ROW(PK4_B32, Narrow4, 4)                                                            \
    ROW(INTLV_B8, ZipLow, 1) ROW(INTLV_B16, ZipLow, 2) ROW(INTLV_B32, ZipLow, 4)
// clang-format on

#define DAVSIM_LOAD_TAG(name, ...) inline constexpr davsim::Tag<Dist::DIST_##name> name;
#define DAVSIM_STORE_TAG(name, ...) inline constexpr davsim::Tag<DistVST::DIST_##name> name;
DAVSIM_LOAD_DISTRIBUTIONS(DAVSIM_LOAD_TAG)
DAVSIM_STORE_DISTRIBUTIONS(DAVSIM_STORE_TAG)
DAVSIM_LOAD_TAG(NORM, )
DAVSIM_LOAD_TAG(US, )
DAVSIM_LOAD_TAG(DS, )
DAVSIM_LOAD_TAG(PK, )
#undef DAVSIM_LOAD_TAG
#undef DAVSIM_STORE_TAG

namespace davsim {

/// A `shuffle` of elements of `width` bytes. `width` is 0 for a mode that is not modeled.
struct Distribution {
    Shuffle shuffle = Shuffle::Copy;
    uint32_t width = 0;
};

#define DAVSIM_CASE(name, shuffle, width) \
    case decltype(dist)::DIST_##name: return {Shuffle::shuffle, width};
constexpr Distribution get_distribution(Dist dist, uint32_t element_size) {
    switch (dist) {
        DAVSIM_CASE(NORM, Copy, element_size)
        DAVSIM_LOAD_DISTRIBUTIONS(DAVSIM_CASE)
        default: return {};
    }
}

constexpr Distribution get_distribution(DistVST dist) {
    switch (dist) {
        DAVSIM_STORE_DISTRIBUTIONS(DAVSIM_CASE)
        default: return {};
    }
}
#undef DAVSIM_CASE
#undef DAVSIM_LOAD_DISTRIBUTIONS
#undef DAVSIM_STORE_DISTRIBUTIONS

}  // namespace davsim
