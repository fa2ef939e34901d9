// Row-wise softmax, its online (flash attention) variants, and its gradient. All compute in float.
#pragma once

#include "adv_api/formulas.h"
#include "adv_api/reduce.h"
#include "davsim/rules.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    constexpr SoftmaxConfig(bool check, uint32_t m = 0, uint32_t k = 0, SoftmaxMode how = SoftmaxMode::SOFTMAX_NORMAL)
        : isCheckTiling(check), oriSrcM(m), oriSrcK(k), mode(how) {}
    bool isCheckTiling;
    uint32_t oriSrcM;
    uint32_t oriSrcK;
    SoftmaxMode mode;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375;
};

}  // namespace AscendC

namespace davsim::library {

/// Iterates over the rows of a matrix, which may be padded at their ends. In NZ format they are stored in strips of 16
/// columns.
class RowIterator {
public:
    /// If `shape` is empty, the shape of `tensor` is used.
    RowIterator(const AscendC::SoftMaxShapeInfo& shape, const ShapeHolder& tensor, bool nz = false,
                bool broadcasts_statistics = true)
        : row_count_(shape.srcM),
          pitch_(shape.srcK),
          length_(shape.oriSrcK),
          nz_(nz),
          broadcasts_statistics_(broadcasts_statistics) {
        if (row_count_ != 0 && pitch_ != 0) return;
        const AscendC::ShapeInfo tensor_shape = tensor.GetShapeInfo();
        if (tensor_shape.shapeDim == 0 || tensor_shape.shape[tensor_shape.shapeDim - 1] == 0) {
            report_rule<rule::kBadParameterMissingShape>();
            return;
        }
        pitch_ = tensor_shape.shape[tensor_shape.shapeDim - 1];
        row_count_ = GetShapeSize(tensor_shape) / pitch_;
        length_ = tensor_shape.originalShape[tensor_shape.originalShapeDim - 1];
    }

    uint32_t get_length() const { return length_; }

    template <typename Body>
    void for_each_row(Body body) {
        if (uint64_t{row_count_} * pitch_ > davsim_get_registers()->ub_bytes)
            return report_rule<rule::kOutOfBoundsShape>();
        const VectorScope scope(true);
        for (row_ = 0; row_ < row_count_ && length_ > 0; ++row_) body();
    }

    /// Returns a function that loads one register of the current row of `src`, given a column.
    template <typename T>
    auto make_row_loader(TensorRef<T> src) const {
        return [this, src](uint32_t column) {
            if (!nz_) return load_floats(src, row_ * pitch_ + column);
            return convert_lanes<float>(
                gather_lanes(src, column * row_count_ + row_ * 16, make_nz_indices(), pitch_ - column));
        };
    }

    /// Stores `term(column)` in the current row of `dst`, and zeros in its padding.
    template <typename T, typename Term>
    void store_row(TensorRef<T> dst, Term term) const {
        for_each_register<float>(pitch_, [&](uint32_t column, uint32_t lane_count) {
            Floats value =
                column < length_ ? select(make_prefix_lane_mask<float>(length_ - column), term(column), 0) : 0;
            if (nz_)
                scatter_lanes(dst, column * row_count_ + row_ * 16, make_nz_indices(),
                              convert_lanes<T>(std::move(value)), lane_count);
            else store_floats(dst, row_ * pitch_ + column, std::move(value), lane_count);
        });
    }

    // A per-row statistic (sum, maximum) is replicated across a block if `broadcasts_statistics_` is set.
    template <typename T>
    Floats load_statistic(TensorRef<T> statistics) const {
        return convert_lanes<float>(load_broadcast_element(statistics, row_ * get_copy_count<T>()));
    }
    template <typename T>
    void store_statistic(TensorRef<T> statistics, const Floats& value) const {
        store_floats(statistics, row_ * get_copy_count<T>(), value, get_copy_count<T>());
    }

    void poison_scratch(const Scratch& scratch, uint32_t floats_per_row) const {
        library::poison_scratch(scratch, row_count_ * floats_per_row * sizeof(float));
    }

private:
    template <typename T>
    uint32_t get_copy_count() const {
        return broadcasts_statistics_ ? kBlockBytes / sizeof(T) : 1;
    }
    UInts make_nz_indices() const {
        const UInts lane = make_lane_indices<uint32_t>();
        return (lane >> 4) * (16 * row_count_) + (lane & 15);
    }

    uint32_t row_count_, pitch_, length_, row_ = 0;
    bool nz_, broadcasts_statistics_;
};

template <typename Term>
Floats find_maximum(uint32_t count, Term term) {
    Floats maximum = -kInfinity;
    for_each_register<float>(count, [&](uint32_t column, uint32_t lane_count) {
        maximum = max(maximum, select(make_prefix_lane_mask<float>(lane_count), term(column), -kInfinity));
    });
    return shuffle_lanes(Shuffle::First, reduce_lanes(Opcode::ReduceMax, maximum));
}

/// Calls `store_results(compute_exponentials, row_max, sum)` for each row, where the exponentials are e^(x - row_max)
/// and `sum` is their sum.
template <typename T, typename Finish>
void for_each_softmax_row(RowIterator& rows, TensorRef<T> src, const Scratch& scratch, Finish store_results) {
    const VectorScope scope(true);
    rows.poison_scratch(scratch, rows.get_length());
    rows.for_each_row([&] {
        const Floats row_max = find_maximum(rows.get_length(), rows.make_row_loader(src));
        const auto compute_exponentials = [&](uint32_t column) {
            return exp(rows.make_row_loader(src)(column) - row_max);
        };
        store_results(compute_exponentials, row_max, sum_elements(rows.get_length(), compute_exponentials));
    });
}

/// `sums` and `maxima` are null if the caller does not need them.
template <typename T, typename U>
void compute_softmax(RowIterator rows, TensorRef<T> dst, const LocalTensor<U>* sums, const LocalTensor<U>* maxima,
                     TensorRef<T> src, const Scratch& scratch, bool takes_logarithm = false) {
    for_each_softmax_row(rows, src, scratch, [&](auto compute_exponentials, const Floats& row_max, const Floats& sum) {
        rows.store_row(dst, [&](uint32_t column) {
            return takes_logarithm ? ln(compute_exponentials(column) / sum) / 2.30258509f
                                   : compute_exponentials(column) / sum;
        });
        if (sums != nullptr) rows.store_statistic(*sums, sum), rows.store_statistic(*maxima, row_max);
    });
}

template <typename T, typename U>
struct OnlineSoftmaxState {
    LocalTensor<U> sum, row_max;
    LocalTensor<T> rescale;
    LocalTensor<U> old_sum, old_max;

    /// Processes the next tile of the current row. `shift` is added to this tile's values and `old_shift` to the
    /// previous maximum, to make them comparable.
    template <typename Values>
    void update_row(const RowIterator& rows, TensorRef<T> dst, Values load_values, bool updates,
                    const Floats& shift = 0, const Floats& old_shift = 0) const {
        const Floats previous_max = updates ? rows.load_statistic(old_max) + old_shift : -kInfinity;
        const Floats new_max = max(find_maximum(rows.get_length(), load_values) + shift, previous_max),
                     local_max = new_max - shift;
        const auto compute_exponentials = [&](uint32_t column) { return exp(load_values(column) - local_max); };
        Floats new_sum = sum_elements(rows.get_length(), compute_exponentials);
        if (updates) {
            const Floats factor = exp(previous_max - new_max);
            new_sum = new_sum + factor * rows.load_statistic(old_sum);
            rows.store_statistic(rescale, factor);
        }
        rows.store_row(dst, compute_exponentials);
        rows.store_statistic(sum, new_sum);
        rows.store_statistic(row_max, new_max);
    }
};

template <typename T, typename U>
void compute_flash_softmax(RowIterator rows, TensorRef<T> dst, TensorRef<T> src, const OnlineSoftmaxState<T, U>& state,
                           const Scratch& scratch, bool updates, const LocalTensor<T>* tile_max = nullptr) {
    const VectorScope scope(true);
    rows.poison_scratch(scratch, 1);
    rows.for_each_row([&] {
        if (updates && tile_max != nullptr)
            rows.store_statistic(*tile_max, find_maximum(rows.get_length(), rows.make_row_loader(src)));
        state.update_row(rows, dst, rows.make_row_loader(src), updates);
    });
}

/// The scores in `src` were shifted by a multiple of their mean, separately in each of `params.splitMeanCnt` parts.
/// This corrects the parts to a common shift.
template <typename T, typename U>
void compute_shifted_softmax(TensorRef<T> dst, TensorRef<T> src, TensorRef<U> means, TensorRef<U> old_means,
                             const OnlineSoftmaxState<T, U>& state, const Scratch& scratch, bool updates,
                             const AscendC::SoftMaxParams& params) {
    RowIterator rows({params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}, src);
    const float gain = params.alpha / (1 - params.alpha);
    const uint32_t part_length = params.srcK / params.splitMeanCnt;
    const VectorScope scope(true);
    rows.poison_scratch(scratch, rows.get_length());
    rows.for_each_row([&] {
        const Floats mean = sum_elements(params.srcK, rows.make_row_loader(src)) / params.srcK;
        Floats part_shifts = 0;
        for (uint32_t i = 0; i < params.splitMeanCnt; ++i) {
            // The mean of a part covers one of the first eight registers, and one block of each later register.
            const auto load_part = [&](uint32_t column) {
                const auto part_index =
                    column < 512 ? make_lane_indices<uint32_t>(column) / 64U : make_lane_indices<uint32_t>() / 8U;
                return select(part_index == i, rows.make_row_loader(src)(column), Floats(0));
            };
            const Floats part_mean = sum_elements(params.srcK, load_part) / part_length;
            part_shifts = select(make_lane_indices<uint32_t>() == i, (part_mean - mean) * gain, part_shifts);
        }
        const auto load_values = [&](uint32_t column) {
            return rows.make_row_loader(src)(column) +
                   apply_opcode<Floats>(Opcode::Lookup, part_shifts, make_lane_indices<uint32_t>(column) / part_length);
        };
        const Floats old_mean = updates ? rows.load_statistic(old_means) : mean;
        const Floats new_mean = updates ? (mean + old_mean * (params.loopCnt - 1)) / params.loopCnt : mean;
        state.update_row(rows, dst, load_values, updates, (mean - new_mean) * gain, (old_mean - new_mean) * gain);
        rows.store_statistic(means, new_mean);
    });
}

template <typename T>
void compute_softmax_gradient(RowIterator rows, TensorRef<T> dst, TensorRef<T> grad, TensorRef<T> src,
                              const Scratch& scratch, bool only_sums) {
    const VectorScope scope(true);
    rows.poison_scratch(scratch, 1);
    rows.for_each_row([&] {
        const Floats sum = sum_elements(rows.get_length(), [&](uint32_t column) {
            return rows.make_row_loader(grad)(column) * rows.make_row_loader(src)(column);
        });
        if (only_sums) rows.store_statistic(dst, sum);
        else
            rows.store_row(dst, [&](uint32_t column) {
                return (rows.make_row_loader(grad)(column) - sum) * rows.make_row_loader(src)(column);
            });
    });
}

template <typename T, typename U>
void compute_simple_softmax(RowIterator rows, TensorRef<T> dst, TensorRef<U> sums, TensorRef<U> maxima,
                            TensorRef<T> src) {
    rows.for_each_row([&] {
        const Floats sum = rows.load_statistic(sums), row_max = rows.load_statistic(maxima);
        rows.store_row(dst, [&](uint32_t column) { return exp(rows.make_row_loader(src)(column) - row_max) / sum; });
    });
}

}  // namespace davsim::library

namespace AscendC {

// The per-row statistics may be float while the rows are half, so their type is deduced separately from T.
// clang-format off
#define DAVSIM_OPTIONS bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
                       const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG
#define DAVSIM_SHAPE (const SoftMaxTiling& /*tiling*/, const SoftMaxShapeInfo& shape = {})
#define DAVSIM_ROWS RowIterator(shape, src, isDataFormatNZ, DAVSIM_CONFIG.mode == SoftmaxMode::SOFTMAX_NORMAL)

DAVSIM_CALL((template <typename T, DAVSIM_OPTIONS, typename U> void SoftMax),
            (davsim::TensorRef<T> dst, davsim::TensorRef<U> sum, davsim::TensorRef<U> max, davsim::TensorRef<T> src), DAVSIM_SHAPE,
            DAVSIM_CHECK_PAIR(Tensor, SoftMax, statistics, T, U);
            compute_softmax(RowIterator(shape, src, isDataFormatNZ), dst, &sum, &max, src, scratch))

DAVSIM_CALL((template <typename T, bool isReuseSource = false, bool isBasicBlock = false,
                       const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG> void SoftMax),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> src), DAVSIM_SHAPE,
            DAVSIM_CHECK_PAIR(Tensor, SoftMax, statistics, T, T);
            compute_softmax<T, T>(RowIterator(shape, src), dst, nullptr, nullptr, src, scratch))

/// The logarithm is to base 10.
DAVSIM_CALL((template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false> void LogSoftMax),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> sum, davsim::TensorRef<T> max, davsim::TensorRef<T> src),
            (const LogSoftMaxTiling& /*tiling*/, const SoftMaxShapeInfo& shape = {}),
            DAVSIM_CHECK(Tensor, LogSoftMax, element, T);
            compute_softmax(RowIterator(shape, src, isDataFormatNZ), dst, &sum, &max, src, scratch, true))

DAVSIM_CALL((template <typename T, DAVSIM_OPTIONS, typename U> void SimpleSoftMax),
            (davsim::TensorRef<T> dst, davsim::TensorRef<U> inSum, davsim::TensorRef<U> inMax, davsim::TensorRef<T> src), DAVSIM_SHAPE,
            DAVSIM_CHECK_PAIR(Tensor, SimpleSoftMax, statistics, T, U);
            compute_simple_softmax(RowIterator(shape, src, isDataFormatNZ), dst, inSum, inMax, src))

DAVSIM_CALL((template <typename T, bool isUpdate = false, DAVSIM_OPTIONS, typename U> void SoftmaxFlashV2),
            (davsim::TensorRef<T> dst, davsim::TensorRef<U> expSum, davsim::TensorRef<U> max, davsim::TensorRef<T> src, davsim::TensorRef<T> expMax,
             davsim::TensorRef<U> inExpSum, davsim::TensorRef<U> inMax), DAVSIM_SHAPE,
            DAVSIM_CHECK_PAIR(Tensor, SoftmaxFlashV2, statistics, T, U);
            compute_flash_softmax<T, U>(DAVSIM_ROWS, dst, src, {expSum, max, expMax, inExpSum, inMax}, scratch, isUpdate))

DAVSIM_CALL((template <typename T, bool isUpdate = false, DAVSIM_OPTIONS> void SoftmaxFlashV2),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> outReduceMax, davsim::TensorRef<T> expSum, davsim::TensorRef<T> max, davsim::TensorRef<T> src,
             davsim::TensorRef<T> expMax, davsim::TensorRef<T> inExpSum, davsim::TensorRef<T> inMax), DAVSIM_SHAPE,
            DAVSIM_CHECK_PAIR(Tensor, SoftmaxFlashV2, statistics, T, T);
            compute_flash_softmax<T, T>(DAVSIM_ROWS, dst, src, {expSum, max, expMax, inExpSum, inMax}, scratch, isUpdate,
                                &outReduceMax))

DAVSIM_CALL((template <typename T, typename U, bool isUpdate = false, DAVSIM_OPTIONS> void SoftmaxFlashV3),
            (davsim::TensorRef<T> dst, davsim::TensorRef<U> mean, davsim::TensorRef<U> expSum, davsim::TensorRef<U> max, davsim::TensorRef<T> src,
             davsim::TensorRef<T> expMax, davsim::TensorRef<U> inMean, davsim::TensorRef<U> inExpSum, davsim::TensorRef<U> inMax),
            (const SoftMaxTiling& /*tiling*/, const SoftMaxParams& params),
            DAVSIM_CHECK_PAIR(Tensor, SoftmaxFlashV3, statistics, T, U);
            compute_shifted_softmax<T, U>(dst, src, mean, inMean, {expSum, max, expMax, inExpSum, inMax}, scratch, isUpdate,
                                  params))

DAVSIM_CALL((template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false> void SoftmaxGrad),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> grad, davsim::TensorRef<T> src),
            (const SoftMaxTiling& /*tiling*/, bool isFront = false, const SoftMaxShapeInfo& shape = {}),
            DAVSIM_CHECK(Tensor, SoftmaxGrad, element, T);
            compute_softmax_gradient(RowIterator(shape, src, isDataFormatNZ), dst, grad, src, scratch, isFront))

DAVSIM_CALL((template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false> void SoftmaxGradFront),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> grad, davsim::TensorRef<T> src), DAVSIM_SHAPE,
            DAVSIM_CHECK(Tensor, SoftmaxGradFront, element, T);
            compute_softmax_gradient(RowIterator(shape, src, isDataFormatNZ), dst, grad, src, scratch, true))
// clang-format on
#undef DAVSIM_OPTIONS
#undef DAVSIM_SHAPE
#undef DAVSIM_ROWS

/// Fills with `to` each row whose maximum has the bit pattern `from`. Returns whether there was such a row.
template <typename T, typename U, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<U>& max, uint32_t from, davsim::NonDeduced<T> to,
                      const SoftMaxShapeInfo& shape) {
    DAVSIM_CHECK_PAIR(Tensor, AdjustSoftMaxRes, statistics, T, U);
    using namespace davsim::library;
    RowIterator rows({shape.srcM, shape.srcK, shape.srcM, shape.srcK}, result, isDataFormatNZ, stepSizeMode == 0);
    bool found = false;
    rows.for_each_row([&] {
        const Mask matches = rows.load_statistic(max) == __builtin_bit_cast(U, static_cast<Unsigned<sizeof(U)>>(from));
        if (davsim_count_lanes(davsim::get_register_id(matches), sizeof(float)) == 0) return;
        found = true;
        rows.store_row(result, [&](uint32_t /*column*/) { return Floats(to); });
    });
    davsim_sync_pipes(davsim::Pipe::V, davsim::Pipe::S);
    return found;
}

/// Fills only the shape, because davsim's softmax calls read no other field.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t /*dataTypeSize1*/,
                                                 uint32_t /*dataTypeSize2*/, uint32_t /*localWorkSpaceSize*/,
                                                 bool /*isUpdate*/ = false, bool /*isBasicBlock*/ = false,
                                                 bool /*isDataFormatNZ*/ = false, bool /*isFlashOutputBrc*/ = false) {
    return {shape.srcM, shape.srcK, shape.srcM * shape.srcK};
}

}  // namespace AscendC
