// The input distribution of the vendor's test kit. The values come from davsim's own generator and seed.
#pragma once

#include "sim/runtime/tensor.h"

namespace davsim::runtime {

/// The magnitude of a range bound that a table row omits.
constexpr double kKitDefaultBound = 2;

/// Uniform within `range`, or log-uniform if that spans a floating-point type. Both ends of `range` and its
/// `extra_values` occur in the data if there are enough elements.
void fill_kit_distribution(uint8_t* bytes, const TensorType& stored_type, const TensorSource::RandomRange& range,
                           uint64_t seed);

}  // namespace davsim::runtime
