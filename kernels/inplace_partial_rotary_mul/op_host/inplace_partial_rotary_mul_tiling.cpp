#include "../../rope_common/op_host/rope_host.h"

IMPL_OP_OPTILING(InplacePartialRotaryMul).Tiling(examples::TilePartialRope);
