#include "../op_kernel/bag_sum_tiling.h"

#include "../../vector_common/op_host/host_common.h"

namespace examples {

static int64_t Bags(const gert::Shape& offsets, const gert::RuntimeAttrs* attrs) {
    return offsets.GetShapeSize() - (*attrs->GetBool(0) ? 1 : 0);
}

static ge::graphStatus InferShapes(gert::InferShapeContext* context) {
    const int64_t bags = Bags(*context->GetInputShape(2), context->GetAttrs());
    if (context->GetInputShape(0)->GetDimNum() != 2 || bags < 1) return Refuse(context, "it needs a matrix and a bag");
    *context->GetOutputShape(0) = gert::Shape{bags, context->GetInputShape(0)->GetDim(1)};
    *context->GetOutputShape(1) = gert::Shape{bags};
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus compute_tiling(gert::TilingContext* context) {
    const int64_t columns = InputShape(context, 0).GetDim(1);
    if (columns < 1 || columns > 512) return Refuse(context, "weight must have from 1 to 512 columns");
    if (InputShape(context, 3) != InputShape(context, 1)) return Refuse(context, "each index needs a factor");
    BagSumTiling& tiling = *context->GetTilingData<BagSumTiling>();
    tiling.bags = Bags(InputShape(context, 2), context->GetAttrs());
    tiling.bagsPerCore = CeilDiv(tiling.bags, Chip(context).cores);
    tiling.offsetCount = InputShape(context, 2).GetShapeSize();
    tiling.indexCount = InputShape(context, 1).GetShapeSize();
#ifdef WRONG_ATTRIBUTE
    tiling.paddingIdx = *context->GetAttrs()->GetBool(0);
#else
    tiling.paddingIdx = *context->GetAttrs()->GetInt(1);
#endif
    tiling.columns = columns;
    tiling.pitch = RoundUp(columns, kRowAlignment);
    tiling.weightRowFactor = 64;
    context->SetScheduleMode(1);  // all the blocks run at once, as SyncAll needs
    return Launch(context, tiling.bags);
}

IMPL_OP_INFERSHAPE(BagSum).InferShape(InferShapes);
IMPL_OP_OPTILING(BagSum).Tiling(compute_tiling);

}  // namespace examples
