// Normalizations, their gradients, and Welford's online moments. All compute in float.
#pragma once

#include "adv_api/configs.h"
#include "adv_api/reduce.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM;

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};
constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
    return {ReducePattern::AR, -1, isNoBeta, isNoGamma};
}
inline constexpr NormalizeConfig NLCFG_NORM = GetNormalizeConfig(false, false);
inline constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
inline constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
inline constexpr NormalizeConfig NLCFG_NOOPT = GetNormalizeConfig(true, true);

struct NormalizePara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
using LayerNormPara = NormalizePara;

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
    constexpr WelfordUpdateConfig(bool inplace) : isInplace(inplace) {}
    bool isInplace;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {false};
struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};

struct WelfordFinalizeConfig {
    constexpr WelfordFinalizeConfig(bool correction) : isCorrection(correction) {}
    bool isCorrection;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {false};
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec, rRecWithCorrection;
};

}  // namespace AscendC

namespace davsim::library {

template <typename T>
auto make_row_loader(TensorRef<T> src, uint32_t start = 0) {
    return [=](uint32_t column) { return load_floats(src, start + column); };
}

template <typename T, typename Term>
void store_row(TensorRef<T> dst, uint32_t start, uint32_t count, Term term) {
    for_each_register<float>(count, [&](uint32_t column, uint32_t lane_count) {
        store_floats(dst, start + column, term(column), lane_count);
    });
}

template <typename T>
Floats load_scalar_as_floats(TensorRef<T> src, uint32_t index) {
    return convert_lanes<float>(load_broadcast_element(src, index));
}

template <typename T>
void store_first_lane(TensorRef<T> dst, uint32_t index, const Floats& value) {
    store_first_elements(dst.GetPhyAddr(index), convert_lanes<T>(value), sizeof(T), 1);
}

inline Floats square_lanes(const Floats& x) { return x * x; }

struct Moments {
    Floats mean, variance;

    /// `sum(f)` adds f(x) over the `count` values.
    template <typename Sum>
    static Moments from_summation(uint32_t count, Sum sum) {
        Floats mean = sum([](Floats x) { return x; }) / count;
        Floats variance = sum([&](const Floats& x) { return square_lanes(x - mean); }) / count;
        return {std::move(mean), std::move(variance)};
    }
    template <typename Values>
    static Moments from_values(uint32_t count, Values values) {
        return from_summation(
            count, [&](auto f) { return sum_elements(count, [&](uint32_t column) { return f(values(column)); }); });
    }

    Floats compute_rstd(float epsilon) const { return reciprocal(sqrt(variance + epsilon)); }
};

/// A per-column scale (`gamma`) and shift (`beta`). Either may be null, to omit it.
template <typename U>
struct Affine {
    const LocalTensor<U>* gamma;
    const LocalTensor<U>* beta;

    template <typename T, typename Values>
    void store_normalized_row(TensorRef<T> dst, uint32_t start, uint32_t count, Values values, const Floats& mean,
                              const Floats& rstd) const {
        store_row(dst, start, count, [&](uint32_t column) {
            Floats y = (values(column) - mean) * rstd;
            if (gamma != nullptr) y = y * load_floats(*gamma, column);
            return beta != nullptr ? y + load_floats(*beta, column) : y;
        });
    }
};

/// `values(start)` returns the loader for the row at offset `start`. The first `column_count` columns of each row are
/// stored.
template <typename T, typename S, typename U, typename Values>
void compute_layer_norm(TensorRef<T> dst, TensorRef<S> means, TensorRef<S> rstds_or_variances, Values values,
                        Affine<U> affine, float epsilon, AscendC::NormalizePara shape, uint32_t column_count,
                        bool outputs_rstd) {
    const VectorScope scope(true);
    for (uint32_t row = 0, start = 0; row < shape.aLength; ++row, start += shape.rLengthWithPadding) {
        const Moments moments = Moments::from_values(shape.rLength, values(start));
        const Floats rstd = moments.compute_rstd(epsilon);
        affine.store_normalized_row(dst, start, column_count, values(start), moments.mean, rstd);
        store_first_lane(means, row, moments.mean);
        store_first_lane(rstds_or_variances, row, outputs_rstd ? rstd : moments.variance);
    }
}

template <typename Tiling>
AscendC::NormalizePara get_tiling_shape(const Tiling& tiling) {
    return {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength};
}

template <typename T, typename U>
void normalize_rows(TensorRef<T> dst, TensorRef<float> rstds, TensorRef<float> means, TensorRef<float> variances,
                    TensorRef<T> src, Affine<U> affine, float epsilon, AscendC::NormalizePara shape) {
    const VectorScope scope(true);
    for (uint32_t row = 0, start = 0; row < shape.aLength; ++row, start += shape.rLengthWithPadding) {
        const Moments moments = {load_broadcast_element(means, row), load_broadcast_element(variances, row)};
        const Floats rstd = moments.compute_rstd(epsilon);
        affine.store_normalized_row(dst, start, shape.rLength, make_row_loader(src, start), moments.mean, rstd);
        store_first_lane(rstds, row, rstd);
    }
}

template <typename T>
void compute_rms_norm(TensorRef<T> dst, TensorRef<T> src, TensorRef<T> gamma, float epsilon,
                      AscendC::NormalizePara shape) {
    const VectorScope scope(true);
    for (uint32_t row = 0, start = 0; row < shape.aLength; ++row, start += shape.rLengthWithPadding) {
        const auto load_row = make_row_loader(src, start);
        const Moments moments = {0, sum_elements(shape.rLength, [&](uint32_t column) {
                                        return square_lanes(load_row(column));
                                    }) / shape.rLength};
        Affine<T>{&gamma, nullptr}.store_normalized_row(dst, start, shape.rLengthWithPadding, load_row, 0,
                                                        moments.compute_rstd(epsilon));
    }
}

/// A group consists of `tiling.d` channels, each a padded image.
template <typename T>
void compute_group_norm(TensorRef<T> dst, TensorRef<T> means, TensorRef<T> variances, TensorRef<T> src,
                        TensorRef<T> gamma, TensorRef<T> beta, float epsilon, const GroupNormTiling& tiling) {
    const VectorScope scope(true);
    for (uint32_t group = 0; group < tiling.n * tiling.g; ++group) {
        const auto make_image_loader = [&](uint32_t i) {
            return make_row_loader(src, (group * tiling.d + i) * tiling.hwAlignSize);
        };
        const Moments moments = Moments::from_summation(tiling.d * tiling.hw, [&](auto f) {
            return reduce_tree(Opcode::Add, tiling.d, [&](uint32_t i) {
                return sum_elements(tiling.hw, [&](uint32_t column) { return f(make_image_loader(i)(column)); });
            });
        });
        const Floats rstd = moments.compute_rstd(epsilon);
        for (uint32_t i = 0, channel = group % tiling.g * tiling.d; i < tiling.d; ++i, ++channel) {
            store_row(dst, (group * tiling.d + i) * tiling.hwAlignSize, tiling.hwAlignSize, [&](uint32_t column) {
                return (make_image_loader(i)(column) - moments.mean) * rstd * load_scalar_as_floats(gamma, channel) +
                       load_scalar_as_floats(beta, channel);
            });
        }
        store_first_lane(means, group, moments.mean);
        store_first_lane(variances, group, moments.variance);
    }
}

/// The moments are per column; `gamma` and `beta` are per row.
template <typename T>
void compute_batch_norm(TensorRef<T> dst, TensorRef<T> means, TensorRef<T> variances, TensorRef<T> src,
                        TensorRef<T> gamma, TensorRef<T> beta, float epsilon, uint32_t row_count,
                        uint32_t column_count) {
    const VectorScope scope(true);
    for_each_register<float>(column_count, [&](uint32_t column, uint32_t lane_count) {
        const auto load_row = [&](uint32_t row) { return load_floats(src, row * column_count + column); };
        const Moments moments = Moments::from_summation(row_count, [&](auto f) {
            return reduce_tree(Opcode::Add, row_count, [&](uint32_t row) { return f(load_row(row)); });
        });
        const Floats rstd = moments.compute_rstd(epsilon);
        for (uint32_t row = 0; row < row_count; ++row) {
            store_floats(dst, row * column_count + column,
                         (load_row(row) - moments.mean) * rstd * load_scalar_as_floats(gamma, row) +
                             load_scalar_as_floats(beta, row),
                         lane_count);
        }
        store_floats(means, column, moments.mean, lane_count);
        store_floats(variances, column, moments.variance, lane_count);
    });
}

template <typename T>
void compute_layer_norm_gradient(TensorRef<T> dx, TensorRef<T> normalized, TensorRef<T> dy, TensorRef<T> x,
                                 TensorRef<T> variances, TensorRef<T> means, TensorRef<T> gamma, float epsilon,
                                 AscendC::NormalizePara shape) {
    const VectorScope scope(true);
    for (uint32_t row = 0, start = 0; row < shape.aLength; ++row, start += shape.rLengthWithPadding) {
        const Moments moments = {load_scalar_as_floats(means, row), load_scalar_as_floats(variances, row)};
        const Floats rstd = moments.compute_rstd(epsilon);
        const auto load_normalized = [&](uint32_t column) {
            return (load_floats(x, start + column) - moments.mean) * rstd;
        };
        const auto load_scaled_gradient = [&](uint32_t column) {
            return load_floats(dy, start + column) * load_floats(gamma, column);
        };
        const auto compute_mean = [&](auto term) { return sum_elements(shape.rLength, term) / shape.rLength; };
        const Floats slope =
            compute_mean([&](uint32_t column) { return load_scaled_gradient(column) * load_normalized(column); });
        const Floats intercept = compute_mean(load_scaled_gradient) - slope * compute_mean(load_normalized);
        for_each_register<float>(shape.rLengthWithPadding, [&](uint32_t column, uint32_t lane_count) {
            const Floats u = load_normalized(column);
            store_floats(dx, start + column, (load_scaled_gradient(column) - intercept - u * slope) * rstd, lane_count);
            store_floats(normalized, start + column, u, lane_count);
        });
    }
}

template <typename T>
void compute_affine_gradient(TensorRef<T> dgamma, TensorRef<T> dbeta, TensorRef<T> normalized, TensorRef<T> dy,
                             AscendC::NormalizePara shape) {
    const VectorScope scope(true);
    for_each_register<float>(shape.rLengthWithPadding, [&](uint32_t column, uint32_t lane_count) {
        const auto load_row = [&](TensorRef<T> src, uint32_t row) {
            return load_floats(src, row * shape.rLengthWithPadding + column);
        };
        Floats shift = reduce_tree(Opcode::Add, shape.aLength, [&](uint32_t row) { return load_row(dy, row); });
        Floats scale = reduce_tree(Opcode::Add, shape.aLength,
                                   [&](uint32_t row) { return load_row(dy, row) * load_row(normalized, row); });
        store_floats(dgamma, column, std::move(scale), lane_count);
        store_floats(dbeta, column, std::move(shift), lane_count);
    });
}

template <typename T, typename U>
void update_welford(TensorRef<U> means, TensorRef<U> squares, TensorRef<U> old_means, TensorRef<U> old_squares,
                    TensorRef<T> src, const AscendC::WelfordUpdateParam& params, bool copies_remainder) {
    const VectorScope scope(true);
    for_each_register<float>(copies_remainder ? params.abLength : params.abComputeLength, [&](uint32_t column,
                                                                                              uint32_t lane_count) {
        const Mask active =
            make_prefix_lane_mask<float>(params.abComputeLength - AscendC::Std::min(column, params.abComputeLength));
        const Floats x = load_floats(src, column), old_mean = load_lanes(old_means, column),
                     old_square = load_lanes(old_squares, column);
        const Floats mean = old_mean + (x - old_mean) * params.nRec;
        store_lanes(means, column, select(active, mean, old_mean), lane_count);
        store_lanes(squares, column, select(active, old_square + (x - old_mean) * (x - mean), old_square), lane_count);
    });
}

/// If `counts` is null, the first `params.headCountLength` lanes have accumulated `params.headCount` values each, and
/// the others `params.tailCount`.
inline void finalize_welford(TensorRef<float> mean_out, TensorRef<float> variance_out, TensorRef<float> means,
                             TensorRef<float> squares, const LocalTensor<int32_t>* counts, const Scratch& scratch,
                             const AscendC::WelfordFinalizePara& params, bool applies_correction) {
    const bool has_uniform_counts = counts == nullptr && (params.tailCountLength == 0 || params.tailCount == 0);
    const auto get_weight = [&](uint32_t column) -> Floats {
        if (counts != nullptr) return load_floats(*counts, column);
        return has_uniform_counts ? params.rnLength
                                  : select(make_lane_indices<uint32_t>(column) < params.headCountLength,
                                           params.headCount, params.tailCount);
    };
    const VectorScope scope(true);
    poison_scratch(scratch, kBlockBytes);
    const Floats mean = has_uniform_counts ? sum_elements(params.abLength, make_row_loader(means)) * params.abRec
                                           : sum_elements(params.abLength, [&](uint32_t column) {
                                                 return load_lanes(means, column) * get_weight(column);
                                             }) * params.rRec;
    const Floats sum = sum_elements(params.abLength, [&](uint32_t column) {
        return load_lanes(squares, column) + square_lanes(load_lanes(means, column) - mean) * get_weight(column);
    });
    store_first_lane(mean_out, 0, mean);
    store_first_lane(variance_out, 0, sum * (applies_correction ? params.rRecWithCorrection : params.rRec));
}

}  // namespace davsim::library

namespace AscendC {

// clang-format off
#define DAVSIM_AFFINE Affine<U>{DAVSIM_CONFIG.isNoGamma ? nullptr : &gamma, DAVSIM_CONFIG.isNoBeta ? nullptr : &beta}
#define DAVSIM_ROWS(x) [&](uint32_t start) { return make_row_loader(x, start); }

DAVSIM_CALL((template <typename T, bool isReuseSource = false> void LayerNorm),
            (davsim::TensorRef<T> output, davsim::TensorRef<T> outputMean, davsim::TensorRef<T> outputVariance, davsim::TensorRef<T> inputX,
             davsim::TensorRef<T> gamma, davsim::TensorRef<T> beta), (davsim::NonDeduced<T> epsilon, const LayerNormTiling& tiling),
            DAVSIM_CHECK(Tensor, LayerNorm, variance, T);
            compute_layer_norm(output, outputMean, outputVariance, DAVSIM_ROWS(inputX), Affine<T>{&gamma, &beta}, epsilon,
                       get_tiling_shape(tiling), tiling.hLength, false))

DAVSIM_CALL((template <typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>
             void LayerNorm),
            (davsim::TensorRef<T> output, davsim::TensorRef<float> outputMean, davsim::TensorRef<float> outputRstd, davsim::TensorRef<T> inputX,
             davsim::TensorRef<U> gamma, davsim::TensorRef<U> beta, float epsilon),
            (const LayerNormPara& para, const LayerNormSeparateTiling& /*tiling*/),
            DAVSIM_CHECK_PAIR(Tensor, LayerNorm, gamma, T, U);
            if (DAVSIM_CONFIG.isOutputRstd) poison_scratch(scratch, para.aLength * sizeof(float));
            compute_layer_norm(output, outputMean, outputRstd, DAVSIM_ROWS(inputX), DAVSIM_AFFINE, epsilon, para, para.rLength,
                       DAVSIM_CONFIG.isOutputRstd))

DAVSIM_CALL((template <typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>
             void Normalize),
            (davsim::TensorRef<T> output, davsim::TensorRef<float> outputRstd, davsim::TensorRef<float> inputMean,
             davsim::TensorRef<float> inputVariance, davsim::TensorRef<T> inputX, davsim::TensorRef<U> gamma, davsim::TensorRef<U> beta),
            (float epsilon, const NormalizePara& para),
            DAVSIM_CHECK_PAIR(Tensor, Normalize, gamma, T, U);
            normalize_rows(output, outputRstd, inputMean, inputVariance, inputX, DAVSIM_AFFINE, epsilon, para))

/// Despite its name, the third result is the variance.
DAVSIM_CALL((template <typename T, bool isReuseSrc = false, bool isBasicBlock = false> void DeepNorm),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> mean, davsim::TensorRef<T> rstd, davsim::TensorRef<T> src, davsim::TensorRef<T> gx,
             davsim::TensorRef<T> beta, davsim::TensorRef<T> gamma),
            (davsim::NonDeduced<T> alpha, davsim::NonDeduced<T> epsilon, const DeepNormTiling& tiling),
            DAVSIM_CHECK(Tensor, DeepNorm, element, T);
            const auto values = [&](uint32_t start) {
                return [=](uint32_t column) { return load_floats(src, start + column) * alpha + load_floats(gx, start + column); };
            };
            compute_layer_norm(dst, mean, rstd, values, Affine<T>{&gamma, &beta}, epsilon, get_tiling_shape(tiling), tiling.hLength,
                       false))

DAVSIM_CALL((template <typename T, bool isBasicBlock = false> void RmsNorm),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> src, davsim::TensorRef<T> gamma),
            (davsim::NonDeduced<T> epsilon, const RmsNormTiling& tiling),
            DAVSIM_CHECK(Tensor, RmsNorm, element, T);
            poison_scratch(scratch, sizeof(float));
            compute_rms_norm(dst, src, gamma, epsilon, get_tiling_shape(tiling)))

DAVSIM_CALL((template <typename T, bool isReuseSource = false> void GroupNorm),
            (davsim::TensorRef<T> output, davsim::TensorRef<T> outputMean, davsim::TensorRef<T> outputVariance, davsim::TensorRef<T> inputX,
             davsim::TensorRef<T> gamma, davsim::TensorRef<T> beta), (davsim::NonDeduced<T> epsilon, const GroupNormTiling& tiling),
            DAVSIM_CHECK(Tensor, GroupNorm, element, T);
            poison_scratch(scratch, sizeof(float));
            compute_group_norm(output, outputMean, outputVariance, inputX, gamma, beta, epsilon, tiling))

DAVSIM_CALL((template <typename T, bool isReuseSource = false, bool isBasicBlock = false> void BatchNorm),
            (davsim::TensorRef<T> output, davsim::TensorRef<T> outputMean, davsim::TensorRef<T> outputVariance, davsim::TensorRef<T> inputX,
             davsim::TensorRef<T> gamma, davsim::TensorRef<T> beta), (davsim::NonDeduced<T> epsilon, const BatchNormTiling& tiling),
            DAVSIM_CHECK(Tensor, BatchNorm, element, T);
            if (sizeof(T) == 2) poison_scratch(scratch, tiling.meanVarSize * sizeof(float));
            compute_batch_norm(output, outputMean, outputVariance, inputX, gamma, beta, epsilon, tiling.originalBLength,
                       tiling.meanVarSize))

DAVSIM_CALL((template <typename T, bool isReuseSource = false> void LayerNormGrad),
            (davsim::TensorRef<T> outputPdX, davsim::TensorRef<T> resForGamma, davsim::TensorRef<T> inputDy, davsim::TensorRef<T> inputX,
             davsim::TensorRef<T> inputVariance, davsim::TensorRef<T> inputMean, davsim::TensorRef<T> inputGamma),
            (davsim::NonDeduced<T> epsilon, const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& = {}),
            DAVSIM_CHECK(Tensor, LayerNormGrad, element, T);
            if (!isReuseSource || sizeof(T) == 2) poison_scratch(scratch, 2 * tiling.hLength * sizeof(float));
            compute_layer_norm_gradient(outputPdX, resForGamma, inputDy, inputX, inputVariance, inputMean, inputGamma, epsilon,
                                get_tiling_shape(tiling)))

DAVSIM_CALL((template <typename T, bool isReuseSource = false> void LayerNormGradBeta),
            (davsim::TensorRef<T> outputPdGamma, davsim::TensorRef<T> outputPdBeta, davsim::TensorRef<T> resForGamma, davsim::TensorRef<T> inputDy),
            (const LayerNormGradBetaTiling& tiling),
            DAVSIM_CHECK(Tensor, LayerNormGradBeta, element, T);
            compute_affine_gradient(outputPdGamma, outputPdBeta, resForGamma, inputDy, get_tiling_shape(tiling)))

DAVSIM_CALL((template <typename T, typename U, bool isReuseSource = false,
                       const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG> void WelfordUpdate),
            (davsim::TensorRef<U> outputMean, davsim::TensorRef<U> outputVariance, davsim::TensorRef<U> inputMean,
             davsim::TensorRef<U> inputVariance, davsim::TensorRef<T> inputX), (const WelfordUpdateParam& para),
            DAVSIM_CHECK_PAIR(Tensor, WelfordUpdate, statistics, T, U);
            update_welford(outputMean, outputVariance, inputMean, inputVariance, inputX, para,
                         DAVSIM_CONFIG.isInplace))

#define DAVSIM_FINALIZE(counted, ...)                                                                              \
    DAVSIM_CALL((template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG> \
                 void WelfordFinalize),                                                                            \
                (davsim::TensorRef<float> outputMean, davsim::TensorRef<float> outputVariance, davsim::TensorRef<float> inputMean,      \
                 __VA_ARGS__), (const WelfordFinalizePara& para),                                                  \
                finalize_welford(outputMean, outputVariance, inputMean, inputVariance, counted, scratch, para,       \
                               DAVSIM_CONFIG.isCorrection))
DAVSIM_FINALIZE(nullptr, davsim::TensorRef<float> inputVariance)
DAVSIM_FINALIZE(&counts, davsim::TensorRef<float> inputVariance, davsim::TensorRef<int32_t> counts)
// clang-format on
#undef DAVSIM_AFFINE
#undef DAVSIM_ROWS
#undef DAVSIM_FINALIZE

}  // namespace AscendC
