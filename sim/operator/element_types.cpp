#include "sim/operator/element_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sim/support/errors.h"

namespace davsim::operators {
namespace {

struct ElementType {
    DType dtype;
    ge::DataType host_type;
    std::string_view kernel_type_name;
};

/// The 1-bit type exists only in this layer. The rest of davsim treats such a tensor as its packed bytes.
constexpr std::string_view kBitTypeName = "uint1";

constexpr std::array<ElementType, 25> kElementTypes = {{
    {DType::Bool, ge::DT_BOOL, "bool"},
    {DType::I8, ge::DT_INT8, "int8_t"},
    {DType::U8, ge::DT_UINT8, "uint8_t"},
    {DType::I16, ge::DT_INT16, "int16_t"},
    {DType::U16, ge::DT_UINT16, "uint16_t"},
    {DType::I32, ge::DT_INT32, "int32_t"},
    {DType::U32, ge::DT_UINT32, "uint32_t"},
    {DType::I64, ge::DT_INT64, "int64_t"},
    {DType::U64, ge::DT_UINT64, "uint64_t"},
    {DType::F16, ge::DT_FLOAT16, "half"},
    {DType::BF16, ge::DT_BF16, "bfloat16_t"},
    {DType::F32, ge::DT_FLOAT, "float"},
    {DType::F64, ge::DT_DOUBLE, "double"},
    {DType::F8E4M3, ge::DT_FLOAT8_E4M3FN, "fp8_e4m3fn_t"},
    {DType::F8E5M2, ge::DT_FLOAT8_E5M2, "fp8_e5m2_t"},
    {DType::F8E8M0, ge::DT_FLOAT8_E8M0, "fp8_e8m0_t"},
    {DType::HiF8, ge::DT_HIFLOAT8, "hifloat8_t"},
    {DType::F4E2M1x2, ge::DT_FLOAT4_E2M1, "fp4x2_e2m1_t"},
    {DType::F4E1M2x2, ge::DT_FLOAT4_E1M2, "fp4x2_e1m2_t"},
    {DType::HiF4x2, ge::DT_HIFLOAT4, "hifloat4x2_t"},
    {DType::HiF4Scale, ge::DT_HIFLOAT4_SCALE, "hif4_scale"},
    {DType::I4x2, ge::DT_INT4, "int4b_t"},
    {DType::Complex32, ge::DT_COMPLEX32, "complex32"},
    {DType::Complex64, ge::DT_COMPLEX64, "complex64"},
    {DType::U8, ge::DT_UINT1, "AscendC::uint1b_t"},
}};

const ElementType& get_element_type(ge::DataType type) {
    const auto* entry = std::ranges::find(kElementTypes, type, &ElementType::host_type);
    if (entry == kElementTypes.end()) throw Unsupported("tensors of " + ge::TypeUtils::DataTypeToSerialString(type));
    return *entry;
}

}  // namespace

ge::DataType to_host_type(DType dtype) {
    const auto* entry = std::ranges::find(kElementTypes, dtype, &ElementType::dtype);
    return entry == kElementTypes.end() ? ge::DT_UNDEFINED : entry->host_type;
}

ge::DataType parse_host_type(const support::JsonValue& json) {
    return json.get_string() == kBitTypeName ? ge::DT_UINT1 : to_host_type(runtime::parse_dtype(json));
}

std::string_view get_kernel_type_name(ge::DataType type) { return get_element_type(type).kernel_type_name; }

std::string get_host_type_name(ge::DataType type) {
    if (type == ge::DT_UINT1) return std::string(kBitTypeName);
    const auto* entry = std::ranges::find(kElementTypes, type, &ElementType::host_type);
    return entry == kElementTypes.end() ? ge::TypeUtils::DataTypeToSerialString(type)
                                        : std::string(get_name(entry->dtype));
}

std::string generate_type_from_id_template() {
    std::string text = "template <int> struct TypeFromId { using type = void; };\n";
    for (const ElementType& type : kElementTypes)
        text += fmt::format("template <> struct TypeFromId<{}> {{ using type = {}; }};\n",
                            static_cast<int>(type.host_type), type.kernel_type_name);
    return text;
}

DType get_field_dtype(const TilingField& field) {
    if (field.kind == TilingField::kBool) return DType::Bool;
    if (field.kind == TilingField::kFloat) return field.size == 4 ? DType::F32 : DType::F64;
    return *find_dtype_by_name(
        fmt::format("{}int{}", field.kind == TilingField::kSigned ? "" : "u", 8 * std::min(field.size, 8U)));
}

ge::Format parse_tensor_format(const support::JsonValue& json) {
    std::vector<std::string_view> names;
    for (int format = 0; format < ge::FORMAT_END; ++format) {
        names.emplace_back(ge::GetFormatName(static_cast<ge::Format>(format)));
        if (names.back() == json.get_string()) return static_cast<ge::Format>(format);
    }
    json.throw_error("unknown format '" + json.get_string() + "'" +
                     support::format_suggestion(json.get_string(), names));
}

runtime::TensorType compute_storage_type(ge::DataType type, const runtime::Shape& shape) {
    runtime::TensorType storage_type{get_element_type(type).dtype, shape};
    const auto element_count = static_cast<int64_t>(storage_type.get_element_count());
    if (type == ge::DT_UINT1) storage_type.shape = {(element_count + 7) / 8};
    if (!is_four_bits(storage_type.dtype)) return storage_type;
    if (shape.empty() || shape.back() % 2 != 0) storage_type.shape = {element_count + 1};
    storage_type.shape.back() /= 2;
    return storage_type;
}

}  // namespace davsim::operators
