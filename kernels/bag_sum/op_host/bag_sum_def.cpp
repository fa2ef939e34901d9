// The gallery's operator: y[bag] is the sum of factors[i] * weight[indices[i]] over the bag, less padding.
#include "../../vector_common/op_host/definition.h"

namespace ops {

class BagSum : public OpDef {
public:
    explicit BagSum(const char* name) : OpDef(name) {
        using namespace examples;
        Declare(Input("weight"), {ge::DT_FLOAT});
        Declare(Input("indices"), {ge::DT_INT32});
        Declare(Input("offsets"), {ge::DT_INT32});
        Declare(Input("factors"), {ge::DT_FLOAT});
        Declare(Output("y"), {ge::DT_FLOAT});
        Declare(Output("bag_size"), {ge::DT_INT32});
        Attr("include_last_offset").AttrType(OPTIONAL).Bool(false);
        Attr("padding_idx").AttrType(OPTIONAL).Int(-1);
        AICore().AddConfig("ascend950");
#ifndef UNREGISTERED_SOC
        AICore().AddConfig("ascend960dt");
#endif
        AICore().AddConfig("ascend960pr");
    }
};

OP_ADD(BagSum);

}  // namespace ops
