#include "../op_kernel/modulate_tiling.h"

#include "../../vector_common/op_host/host_common.h"

namespace examples {

static ge::graphStatus TileModulate(gert::TilingContext* context) {
    const gert::Shape& x = InputShape(context, 0);
    if (x.GetDimNum() != 3) return Refuse(context, "x must be [B, L, D]");
    const int64_t batches = x.GetDim(0), rows = x.GetDim(1), columns = x.GetDim(2);
    const gert::StorageShape* const scale = context->GetOptionalInputShape(1);
    const gert::StorageShape* const shift = context->GetOptionalInputShape(2);
    for (const gert::StorageShape* each : {scale, shift}) {
        if (each != nullptr && each->GetStorageShape() != gert::Shape{batches, columns} &&
            each->GetStorageShape() != gert::Shape{batches, 1, columns})
            return Refuse(context, "scale and shift must be [B, D] or [B, 1, D]");
    }

    constexpr int64_t kMostColumns = 2048;
    const Chip chip(context);
    const int64_t tileColumns = RoundUp(std::clamp<int64_t>(columns, 1, kMostColumns), kRowAlignment);
    // There are two buffers of x and two of y, and each buffer of x has a row of scale and of shift.
    const int64_t rowsThatFit = (chip.ubBytes - kOverhangBytes) / (4 * tileColumns * ElementBytes(context)) - 1;
    // Tiles are smaller than that if some cores would otherwise be idle.
    const int64_t strips = batches * CeilDiv(columns, tileColumns);
    const int64_t tileRows =
        std::clamp<int64_t>(CeilDiv(strips * rows, chip.cores), 1, std::min(rowsThatFit, kMostRows));

    *context->GetTilingData<ModulateTiling>() = {batches, rows, columns, static_cast<uint32_t>(tileRows),
                                                 static_cast<uint32_t>(tileColumns)};
    return Launch(context, strips * CeilDiv(rows, tileRows), GET_TPL_TILING_KEY(scale != nullptr, shift != nullptr));
}

IMPL_OP_OPTILING(Modulate).Tiling(TileModulate);

}  // namespace examples
