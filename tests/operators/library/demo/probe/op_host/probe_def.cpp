// An operator with one of every kind of argument. Its kernel prints what it is given.
#include "register/op_def_registry.h"

namespace ops {

class Probe : public OpDef {
public:
    explicit Probe(const char* name) : OpDef(name) {
        Input("state").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        Input("axes").DataType({ge::DT_INT32, ge::DT_INT32}).ValueDepend(OPTIONAL);
        Input("parts").ParamType(DYNAMIC).DataType({ge::DT_INT8, ge::DT_INT8});
        Output("state").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        Output("found").DataType({ge::DT_INT64, ge::DT_INT16}).OutputShapeDependOnCompute().InitValue(7);
        Output("spare").ParamType(OPTIONAL).DataType({ge::DT_INT8, ge::DT_INT8});
        Attr("fault").AttrType(OPTIONAL).String("none");
        Attr("scale").AttrType(OPTIONAL).Float(0.5);
        Attr("sizes").AttrType(OPTIONAL).ListInt({4, 5});
        Attr("flag").Bool();
        OpAICoreConfig config;
        config.ExtendCfgInfo("opFile.value", "probe_apt");
        AICore().AddConfig("ascend950", config);
        AICore().AddConfig("ascend960dt", config);
    }
};

OP_ADD(Probe);

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(1) = {context->GetInputShape(0)->GetShapeSize()};
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(Probe).InferShape(InferShape);

}  // namespace ops
