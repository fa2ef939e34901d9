// Accesses with too many fragments for a range list must still be checked at byte granularity.
#pragma once

#include "../fixture.h"

struct ScatteredFixture : Fixture {
    /// Writes the elements of a that `mask` selects, in each of its 4 repeats.
    __aicore__ void fill_lanes(uint64_t* mask) { Duplicate(a, 1.F, mask, 4, 1, 8); }
    /// Stores the sum of every second element of a, from `first_index`, to y[0].
    __aicore__ void sum_lanes(int first_index) {
        float sum = 0;
        for (int i = first_index; i < 256; i += 2) sum += pa[i];
        py[0] = sum;
    }

    uint64_t even[2] = {0x5555555555555555, 0};
    uint64_t odd[2] = {0xaaaaaaaaaaaaaaaa, 0};
};
