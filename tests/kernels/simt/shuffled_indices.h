// For the tests of accesses that have no constant stride.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "fixture.h"

/// Returns a permutation of 0 to 8191 in GM, in which element `duplicate_index` is then set to element 8000.
inline int* make_shuffled_indices(int duplicate_index) {
    std::vector<int> indices(8192);
    std::iota(indices.begin(), indices.end(), 0);
    std::shuffle(indices.begin(), indices.end(), std::mt19937(1));
    indices[duplicate_index] = indices[8000];
    return copy_to_device(indices);
}
