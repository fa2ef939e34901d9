#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "isa/dtype.h"
#include "tests/isa/reference.h"
#include "tests/support/catch.h"

namespace davsim::test {
namespace {

using enum DType;
using enum Opcode;

constexpr std::array kFloatTypes = {F16, BF16, F32};
constexpr std::array kIntegerTypes = {I8, U8, I16, U16, I32, U32, I64, U64};
constexpr uint64_t kDefaultControl = ControlRegisters{}.control;
constexpr uint64_t kSaturatingControl = ControlRegisters::kGlobalCastModes | ControlRegisters::kIntegersSaturate;

ExactValue select_extremum(bool is_maximum, ExactValue a, ExactValue b) {
    if (std::isnan(a) || std::isnan(b)) return NAN;
    if (a == b) return std::signbit(a) == is_maximum ? b : a;
    return (a > b) == is_maximum ? a : b;
}

/// Computes `a * b + c` without double rounding: an inexact sum is moved by one ulp toward the exact value, so it
/// cannot be a tie.
ExactValue compute_reference_fma(ExactValue a, ExactValue b, ExactValue c, DType type) {
    const ExactValue product = a * b;
    ExactValue sum = product + c;
    const ExactValue rounding_error = std::fabs(product) > std::fabs(c) ? c - (sum - product) : product - (sum - c);
    if (std::isfinite(rounding_error) && rounding_error != 0) sum = std::nextafter(sum, rounding_error * INFINITY);
    // The Ascend C API reference specifies that bfloat16 is computed in float32.
    return type == BF16 ? round_to_format(sum, F32) : sum;
}

ExactValue compute_float_reference(Opcode opcode, DType type, ExactValue a, ExactValue b, ExactValue c, uint32_t lane) {
    switch (opcode) {
        case Arange: return b + lane;
        case ArangeDown: return b + static_cast<int>(kVectorBytes / get_element_size(type) - 1 - lane);
        case Add: return compute_reference_fma(a, 1, b, type);
        case Sub: return compute_reference_fma(a, 1, -b, type);
        case AbsSub: return std::fabs(compute_reference_fma(a, 1, -b, type));
        case Mul: return type == BF16 ? round_to_format(a * b, F32) : a * b;
        case Prelu: return std::signbit(a) ? compute_float_reference(Mul, type, a, b, c, lane) : a;
        case Max: return select_extremum(true, a, b);
        case Min: return select_extremum(false, a, b);
        case Abs: return std::fabs(a);
        case Neg: return -a;
        case Relu: return select_extremum(true, a, 0);
        case MulAddDst: return compute_reference_fma(a, b, c, type);
        case MulDstAdd: return compute_reference_fma(c, a, b, type);
        case Div: return a / b;
        case Exp: return std::exp(a);
        case Ln: return std::log(a);
        case Log2: return std::log2(a);
        case Log10: return std::log10(a);
        case Sqrt: return std::sqrt(a);
        default: return 1 / a;
    }
}

__int128 compute_integer_reference(Opcode opcode, DType type, __int128 a, __int128 b, __int128 c, uint32_t lane) {
    const uint32_t bit_count = get_element_bit_count(type);
    switch (opcode) {
        case Splat: return b;
        case Arange: return b + lane;
        case ArangeDown: return b + static_cast<int>(kVectorBytes / get_element_size(type) - 1 - lane);
        case Add: return a + b;
        case Sub: return a - b;
        case Mul: return a * b;
        case MulHigh: return a * b >> bit_count;
        case Div: return b == 0 ? -1 : a / b;
        case Max: return a > b ? a : b;
        case Min: return a < b ? a : b;
        case And: return a & b;
        case Or: return a | b;
        case Xor: return a ^ b;
        case Not: return ~a;
        case ShiftLeft:
        case ShiftRight: {
            // The distance is signed for unsigned elements too.
            const auto distance = b >> (bit_count - 1) > 0 ? b - (decltype(b){1} << bit_count) : b;
            const auto left = opcode == ShiftLeft ? distance : -distance;
            if (left >= 0) return left >= bit_count ? 0 : a << left;
            return a >> (-left >= bit_count ? bit_count : -left);
        }
        case Abs: return a < 0 ? -a : a;
        case Neg: return -a;
        case Relu: return a < 0 ? 0 : a;
        case MulAddDst: return a * b + c;
        default: return c * a + b;
    }
}

ExactValue saturate_to_half(ExactValue x) {
    return std::isnan(x) ? 0 : std::clamp(x, get_lowest_value(F16), get_highest_value(F16));
}

/// Runs `opcode` with random masks, in zeroing and merging mode, and with register and scalar operands.
/// `is_expected(result, a, b, c, lane)` validates each active lane.
template <typename Predicate>
void check_lanes(Opcode opcode, DType type, uint8_t flags, uint64_t control, int round_count, Predicate is_expected) {
    for (const SimdTarget& target : get_simd_targets()) {
        VectorUnitFixture fixture(target);
        std::string mismatch;
        for (int round = 0; round < round_count && mismatch.empty(); ++round) {
            fixture.randomize_state(type, type);
            const bool is_merging = round % 2 == 1 && get_opcode_info(opcode).dataflow_kind != DataflowKind::Compare;
            const bool has_scalar_operand = round % 5 == 4;
            const uint8_t mode =
                flags | (is_merging ? Operation::kMerging : 0) | (has_scalar_operand ? Operation::kScalar : 0);
            const uint8_t* const results =
                fixture.run_operation({opcode, type, 0, mode}, get_element_code(fixture.b.data(), 0, type), control);
            for (uint32_t i = 0; i < kVectorBytes / get_element_size(type); ++i) {
                const uint64_t result = get_element_code(results, i, type);
                const uint64_t a = get_element_code(fixture.a.data(), i, type);
                const uint64_t b = get_element_code(fixture.b.data(), has_scalar_operand ? 0 : i, type);
                const uint64_t c = get_element_code(fixture.dst.data(), i, type);
                const bool is_correct = fixture.is_lane_active(i * get_element_size(type))
                                            ? is_expected(result, decode_exact_value(a, type),
                                                          decode_exact_value(b, type), decode_exact_value(c, type), i)
                                            : result == (is_merging ? c : 0);
                if (!is_correct) mismatch = fmt::format("lane {}: {:#x}, {:#x}, {:#x} give {:#x}", i, a, b, c, result);
            }
        }
        INFO(fmt::format("{}: {} on {}, control {:#x}", target.name, get_opcode_info(opcode).name, get_name(type),
                         control));
        CHECK_THAT(mismatch, Catch::Matchers::Equals(""));
    }
}

bool is_within_one_ulp(Opcode opcode, DType type, bool flushes_subnormals, ExactValue result, ExactValue a,
                       ExactValue b) {
    const ExactValue min_normal = type == F16 ? 0x1p-14 : 0x1p-126;
    const auto flush_subnormal = [&](ExactValue x) {
        return flushes_subnormals && std::fabs(x) < min_normal ? std::copysign(0, x) : x;
    };
    const ExactValue exact = compute_float_reference(opcode, type, flush_subnormal(a), flush_subnormal(b), 0, 0);
    if (is_identical(result, flush_subnormal(round_to_format(exact, type)))) return true;
    return std::isfinite(exact) && flush_subnormal(result) == result &&
           std::fabs(result - exact) < compute_ulp(exact, type);
}

ExactValue reduce_pairwise(Opcode opcode, DType type, std::vector<ExactValue> values) {
    for (size_t count = values.size(); count > 1; count /= 2) {
        for (size_t i = 0; i < count / 2; ++i) {
            const ExactValue a = values[2 * i];
            const ExactValue b = values[2 * i + 1];
            if (opcode != ReduceSum) values[i] = select_extremum(opcode == ReduceMax, a, b);
            else values[i] = is_integer_format(type) ? wrap_to_format(a + b, type) : round_to_format(a + b, type);
        }
    }
    return values[0];
}

uint32_t count_reduction_mismatches(VectorUnitFixture& fixture, Opcode opcode, DType type, Group group) {
    const uint32_t lane_count = kVectorBytes / get_element_size(type);
    const uint32_t group_size = group == Group::Register ? lane_count : group == Group::Block ? lane_count / 8 : 2;
    const ExactValue max_value = is_integer_format(type) ? get_highest_value(type) : INFINITY;
    const ExactValue identity = opcode == ReduceSum       ? 0
                                : opcode == ReduceMin     ? max_value
                                : is_integer_format(type) ? get_lowest_value(type)
                                                          : -max_value;
    std::vector<ExactValue> values;
    for (uint32_t i = 0; i < lane_count; ++i)
        values.push_back(fixture.is_lane_active(i * get_element_size(type))
                             ? decode_exact_value(get_element_code(fixture.a.data(), i, type), type)
                             : identity);
    const uint8_t* const results = fixture.run_operation({opcode, type, static_cast<uint8_t>(group)});
    uint32_t mismatch_count = 0;
    for (uint32_t i = 0; i < lane_count; ++i) {
        const uint64_t result = get_element_code(results, i, type);
        if (i < lane_count / group_size) {
            mismatch_count +=
                is_identical(
                    decode_exact_value(result, type),
                    reduce_pairwise(opcode, type, {&values[i * group_size], &values[i * group_size] + group_size}))
                    ? 0
                    : 1;
        } else if (i == 1 && opcode != ReduceSum) {
            const ExactValue extremum = reduce_pairwise(opcode, type, values);
            uint32_t first_index = 0;
            while (first_index < lane_count && !(fixture.is_lane_active(first_index * get_element_size(type)) &&
                                                 is_identical(values[first_index], extremum)))
                ++first_index;
            mismatch_count += result == first_index % lane_count ? 0 : 1;
        } else {
            mismatch_count += result == 0 ? 0 : 1;
        }
    }
    return mismatch_count;
}

}  // namespace

TEST_CASE("floating-point arithmetic rounds once, and half can saturate", "[isa][arithmetic]") {
    for (const DType type : kFloatTypes) {
        for (const Opcode opcode :
             {Arange, ArangeDown, Add, Sub, AbsSub, Mul, Prelu, Max, Min, Abs, Neg, Relu, MulAddDst, MulDstAdd}) {
            for (const uint64_t control : {kDefaultControl, kSaturatingControl}) {
                check_lanes(opcode, type, 0, control, 15,
                            [&](uint64_t result, ExactValue a, ExactValue b, ExactValue c, uint32_t lane) {
                                const ExactValue expected =
                                    round_to_format(compute_float_reference(opcode, type, a, b, c, lane), type);
                                return is_identical(decode_exact_value(result, type),
                                                    type == F16 && control == kSaturatingControl
                                                        ? saturate_to_half(expected)
                                                        : expected);
                            });
            }
        }
    }
}

TEST_CASE("Exp, Ln, Log2, Log10, Div, Sqrt and Reciprocal are within 1 ulp", "[isa][arithmetic]") {
    for (const DType type : {F16, F32}) {
        for (const Opcode opcode : {Div, Exp, Ln, Log2, Log10, Sqrt, Reciprocal}) {
            for (const bool flushes_subnormals : {true, false}) {
                check_lanes(opcode, type, flushes_subnormals ? 0 : Operation::kKeepSubnormals, kDefaultControl, 60,
                            [&](uint64_t result, ExactValue a, ExactValue b, ExactValue /*c*/, uint32_t /*lane*/) {
                                return is_within_one_ulp(opcode, type, flushes_subnormals,
                                                         decode_exact_value(result, type), a, b);
                            });
            }
        }
    }
}

TEST_CASE("results for every half and for sampled floats are within 1 ulp and identical on every SIMD target",
          "[isa][arithmetic]") {
    for (const DType type : {F16, F32}) {
        for (const Opcode opcode : {Exp, Ln, Sqrt}) {
            uint32_t mismatch_count = 0;
            const uint32_t lane_count = kVectorBytes / get_element_size(type);
            for (uint32_t start = 0; start < 0x10000; start += lane_count) {
                std::array<uint8_t, kVectorBytes> x{}, first_target_result{}, y{};
                for (uint32_t i = 0; i < lane_count; ++i)
                    set_element_code(x.data(), i, type, (start + i) * (type == F16 ? 1 : 65537));
                for (const SimdTarget& target : get_simd_targets()) {
                    target.lanes.get_function(opcode, type, true)(y.data(), x.data(), x.data(), x.data());
                    if (&target == &get_simd_targets().front()) first_target_result = y;
                    mismatch_count += y == first_target_result ? 0 : 1;
                }
                for (uint32_t i = 0; i < lane_count; ++i) {
                    const ExactValue result = decode_exact_value(get_element_code(y.data(), i, type), type);
                    mismatch_count +=
                        is_within_one_ulp(opcode, type, false, result,
                                          decode_exact_value(get_element_code(x.data(), i, type), type), 0)
                            ? 0
                            : 1;
                }
            }
            INFO(fmt::format("{} on {}", get_opcode_info(opcode).name, get_name(type)));
            CHECK(mismatch_count == 0);
        }
    }
}

TEST_CASE("integer arithmetic wraps, or saturates if the control register enables saturation", "[isa][arithmetic]") {
    for (const DType type : kIntegerTypes) {
        const auto check_opcode = [&](Opcode opcode, uint64_t control) {
            check_lanes(
                opcode, type, 0, control, 5,
                [&](uint64_t result, ExactValue a, ExactValue b, ExactValue c, uint32_t lane) {
                    const __int128 exact =
                        compute_integer_reference(opcode, type, static_cast<__int128>(a), static_cast<__int128>(b),
                                                  static_cast<__int128>(c), lane);
                    if (control == kDefaultControl)
                        return result == (static_cast<uint64_t>(exact) & ~0ULL >> (64 - get_element_bit_count(type)));
                    return decode_exact_value(result, type) ==
                           std::clamp(static_cast<ExactValue>(exact), get_lowest_value(type), get_highest_value(type));
                });
        };
        for (const Opcode opcode : {Splat, Arange, ArangeDown, Add,        Sub, Mul, Div,  Max,       Min,      And, Or,
                                    Xor,   Not,    ShiftLeft,  ShiftRight, Abs, Neg, Relu, MulAddDst, MulDstAdd})
            check_opcode(opcode, kDefaultControl);
        if (get_element_size(type) == 4) check_opcode(MulHigh, kDefaultControl);
        if (get_element_size(type) == 8) continue;
        for (const Opcode opcode : {Add, Sub, Mul, Abs, Neg, MulAddDst, MulDstAdd})
            check_opcode(opcode, kSaturatingControl);
    }
}

TEST_CASE("comparisons set the first bit of each lane", "[isa][arithmetic]") {
    for (const DType type : {F16, BF16, F32, I8, U8, I16, U16, I32, U32, I64, U64}) {
        for (const Opcode opcode : {Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual}) {
            check_lanes(opcode, type, 0, kDefaultControl, 5,
                        [&](uint64_t result, ExactValue a, ExactValue b, ExactValue /*c*/, uint32_t /*lane*/) {
                            const std::array expected_results = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
                            return result ==
                                   (expected_results[static_cast<int>(opcode) - static_cast<int>(Equal)] ? 0xff : 0);
                        });
        }
    }
}

TEST_CASE("reductions combine adjacent lanes pairwise, and return the first index of the extremum",
          "[isa][arithmetic]") {
    for (const SimdTarget& target : get_simd_targets()) {
        VectorUnitFixture fixture(target);
        for (const DType type : {F16, F32, I16, U16, I32, U32}) {
            for (const Opcode opcode : {ReduceSum, ReduceMax, ReduceMin}) {
                for (const Group group : {Group::Register, Group::Block, Group::Pair}) {
                    uint32_t mismatch_count = 0;
                    for (int round = 0; round < 8; ++round) {
                        fixture.randomize_state(type, type);
                        // Even rounds exclude NaN and infinity, which would dominate the result.
                        for (uint32_t i = 1; i <= kVectorBytes / get_element_size(type) && round % 2 == 0; ++i)
                            fixture.a[i * get_element_size(type) - 1] &= 0xbf;
                        mismatch_count += count_reduction_mismatches(fixture, opcode, type, group);
                    }
                    INFO(fmt::format("{}: {} on {}, group {}", target.name, get_opcode_info(opcode).name,
                                     get_name(type), int(group)));
                    CHECK(mismatch_count == 0);
                }
            }
        }
    }
}

}  // namespace davsim::test
