// Scalar reference for the number formats of the Ascend C API reference. It shares no code with the lane functions.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "isa/vector_unit.h"

namespace davsim::test {

/// Represents every value of every element format exactly.
using ExactValue = long double;

uint32_t get_element_bit_count(DType type);
bool is_integer_format(DType type);
ExactValue get_lowest_value(DType type);
ExactValue get_highest_value(DType type);

ExactValue decode_exact_value(uint64_t code, DType type);
/// Returns the distance between adjacent values of the floating-point `type` near `x`.
ExactValue compute_ulp(ExactValue x, DType type);
ExactValue round_exact_to_integer(ExactValue x, Rounding rounding);
/// Rounds `x` to the floating-point `type`. On overflow, the result is infinite unless `rounding` is directed toward
/// zero or is Odd.
ExactValue round_to_format(ExactValue x, DType type, Rounding rounding = Rounding::NearestEven);
/// Wraps the integer `x` modulo 2^N into the range of the N-bit integer `type`.
ExactValue wrap_to_format(ExactValue x, DType type);
/// Returns whether `a` and `b` are equal with the same sign, or are both NaN.
bool is_identical(ExactValue a, ExactValue b);

uint64_t get_element_code(const uint8_t* elements, size_t index, DType type);
void set_element_code(uint8_t* elements, size_t index, DType type, uint64_t code);
/// Returns a random bit pattern of `type`, biased toward special and boundary values.
uint64_t generate_element_code(std::mt19937_64& random, DType type);

struct SimdTarget {
    std::string name;
    LaneTable lanes;
};
/// Returns every SIMD target that the host CPU supports.
const std::vector<SimdTarget>& get_simd_targets();

/// A vector unit whose register contents a test sets directly.
class VectorUnitFixture {
public:
    enum : RegisterId { kA = kFirstAllocated, kB, kDst, kMask };
    static constexpr uint32_t kUbByteCount = 16384;

    explicit VectorUnitFixture(const SimdTarget& target) : unit_({ub.data(), kUbByteCount}, target.lanes) {}

    /// Randomizes `a` and `b` with elements of `source_type`, `dst` with elements of `destination_type`, and also
    /// `mask` and `ub`.
    void randomize_state(DType source_type, DType destination_type);
    /// Loads the four registers, executes `operation` under the mask register kMask, and returns the destination
    /// register.
    const uint8_t* run_operation(Operation operation, uint64_t operand = 0,
                                 uint64_t control = ControlRegisters{}.control);
    bool is_lane_active(uint32_t byte_offset) const { return mask[byte_offset] != 0; }

    std::mt19937_64 random{1};
    std::array<uint8_t, kVectorBytes> a{}, b{}, dst{}, mask{};
    std::vector<uint8_t> ub = std::vector<uint8_t>(kUbByteCount + UnifiedBuffer::kPaddingBytes);

private:
    VectorUnit unit_;
};

}  // namespace davsim::test
