// Defects of row-wise tensor code, such as a rotary embedding, that appear only for unanticipated shapes. Each test
// expects a finding, or the incorrect value that the modeled instructions produce.
#pragma once

#include "../fixture.h"

struct RowFixture : Fixture {
    __aicore__ void set_up() {
        pipe.InitBuffer(wide, 16384);
        w = wide.Get<float>();
        table = c.ReinterpretCast<uint32_t>();
        DataCopy(w, x, 4096);
        PipeBarrier<PIPE_ALL>();
    }
    /// Fills `table` with `count` gather offsets that swap adjacent elements of `element_size` bytes.
    __aicore__ void fill_swap_table(uint32_t count, uint32_t element_size = 4) {
        for (uint32_t i = 0; i < count; ++i) table.SetValue(i, (i ^ 1) * element_size);
        synchronize_pipes<HardEvent::S_V>();
    }
    /// Negates rows of w that start `pitch` elements apart, with one repeat for each row.
    __aicore__ void negate_rows(uint32_t column_count, uint32_t row_count, uint32_t pitch) {
        const uint8_t block_count = (pitch + 7) / 8;
        Muls(w, w, -1.F, column_count, row_count, {1, 1, block_count, block_count});
    }
    /// Negates the even elements of the first `block_count` blocks of `tensor`, and resets the mask.
    __aicore__ void negate_even_lanes(LocalTensor<float> tensor, uint32_t block_count) {
        SetVectorMask<float>(0, 0x55);
        Muls<float, false>(tensor, tensor, -1.F, MASK_PLACEHOLDER, block_count, {1, 1, 1, 1});
        ResetMask();
    }

    TBuf<> wide;
    /// 4096 elements. w[i] is i.
    LocalTensor<float> w;
    LocalTensor<uint32_t> table;
};
