// Element-wise comparison of a tensor with its reference.
#pragma once

#include <cmath>
#include <optional>

#include "sim/diagnostics/message.h"
#include "sim/runtime/tensor.h"

namespace davsim::runtime {

/// An element matches if |actual - expected| <= atol + rtol * |expected|. NaN matches NaN. For a part of a complex
/// number, |expected| is the modulus.
struct Tolerance {
    double rtol = 0;
    double atol = 0;
    double max_mismatch_fraction = 0;  ///< The fraction of the elements that may mismatch.
    /// Limits the tensor's largest absolute error, regardless of `rtol` and `max_mismatch_fraction`.
    double max_error = HUGE_VAL;
    /// Raises `max_error` to this many units in the last place of the element that has the largest error.
    double max_error_ulp_count = 0;
    /// Limits the mean of |actual - expected| / (|expected| + atol / rtol).
    double max_mean_relative_error = HUGE_VAL;
    bool distinguishes_signed_zero = false;
    /// For 8-bit floating-point types: an element also matches if its encoding differs by one.
    bool accepts_adjacent_encoding = false;

    /// Returns the tolerance of a case that is not subject to the test kit's standards. Integers must match exactly.
    static Tolerance get_default(DType dtype);
};

struct ElementError {
    uint64_t index = 0;
    double error = -1;
    double actual = 0;
    double expected = 0;
};

/// Indices count scalar components, so a complex element or a byte of 4-bit elements has two.
struct Comparison {
    uint64_t mismatch_count = 0;
    uint64_t first_mismatch_index = 0;
    ElementError worst_mismatch;
    /// Describes the violation of `max_error` or `max_mean_relative_error`, if there is one.
    std::optional<diagnostics::Message> exceeded_limit;
    bool is_accepted = true;
};

/// `actual` and `expected` each hold a tensor of `stored_type`.
Comparison compare_elements(const uint8_t* actual, const uint8_t* expected, const TensorType& stored_type,
                            const Tolerance& tolerance);

/// For matching tensors, returns the reason why the match does not verify the kernel's arithmetic, if there is one.
std::optional<diagnostics::Message> explain_vacuous_match(const uint8_t* actual, const uint8_t* expected,
                                                          const TensorType& stored_type, const Tolerance& tolerance);

}  // namespace davsim::runtime
