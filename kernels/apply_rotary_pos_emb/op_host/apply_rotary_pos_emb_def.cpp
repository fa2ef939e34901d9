// Rotates query and key in place. Any layout serves in which cos and sin can be broadcast to both.
#include "../../vector_common/op_host/definition.h"

namespace ops {

class ApplyRotaryPosEmb : public OpDef {
public:
    explicit ApplyRotaryPosEmb(const char* name) : OpDef(name) {
        using namespace examples;
        Declare(Input("query"), kFloats);
        Declare(Input("key"), kFloats);
        Declare(Input("cos"), kFloats);
        Declare(Input("sin"), kFloats);
        Declare(Output("query"), kFloats);
        Declare(Output("key"), kFloats);
        Attr("layout").AttrType(OPTIONAL).Int(1);  // not needed, since the shapes tell
        Attr("rotary_mode").AttrType(OPTIONAL).String("half");
        AICore().AddConfig("ascend950");
        AICore().AddConfig("ascend960dt");
        AICore().AddConfig("ascend960pr");
    }
};

OP_ADD(ApplyRotaryPosEmb);

}  // namespace ops
