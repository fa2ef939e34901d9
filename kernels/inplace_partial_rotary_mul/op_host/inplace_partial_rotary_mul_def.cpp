// Rotates a range of the columns of x in place, and leaves the others alone.
#include "../../vector_common/op_host/definition.h"

namespace ops {

class InplacePartialRotaryMul : public OpDef {
public:
    explicit InplacePartialRotaryMul(const char* name) : OpDef(name) {
        using namespace examples;
        Declare(Input("x"), kFloats);
        Declare(Input("cos"), kFloats);
        Declare(Input("sin"), kFloats);
        Declare(Output("x"), kFloats);
        Attr("rotary_mode").AttrType(OPTIONAL).Int(0);             // half, interleave, quarter, interleave-half
        Attr("partial_slice").AttrType(OPTIONAL).ListInt({0, 0});  // [first, end); both 0 for all the columns
        AICore().AddConfig("ascend950");
        AICore().AddConfig("ascend960dt");
        AICore().AddConfig("ascend960pr");
    }
};

OP_ADD(InplacePartialRotaryMul);

}  // namespace ops
