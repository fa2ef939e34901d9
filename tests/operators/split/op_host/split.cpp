// An operator whose kernel computes the shape of each tensor of an output list, and of the output after the list.
#include "register/op_def_registry.h"

struct SplitTilingData {
    int64_t extra_record_count;
};

static ge::graphStatus compute_tiling(gert::TilingContext* context) {
    context->GetTilingData<SplitTilingData>()->extra_record_count = *context->GetAttrs()->GetInt(0);
    return context->SetBlockDim(1);
}

struct Split : ops::OpDef {
    explicit Split(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32});
        Output("parts").ParamType(ops::DYNAMIC).DataType({ge::DT_INT32}).OutputShapeDependOnCompute();
        Output("rest").DataType({ge::DT_INT32}).OutputShapeDependOnCompute();
        Attr("extra_record_count").AttrType(ops::OPTIONAL).Int(0);
        AICore().AddConfig("ascend950");
    }
};

OP_ADD(Split);
IMPL_OP_OPTILING(Split).Tiling(compute_tiling);
