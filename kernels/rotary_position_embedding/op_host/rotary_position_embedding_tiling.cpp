#include "../../rope_common/op_host/rope_host.h"

namespace examples {

static ge::graphStatus compute_tiling(gert::TilingContext* context) {
    return TileRope(context, RopeProblemOf(context), *context->GetTilingData<RopeTiling>());
}

IMPL_OP_OPTILING(RotaryPositionEmbedding).Tiling(compute_tiling);

}  // namespace examples
