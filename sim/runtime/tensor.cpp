#include "sim/runtime/tensor.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "isa/lanes/lanes.h"
#include "sim/runtime/components.h"
#include "sim/runtime/kit_distribution.h"
#include "sim/runtime/npy.h"
#include "sim/runtime/random_fill.h"
#include "sim/support/errors.h"

namespace davsim::runtime {
namespace {

constexpr uint64_t kMaxElementCount = 1ULL << 38U;

void flatten_values(const support::JsonValue& json, Shape& shape, size_t depth,
                    std::vector<support::JsonValue>& leaves) {
    if (!leaves.empty() && json.is_array() != (depth < shape.size()))
        json.throw_error("it is nested differently from the values before it");
    if (!json.is_array()) return leaves.push_back(json);
    const std::vector<support::JsonValue> elements = json.get_elements();
    if (depth == shape.size()) shape.push_back(std::ssize(elements));
    if (shape[depth] != std::ssize(elements)) json.throw_error("its length differs from that of the rows before it");
    for (const support::JsonValue& element : elements) flatten_values(element, shape, depth + 1, leaves);
}

TensorSource::RandomRange parse_range(const support::JsonValue& range,
                                      const std::optional<support::JsonValue>& distribution) {
    if (distribution && distribution->get_string() != "uniform" && distribution->get_string() != "test_kit")
        distribution->throw_error("must be 'uniform' or 'test_kit'");
    const bool has_kit_distribution = distribution && distribution->get_string() == "test_kit";
    std::vector<double> values;
    for (const support::JsonValue& value : range.get_elements()) {
        const bool is_open = has_kit_distribution && values.size() < 2 && value.get_json().is_null();
        values.push_back(!is_open ? parse_range_value(value) : values.empty() ? -kKitDefaultBound : kKitDefaultBound);
    }
    if (has_kit_distribution && values.size() >= 2) {
        if (values[0] > values[1]) std::swap(values[0], values[1]);
        return {values[0], values[1], true, {values.begin() + 2, values.end()}};
    }
    if (values.size() != 2 || values[0] > values[1]) range.throw_error("must be [low, high]");
    return {values[0], values[1]};
}

/// The element count of each prefix of `shape`.
std::set<uint64_t> compute_prefix_counts(const Shape& shape) {
    std::set<uint64_t> counts = {1};
    for (const int64_t size : shape) counts.insert(*counts.rbegin() * size);
    return counts;
}

/// Replaces an infinite or NaN bound with the largest magnitude of `dtype`, unless both bounds are equal.
TensorSource::RandomRange replace_non_finite_bounds(TensorSource::RandomRange range, DType dtype) {
    if (range.low == range.high || (std::isnan(range.low) && std::isnan(range.high))) return range;
    double max_value = dtype == DType::F16 ? 65504 : 0x1.fep127;
    if (is_integer(dtype)) max_value = std::ldexp(1, static_cast<int>(8 * get_element_size(dtype)) - 1) - 1;
    return {std::isfinite(range.low) ? range.low : -max_value, std::isfinite(range.high) ? range.high : max_value};
}

}  // namespace

uint64_t TensorType::get_element_count(std::string_view error_prefix) const {
    if (std::ranges::count(shape, 0) > 0) return 0;
    uint64_t count = 1;
    for (const int64_t size : shape) {
        if (size < 0 || __builtin_mul_overflow(count, size, &count) || count > kMaxElementCount)
            throw support::BadInput(fmt::format("{}{} is not a size that a tensor can have; the limit is 2^38 elements",
                                                error_prefix, to_string()));
    }
    return count;
}

uint64_t TensorType::get_byte_count() const { return get_element_count() * get_element_size(dtype); }

std::string TensorType::to_string() const { return fmt::format("{}[{}]", get_name(dtype), fmt::join(shape, ",")); }

bool is_reshape_compatible(const Shape& first, const Shape& second) {
    const uint64_t count = TensorType{DType::U8, first}.get_element_count();
    if (count != TensorType{DType::U8, second}.get_element_count()) return false;
    const std::set<uint64_t> first_counts = compute_prefix_counts(first);
    const std::set<uint64_t> second_counts = compute_prefix_counts(second);
    return count == 0 || std::ranges::includes(first_counts, second_counts) ||
           std::ranges::includes(second_counts, first_counts);
}

std::vector<uint8_t> convert_bytes(std::vector<uint8_t> bytes, const TensorType& type, DType target_dtype) {
    if (type.dtype == target_dtype) return bytes;
    std::vector<uint8_t> result(
        get_component_offset(target_dtype, type.get_element_count() + (is_four_bits(target_dtype) ? 1 : 0)));
    convert_elements(result.data(), target_dtype, bytes.data(), type.dtype, type.get_element_count());
    return result;
}

std::string normalize_dtype_name(const std::string& name) {
    static const std::map<std::string, std::string> aliases = {
        {"half", "float16"},  {"float", "float32"},  {"double", "float64"}, {"bf16", "bfloat16"}, {"bfp16", "bfloat16"},
        {"hif8", "hifloat8"}, {"hifp8", "hifloat8"}, {"s1", "uint1"},       {"int1", "uint1"}};
    static const std::map<std::string, std::string> prefixes = {
        {"f", "float"}, {"fp", "float"}, {"s", "int"}, {"u", "uint"}, {"c", "complex"}};
    if (aliases.contains(name)) return aliases.at(name);
    const size_t digit_index = name.find_first_of("0123456789");
    const auto prefix = prefixes.find(name.substr(0, digit_index));
    const bool is_abbreviated = digit_index != std::string::npos && prefix != prefixes.end();
    std::string result = is_abbreviated ? prefix->second + name.substr(digit_index) : name;
    if (result.starts_with("float4_") && result.ends_with("fn")) result.resize(result.size() - 2);
    return result;
}

double parse_range_value(const support::JsonValue& json) {
    if (json.get_json() == "inf") return HUGE_VAL;
    if (json.get_json() == "-inf") return -HUGE_VAL;
    return json.get_json() == "nan" ? NAN : json.get_number();
}

DType parse_dtype(const support::JsonValue& json) {
    if (const auto dtype = find_dtype_by_name(normalize_dtype_name(json.get_string()))) return *dtype;
    std::vector<std::string_view> names;
    for (unsigned i = 0; i < kDTypeCount; ++i) names.push_back(get_name(static_cast<DType>(i)));
    const std::string hint = support::format_suggestion(json.get_string(), names);
    json.throw_error(
        fmt::format("unknown dtype '{}'{}", json.get_string(),
                    hint.empty() ? "; types have names such as float16, bfloat16, float32 and int32" : hint));
}

void store_number(uint8_t* bytes, DType dtype, const support::JsonValue& json) {
    if (!is_integer(dtype)) {
        const double value = json.get_number();
        return convert_elements(bytes, dtype, &value, DType::F64, 1);
    }
    const unsigned unused_bit_count = 64 - 8 * get_element_size(dtype);
    uint64_t value = 0;
    if (json.get_json().is_boolean() || (dtype == DType::U64 && json.get_json().is_number_unsigned()))
        value = json.get_json().is_boolean() ? json.get_bool() : json.get_json().get<uint64_t>();
    else if (is_signed_integer(dtype))
        value = json.get_integer(INT64_MIN >> unused_bit_count, INT64_MAX >> unused_bit_count);
    else value = json.get_integer(0, static_cast<int64_t>(UINT64_MAX >> std::max(unused_bit_count, 1U)));
    std::memcpy(bytes, &value, get_element_size(dtype));
}

TensorSource::RandomRange TensorSource::get_default_range(DType dtype) {
    if (dtype == DType::Bool) return {0, 1};
    return is_integer(dtype) ? RandomRange{0, 100} : RandomRange{-1, 1};
}

TensorSource TensorSource::from_file(const fs::path& file, const std::optional<TensorType>& type) {
    if (support::has_extension(file, ".npy")) {
        TensorType file_type = read_npy_type(file);
        if (type && can_read_npy_as(file, type->dtype)) file_type.dtype = type->dtype;
        if (type && (type->dtype != file_type.dtype || !is_reshape_compatible(file_type.shape, type->shape)))
            throw support::BadInput(fmt::format("{}: holds {}, but {} is expected", file.string(),
                                                file_type.to_string(), type->to_string()));
        return {type.value_or(file_type), file};
    }
    if (!type) throw support::BadInput(fmt::format("{}: a raw file needs a dtype and a shape", file.string()));
    std::error_code error;
    const uint64_t bytes = fs::file_size(file, error);
    if (error) throw support::BadInput(fmt::format("{}: {}", file.string(), error.message()));
    if (bytes != type->get_byte_count())
        throw support::BadInput(fmt::format("{}: has {} bytes, but {} takes {}", file.string(), bytes,
                                            type->to_string(), type->get_byte_count()));
    return {*type, file};
}

TensorSource TensorSource::from_json(const support::JsonValue& json) {
    const auto shape = json.find("shape");
    const auto file = json.find("file");
    const auto values = json.find("values");
    const auto range = json.find("range");
    if ((file && values) || (range && (file || values)))
        json.throw_error("give only one of 'file', 'values' and 'range'");
    if (!range && json.find("distribution")) json.throw_error("'distribution' needs a 'range'");
    if (file && !json.find("dtype") && !shape) return from_file(file->get_path(), std::nullopt);

    const bool is_npy = file && support::has_extension(file->get_path(), ".npy");
    TensorSource source;
    if (is_npy) source.type = read_npy_type(file->get_path());
    if (!is_npy || json.find("dtype")) source.type.dtype = parse_dtype(json.at("dtype"));
    std::vector<support::JsonValue> leaves;
    if (values) flatten_values(*values, source.type.shape, 0, leaves);
    const Shape nested_shape = source.type.shape;
    if (shape || !(values || is_npy)) {
        source.type.shape.clear();
        for (const support::JsonValue& size : json.at("shape").get_elements())
            source.type.shape.push_back(size.get_integer(0, kMaxElementCount));
    }
    source.type.get_element_count(json.format_location());
    if (file) return from_file(file->get_path(), source.type);
    if (values) {
        if (leaves.size() != source.type.get_element_count())
            values->throw_error(fmt::format("has {} numbers, but {} takes {}", leaves.size(), source.type.to_string(),
                                            source.type.get_element_count()));
        if (!is_reshape_compatible(nested_shape, source.type.shape))
            values->throw_error(fmt::format("are nested as [{}], but {} is expected", fmt::join(nested_shape, ","),
                                            source.type.to_string()));
        std::vector<uint8_t> bytes(source.type.get_byte_count());
        for (size_t i = 0; i < leaves.size(); ++i)
            store_number(&bytes[i * get_element_size(source.type.dtype)], source.type.dtype, leaves[i]);
        source.contents = std::move(bytes);
    } else if (range) {
        source.contents = parse_range(*range, json.find("distribution"));
    }
    return source;
}

void TensorSource::write_values(uint8_t* bytes, uint64_t seed, std::string_view name) const {
    if (const auto* range = std::get_if<RandomRange>(&contents)) {
        const uint64_t tensor_seed = XXH3_64bits_withSeed(name.data(), name.size(), seed);
        if (range->has_kit_distribution) return fill_kit_distribution(bytes, type, *range, tensor_seed);
        const TensorType component_type = get_component_type(type);
        const RandomRange finite_range = replace_non_finite_bounds(*range, component_type.dtype);
        fill_uniform(bytes, component_type.dtype, component_type.get_element_count(), finite_range.low,
                     finite_range.high, tensor_seed);
    } else if (const auto* values = std::get_if<std::vector<uint8_t>>(&contents)) {
        std::ranges::copy(*values, bytes);
    } else if (const auto* file = std::get_if<fs::path>(&contents)) {
        if (support::has_extension(*file, ".npy")) return read_npy(*file, type.dtype, bytes);
        if (!std::ifstream(*file, std::ios::binary)
                 .read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(type.get_byte_count())))
            throw support::BadInput(fmt::format("{}: cannot be read", file->string()));
    }
}

}  // namespace davsim::runtime
