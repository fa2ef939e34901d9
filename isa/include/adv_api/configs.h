// Algorithm configurations, shared by kernels and host code.
#pragma once

#include <cstdint>

#include "basic_api/formats.h"

// With --devkit, the host code of a program gets these types from the library.
#ifndef DAVSIM_DEVKIT

namespace AscendC {

enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class CosAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };

#define DAVSIM_ALGORITHM(Name, standard) \
    struct Name##Config {                \
        Name##Algo algo = {};            \
    };                                   \
    inline constexpr Name##Config standard
DAVSIM_ALGORITHM(Sin, defaultSinConfig);
DAVSIM_ALGORITHM(Cos, defaultCosConfig);
DAVSIM_ALGORITHM(Atan, defaultAtanConfig);
DAVSIM_ALGORITHM(Erf, defaultErfConfig);
DAVSIM_ALGORITHM(Tanh, DEFAULT_TANH_CONFIG);
DAVSIM_ALGORITHM(Power, defaultPowerConfig);
#undef DAVSIM_ALGORITHM

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG;

// These configurations have one reserved field, which has no effect.
#define DAVSIM_RESERVED(Name, NAME) \
    struct Name##Config {           \
        bool isReuseSource = false; \
    };                              \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG
DAVSIM_RESERVED(SinCos, SINCOS);
DAVSIM_RESERVED(Fma, FMA);
DAVSIM_RESERVED(Rint, RINT);
DAVSIM_RESERVED(Clamp, CLAMP);
DAVSIM_RESERVED(IsNan, IS_NAN);
DAVSIM_RESERVED(IsInf, IS_INF);
DAVSIM_RESERVED(BitwiseAnd, BITWISE_AND);
DAVSIM_RESERVED(BitwiseOr, BITWISE_OR);
DAVSIM_RESERVED(BitwiseXor, BITWISE_XOR);
DAVSIM_RESERVED(BitwiseNot, BITWISE_NOT);
DAVSIM_RESERVED(LogicalAnd, LOGICAL_AND);
DAVSIM_RESERVED(LogicalOr, LOGICAL_OR);
DAVSIM_RESERVED(LogicalXor, LOGICAL_XOR);
DAVSIM_RESERVED(LogicalNot, LOGICAL_NOT);
#undef DAVSIM_RESERVED

struct LogicalAndsConfig {
    bool isReuseSource = false;
    int8_t scalarIndex = 1;
};
using LogicalOrsConfig = LogicalAndsConfig;
inline constexpr LogicalAndsConfig DEFAULT_LOGICAL_ANDS_CONFIG;
inline constexpr LogicalOrsConfig DEFAULT_LOGICAL_ORS_CONFIG;

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
    bool hasSrcIndex = false;  ///< this field and `hasDstIndex` are only for GetSortMaxMinTmpSize
    bool hasDstIndex = false;
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG;

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
    TopKAlgo algo = TopKAlgo::MERGE_SORT;
    TopKOrder order = TopKOrder::UNSET;
    bool sorted = true;
};
inline constexpr TopKConfig defaultTopKConfig;

// clang-format off
enum class ReducePattern : uint32_t {
    AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA, RAR, RARA, RARAR, RARARA, RARARAR, RARARARA
};
// clang-format on

struct TransDataConfig {
    DataFormat srcFormat;
    DataFormat dstFormat;
};

}  // namespace AscendC

#endif
