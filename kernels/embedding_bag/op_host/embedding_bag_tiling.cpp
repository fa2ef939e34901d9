#include "../op_kernel/embedding_bag_tiling.h"

#include "embedding_bag_attrs.h"

namespace examples {

/// A copy of a row this narrow is mostly overhead, so threads read such rows straight from GM.
constexpr int64_t kWidestSimtRowBytes = 256;
/// SIMT's data cache is carved out of UB.
constexpr int64_t kSimtCacheBytes = 32 * 1024;
constexpr int64_t kMostColumns = 1024;

static ge::graphStatus compute_tiling(gert::TilingContext* context) {
    const BagAttrs attrs(context->GetAttrs());
    const gert::Shape& weight = InputShape(context, 0);
    const gert::Shape& indices = InputShape(context, 1);
    const gert::Shape& offsets = InputShape(context, 2);
    if (weight.GetDimNum() != 2 || indices.GetDimNum() != 1 || offsets.GetDimNum() != 1 || offsets.GetDim(0) == 0)
        return Refuse(context, "weight must be a matrix, indices a list, and offsets a list that is not empty");
    if (std::max({weight.GetDim(0), indices.GetDim(0), offsets.GetDim(0)}) > INT32_MAX)
        return Refuse(context, "rows, indices and bags must be countable in int32");
    if (attrs.mode != "sum" && attrs.mode != "mean" && attrs.mode != "max")
        return Refuse(context, "mode must be sum, mean or max");
    if (attrs.paddingIdx < -1 || attrs.paddingIdx >= weight.GetDim(0))
        return Refuse(context, "padding_idx must be a row of weight, or -1");
    const gert::StorageShape* const factors = context->GetOptionalInputShape(3);
    if (factors != nullptr && (attrs.mode != "sum" || factors->GetStorageShape() != indices))
        return Refuse(context, "per_sample_weights needs mode sum, and the shape of indices");

    const int64_t ubBytes = Chip(context).ubBytes - kSimtCacheBytes;
    context->SetLocalMemorySize(ubBytes);
    EmbeddingBagTiling& tiling = *context->GetTilingData<EmbeddingBagTiling>();
    tiling.bags = attrs.Bags(offsets);
    tiling.offsetCount = offsets.GetDim(0);
    tiling.indexCount = indices.GetDim(0);
    tiling.columns = weight.GetDim(1);
    tiling.paddingIdx = attrs.paddingIdx;
    tiling.mode = attrs.mode == "sum" ? kBagSum : attrs.mode == "mean" ? kBagMean : kBagMax;
    tiling.tileColumns = RoundUp(std::clamp<int64_t>(tiling.columns, 1, kMostColumns), kRowAlignment);

    // UB holds a row of totals, two each of y and max_indices, and two chunks, whose rows have an index and a factor.
    const int64_t element = ElementBytes(context);
    const int64_t fixedBytes = tiling.tileColumns * (sizeof(float) + 2 * (sizeof(int32_t) + element)) + kOverhangBytes;
    const int64_t rowBytes = (tiling.tileColumns + 1) * element + sizeof(int64_t);
    tiling.weightRowFactor = (ubBytes - fixedBytes) / (2 * rowBytes) / kRowAlignment * kRowAlignment;

    if (tiling.columns * element <= kWidestSimtRowBytes)
        return Launch(context, CeilDiv(tiling.bags * tiling.columns, kBagThreads), BAG_KEY_SIMT);
    return Launch(context, tiling.bags * CeilDiv(tiling.columns, tiling.tileColumns), BAG_KEY_REGISTERS);
}

IMPL_OP_OPTILING(EmbeddingBag).Tiling(compute_tiling);

}  // namespace examples
