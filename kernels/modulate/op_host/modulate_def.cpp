// Scales and shifts each row of x [B, L, D] by its batch's parameters, as diffusion transformers do.
#include "../../vector_common/op_host/definition.h"

namespace ops {

class Modulate : public OpDef {
public:
    explicit Modulate(const char* name) : OpDef(name) {
        using namespace examples;
        Declare(Input("x"), kFloats);
        Declare(Input("scale"), kFloats, OPTIONAL);
        Declare(Input("shift"), kFloats, OPTIONAL);
        Declare(Output("y"), kFloats);
        AICore().AddConfig("ascend950");
        AICore().AddConfig("ascend960dt");
        AICore().AddConfig("ascend960pr");
    }
};

OP_ADD(Modulate);

}  // namespace ops
