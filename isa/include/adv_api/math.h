// Element-wise math and activation functions. All compute in float; few use their scratch memory on this architecture.
#pragma once

#include "adv_api/call.h"
#include "adv_api/configs.h"
#include "adv_api/formulas.h"

namespace davsim::library {

template <typename Config>
ReducedAngle reduce_angle(const Floats& x, Config config) {
    return config.algo == decltype(config.algo)::RADIAN_REDUCTION ? ReducedAngle::reduce_payne_hanek(x)
                                                                  : ReducedAngle::reduce_cody_waite(x);
}

/// Returns the scratch bytes per element of the algorithm in `config`.
template <typename Config>
constexpr uint32_t get_scratch_bytes_per_element(Config config) {
    using namespace AscendC;
    if constexpr (SupportType<Config, SinConfig, CosConfig>())
        return config.algo == decltype(config.algo)::RADIAN_REDUCTION ? 8 : 0;
    else if constexpr (std::is_same_v<Config, PowerConfig>) return config.algo == PowerAlgo::DOUBLE_FLOAT_TECH ? 12 : 0;
    else return 0;
}

template <typename T>
using ComputeType = std::conditional_t<kIsFloat<T>, float, T>;

}  // namespace davsim::library

namespace AscendC {

// Each formula is in terms of x, and of y if there are two sources.
#define DAVSIM_FUNCTION(Name, Config, formula)                                                                      \
    template <typename T, bool isReuseSource = false, const auto& config = Config, typename... Rest>                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Rest... rest) {                                 \
        DAVSIM_CHECK(Tensor, Name, element, T);                                                                     \
        using namespace davsim::library;                                                                            \
        const TrailingArguments call(src.GetSize(), rest...);                                                       \
        if (constexpr uint32_t kBytes = get_scratch_bytes_per_element(config))                                      \
            poison_scratch(call.scratch, kBytes * call.count);                                                      \
        map_elements<ComputeType<T>>(dst, call.count, [](const Lanes<ComputeType<T>>& x) { return formula; }, src); \
    }
#define DAVSIM_PLAIN(Name, formula) DAVSIM_FUNCTION(Name, davsim::library::kNoReuse, formula)
#define DAVSIM_OF_TWO(Name, Config, formula)                                                                     \
    template <typename T, bool isReuseSource = false, const auto& config = Config, typename... Rest>             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, Rest... rest) { \
        DAVSIM_CHECK(Tensor, Name, element, T);                                                                  \
        using namespace davsim::library;                                                                         \
        map_elements<ComputeType<T>>(                                                                            \
            dst, TrailingArguments(src0.GetSize(), rest...).count,                                               \
            [](const Lanes<ComputeType<T>>& x, const Lanes<ComputeType<T>>& y) { return formula; }, src0, src1); \
    }
#define DAVSIM_GELU(Name, formula)                                                                                   \
    template <typename T, bool highPrecision = false, bool highPerformance = false, typename... Rest>                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Rest... rest) {                                  \
        DAVSIM_CHECK(Tensor, Name, element, T);                                                                      \
        using namespace davsim::library;                                                                             \
        map_elements<float>(dst, TrailingArguments(0, rest...).count, [](const Floats& x) { return formula; }, src); \
    }

// clang-format off
DAVSIM_FUNCTION(Sin, defaultSinConfig, reduce_angle(x, DAVSIM_CONFIG).sin())
DAVSIM_FUNCTION(Cos, defaultCosConfig, reduce_angle(x, DAVSIM_CONFIG).cos())
DAVSIM_FUNCTION(Atan, defaultAtanConfig, atan(x))
DAVSIM_FUNCTION(Erf, defaultErfConfig, erf(x))
DAVSIM_FUNCTION(Tanh, DEFAULT_TANH_CONFIG, tanh(x))
DAVSIM_PLAIN(Tan, ReducedAngle::reduce_cody_waite(x).tan())
DAVSIM_PLAIN(Asin, asin(x))
DAVSIM_PLAIN(Acos, acos(x))
DAVSIM_PLAIN(Sinh, sinh(x))
DAVSIM_PLAIN(Cosh, cosh(x))
DAVSIM_PLAIN(Asinh, asinh(x))
DAVSIM_PLAIN(Acosh, acosh(x))
DAVSIM_PLAIN(Atanh, atanh(x))
DAVSIM_PLAIN(Erfc, erfc(x))
DAVSIM_PLAIN(Lgamma, lgamma(x))
DAVSIM_PLAIN(Digamma, digamma(x))
DAVSIM_PLAIN(Log2, ln(x) / kLn2)
DAVSIM_PLAIN(Log10, ln(x) / 2.30258509f)
DAVSIM_PLAIN(Floor, round(x, davsim::Rounding::Floor))
DAVSIM_PLAIN(Ceil, round(x, davsim::Rounding::Ceil))
DAVSIM_PLAIN(Trunc, round(x, davsim::Rounding::Truncate))
DAVSIM_PLAIN(Round, round(x))
DAVSIM_PLAIN(Frac, x - round(x, davsim::Rounding::Truncate))
DAVSIM_PLAIN(Sign, select<ComputeType<T>>(x > 0, 1, select<ComputeType<T>>(x < 0, -1, 0)))
DAVSIM_PLAIN(Sigmoid, sigmoid(x))
DAVSIM_OF_TWO(Fmod, DEFAULT_FMOD_CONFIG,
              DAVSIM_CONFIG.algo == FmodAlgo::NORMAL ? compute_single_step_fmod(x, y)
                                                     : compute_exact_fmod(x, y, DAVSIM_CONFIG.iterationNum))
DAVSIM_OF_TWO(Hypot, davsim::library::kNoReuse, hypot(x, y))
DAVSIM_OF_TWO(Xor, davsim::library::kNoReuse, x ^ y)
DAVSIM_OF_TWO(GeGLU, davsim::library::kNoReuse, x * gelu(y))
DAVSIM_OF_TWO(ReGlu, davsim::library::kNoReuse, x * max(y, 0))
DAVSIM_GELU(Gelu, gelu(x))
DAVSIM_GELU(FasterGelu, swish(x, 1.702f))
DAVSIM_GELU(FasterGeluV2, compute_parabolic_gelu(x))
// clang-format on
#undef DAVSIM_FUNCTION
#undef DAVSIM_PLAIN
#undef DAVSIM_OF_TWO
#undef DAVSIM_GELU

/// Unlike the other functions, Log computes in T, so a subnormal half is flushed.
template <typename T, bool isReuseSource = false, typename... Rest>
void Log(const LocalTensor<T>& dst, const LocalTensor<T>& src, Rest... rest) {
    DAVSIM_CHECK(Tensor, Log, element, T);
    using namespace davsim::library;
    map_elements<T>(dst, TrailingArguments(src.GetSize(), rest...).count, ln<T>, src);
}

/// Either source may be a scalar.
template <typename T, bool isReuseSource = false, const PowerConfig& config = defaultPowerConfig, typename A,
          typename B, typename... Rest>
void Power(const LocalTensor<T>& dst, const A& src0, const B& src1, Rest... rest) {
    if constexpr (config.algo == PowerAlgo::DOUBLE_FLOAT_TECH) {
        DAVSIM_CHECK(Tensor, Power, double_float, T);
    } else {
        DAVSIM_CHECK(Tensor, Power, element, T);
    }
    using namespace davsim::library;
    const TrailingArguments call(get_first_tensor_size(src0, src1), rest...);
    if constexpr (kIsFloat<T>) {
        if (constexpr uint32_t kBytes = get_scratch_bytes_per_element(config))
            poison_scratch(call.scratch, kBytes * call.count);
        map_elements<float>(dst, call.count, davsim::library::pow, src0, src1);
    } else {
        map_elements<T>(dst, call.count, compute_integer_power<T>, src0, src1);
    }
}

template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, typename T, typename... Rest>
void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, Rest... rest) {
    DAVSIM_CHECK(Tensor, SinCos, element, T);
    using namespace davsim::library;
    const TrailingArguments call(0, rest...);
    poison_scratch(call.scratch, call.count * get_scratch_bytes_per_element(SinConfig{SinAlgo::RADIAN_REDUCTION}));
    const davsim::VectorScope scope(true);
    for_each_register<float>(call.count, [&](uint32_t offset, uint32_t lane_count) {
        const ReducedAngle reduced = ReducedAngle::reduce_payne_hanek(load_floats(src, offset));
        store_floats(dst0, offset, reduced.sin(), lane_count);
        store_floats(dst1, offset, reduced.cos(), lane_count);
    });
}

/// Computes e^floor(x) times the Taylor series of the fractional part, with `taylorExpandLevel` terms. Level 0 uses the
/// Exp instruction.
template <typename T, uint8_t taylorExpandLevel, bool isReuseSource = false, typename... Rest>
auto Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, Rest... rest) -> std::enable_if_t<sizeof...(rest) < 3> {
    DAVSIM_CHECK(Tensor, Exp, count, T);
    using namespace davsim::library;
    const TrailingArguments call(0, rest...);
    if (taylorExpandLevel == 0) return Exp<T>(dst, src, call.count);
    const auto formula = [](const Floats& x) {
        const Floats integer_part = round(x, davsim::Rounding::Floor);
        const Floats fraction = select(abs(x) == kInfinity, 0, x - integer_part);
        Floats series = 1;
        for (int term = taylorExpandLevel; term > 0; --term) series = fma(series, fraction / term, 1);
        return exp(integer_part) * series;
    };
    map_elements<float>(dst, call.count, formula, src);
}

template <typename T, typename U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, davsim::NonDeduced<U> scalarValue,
          const LocalTensor<uint8_t>& /*sharedTmpBuffer*/, uint32_t calCount) {
    Axpy(dst, src, scalarValue, calCount);
}

template <const FmaConfig& config = DEFAULT_FMA_CONFIG, typename T, typename... Rest>
void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, const LocalTensor<T>& src2,
         Rest... rest) {
    DAVSIM_CHECK(Tensor, Fma, element, T);
    using namespace davsim::library;
    map_elements<T>(dst, TrailingArguments(0, rest...).count, davsim::library::fma<T>, src0, src1, src2);
}

template <const RintConfig& config = DEFAULT_RINT_CONFIG, typename T, typename... Rest>
void Rint(const LocalTensor<T>& dst, const LocalTensor<T>& src, Rest... rest) {
    Round(dst, src, rest...);
}

/// The computation is in float whether or not `highPrecision` is set.
template <typename T, bool isReuseSource = false, bool highPrecision = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize, davsim::NonDeduced<T> scalarValue) {
    DAVSIM_CHECK(Tensor, Swish, element, T);
    using namespace davsim::library;
    map_elements<float>(dst, dataSize, [=](const Floats& x) { return swish(x, scalarValue); }, src);
}

template <typename T, bool isReuseSource = false, bool highPrecision = false, typename... Rest>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, Rest... rest) {
    DAVSIM_CHECK(Tensor, Silu, element, T);
    using namespace davsim::library;
    map_elements<float>(
        dst, TrailingArguments(src.GetSize(), rest...).count, [](const Floats& x) { return swish(x, 1); }, src);
}

template <typename T, bool isReuseSource = false, typename... Rest>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float scalarValue,
            Rest... rest) {
    DAVSIM_CHECK(Tensor, SwiGLU, element, T);
    using namespace davsim::library;
    map_elements<float>(
        dst, TrailingArguments(src0.GetSize(), rest...).count,
        [=](const Floats& x, const Floats& y) { return x * swish(y, scalarValue); }, src0, src1);
}

template <typename T>
void Arange(const LocalTensor<T>& dst, davsim::NonDeduced<T> firstValue, davsim::NonDeduced<T> diffValue,
            int32_t count) {
    DAVSIM_CHECK(Tensor, Arange, element, T);
    using namespace davsim::library;
    using ComputeT = ComputeType<T>;
    const davsim::VectorScope scope(true);
    for_each_register<ComputeT>(count, [&](uint32_t offset, uint32_t lane_count) {
        store_lanes<sizeof(ComputeT)>(
            dst, offset, convert_lanes<T>(make_lane_indices<ComputeT>(offset) * diffValue + firstValue), lane_count);
    });
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, davsim::NonDeduced<T> firstValue, davsim::NonDeduced<T> diffValue,
                      int32_t count) {
    Arange(dst, firstValue, diffValue, count);
}

}  // namespace AscendC
