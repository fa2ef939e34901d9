// What the example operators' definitions share.
#pragma once

#include <vector>

#include "register/op_def_registry.h"

namespace examples {

inline const std::vector<ge::DataType> kFloats = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};

/// The i-th types of all of an operator's tensors make up one combination that it supports.
inline void Declare(ops::OpParamDef& tensor, const std::vector<ge::DataType>& types,
                    ops::Option presence = ops::REQUIRED) {
    const std::vector<ge::Format> formats(types.size(), ge::FORMAT_ND);
    tensor.ParamType(presence).DataType(types).Format(formats).UnknownShapeFormat(formats);
}

}  // namespace examples
