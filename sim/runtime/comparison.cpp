#include "sim/runtime/comparison.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <format>

#include "sim/runtime/components.h"

namespace davsim::runtime {
namespace {

using NumberChunk = std::array<double, kVectorBytes>;

NumberChunk load_chunk(const uint8_t* tensor, DType dtype, uint64_t start, uint64_t count) {
    NumberChunk numbers{};
    convert_elements(numbers.data(), DType::F64, tensor + get_component_offset(dtype, start), dtype, count);
    return numbers;
}

/// The distance between consecutive values of `dtype` near `value`.
double compute_ulp(DType dtype, double value) {
    int mantissa_bit_count = 52;
    if (dtype == DType::F32) mantissa_bit_count = 23;
    if (dtype == DType::F16) mantissa_bit_count = 10;
    if (dtype == DType::BF16) mantissa_bit_count = 7;
    if (dtype == DType::F8E4M3) mantissa_bit_count = 3;
    if (dtype == DType::F8E5M2) mantissa_bit_count = 2;
    return std::isnormal(value) ? std::ldexp(1, std::ilogb(value) - mantissa_bit_count) : 0;
}

}  // namespace

Tolerance Tolerance::get_default(DType dtype) {
    if (dtype == DType::F16) return {0x1p-9, 0x1p-9};
    if (dtype == DType::BF16) return {0x1p-6, 0x1p-6};
    return dtype == DType::F32 || dtype == DType::F64 ? Tolerance{0x1p-10, 0x1p-16} : Tolerance{};
}

Comparison compare_elements(const uint8_t* actual, const uint8_t* expected, const TensorType& stored_type,
                            const Tolerance& tolerance) {
    const TensorType type = get_component_type(stored_type);
    const uint64_t number_count = type.get_element_count();
    const uint32_t width = get_element_size(type.dtype);
    const bool is_complex = is_complex_type(stored_type.dtype);
    // A double cannot distinguish large integers, so these are compared as bytes.
    const bool is_exact_integer = tolerance.rtol == 0 && tolerance.atol == 0 && is_integer(type.dtype);
    Comparison result;
    ElementError largest;
    double relative_error_sum = 0;
    for (uint64_t start = 0; start < number_count; start += kVectorBytes) {
        const uint64_t count = std::min<uint64_t>(kVectorBytes, number_count - start);
        const uint64_t offset = get_component_offset(type.dtype, start);
        if (std::memcmp(actual + offset, expected + offset, get_component_offset(type.dtype, count)) == 0) continue;
        const NumberChunk actual_numbers = load_chunk(actual, type.dtype, start, count);
        const NumberChunk expected_numbers = load_chunk(expected, type.dtype, start, count);
        for (uint64_t i = 0; i < count; ++i) {
            const uint64_t index = start + i;
            const double value = actual_numbers[i];
            const double reference = expected_numbers[i];
            if (type.dtype == DType::Bool && value != 0 && reference != 0) continue;
            if (std::isnan(value) && std::isnan(reference)) continue;
            if (is_exact_integer ? std::memcmp(actual + index * width, expected + index * width, width) == 0
                                 : value == reference && (!tolerance.distinguishes_signed_zero ||
                                                          std::signbit(value) == std::signbit(reference)))
                continue;
            const double difference = std::abs(value - reference);
            const ElementError element{index, std::isnan(difference) ? HUGE_VAL : difference, value, reference};
            if (element.error > largest.error) largest = element;
            const bool has_modulus = is_complex && std::isfinite(expected_numbers[i ^ 1U]);
            const double magnitude =
                has_modulus ? std::hypot(reference, expected_numbers[i ^ 1U]) : std::abs(reference);
            const double bound = tolerance.atol + tolerance.rtol * magnitude;
            if (std::isfinite(tolerance.max_mean_relative_error) && std::isfinite(difference))
                relative_error_sum += difference * tolerance.rtol / bound;
            if (std::isfinite(difference) && bound > 0 && difference <= bound) continue;
            if (tolerance.accepts_adjacent_encoding && std::isfinite(difference) &&
                std::abs(actual[index] - expected[index]) <= 1)
                continue;
            if (result.mismatch_count++ == 0) result.first_mismatch_index = index;
            if (element.error > result.worst_mismatch.error) result.worst_mismatch = element;
        }
    }
    const double max_error =
        std::max(tolerance.max_error, tolerance.max_error_ulp_count * compute_ulp(type.dtype, largest.expected));
    const auto divisor = static_cast<double>(std::max<uint64_t>(number_count, 1));
    if (largest.error > max_error)
        result.exceeded_limit = make_message<note::kMaxError>(
            {{"actual", largest.actual}, {"expected", largest.expected}, {"limit", max_error}});
    else if (relative_error_sum / divisor >= tolerance.max_mean_relative_error)
        result.exceeded_limit = make_message<note::kMeanError>(
            {{"error", relative_error_sum / divisor}, {"limit", tolerance.max_mean_relative_error}});
    if (result.exceeded_limit && result.mismatch_count == 0) result.first_mismatch_index = largest.index;
    result.is_accepted = !result.exceeded_limit &&
                         static_cast<double>(result.mismatch_count) / divisor <= tolerance.max_mismatch_fraction;
    return result;
}

std::optional<diagnostics::Message> explain_vacuous_match(const uint8_t* actual, const uint8_t* expected,
                                                          const TensorType& stored_type, const Tolerance& tolerance) {
    const TensorType type = get_component_type(stored_type);
    const uint64_t number_count = type.get_element_count();
    uint64_t nan_count = 0;
    double max_magnitude = 0;
    for (uint64_t start = 0; start < number_count; start += kVectorBytes) {
        for (const double value :
             load_chunk(expected, type.dtype, start, std::min<uint64_t>(kVectorBytes, number_count - start))) {
            nan_count += std::isnan(value) ? 1 : 0;
            max_magnitude = std::fmax(max_magnitude, std::abs(value));
        }
        const bool rejects_zero = std::isinf(max_magnitude) || max_magnitude * (1 - tolerance.rtol) > tolerance.atol;
        if (rejects_zero) return std::nullopt;
    }
    if (nan_count > 0 && nan_count == number_count) return make_message<note::kAllNan>();
    if (max_magnitude == 0) return std::nullopt;
    // The match is informative after all if it also holds with an absolute tolerance scaled to the data.
    Tolerance scaled = tolerance;
    scaled.rtol = std::min(tolerance.rtol, 0.5);
    scaled.atol = max_magnitude * std::max(scaled.rtol, 0x1p-10);
    if (compare_elements(actual, expected, stored_type, scaled).is_accepted) return std::nullopt;
    return make_message<note::kSmallValues>(
        {{"magnitude", max_magnitude}, {"rtol", tolerance.rtol}, {"atol", tolerance.atol}});
}

}  // namespace davsim::runtime
