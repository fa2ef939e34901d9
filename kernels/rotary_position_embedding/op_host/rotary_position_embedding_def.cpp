// y = x * cos + rotated(x) * sin, with cos and sin broadcast to x.
#include "../../vector_common/op_host/definition.h"

namespace ops {

class RotaryPositionEmbedding : public OpDef {
public:
    explicit RotaryPositionEmbedding(const char* name) : OpDef(name) {
        using namespace examples;
        Declare(Input("x"), kFloats);
        Declare(Input("cos"), kFloats);
        Declare(Input("sin"), kFloats);
        Declare(Output("y"), kFloats);
        Attr("mode").AttrType(OPTIONAL).Int(0);  // half, interleave, quarter, interleave-half
        AICore().AddConfig("ascend950");
        AICore().AddConfig("ascend960dt");
        AICore().AddConfig("ascend960pr");
    }
};

OP_ADD(RotaryPositionEmbedding);

}  // namespace ops
