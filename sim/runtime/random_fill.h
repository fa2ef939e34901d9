// Seeded random tensors. An element depends only on the seed and its index, so results are the same for any thread
// count and host.
#pragma once

#include <cstdint>

#include "davsim/operation.h"

namespace davsim::runtime {

/// Fills `bytes` with `count` values that are uniform from `low` to `high`. For integer types, both bounds are
/// inclusive.
void fill_uniform(uint8_t* bytes, DType dtype, uint64_t count, double low, double high, uint64_t seed);

}  // namespace davsim::runtime
