// The graph compiler's tensor class. A method without a definition ends the run with exit status 3.
#pragma once

#include "host_api/types.h"

namespace ge {

class Tensor {
public:
    Tensor();
    explicit Tensor(const TensorDesc& description);
    Tensor(const TensorDesc& description, const std::vector<uint8_t>& data);
    Tensor(const TensorDesc& description, const uint8_t* data, size_t size);

    TensorDesc GetTensorDesc() const;
    graphStatus SetTensorDesc(const TensorDesc& description);
    const uint8_t* GetData() const;
    uint8_t* GetData();
    graphStatus SetData(const std::vector<uint8_t>& data);
    graphStatus SetData(const uint8_t* data, size_t size);
    size_t GetSize() const;
    size_t GetShapeDimNum() const;
    int64_t GetShapeDim(size_t index) const;
    size_t GetOriginShapeDimNum() const;
    int64_t GetOriginShapeDim(size_t index) const;
    Format GetFormat() const;
    Format GetOriginFormat() const;
    DataType GetDataType() const;
    Placement GetPlacement() const;
    graphStatus IsValid();
    Tensor Clone() const;
};

}  // namespace ge
