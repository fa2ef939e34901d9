#include "embedding_bag_attrs.h"

namespace examples {

static ge::graphStatus InferShapes(gert::InferShapeContext* context) {
    const gert::Shape& weight = *context->GetInputShape(0);
    if (weight.GetDimNum() != 2) return Refuse(context, "weight must be [rows, columns]");
    const BagAttrs attrs(context->GetAttrs());
    const int64_t bags = attrs.Bags(*context->GetInputShape(2));
    const gert::Shape y{bags, weight.GetDim(1)};
    *context->GetOutputShape(0) = y;
    *context->GetOutputShape(1) = *context->GetInputShape(1);
    *context->GetOutputShape(2) = gert::Shape{bags};
    *context->GetOutputShape(3) = attrs.mode == "max" ? y : gert::Shape{0};
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(EmbeddingBag).InferShape(InferShapes);

}  // namespace examples
