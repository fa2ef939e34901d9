// Misuse of the instructions that only some SoCs have.
#pragma once

#include "../fixture.h"

struct ExtensionFixture : Fixture {
    __aicore__ void set_up() {
        local = a.ReinterpretCast<int32_t>();
        other = b.ReinterpretCast<int32_t>();
        global.SetGlobalBuffer((__gm__ int32_t*)px);
        Duplicate(local, 0, 64);
        PipeBarrier<PIPE_ALL>();
    }
    __aicore__ void tear_down() { PipeBarrier<PIPE_ALL>(); }

    /// `local` starts with 64 zeros, and `other` is uninitialized.
    LocalTensor<int32_t> local, other;
    GlobalTensor<int32_t> global;
};
