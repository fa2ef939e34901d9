// The gradient of inplace_partial_rotary_mul, which replaces dy.
#include "../../vector_common/op_host/definition.h"

namespace ops {

class InplacePartialRotaryMulGrad : public OpDef {
public:
    explicit InplacePartialRotaryMulGrad(const char* name) : OpDef(name) {
        using namespace examples;
        Declare(Input("dy"), kFloats);
        Declare(Input("cos"), kFloats);
        Declare(Input("sin"), kFloats);
        Declare(Output("dy"), kFloats);
        Attr("rotary_mode").AttrType(OPTIONAL).Int(0);             // half, interleave, quarter, interleave-half
        Attr("partial_slice").AttrType(OPTIONAL).ListInt({0, 0});  // [first, end); both 0 for all the columns
        AICore().AddConfig("ascend950");
        AICore().AddConfig("ascend960dt");
        AICore().AddConfig("ascend960pr");
    }
};

OP_ADD(InplacePartialRotaryMulGrad);

}  // namespace ops
