// Litmus tests of the ordering and memory model. Tests of one rule have the same number, and each runs with auto-sync
// on and off.
#pragma once

#include "../fixture.h"

/// a, b and c hold different values. After the body, each block copies b to its own range of y.
struct LitmusFixture : Fixture {
    __aicore__ void set_up() {
        pipe.InitBuffer(input_queue, 1, 256);
        pipe.InitBuffer(calc_queue, 1, 256);
        pipe.InitBuffer(bound_queue, 1, 256);
        DataCopy(a, x[1024], 256);
        DataCopy(b, x[2048], 256);
        DataCopy(c, x[3072], 256);
        PipeBarrier<PIPE_ALL>();
    }
    __aicore__ void tear_down() {
        PipeBarrier<PIPE_ALL>();
        DataCopy(y[2048 + 256 * block_idx], b, 256);
    }
    /// Writes back and invalidates the cache line of y[0].
    __aicore__ void clean_first_line() {
        DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(y);
        DataSyncBarrier<MemDsbT::DDR>();
    }

    TQue<TPosition::VECIN, 1> input_queue;
    TQue<TPosition::VECCALC, 1> calc_queue;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> bound_queue;
};
