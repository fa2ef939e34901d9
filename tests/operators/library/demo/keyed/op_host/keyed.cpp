// An operator in one file, with a template key, a plain struct and no shape inference.
#include "../op_kernel/arch35/keyed_key.h"
#include "register/op_def_registry.h"

static ge::graphStatus ComputeTiling(gert::TilingContext* context) {
    *context->GetTilingData<KeyedData>() = {9, {{-1, 0.25}, {2, 1.5}}};
    const uint64_t width = *context->GetAttrs()->GetInt(0);
    ASCENDC_TPL_SEL_PARAM(context, width, true, ge::DT_INT64);
    return context->SetBlockDim(1);
}

struct Keyed : ops::OpDef {
    explicit Keyed(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_UINT8});
        Output("y").DataType({ge::DT_UINT8});
        Attr("width").AttrType(ops::OPTIONAL).Int(WIDE);
        AICore().SetTiling(ComputeTiling).AddConfig("ascend950").AddConfig("ascend960dt").AddConfig("ascend960pr");
    }
};

OP_ADD(Keyed);
