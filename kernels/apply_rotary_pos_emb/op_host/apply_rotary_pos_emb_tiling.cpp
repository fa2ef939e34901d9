#include <string_view>

#include "../../rope_common/op_host/rope_host.h"

namespace examples {

static ge::graphStatus compute_tiling(gert::TilingContext* context) {
    constexpr std::array<std::string_view, 4> kModes = {"half", "interleave", "quarter", "interleave-half"};
    const int64_t mode = std::find(kModes.begin(), kModes.end(), context->GetAttrs()->GetStr(1)) - kModes.begin();
    const gert::Shape& cos = InputShape(context, 2);
    const gert::Shape& sin = InputShape(context, 3);
    // Tiles and blocks depend on the tables alone, so the two tilings agree on them.
    ApplyRopeTiling& tiling = *context->GetTilingData<ApplyRopeTiling>();
    const ge::graphStatus status = TileRope(context, {InputShape(context, 0), cos, sin, mode}, tiling.query);
    if (status != ge::GRAPH_SUCCESS) return status;
    return TileRope(context, {InputShape(context, 1), cos, sin, mode}, tiling.key);
}

IMPL_OP_OPTILING(ApplyRotaryPosEmb).Tiling(compute_tiling);

}  // namespace examples
