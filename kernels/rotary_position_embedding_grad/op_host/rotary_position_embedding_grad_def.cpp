// The gradient of rotary_position_embedding. Without x, dcos and dsin are empty.
#include "../../vector_common/op_host/definition.h"

namespace ops {

class RotaryPositionEmbeddingGrad : public OpDef {
public:
    explicit RotaryPositionEmbeddingGrad(const char* name) : OpDef(name) {
        using namespace examples;
        Declare(Input("dy"), kFloats);
        Declare(Input("cos"), kFloats);
        Declare(Input("sin"), kFloats);
        Declare(Input("x"), kFloats, OPTIONAL);
        Declare(Output("dx"), kFloats);
        Declare(Output("dcos"), kFloats);
        Declare(Output("dsin"), kFloats);
        Attr("mode").AttrType(OPTIONAL).Int(0);  // half, interleave, quarter, interleave-half
        AICore().AddConfig("ascend950");
        AICore().AddConfig("ascend960dt");
        AICore().AddConfig("ascend960pr");
    }
};

OP_ADD(RotaryPositionEmbeddingGrad);

}  // namespace ops
