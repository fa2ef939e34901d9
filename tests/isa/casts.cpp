#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "isa/dtype.h"
#include "tests/isa/reference.h"
#include "tests/support/catch.h"

namespace davsim::test {
namespace {

using enum DType;

/// The casts that the Ascend C API reference lists, plus those that only tensor-level APIs and scalar code perform.
const std::vector<std::pair<DType, std::vector<DType>>> kCasts = {
    {I4x2, {I16, F16, BF16}},
    {I8, {I16, F16, I32}},
    {U8, {U16, F16, U32}},
    {F4E2M1x2, {BF16}},
    {F4E1M2x2, {BF16}},
    {HiF8, {F16, F32}},
    {F8E5M2, {F32}},
    {F8E4M3, {F32}},
    {F8E6M2, {BF16}},
    {I16, {I4x2, U8, F16, I32, U32, F32}},
    {U16, {U8, U32}},
    {F16, {I4x2, I8, U8, HiF8, F8E5M2, F8E4M3, I16, BF16, I32, F32}},
    {BF16, {F4E2M1x2, F4E1M2x2, F8E6M2, F8E5M2, F8E4M3, F16, I32, F32}},
    {I32, {U8, I16, U16, F32, I64, F16}},
    {U32, {U8, I16, U16, F32}},
    {F32, {HiF8, F8E5M2, F8E4M3, I16, F16, BF16, I32, I64, U32, U64, F64}},
    {I64, {I32, F32, F64}},
    {U64, {F32, I64}},
    {F64, {F32, BF16, I32, I64}},
};

/// Hybrid rounding as the Ascend C API reference defines it: the discarded bits are compared with a threshold from the
/// low bits of `code`.
ExactValue round_hybrid(ExactValue x, uint64_t code, DType from) {
    if (!std::isfinite(x) || x == 0 || std::abs(std::ilogb(x)) <= 3 || std::ilogb(x) < -23)
        return round_to_format(x, HiF8, Rounding::NearestAway);
    const ExactValue step = compute_ulp(x, HiF8);
    const ExactValue truncated = std::trunc(x / step);
    const ExactValue discarded_bits = std::floor(std::fabs(x / step - truncated) * (from == F16 ? 4 : 0x4000));
    const uint64_t threshold = from == F16 ? (code & 1) * 2 + 1 : code & 0x3fff;
    const ExactValue result = (truncated + (discarded_bits >= threshold ? std::copysign(1, x) : 0)) * step;
    return std::fabs(result) > get_highest_value(HiF8) ? x * INFINITY : result;
}

ExactValue compute_expected_integer(ExactValue x, Conversion conversion) {
    if (std::isnan(x)) return 0;
    const ExactValue integral = round_exact_to_integer(x, conversion.rounding) + 0;
    const bool is_widening = is_integer_format(conversion.from) &&
                             get_element_bit_count(conversion.to) > get_element_bit_count(conversion.from);
    if (conversion.saturate || is_widening || std::isinf(x))
        return std::clamp(integral, get_lowest_value(conversion.to), get_highest_value(conversion.to));
    return wrap_to_format(integral, conversion.to);
}

ExactValue compute_expected_cast(uint64_t code, Conversion conversion) {
    ExactValue x = decode_exact_value(code, conversion.from);
    if (is_integer_format(conversion.to)) return compute_expected_integer(x, conversion);
    // The cast to E6M2 has no saturation mode: it always clamps, and keeps NaN.
    if (conversion.to == F8E6M2 && std::isnan(x)) return x;
    if (conversion.to == F8E6M2)
        return std::fabs(round_to_format(std::copysign(std::clamp(std::fabs(x), 0x1p-48L, 0x1.8p15L), x), conversion.to,
                                         conversion.rounding));
    ExactValue result = conversion.rounding == Rounding::Hybrid
                            ? round_hybrid(x, code, conversion.from)
                            : round_to_format(x, conversion.to, conversion.rounding);
    if (conversion.to == HiF8 && result == 0) result = std::fabs(result);
    const bool has_saturation_mode = get_element_size(conversion.to) <= 2 && get_element_size(conversion.from) >= 2 &&
                                     !(conversion.from == F16 && conversion.to == BF16);
    if ((conversion.saturate && has_saturation_mode) || is_integer_format(conversion.from) ||
        is_four_bits(conversion.to)) {
        if (std::isnan(x)) return 0;
        return std::clamp(result, get_lowest_value(conversion.to), get_highest_value(conversion.to));
    }
    return std::isinf(result) && conversion.to == F8E4M3 ? NAN : result;
}

std::vector<Rounding> get_rounding_modes(DType from, DType to) {
    using enum Rounding;
    if (to == HiF8) return {NearestAway, Hybrid};
    if (get_element_size(from) == 1 || (is_integer_format(from) && is_integer_format(to)) ||
        (get_element_size(from) == 2 && to == F32) || (from == F32 && to == F64))
        return {NearestEven};
    if (from == F32) return {NearestEven, Floor, Ceil, NearestAway, Truncate, Odd};
    return {NearestEven, Floor, Ceil, NearestAway, Truncate};
}

/// Returns a description of the first mismatch, or an empty string. Source types of up to 16 bits are tested
/// exhaustively.
std::string find_first_cast_mismatch(Conversion conversion) {
    std::mt19937_64 random(1);
    const bool is_exhaustive = get_element_bit_count(conversion.from) <= 16;
    const uint32_t total_count = is_exhaustive ? 1U << get_element_bit_count(conversion.from) : 8192;
    const uint32_t batch_size = std::min(total_count, kVectorBytes);
    for (uint32_t start = 0; start < total_count; start += batch_size) {
        std::array<uint8_t, size_t{8} * kVectorBytes> sources{};
        for (uint32_t i = 0; i < batch_size; ++i)
            set_element_code(sources.data(), i, conversion.from,
                             is_exhaustive ? start + i : generate_element_code(random, conversion.from));
        decltype(sources) previous_results{};
        for (const SimdTarget& target : get_simd_targets()) {
            decltype(sources) results{};
            target.lanes.convert_elements(results.data(), sources.data(), batch_size, conversion);
            if (&target != &get_simd_targets().front() && results != previous_results)
                return target.name + " differs from the previous SIMD target";
            previous_results = results;
        }
        for (uint32_t i = 0; i < batch_size; ++i) {
            const uint64_t code = get_element_code(sources.data(), i, conversion.from);
            const ExactValue result =
                decode_exact_value(get_element_code(previous_results.data(), i, conversion.to), conversion.to);
            const ExactValue expected =
                conversion.round_to_integer
                    ? round_exact_to_integer(decode_exact_value(code, conversion.from), conversion.rounding)
                    : compute_expected_cast(code, conversion);
            if (!is_identical(result, expected)) return fmt::format("{:#x} gives {}, not {}", code, result, expected);
        }
    }
    return {};
}

}  // namespace

TEST_CASE("each SIMD target has its own lane functions", "[isa]") {
    REQUIRE(!get_simd_targets().empty());
    for (size_t i = 1; i < get_simd_targets().size(); ++i)
        CHECK(get_simd_targets()[i].lanes.convert_elements != get_simd_targets()[i - 1].lanes.convert_elements);
}

TEST_CASE("casts match the Ascend C API reference in every rounding and saturation mode", "[isa][casts][exhaustive]") {
    for (const auto& [from, destinations] : kCasts) {
        for (const DType to : destinations) {
            for (const Rounding rounding : get_rounding_modes(from, to)) {
                for (const bool saturate : {false, true}) {
                    INFO(fmt::format("{} to {}, rounding {}, saturate {}", get_name(from), get_name(to), int(rounding),
                                     saturate));
                    CHECK_THAT(find_first_cast_mismatch({from, to, rounding, saturate}), Catch::Matchers::Equals(""));
                }
            }
        }
    }
}

TEST_CASE("Truncate gives integral values of the same type", "[isa][casts]") {
    for (const DType type : {F16, BF16, F32}) {
        for (const Rounding rounding : get_rounding_modes(F16, I16)) {
            INFO(fmt::format("{}, rounding {}", get_name(type), int(rounding)));
            CHECK_THAT(find_first_cast_mismatch({type, type, rounding, false, true}), Catch::Matchers::Equals(""));
        }
    }
}

TEST_CASE("E8M0 is converted by shifting the exponent bits, and float8 can preserve NaN", "[isa][casts]") {
    for (const SimdTarget& target : get_simd_targets()) {
        const auto convert_code = [&](uint64_t code, Conversion conversion) {
            uint64_t result = 0;
            target.lanes.convert_elements(reinterpret_cast<uint8_t*>(&result), reinterpret_cast<uint8_t*>(&code), 1,
                                          conversion);
            return result;
        };
        uint32_t mismatch_count = 0;
        for (uint32_t code = 0; code < 0x10000; ++code)
            mismatch_count += convert_code(code, {BF16, F8E8M0}) != (code >> 7 & 0xff) ? 1 : 0;
        for (uint32_t code = 0; code < 0xff; ++code)
            mismatch_count += convert_code(code, {F8E8M0, BF16}) != code << 7 ? 1 : 0;
        CHECK(mismatch_count == 0);
        CHECK(std::isnan(decode_exact_value(convert_code(0xff, {F8E8M0, BF16}), BF16)));
        CHECK(convert_code(std::bit_cast<uint32_t>(-1000.0F), {F32, F8E4M3}) == 0x7f);
        for (const DType to : {F8E4M3, F8E5M2})
            CHECK(std::isnan(
                decode_exact_value(convert_code(0x7fc00000, {F32, to, Rounding::NearestEven, true, false, true}), to)));
    }
}

TEST_CASE("the E8M0 instruction rounds the magnitude to a power of two", "[isa][casts]") {
    const auto compute_expected_code = [](ExactValue x, Rounding rounding, bool saturate) {
        if (std::isnan(x)) return saturate ? 0 : 0xff;
        const int max_code = saturate ? 0xfe : 0xff;
        if (std::isinf(x)) return max_code;
        const ExactValue magnitude = std::max(std::fabs(x), 0x1p-127L);
        const int exponent = std::ilogb(magnitude);
        const bool rounds_up = rounding == Rounding::Ceil && magnitude > std::ldexp(1.0L, exponent);
        return std::min(exponent + 127 + (rounds_up ? 1 : 0), max_code);
    };
    for (const SimdTarget& target : get_simd_targets()) {
        for (const Rounding rounding : {Rounding::Ceil, Rounding::Truncate}) {
            for (const bool saturate : {false, true}) {
                uint32_t mismatch_count = 0;
                for (uint32_t code = 0; code < 0x10000; ++code) {
                    uint8_t actual = 0;
                    target.lanes.convert_elements(&actual, reinterpret_cast<uint8_t*>(&code), 1,
                                                  {BF16, F8E8M0, rounding, saturate});
                    mismatch_count +=
                        actual != compute_expected_code(decode_exact_value(code, BF16), rounding, saturate) ? 1 : 0;
                }
                INFO(fmt::format("{}, rounding {}, saturate {}", target.name, int(rounding), saturate));
                CHECK(mismatch_count == 0);
            }
        }
    }
}

TEST_CASE("HiF4 elements convert as E1M2, and a HiF4 scale keeps its bits in float32", "[isa][casts]") {
    const uint8_t packed = 0x97;
    std::array<float, 2> values{};
    convert_elements(values.data(), F32, &packed, HiF4x2, 2);
    CHECK(values == std::array{1.75F, -0.25F});

    const uint32_t scale = 0x7fa001c4;  // a signaling NaN as float32
    uint32_t bits = 0;
    convert_elements(&bits, HiF4Scale, &scale, F32, 1);
    CHECK(bits == scale);
    double number = 0;
    convert_elements(&number, F64, &scale, HiF4Scale, 1);
    CHECK(number == scale);
}

TEST_CASE("a cast positions its narrower elements by layout, under the source's mask", "[isa][casts]") {
    for (const SimdTarget& target : get_simd_targets()) {
        VectorUnitFixture fixture(target);
        for (const auto& [from, to] : {std::pair(F16, F32), {F32, F16}, {I8, I32}, {I32, U8}, {I64, I32}, {F32, I32}}) {
            const uint32_t wide_size = std::max(get_element_size(from), get_element_size(to));
            const uint32_t ratio = wide_size / std::min(get_element_size(from), get_element_size(to));
            for (uint32_t round = 0; round < 12; ++round) {
                const uint32_t layout = round % ratio;
                fixture.randomize_state(from, to);
                const uint8_t* const result =
                    fixture.run_operation({Opcode::Cast, to, 0, 0, encode_cast_detail(from, layout)});
                uint32_t mismatch_count = 0;
                for (uint32_t i = 0; i < kVectorBytes / get_element_size(to); ++i) {
                    const bool is_narrowing = get_element_size(to) < wide_size;
                    const uint32_t source = is_narrowing ? i / ratio : i * ratio + layout;
                    const bool is_active = fixture.is_lane_active(source * get_element_size(from)) &&
                                           (!is_narrowing || i % ratio == layout);
                    const Conversion conversion{from, to, Rounding::NearestEven, is_integer_format(to)};
                    const ExactValue expected =
                        is_active ? compute_expected_cast(get_element_code(fixture.a.data(), source, from), conversion)
                                  : 0;
                    mismatch_count +=
                        is_identical(decode_exact_value(get_element_code(result, i, to), to), expected) ? 0 : 1;
                }
                INFO(fmt::format("{}: {} to {}, layout {}", target.name, get_name(from), get_name(to), layout));
                CHECK(mismatch_count == 0);
            }
        }
    }
}

}  // namespace davsim::test
