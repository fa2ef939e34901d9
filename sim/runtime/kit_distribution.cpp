#include "sim/runtime/kit_distribution.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "sim/runtime/components.h"
#include "sim/runtime/random_fill.h"

namespace davsim::runtime {
namespace {

/// Each required value occurs at most this often, and together they fill at most a quarter of a tensor.
constexpr uint64_t kMaxOccurrenceCount = 2048;

struct Interval {
    double low;
    double high;
};

bool is_integer_or_int4(DType dtype) { return is_integer(dtype) || dtype == DType::I4x2; }

Interval get_finite_limits(DType dtype) {
    const auto make_symmetric = [](double max_value) { return Interval{-max_value, max_value}; };
    switch (dtype) {
        case DType::Bool: return {0, 1};
        case DType::I4x2: return {-8, 7};
        case DType::HiF4x2:
        case DType::F4E1M2x2: return make_symmetric(1.75);
        case DType::F4E2M1x2: return make_symmetric(6);
        case DType::F8E4M3: return make_symmetric(448);
        case DType::F8E5M2: return make_symmetric(57344);
        case DType::HiF8: return make_symmetric(32768);
        case DType::F16: return make_symmetric(65504);
        case DType::BF16: return make_symmetric(0x1.fep127);
        case DType::F64: return make_symmetric(0x1p1022);  // half the range, so that its width is finite
        default: break;
    }
    if (!is_integer(dtype)) return make_symmetric(0x1.fffffep127);
    const double value_count = std::ldexp(1, static_cast<int>(8 * get_element_size(dtype)));
    return is_signed_integer(dtype) ? Interval{-value_count / 2, value_count / 2 - 1} : Interval{0, value_count - 1};
}

/// An infinity becomes the limit of `dtype` and NaN becomes 0. An integer is also clamped to `dtype`.
double clamp_to_finite_value(double value, DType dtype) {
    const Interval limits = get_finite_limits(dtype);
    if (std::isnan(value)) return 0;
    const bool is_clamped =
        std::isinf(value) || is_integer_or_int4(dtype) || is_four_bits(dtype) || dtype == DType::F64;
    return is_clamped ? std::clamp(value, limits.low, limits.high) : value;
}

void store_value(uint8_t* bytes, DType dtype, uint64_t index, double value) {
    uint8_t* const address = bytes + get_component_offset(dtype, index);
    if (!is_four_bits(dtype)) return convert_elements(address, dtype, &value, DType::F64, 1);
    std::array<double, 2> pair{};
    convert_elements(pair.data(), DType::F64, address, dtype, 2);
    pair[index % 2] = value;
    convert_elements(address, dtype, pair.data(), DType::F64, 2);
}

/// A uniform factor from -1 to 1 times a power of ten within the normal range of the type.
void fill_log_uniform(uint8_t* bytes, const TensorType& type, uint64_t seed) {
    const double max_value = get_finite_limits(type.dtype).high;
    const auto max_exponent = static_cast<int>(std::log10(max_value));
    const int min_exponent = 1 + static_cast<int>(std::log10(4 / max_value));
    std::vector<double> powers;
    for (int exponent = std::min(min_exponent, 0); exponent <= max_exponent; ++exponent)
        powers.push_back(std::pow(10, exponent));
    std::mt19937_64 generator(seed);
    std::array<double, kVectorBytes> values{};
    for (uint64_t start = 0, count = type.get_element_count(); start < count; start += values.size()) {
        for (double& value : values) {
            const double factor = static_cast<double>(static_cast<int64_t>(generator())) * 0x1p-63;
            value = factor * powers[generator() % powers.size()];
        }
        convert_elements(bytes + get_component_offset(type.dtype, start), type.dtype, values.data(), DType::F64,
                         std::min<uint64_t>(values.size(), count - start));
    }
}

void insert_required_values(uint8_t* bytes, const TensorType& stored_type, std::vector<double> values, uint64_t seed) {
    const TensorType type = get_component_type(stored_type);
    const uint64_t count = type.get_element_count();
    const auto get_bits = [](double value) { return std::bit_cast<uint64_t>(value); };
    std::ranges::sort(values, {}, get_bits);
    values.erase(std::ranges::unique(values, {}, get_bits).begin(), values.end());
    if (values.size() < 2) return;
    std::mt19937_64 generator(~seed);
    if (count < values.size()) {  // each element is drawn from the random and the required values together
        for (uint64_t index = 0; index < count; ++index) {
            if (const uint64_t choice = generator() % (count + values.size()); choice < values.size())
                store_value(bytes, type.dtype, index, values[choice]);
        }
        return;
    }
    const bool is_complex = is_complex_type(stored_type.dtype);
    const uint64_t occurrence_count = std::clamp<uint64_t>(count / 4 / values.size(), 1, kMaxOccurrenceCount);
    std::set<uint64_t> used_indices;
    while (used_indices.size() < occurrence_count * values.size()) {
        const uint64_t index = generator() % count;
        if (!used_indices.insert(index).second) continue;
        const double value = values[used_indices.size() % values.size()];
        // Only the real part of a complex number is infinite or NaN.
        store_value(bytes, type.dtype, is_complex && !std::isfinite(value) ? index & ~1ULL : index, value);
    }
}

}  // namespace

void fill_kit_distribution(uint8_t* bytes, const TensorType& stored_type, const TensorSource::RandomRange& range,
                           uint64_t seed) {
    const TensorType type = get_component_type(stored_type);
    const DType dtype = type.dtype;
    if (dtype == DType::F8E8M0) {  // a scale, which is positive
        const double low = std::isfinite(range.low) && range.low > 0 ? range.low : 0x1p-3;
        return fill_uniform(bytes, dtype, type.get_element_count(), low,
                            std::isfinite(range.high) && range.high >= low ? range.high : 0x1p7, seed);
    }
    Interval bounds{clamp_to_finite_value(range.low, dtype), clamp_to_finite_value(range.high, dtype)};
    std::vector<double> required_values = {range.low, range.high};
    if (is_integer_or_int4(dtype)) {
        bounds = {std::min(std::ceil(bounds.low), std::floor(bounds.high)), std::floor(bounds.high)};
        required_values = {bounds.low, bounds.high};
    } else if (range.low == range.high || (std::isnan(range.low) && std::isnan(range.high))) {
        bounds = {range.low, range.low};
    }
    for (const double value : range.extra_values)
        required_values.push_back(is_integer_or_int4(dtype) ? std::trunc(clamp_to_finite_value(value, dtype)) : value);

    const Interval limits = get_finite_limits(dtype);
    const bool spans_type = bounds.low <= 0.99 * limits.low && bounds.high >= 0.99 * limits.high;
    if (spans_type && !is_integer_or_int4(dtype) && !is_four_bits(dtype) && dtype != DType::F64)
        fill_log_uniform(bytes, type, seed);
    else
        fill_uniform(bytes, dtype, type.get_element_count(), std::min(bounds.low, bounds.high),
                     std::max(bounds.low, bounds.high), seed);
    insert_required_values(bytes, stored_type, std::move(required_values), seed);
}

}  // namespace davsim::runtime
