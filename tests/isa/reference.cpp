#include "tests/isa/reference.h"

#include <hwy/targets.h>

#include <cmath>
#include <cstring>
#include <stdexcept>

#include "isa/dtype.h"

namespace davsim::test {
namespace {

using enum DType;

struct ReferenceFormat {
    int exponent_bits;
    int fraction_bits;
    int bias;
    ExactValue max_value;
};

ReferenceFormat get_reference_format(DType type) {
    switch (type) {
        case F16: return {5, 10, 15, 65504};
        case BF16: return {8, 7, 127, 0x1.fep127};
        case F8E4M3: return {4, 3, 7, 448};
        case F8E5M2: return {5, 2, 15, 57344};
        case F8E6M2: return {6, 2, 48, 49152};
        case HiF8: return {0, 0, 23, 32768};
        case F4E2M1x2: return {2, 1, 1, 6};
        case F4E1M2x2: return {1, 2, 1, 1.75};
        case F64: return {11, 52, 1023, 0x1.fffffffffffffp1023};
        default: return {8, 23, 127, 0x1.fffffep127};
    }
}

bool is_signed_format(DType type) { return is_signed_integer(type) || type == I4x2; }

ExactValue decode_hifloat8(uint64_t code) {
    const int magnitude_code = static_cast<int>(code & 0x7f);
    if (magnitude_code == 0) return code == 0 ? 0 : NAN;
    const ExactValue sign = code > 0x7f ? -1 : 1;
    if (magnitude_code == 0x6f) return sign * INFINITY;
    if (magnitude_code < 0x08) return std::ldexp(sign, magnitude_code - 23);
    // A range of codes that starts at `first_code`, with its exponent of smallest magnitude and its fraction bit count.
    struct CodeRange {
        int first_code, exponent, fraction_bits;
    };
    for (const CodeRange range : {CodeRange{0x70, -8, 1},
                                  {0x60, 8, 1},
                                  {0x50, -4, 2},
                                  {0x40, 4, 2},
                                  {0x30, -2, 3},
                                  {0x20, 2, 3},
                                  {0x18, -1, 3},
                                  {0x10, 1, 3},
                                  {0x08, 0, 3}}) {
        if (magnitude_code < range.first_code) continue;
        const int fraction_count = 1 << range.fraction_bits;
        const int exponent_offset = (magnitude_code - range.first_code) / fraction_count;
        return std::ldexp(sign * (1 + ExactValue(magnitude_code % fraction_count) / fraction_count),
                          range.exponent + (range.exponent < 0 ? -exponent_offset : exponent_offset));
    }
    return NAN;
}

}  // namespace

uint32_t get_element_bit_count(DType type) { return is_four_bits(type) ? 4 : 8 * get_element_size(type); }
bool is_integer_format(DType type) { return is_integer(type) || type == I4x2; }

ExactValue get_highest_value(DType type) {
    if (!is_integer_format(type)) return get_reference_format(type).max_value;
    return std::ldexp(1.0L, static_cast<int>(get_element_bit_count(type)) - (is_signed_format(type) ? 1 : 0)) - 1;
}

ExactValue get_lowest_value(DType type) {
    if (!is_integer_format(type)) return -get_highest_value(type);
    return is_signed_format(type) ? -get_highest_value(type) - 1 : 0;
}

ExactValue decode_exact_value(uint64_t code, DType type) {
    if (is_integer_format(type)) return code > get_highest_value(type) ? code + 2 * get_lowest_value(type) : code;
    if (type == HiF8) return decode_hifloat8(code);
    const ReferenceFormat format = get_reference_format(type);
    const auto fraction =
        static_cast<ExactValue>(code & ((1ULL << format.fraction_bits) - 1)) / (1ULL << format.fraction_bits);
    const int exponent = static_cast<int>(code >> format.fraction_bits & ((1U << format.exponent_bits) - 1));
    const ExactValue sign = code >> (format.exponent_bits + format.fraction_bits) != 0 ? -1 : 1;
    const bool is_subnormal = exponent == 0 && type != F8E6M2;
    const ExactValue magnitude =
        is_subnormal ? std::ldexp(fraction, 1 - format.bias) : std::ldexp(1 + fraction, exponent - format.bias);
    if (magnitude <= format.max_value) return sign * magnitude;
    return fraction == 0 ? sign * INFINITY : NAN;
}

ExactValue compute_ulp(ExactValue x, DType type) {
    const ReferenceFormat format = get_reference_format(type);
    const int exponent = std::max(x == 0 ? INT32_MIN : std::ilogb(x), (type == F8E6M2 ? 0 : 1) - format.bias);
    if (type != HiF8) return std::ldexp(1.0L, exponent - format.fraction_bits);
    const int exponent_magnitude = std::abs(exponent);
    return std::ldexp(1.0L, exponent - (exponent_magnitude <= 3    ? 3
                                        : exponent_magnitude <= 7  ? 2
                                        : exponent_magnitude <= 15 ? 1
                                                                   : 0));
}

ExactValue round_exact_to_integer(ExactValue x, Rounding rounding) {
    switch (rounding) {
        case Rounding::Floor: return std::floor(x);
        case Rounding::Ceil: return std::ceil(x);
        case Rounding::NearestAway: return std::round(x);
        case Rounding::Truncate: return std::trunc(x);
        case Rounding::Odd: return std::fmod(std::floor(x), 2) != 0 ? std::floor(x) : std::ceil(x);
        default: return std::rint(x);
    }
}

ExactValue round_to_format(ExactValue x, DType type, Rounding rounding) {
    if (!std::isfinite(x)) return x;
    const ExactValue ulp = compute_ulp(x, type);
    const ExactValue result = round_exact_to_integer(x / ulp, rounding) * ulp;
    if (std::fabs(result) <= get_highest_value(type)) return result;
    const bool overflows = rounding == Rounding::NearestEven || rounding == Rounding::NearestAway ||
                           rounding == (x > 0 ? Rounding::Ceil : Rounding::Floor);
    return std::copysign(overflows ? INFINITY : get_highest_value(type), x);
}

ExactValue wrap_to_format(ExactValue x, DType type) {
    const ExactValue modulus = get_highest_value(type) - get_lowest_value(type) + 1;
    const ExactValue remainder = std::fmod(x, modulus) + 0;
    if (remainder < get_lowest_value(type)) return remainder + modulus;
    return remainder > get_highest_value(type) ? remainder - modulus : remainder;
}

bool is_identical(ExactValue a, ExactValue b) {
    return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
}

uint64_t get_element_code(const uint8_t* elements, size_t index, DType type) {
    if (is_four_bits(type)) return elements[index / 2] >> (index % 2 * 4) & 15;
    uint64_t code = 0;
    std::memcpy(&code, elements + index * get_element_size(type), get_element_size(type));
    return code;
}

void set_element_code(uint8_t* elements, size_t index, DType type, uint64_t code) {
    if (!is_four_bits(type)) std::memcpy(elements + index * get_element_size(type), &code, get_element_size(type));
    else elements[index / 2] = (elements[index / 2] & 0xf0 >> (index % 2 * 4)) | code << (index % 2 * 4);
}

uint64_t generate_element_code(std::mt19937_64& random, DType type) {
    const uint32_t bit_count = get_element_bit_count(type);
    const uint64_t bit_mask = ~0ULL >> (64 - bit_count);
    const uint64_t sign = (random() & 1) << (bit_count - 1);
    const uint64_t random_bits = random() & bit_mask;
    if (is_integer_format(type)) {
        const std::array<uint64_t, 8> choices = {random_bits,
                                                 random_bits,
                                                 random_bits >> random() % bit_count,
                                                 ~(random_bits >> random() % bit_count),
                                                 sign,
                                                 sign - 1,
                                                 random() % 70,
                                                 random_bits >> random() % bit_count << random() % bit_count};
        return choices[random() % choices.size()] & bit_mask;
    }
    const ReferenceFormat format = get_reference_format(type);
    const uint64_t exponent_unit = 1ULL << format.fraction_bits;
    const uint64_t infinity = bit_mask / 2 + 1 - exponent_unit;
    const uint64_t moderate = (format.bias - 12 + random() % 27) * exponent_unit + random_bits % exponent_unit;
    // Clearing low bits produces ties, on which the rounding modes differ.
    const uint64_t cleared_bit_count = random() % format.fraction_bits;
    const std::array<uint64_t, 12> choices = {0,
                                              infinity,
                                              infinity + 1,
                                              infinity - 1,
                                              random_bits % exponent_unit,
                                              random_bits,
                                              random_bits,
                                              moderate,
                                              moderate,
                                              moderate,
                                              moderate >> cleared_bit_count << cleared_bit_count,
                                              random_bits >> cleared_bit_count << cleared_bit_count};
    return choices[random() % choices.size()] | sign;
}

const std::vector<SimdTarget>& get_simd_targets() {
    static const std::vector<SimdTarget> supported_targets = [] {
        std::vector<SimdTarget> result;
        for (const auto target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            result.push_back({hwy::TargetName(target), make_lane_table()});
        }
        hwy::SetSupportedTargetsForTest(0);
        if (result.empty()) throw std::logic_error("no SIMD target, so the tests would check nothing");
        return result;
    }();
    return supported_targets;
}

void VectorUnitFixture::randomize_state(DType source_type, DType destination_type) {
    for (uint32_t i = 0; i < 8 * kVectorBytes / get_element_bit_count(source_type); ++i) {
        set_element_code(a.data(), i, source_type, generate_element_code(random, source_type));
        set_element_code(b.data(), i, source_type,
                         random() % 8 == 0 ? get_element_code(a.data(), i, source_type)
                                           : generate_element_code(random, source_type));
    }
    for (uint32_t i = 0; i < 8 * kVectorBytes / get_element_bit_count(destination_type); ++i)
        set_element_code(dst.data(), i, destination_type, generate_element_code(random, destination_type));
    const uint64_t density = random() % 5;
    for (uint8_t& bit : mask) bit = random() % 4 < density ? 0xff : 0;
    for (uint32_t offset = 0; offset < kUbByteCount; offset += 8) set_element_code(&ub[offset], 0, U64, random());
}

const uint8_t* VectorUnitFixture::run_operation(Operation operation, uint64_t operand, uint64_t control) {
    Trace trace;
    RegisterId id = kA;
    for (const auto* contents : {&a, &b, &dst, &mask}) {
        std::array<uint8_t, kVectorBytes> saved{};
        std::copy_n(ub.begin(), kVectorBytes, saved.begin());
        std::ranges::copy(*contents, ub.begin());
        const RegisterOp load{{Opcode::Load, U8}, id++, kNoRegister, kNoRegister, kFullMask, 0, nullptr};
        unit_.execute_ops({&load, 1}, {}, trace);
        std::ranges::copy(saved, ub.begin());
    }
    const RegisterOp op{operation, kDst, kA, kB, kMask, (operation.flags & Operation::kScalar) != 0 ? 0 : operand,
                        nullptr};
    unit_.execute_ops({&op, 1}, {{&operand, 1}, control}, trace);
    return unit_.read_register(kDst);
}

}  // namespace davsim::test
