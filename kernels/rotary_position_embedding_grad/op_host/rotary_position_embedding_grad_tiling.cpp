#include "../../rope_common/op_host/rope_host.h"

namespace examples {

static ge::graphStatus compute_tiling(gert::TilingContext* context) {
    const gert::StorageShape* const x = context->GetOptionalInputShape(3);
    if (x != nullptr && x->GetStorageShape() != InputShape(context, 0))
        return Refuse(context, "x and dy must have one shape");
    return TileRope(context, RopeProblemOf(context), *context->GetTilingData<RopeTiling>());
}

IMPL_OP_OPTILING(RotaryPositionEmbeddingGrad).Tiling(compute_tiling);

}  // namespace examples
