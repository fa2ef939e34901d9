// The attributes, read in one place for shape inference and tiling.
#pragma once

#include <string_view>

#include "../../vector_common/op_host/host_common.h"

namespace examples {

struct BagAttrs {
    explicit BagAttrs(const gert::RuntimeAttrs* attrs)
        : mode(attrs->GetStr(0)), includeLastOffset(*attrs->GetBool(1)), paddingIdx(*attrs->GetInt(2)) {}

    int64_t Bags(const gert::Shape& offsets) const {
        return std::max<int64_t>(offsets.GetShapeSize() - (includeLastOffset ? 1 : 0), 0);
    }

    std::string_view mode;
    bool includeLastOffset;
    int64_t paddingIdx;
};

}  // namespace examples
