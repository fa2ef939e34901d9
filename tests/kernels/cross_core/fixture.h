// Synchronization between cores: cross-core flags, APIs that wait on GM flags, and polling loops.
#pragma once

#include "../fixture.h"

struct CrossCoreFixture : Fixture {
    __aicore__ void set_up() {
        flags = (__gm__ int32_t*)(py + 1024);
        workspace.SetGlobalBuffer(flags);
        scratch = c.ReinterpretCast<int32_t>();
        last_block = GetBlockNum() - 1;
    }
    /// Writes `block_idx + 1` to the 8 elements from y[512 + 8 * block_idx].
    __aicore__ void produce_data() {
        Duplicate(a, block_idx + 1.F, 8);
        synchronize_pipes<HardEvent::V_MTE3>();
        DataCopy(y[512 + 8 * block_idx], a, 8);
    }
    /// Copies the data that `block` produces to the start of y.
    __aicore__ void consume_data(int block) {
        DataCopy(b, y[512 + 8 * block], 8);
        synchronize_pipes<HardEvent::MTE2_MTE3>();
        DataCopy(y, b, 8);
    }
    __aicore__ void set_gm_flag() {
        Duplicate(scratch, 1, 8);
        synchronize_pipes<HardEvent::V_MTE3>();
        DataCopy(workspace, scratch, 8);
    }
    __aicore__ void poll_gm_flag() {
        do {
            DataCopy(scratch, workspace, 8);
            synchronize_pipes<HardEvent::MTE2_S>();
        } while (scratch.GetValue(0) != 1);
    }
    __aicore__ int32_t read_word(int index) { return ReadGmByPassDCache(flags + index); }
    /// Sets `count` words of `workspace` from `index` to 1, and waits for the copy.
    __aicore__ void store_ones(int index, int count) {
        Duplicate(scratch, 1, 64);
        synchronize_pipes<HardEvent::V_MTE3>();
        DataCopy(workspace[index], scratch, count);
        PipeBarrier<PIPE_ALL>();
    }
    /// Copies the first 64 words of `workspace` to `scratch` until the word at `index` is 1.
    __aicore__ void poll_row(int index) {
        do {
            DataCopy(scratch, workspace, 64);
            PipeBarrier<PIPE_ALL>();
        } while (scratch.GetValue(index) != 1);
    }

    /// Zeroed words of GM, and their address.
    GlobalTensor<int32_t> workspace;
    __gm__ int32_t* flags;
    LocalTensor<int32_t> scratch;
    int last_block;
};
