// Reduces bags of rows of `weight`. Bag i is indices[offsets[i] : offsets[i + 1]], less any index that is padding_idx.
// offsets must start at 0 and never fall. An empty bag gives zeros, and -1 in max_indices.
#include "../../vector_common/op_host/definition.h"

namespace ops {

class EmbeddingBag : public OpDef {
public:
    explicit EmbeddingBag(const char* name) : OpDef(name) {
        using namespace examples;
        std::vector<ge::DataType> floats, indexTypes, offsetTypes;
        for (const ge::DataType index : {ge::DT_INT32, ge::DT_INT64}) {
            for (const ge::DataType offset : {ge::DT_INT32, ge::DT_INT64}) {
                floats.insert(floats.end(), kFloats.begin(), kFloats.end());
                indexTypes.resize(floats.size(), index);
                offsetTypes.resize(floats.size(), offset);
            }
        }
        const std::vector<ge::DataType> int32s(floats.size(), ge::DT_INT32);
        Declare(Input("weight"), floats);
        Declare(Input("indices"), indexTypes);
        Declare(Input("offsets"), offsetTypes);
        Declare(Input("per_sample_weights"), floats, OPTIONAL);
        Declare(Output("y"), floats);
        Declare(Output("offset2bag"), int32s);
        Declare(Output("bag_size"), int32s);
        Declare(Output("max_indices"), int32s);          // empty unless the mode is max
        Attr("mode").AttrType(OPTIONAL).String("mean");  // or sum, or max
        Attr("include_last_offset").AttrType(OPTIONAL).Bool(false);
        Attr("padding_idx").AttrType(OPTIONAL).Int(-1);  // -1 for none
        AICore().AddConfig("ascend950");
        AICore().AddConfig("ascend960dt");
        AICore().AddConfig("ascend960pr");
    }
};

OP_ADD(EmbeddingBag);

}  // namespace ops
