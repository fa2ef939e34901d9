#include "../../vector_common/op_host/host_common.h"

namespace examples {

static ge::graphStatus InferShapes(gert::InferShapeContext* context) {
    const bool hasX = context->GetOptionalInputShape(3) != nullptr;
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    for (const size_t table : {1, 2})
        *context->GetOutputShape(table) = hasX ? *context->GetInputShape(table) : gert::Shape{0};
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(RotaryPositionEmbeddingGrad).InferShape(InferShapes);

}  // namespace examples
