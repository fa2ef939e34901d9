// Converts element types and formats between their davsim, host code and kernel representations.
#pragma once

#include "host_api/tiling_fields.h"
#include "host_api/types.h"
#include "sim/runtime/tensor.h"

namespace davsim::operators {

ge::DataType to_host_type(DType dtype);
ge::DataType parse_host_type(const support::JsonValue& json);
/// Returns the name of `type` in case files, or the vendor's name if case files cannot express it.
std::string get_host_type_name(ge::DataType type);
/// Returns the C++ type name that a kernel uses for `type`.
std::string_view get_kernel_type_name(ge::DataType type);
/// Generates the source of TypeFromId, the template that maps a type ID to its C++ type in a kernel.
std::string generate_type_from_id_template();
DType get_field_dtype(const TilingField& field);

ge::Format parse_tensor_format(const support::JsonValue& json);

/// Returns the packed type and shape of a tensor. `shape` counts elements, but 4-bit elements are packed two per byte
/// and 1-bit elements eight per byte. Throws Unsupported if `type` is not a supported element type, such as a string.
runtime::TensorType compute_storage_type(ge::DataType type, const runtime::Shape& shape);

}  // namespace davsim::operators
