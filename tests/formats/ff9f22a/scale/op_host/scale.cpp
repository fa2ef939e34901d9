// An operator whose tiling data records its attributes and the deterministic mode.
#include "block_count.h"
#include "register/op_def_registry.h"

struct ScaleTilingData {
    int64_t count;
    int64_t factor;
    int64_t axis_count;
    int64_t is_deterministic;
    int64_t label;
};

static ge::graphStatus compute_tiling(gert::TilingContext* context) {
    const gert::RuntimeAttrs& attributes = *context->GetAttrs();
    *context->GetTilingData<ScaleTilingData>() = {context->GetInputShape(0)->GetStorageShape().GetShapeSize(),
                                                  *attributes.GetInt(0), int64_t(attributes.GetListInt(1)->GetSize()),
                                                  context->GetDeterministic(), 0};
    context->SetTilingKey(1);
    return context->SetBlockDim(kBlockCount);
}

struct Scale : ops::OpDef {
    explicit Scale(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32});
        Input("bias").ParamType(ops::OPTIONAL).DataType({ge::DT_INT32});
        Output("y").DataType({ge::DT_INT32});
        Attr("factor").AttrType(ops::OPTIONAL).Int(1);
        Attr("axes").AttrType(ops::OPTIONAL).ListInt({0});
        AICore().AddConfig("ascend950");
    }
};

OP_ADD(Scale);
IMPL_OP_OPTILING(Scale).Tiling(compute_tiling);
