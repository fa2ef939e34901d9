// Forms of calls that compile, but that issue no instruction or that the chip lacks, each beside a supported form.
#pragma once

#include "../fixture.h"

/// The first 64 elements of a, b and c are 1, 2 and 0.
struct ConstantFixture : Fixture {
    __aicore__ void set_up() {
        Duplicate(a, 1.F, 64);
        Duplicate(b, 2.F, 64);
        Duplicate(c, 0.F, 64);
        PipeBarrier<PIPE_ALL>();
    }
};
