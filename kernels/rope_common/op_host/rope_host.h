// The tiling of the five RoPE operators.
#pragma once

#include <array>

#include "../../vector_common/op_host/host_common.h"
#include "../op_kernel/rope_tiling.h"

namespace examples {

struct RopeProblem {
    const gert::Shape& x;
    const gert::Shape& cos;
    const gert::Shape& sin;
    int64_t mode;
    /// The columns of x that are rotated, as [first, end).
    int64_t first = 0;
    int64_t end = x.GetDimNum() == 0 ? 0 : x.GetDim(x.GetDimNum() - 1);
};

/// With leading ones, as broadcasting has it.
inline std::array<int64_t, 4> FourDimensions(const gert::Shape& shape) {
    std::array<int64_t, 4> sizes = {1, 1, 1, 1};
    for (size_t i = 0; i < shape.GetDimNum(); ++i) sizes[4 - shape.GetDimNum() + i] = shape.GetDim(i);
    return sizes;
}

/// Fills in `tiling` and the launch.
inline ge::graphStatus TileRope(gert::TilingContext* context, const RopeProblem& problem, RopeTiling& tiling) {
    if (problem.x.GetDimNum() > 4 || problem.cos.GetDimNum() > 4) return Refuse(context, "a rank is above 4");
    if (problem.cos != problem.sin) return Refuse(context, "cos and sin must have one shape");
    if (problem.mode < kRopeHalf || problem.mode > kRopeInterleaveHalf) return Refuse(context, "there is no such mode");
    const std::array<int64_t, 4> x = FourDimensions(problem.x), table = FourDimensions(problem.cos);
    const int64_t columns = problem.end - problem.first;
    const int64_t halves = problem.mode == kRopeQuarter ? 4 : 2;
    if (problem.first < 0 || columns <= 0 || problem.end > x[3] || columns != table[3])
        return Refuse(context, "cos must have a column for each one that is rotated");
    if (columns % halves != 0) return Refuse(context, "the columns must be a multiple of 2, or of 4 in quarter mode");

    std::array<int, 3> axes = {0, 1, 2};
    std::swap(axes[2], axes[std::max_element(table.begin(), table.begin() + 3) - table.begin()]);
    const std::array<int64_t, 3> strides = {x[1] * x[2] * x[3], x[2] * x[3], x[3]};
    const std::array<int64_t, 3> tableStrides = {table[1] * table[2] * columns, table[2] * columns, columns};
    for (int i = 0; i < 3; ++i) {
        const int axis = axes[i];
        if (table[axis] != x[axis] && table[axis] != 1) return Refuse(context, "cos cannot be broadcast to the input");
        tiling.tableSizes[i] = table[axis];
        tiling.tableStrides[i] = tableStrides[axis];
        tiling.copies[i] = table[axis] == 1 ? x[axis] : 1;
        tiling.strides[i] = strides[axis];
    }

    // The backward pass needs the most: four tiles of tables, four of inputs, two of outputs and two of float sums.
    const Chip chip(context);
    const int64_t halfPitch = RoundUp(columns / halves, kRowAlignment);
    const int64_t rowBytes = halves * halfPitch * (10 * ElementBytes(context) + 2 * sizeof(float));
    const int64_t rowsThatFit = std::min((chip.ubBytes - kOverhangBytes) / rowBytes, kMostRows);
    if (rowsThatFit == 0) return Refuse(context, "a row does not fit in UB");
    const int64_t strips = tiling.tableSizes[0] * tiling.tableSizes[1];
    const int64_t rows = tiling.tableSizes[2];

    tiling.firstColumn = problem.first;
    tiling.columns = columns;
    tiling.mode = problem.mode;
    tiling.halfPitch = halfPitch;
    tiling.tileRows = std::clamp<int64_t>(CeilDiv(strips * rows, chip.cores), 1, rowsThatFit);
    return Launch(context, strips * CeilDiv(rows, tiling.tileRows));
}

/// For inputs that begin with x (or dy), cos and sin, and a first attribute that is the mode.
inline RopeProblem RopeProblemOf(const gert::TilingContext* context) {
    return {InputShape(context, 0), InputShape(context, 1), InputShape(context, 2), *context->GetAttrs()->GetInt(0)};
}

/// The second attribute gives the columns to rotate.
inline ge::graphStatus TilePartialRope(gert::TilingContext* context) {
    const auto* const slice = context->GetAttrs()->GetListInt(1);
    if (slice->GetSize() != 2) return Refuse(context, "partial_slice must be [first, end]");
    RopeProblem problem = RopeProblemOf(context);
    if (slice->GetData()[0] != 0 || slice->GetData()[1] != 0) {
        problem.first = slice->GetData()[0];
        problem.end = slice->GetData()[1];
    }
    return TileRope(context, problem, *context->GetTilingData<RopeTiling>());
}

}  // namespace examples
