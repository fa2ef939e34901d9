// For the tests of preloads into the scalar cache.
#pragma once

#include "../fixture.h"

struct PreloadFixture : Fixture {
    /// Writes y[16], which starts the second cache line of y, through MTE3, and waits for the copy.
    __aicore__ void overwrite_second_line() {
        Duplicate(a, 1.F, 8);
        synchronize_pipes<HardEvent::V_MTE3>();
        DataCopy(y[16], a, 8);
        synchronize_pipes<HardEvent::MTE3_S>();
    }
};
