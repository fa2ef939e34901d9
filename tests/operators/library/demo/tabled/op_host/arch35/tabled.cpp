// An operator for the rows of a case table. Its tiling asks another's, through a context that it builds.
#include "base/context_builder/op_tiling_context_builder.h"
#include "register/op_def_registry.h"

static int64_t Inner(gert::TilingContext* context) {
    const gert::RuntimeAttrs& attributes = *context->GetAttrs();
    return context->GetOptionalInputShape(1)->GetStorageShape().GetDim(0) * *attributes.GetInt(0) +
           attributes.GetListInt(1)->GetData()[1] + std::strlen(attributes.GetStr(2));
}

static ge::graphStatus ComputeTiling(gert::TilingContext* context) {
    gert::Tensor tensor({{7}, {7}}, {}, ge::DT_FLOAT);
    auto holder = gert::OpTilingContextBuilder()
                      .IOInstanceNum({0, 1}, {})
                      .InputTensors({&tensor})
                      .AppendAttr(int64_t{100})
                      .AppendAttr(std::vector<int64_t>{10, 20})
                      .AppendAttr(ge::AscendString("abc"))
                      .Build();
    const int64_t words[] = {*context->GetAttrs()->GetInt(0),
                             context->GetInputTensor(2)->GetData<int32_t>()[0],
                             context->GetDeterministic(),
                             Inner(holder.GetContext()),
                             static_cast<int64_t>(context->GetInputShape(0)->GetOriginShape().GetDimNum()),
                             context->GetInputShape(1)->GetStorageShape().GetShapeSize()};
    context->GetRawTilingData()->Append(words, 6);
    context->SetNeedAtomic(true);
    return context->SetBlockDim(context->NeedAtomic() ? 1 : 2);
}

struct Tabled : ops::OpDef {
    explicit Tabled(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT});
        Input("bits").DataType({ge::DT_UINT1});
        Input("axes").DataType({ge::DT_INT32}).ValueDepend(ops::REQUIRED);
        Input("count").DataType({ge::DT_INT32});
        Output("y").DataType({ge::DT_FLOAT});
        Output("flipped").DataType({ge::DT_UINT1});
        Attr("step").Int();
        AICore().SetTiling(ComputeTiling).AddConfig("ascend950");
    }
};

OP_ADD(Tabled);
