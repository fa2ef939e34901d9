// The strided copy that implements broadcasts, transposes and layout conversions.
#pragma once

#include "basic_api/tensor/lanes.h"
#include "davsim/rules.h"

namespace davsim::library {

/// A strided view of a source tensor, outermost axis first. `copy_elements` writes its elements contiguously.
class StridedView {
public:
    struct Axis {
        uint32_t length;
        uint32_t stride;
    };

    StridedView(std::initializer_list<Axis> axes = {}) {
        for (const Axis& axis : axes) add_axis(axis);
    }

    void add_axis(Axis inner) {
        if (inner.length == 1) return;
        if (rank_ > 0 && axes_[rank_ - 1].stride == inner.length * inner.stride) inner.length *= axes_[--rank_].length;
        axes_[rank_++] = inner;
    }

    template <typename T>
    void copy_elements(const LocalTensor<T>& dst, const LocalTensor<T>& src) const {
        if (count_elements(0) == 0) return;
        if (count_elements(0) > 2 * davsim_get_registers()->ub_bytes) return report_rule<rule::kOutOfBoundsShape>();
        const VectorScope scope(true);
        const Axis row = rank_ > 0 ? axes_[rank_ - 1] : Axis{1, 1};
        if (row.stride > 1 || (rank_ > 1 && 2 * row.length <= kVectorBytes / kGatherWidth<T>))
            return copy_by_index(dst, src);
        for (uint32_t i = 0, row_count = count_elements(0) / row.length; i < row_count; ++i) {
            const uint32_t src_offset = get_source_offset(i, rank_ - 1);
            const Lanes<T> broadcast_value = row.stride == 0 ? load_broadcast_element(src, src_offset) : Lanes<T>();
            for_each_register<T>(row.length, [&](uint32_t column, uint32_t lane_count) {
                if (row.stride == 0) store_lanes(dst, i * row.length + column, broadcast_value, lane_count);
                else store_lanes(dst, i * row.length + column, load_lanes(src, src_offset + column), lane_count);
            });
        }
    }

private:
    /// Returns the element count of the axes from `first_axis` to the innermost.
    uint64_t count_elements(int first_axis) const {
        return first_axis >= rank_ ? 1 : axes_[first_axis].length * count_elements(first_axis + 1);
    }

    /// Returns the source offset for the flattened `index` over the outermost `rank` axes.
    uint32_t get_source_offset(uint32_t index, int rank) const {
        if (rank <= 0) return 0;
        const Axis& axis = axes_[rank - 1];
        return index % axis.length * axis.stride + get_source_offset(index / axis.length, rank - 1);
    }

    /// Copies with gathers. One index register covers the inner axes and several steps of the next axis, and is reused
    /// for every gather.
    template <typename T>
    void copy_by_index(const LocalTensor<T>& dst, const LocalTensor<T>& src) const {
        constexpr uint32_t kLaneCount = kVectorBytes / kGatherWidth<T>;
        int split_axis = rank_ - 1;
        while (split_axis > 0 && count_elements(split_axis) <= kLaneCount) --split_axis;
        UInts remaining_index = make_lane_indices<uint32_t>(), indices = 0;
        for (int i = rank_ - 1; i > split_axis; --i) {
            UInts quotient = remaining_index / axes_[i].length;
            indices = indices + (remaining_index - quotient * axes_[i].length) * axes_[i].stride;
            remaining_index = std::move(quotient);
        }
        const Axis& axis = axes_[split_axis];
        indices = indices + remaining_index * axis.stride;
        const uint32_t inner_count = count_elements(split_axis + 1), steps_per_register = kLaneCount / inner_count;
        for (uint32_t i = 0, outer_count = count_elements(0) / count_elements(split_axis); i < outer_count; ++i) {
            for (uint32_t step = 0; step < axis.length; step += steps_per_register) {
                const uint32_t lane_count = AscendC::Std::min(steps_per_register, axis.length - step) * inner_count;
                store_lanes<kGatherWidth<T>>(
                    dst, (i * axis.length + step) * inner_count,
                    gather_lanes(src, get_source_offset(i, split_axis) + step * axis.stride, indices, lane_count),
                    lane_count);
            }
        }
    }

    Axis axes_[9];
    int rank_ = 0;
};

}  // namespace davsim::library
