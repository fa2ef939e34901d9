// The user-visible names of element types, and conversion of their values.
#pragma once

#include <optional>
#include <string_view>

#include "davsim/operation.h"

namespace davsim {

/// NumPy's name for the type, such as "float16".
std::string_view get_name(DType type);
std::optional<DType> find_dtype_by_name(std::string_view name);

/// A HiF4 scale is a set of bit fields, so it is generated and compared as an unsigned integer.
constexpr bool is_integer(DType type) { return type <= DType::U64 || type == DType::HiF4Scale; }
/// Returns the component type of a complex or paired `type`, or else `type` itself.
constexpr DType get_component_type(DType type) {
    switch (type) {
        case DType::Complex32:
        case DType::F16x2: return DType::F16;
        case DType::Complex64: return DType::F32;
        case DType::BF16x2: return DType::BF16;
        case DType::I16x2: return DType::I16;
        default: return type;
    }
}
constexpr bool is_signed_integer(DType type) {
    return type == DType::I8 || type == DType::I16 || type == DType::I32 || type == DType::I64;
}

/// Converts `count` elements, rounding to nearest even and saturating integers. 4-bit elements count one each.
/// Between HiF4Scale and another 32-bit type the bits are kept, because NumPy code holds these scales as float32.
void convert_elements(void* dst, DType to, const void* src, DType from, uint64_t count);

}  // namespace davsim
