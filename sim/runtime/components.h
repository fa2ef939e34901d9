// Tensors whose stored elements have two scalar components: complex types, and packed pairs of 4-bit values.
#pragma once

#include "isa/dtype.h"
#include "sim/runtime/tensor.h"

namespace davsim::runtime {

/// Returns the type of the same bytes viewed as scalar components. A complex type gets a last dimension of size 2.
inline TensorType get_component_type(TensorType type) {
    if (is_four_bits(type.dtype) && !type.shape.empty()) type.shape.back() *= 2;
    else if (is_four_bits(type.dtype) || get_component_type(type.dtype) != type.dtype) type.shape.push_back(2);
    return {get_component_type(type.dtype), type.shape};
}

inline bool is_complex_type(DType dtype) { return dtype == DType::Complex32 || dtype == DType::Complex64; }

/// Returns the offset of the byte that contains component `index`.
inline uint64_t get_component_offset(DType dtype, uint64_t index) {
    return is_four_bits(dtype) ? index / 2 : index * get_element_size(dtype);
}

}  // namespace davsim::runtime
