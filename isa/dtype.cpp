#include "isa/dtype.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "isa/lanes/lanes.h"

namespace davsim {
namespace {

constexpr std::array<std::string_view, kDTypeCount> kNames = {
    "bool",        "int8",        "uint8",       "int16",      "uint16",      "int32",       "uint32",
    "int64",       "uint64",      "float16",     "bfloat16",   "float32",     "float64",     "float8_e4m3fn",
    "float8_e5m2", "float8_e8m0", "float8_e6m2", "hifloat8",   "float4_e2m1", "float4_e1m2", "int4",
    "complex32",   "complex64",   "float16x2",   "bfloat16x2", "int16x2",     "hifloat4",    "hifloat4_scale"};

/// The type that has the same codes as `type` and that the lane functions convert.
DType get_encoding(DType type) { return type == DType::HiF4Scale ? DType::U32 : type; }

}  // namespace

std::string_view get_name(DType type) { return kNames[static_cast<size_t>(type)]; }

std::optional<DType> find_dtype_by_name(std::string_view name) {
    const auto* found = std::ranges::find(kNames, name);
    if (found == kNames.end()) return std::nullopt;
    return static_cast<DType>(found - kNames.begin());
}

void convert_elements(void* dst, DType to, const void* src, DType from, uint64_t count) {
    if ((from == DType::HiF4Scale || to == DType::HiF4Scale) && get_element_size(from) == get_element_size(to)) {
        std::memmove(dst, src, count * get_element_size(to));
        return;
    }
    const Conversion conversion{.from = get_encoding(from), .to = get_encoding(to), .saturate = is_integer(to)};
    for (uint64_t offset = 0; offset < count; offset += kVectorBytes) {
        get_lane_table().convert_elements(
            static_cast<uint8_t*>(dst) + offset * get_element_size(to) / (is_four_bits(to) ? 2 : 1),
            static_cast<const uint8_t*>(src) + offset * get_element_size(from) / (is_four_bits(from) ? 2 : 1),
            static_cast<uint32_t>(std::min<uint64_t>(count - offset, kVectorBytes)), conversion);
    }
}

}  // namespace davsim
