// Constants and enumerations that several parts of the API share.
#pragma once

#ifdef DAVSIM_DEVKIT
#error "the --devkit checkout lacks an included header, and davsim's header of that name cannot be mixed with it"
#endif

#include "basic_api/formats.h"
#include "davsim/language.h"
#include "intrinsics/extension_flags.h"
#include "intrinsics/recording.h"
#include "utils/type_traits.h"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

/// A compile-time copy of `value`. With -g, Clang 22 crashes on a reference to a static config of a function template.
#define DAVSIM_CONSTANT(value)              \
    __extension__({                         \
        constexpr auto davsim_copy = value; \
        davsim_copy;                        \
    })
#define DAVSIM_CONFIG (DAVSIM_CONSTANT(config))

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = davsim::kVectorBytes;
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * davsim::kVectorBytes;
constexpr uint16_t ONE_BLK_SIZE = davsim::kBlockBytes;
constexpr uint32_t ONE_BLOCK_SIZE = davsim::kBlockBytes;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = davsim::kVectorBytes;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};
constexpr uint32_t TOTAL_UB_SIZE = DAVSIM_UB_BYTES;

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class ReduceType { SUM, MAX, MIN };
enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    CAST_EVEN,
    CAST_ZERO,
    UNKNOWN = 0xff,
};

// By default, each algorithm but FAST_INVERSE and the FTZ_FALSE ones flushes subnormals.
enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ExpPrecision { NORMAL, HIGH };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class DivAlgo {
    INTRINSIC,
    DIFF_COMPENSATION,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};
enum class SqrtAlgo {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};
enum class RsqrtAlgo {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};

}  // namespace AscendC

namespace davsim {

template <typename Algo>
struct AlgoConfig {
    Algo algo = Algo::INTRINSIC;
};

template <typename Algo>
constexpr uint8_t get_subnormal_flag(Algo algo) {
    bool keeps_subnormals = algo == Algo::PRECISION_1ULP_FTZ_FALSE;
    if constexpr (AscendC::SupportType<Algo, AscendC::DivAlgo, AscendC::SqrtAlgo, AscendC::RsqrtAlgo>()) {
        keeps_subnormals = keeps_subnormals || algo == Algo::PRECISION_0ULP_FTZ_FALSE;
    }
    if constexpr (AscendC::SupportType<Algo, AscendC::SqrtAlgo, AscendC::RsqrtAlgo>()) {
        keeps_subnormals = keeps_subnormals || algo == Algo::FAST_INVERSE;
    }
    if (keeps_subnormals) return Operation::kKeepSubnormals;
    // The other algorithms follow --cce-ftz.
    bool flushes = algo == Algo::PRECISION_1ULP_FTZ_TRUE;
    if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>) flushes = flushes || algo == Algo::PRECISION_0ULP_FTZ_TRUE;
    return flushes ? Operation::kFlushSubnormals : 0;
}

/// The vendor's library ignores `precision` for float, and on a SoC without the mode.
template <typename T, AscendC::ExpPrecision precision>
void check_exp_precision() {
    if constexpr (kHasUnmodeledCalls && std::is_same_v<T, half> && precision == AscendC::ExpPrecision::HIGH)
        davsim_abort_unsupported("Exp on half with ExpPrecision::HIGH");
}

constexpr Opcode get_compare_opcode(AscendC::CMPMODE mode) {
    constexpr Opcode kOpcodesByMode[] = {Opcode::Less,      Opcode::Greater,      Opcode::Equal,
                                         Opcode::LessEqual, Opcode::GreaterEqual, Opcode::NotEqual};
    return kOpcodesByMode[static_cast<int>(mode)];
}

constexpr Opcode get_reduce_opcode(AscendC::ReduceType type) {
    constexpr Opcode kOpcodesByMode[] = {Opcode::ReduceSum, Opcode::ReduceMax, Opcode::ReduceMin};
    return kOpcodesByMode[static_cast<int>(type)];
}

constexpr Rounding get_rounding(AscendC::RoundMode mode) {
    using AscendC::RoundMode;
    switch (mode) {
        case RoundMode::CAST_FLOOR: return Rounding::Floor;
        case RoundMode::CAST_CEIL: return Rounding::Ceil;
        case RoundMode::CAST_ROUND: return Rounding::NearestAway;
        case RoundMode::CAST_TRUNC:
        case RoundMode::CAST_ZERO: return Rounding::Truncate;
        case RoundMode::CAST_ODD: return Rounding::Odd;
        case RoundMode::CAST_HYBRID: return Rounding::Hybrid;
        default: return Rounding::NearestEven;
    }
}

constexpr bool is_ub(AscendC::TPosition position) {
    using AscendC::TPosition;
    return position == TPosition::VECIN || position == TPosition::VECOUT || position == TPosition::VECCALC;
}

/// Excludes a parameter from template argument deduction, so that its argument is converted to `T`.
template <typename T>
using NonDeduced = std::enable_if_t<true, T>;

}  // namespace davsim

namespace AscendC {

struct ExpConfig {
    ExpAlgo algo = ExpAlgo::INTRINSIC;
    ExpPrecision precision = ExpPrecision::NORMAL;
};
using LnConfig = davsim::AlgoConfig<LnAlgo>;
using ReciprocalConfig = davsim::AlgoConfig<ReciprocalAlgo>;
using DivConfig = davsim::AlgoConfig<DivAlgo>;
using SqrtConfig = davsim::AlgoConfig<SqrtAlgo>;
using RsqrtConfig = davsim::AlgoConfig<RsqrtAlgo>;
inline constexpr ExpConfig DEFAULT_EXP_CONFIG;
inline constexpr LnConfig DEFAULT_LN_CONFIG;
inline constexpr ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG;
inline constexpr DivConfig DEFAULT_DIV_CONFIG;
inline constexpr SqrtConfig DEFAULT_SQRT_CONFIG;
inline constexpr RsqrtConfig DEFAULT_RSQRT_CONFIG;

}  // namespace AscendC
