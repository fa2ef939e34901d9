// Constants of the vendor's headers that kernels use.
#pragma once

#include "basic_api/reg/cast.h"

namespace AscendC {

constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = DEFAULT_REPEAT_STRIDE / 2;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = DEFAULT_REPEAT_STRIDE / 4;
constexpr uint64_t FULL_MASK = ~0ULL;
constexpr int32_t FULL_MASK_LEN = 128;
constexpr int32_t HALF_MASK_LEN = 64;
constexpr int32_t HALF_FACTOR = 2;
constexpr uint32_t TWO = 2;
constexpr uint32_t THREE = 3;
constexpr uint32_t FOUR = 4;
constexpr int32_t DEFAULT_C0_SIZE = ONE_BLK_SIZE;
constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t B64_DATA_NUM_PER_REPEAT = 32;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t HALF_REPEAT_SIZE = 128;
constexpr uint32_t FLOAT_REPEAT_SIZE = 64;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;
constexpr int32_t K_MAX_DIM = 8;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = ONE_REPEAT_HALF_SIZE * MAX_REPEAT_TIMES;
constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = ONE_REPEAT_FLOAT_SIZE * MAX_REPEAT_TIMES;
constexpr uint32_t BRCB_MAX_REPEAT_SIZE = BRCB_BROADCAST_NUMBER * MAX_REPEAT_TIMES;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr uint32_t INT4_TWO = 2;
constexpr uint32_t INT4_BIT_NUM = 4;
constexpr uint32_t F32_INF = 0x7f800000;
constexpr uint32_t F32_NEG_INF = 0xff800000;
constexpr uint32_t F32_NAN = 0x7fc00000;

// The vendor's own cast traits are in this namespace, and kernels use them.
#define DAVSIM_TRAIT(name, layout, saturation, rounding)                                      \
    inline constexpr Reg::CastTrait name = {Reg::RegLayout::layout, Reg::SatMode::saturation, \
                                            Reg::MaskMergeMode::ZEROING, RoundMode::rounding}
DAVSIM_TRAIT(layoutZMrgZ, ZERO, UNKNOWN, UNKNOWN);
DAVSIM_TRAIT(layoutZSatSMrgZ, ZERO, SAT, UNKNOWN);
DAVSIM_TRAIT(layoutZSatSMrgZRndA, ZERO, SAT, CAST_ROUND);
DAVSIM_TRAIT(layoutZSatSMrgZRndH, ZERO, SAT, CAST_HYBRID);
DAVSIM_TRAIT(layoutZSatSMrgZRndR, ZERO, SAT, CAST_RINT);
DAVSIM_TRAIT(layoutZMrgZRndR, ZERO, UNKNOWN, CAST_RINT);
DAVSIM_TRAIT(layoutZMrgZRndA, ZERO, UNKNOWN, CAST_ROUND);
DAVSIM_TRAIT(layoutZMrgZRndC, ZERO, UNKNOWN, CAST_CEIL);
DAVSIM_TRAIT(layoutZMrgZRndF, ZERO, UNKNOWN, CAST_FLOOR);
DAVSIM_TRAIT(layoutZMrgZRndZ, ZERO, UNKNOWN, CAST_TRUNC);
DAVSIM_TRAIT(MrgZRndR, UNKNOWN, UNKNOWN, CAST_RINT);
DAVSIM_TRAIT(MrgZRndA, UNKNOWN, UNKNOWN, CAST_ROUND);
DAVSIM_TRAIT(MrgZRndF, UNKNOWN, UNKNOWN, CAST_CEIL);
DAVSIM_TRAIT(MrgZRndC, UNKNOWN, UNKNOWN, CAST_FLOOR);
DAVSIM_TRAIT(MrgZRndZ, UNKNOWN, UNKNOWN, CAST_TRUNC);
DAVSIM_TRAIT(MrgZRndRSatS, UNKNOWN, SAT, CAST_RINT);
DAVSIM_TRAIT(MrgZRndASatS, UNKNOWN, SAT, CAST_ROUND);
DAVSIM_TRAIT(MrgZRndFSatS, UNKNOWN, SAT, CAST_CEIL);
DAVSIM_TRAIT(MrgZRndCSatS, UNKNOWN, SAT, CAST_FLOOR);
DAVSIM_TRAIT(MrgZRndZSatS, UNKNOWN, SAT, CAST_TRUNC);
DAVSIM_TRAIT(LayoutZMrgZRndRSatS, ZERO, SAT, CAST_RINT);
DAVSIM_TRAIT(LayoutZMrgZRndASatS, ZERO, SAT, CAST_ROUND);
DAVSIM_TRAIT(LayoutZMrgZRndRSatNS, ZERO, NO_SAT, CAST_RINT);
DAVSIM_TRAIT(LayoutZMrgZRndASatNS, ZERO, NO_SAT, CAST_ROUND);
DAVSIM_TRAIT(MrgZRndRSatNS, UNKNOWN, NO_SAT, CAST_RINT);
#undef DAVSIM_TRAIT

}  // namespace AscendC

constexpr uint64_t ASC_UB_SIZE = AscendC::TOTAL_UB_SIZE;
