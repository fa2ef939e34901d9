// y[b, l, d] = x[b, l, d] * (1 + scale[b, d]) + shift[b, d]
#include "../vector_common/vector_common.h"
#include "modulate_tiling.h"

namespace examples {

template <typename T, bool hasScale, bool hasShift>
__simd_vf__ inline void ModulateTile(__ubuf__ T* y, __ubuf__ T* x, __ubuf__ T* scale, __ubuf__ T* shift, uint16_t rows,
                                     uint32_t columns, uint32_t pitch) {
    const uint16_t repeats = (columns + kLanes - 1) / kLanes;
    RegTensor<float> value, factor, offset;
    for (uint16_t i = 0; i < repeats; ++i) {
        MaskReg mask = Reg::UpdateMask<float>(columns);
        if constexpr (hasScale) {
            LoadFloats(factor, scale + i * kLanes, mask);
            Reg::Adds(factor, factor, 1.0F, mask);
        }
        if constexpr (hasShift) LoadFloats(offset, shift + i * kLanes, mask);
        for (uint16_t row = 0; row < rows; ++row) {
            LoadFloats(value, x + row * pitch + i * kLanes, mask);
            if constexpr (hasScale) Reg::Mul(value, value, factor, mask);
            if constexpr (hasShift) Reg::Add(value, value, offset, mask);
            StoreFloats(y + row * pitch + i * kLanes, value, mask);
        }
    }
}

template <typename T, bool hasScale, bool hasShift>
__aicore__ inline void Modulate(GM_ADDR x, GM_ADDR scale, GM_ADDR shift, GM_ADDR y, const ModulateTiling& tiling) {
    const uint32_t pitch = tiling.tileColumns;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;  // a row of scale, a row of shift, then the rows of x
    TQue<TPosition::VECOUT, 1> outputs;
    pipe.InitBuffer(inputs, 2, (2 + tiling.tileRows) * pitch * sizeof(T));
    pipe.InitBuffer(outputs, 2, tiling.tileRows * pitch * sizeof(T));

    const int64_t across = (tiling.columns + pitch - 1) / pitch;
    const int64_t down = (tiling.rows + tiling.tileRows - 1) / tiling.tileRows;
    for (int64_t job = GetBlockIdx(); job < tiling.batches * down * across; job += GetBlockNum()) {
        const int64_t batch = job / across / down;
        const int64_t row = job / across % down * tiling.tileRows;
        const int64_t column = job % across * pitch;
        const int64_t start = (batch * tiling.rows + row) * tiling.columns + column;
        const Rows tile{TileLength(row, tiling.tileRows, tiling.rows), TileLength(column, pitch, tiling.columns),
                        tiling.columns, pitch};

        LocalTensor<T> in = inputs.AllocTensor<T>();
        const int64_t parameters = batch * tiling.columns + column;
        if constexpr (hasScale) CopyRows(in, Global<T>(scale)[parameters], {1, tile.length});
        if constexpr (hasShift) CopyRows(in[pitch], Global<T>(shift)[parameters], {1, tile.length});
        CopyRows(in[2 * pitch], Global<T>(x)[start], tile);
        inputs.EnQue(in);

        in = inputs.DeQue<T>();
        LocalTensor<T> out = outputs.AllocTensor<T>();
        asc_vf_call<ModulateTile<T, hasScale, hasShift>>(Address(out), Address(in[2 * pitch]), Address(in),
                                                         Address(in[pitch]), tile.count, tile.length, pitch);
        outputs.EnQue(out);
        inputs.FreeTensor(in);

        out = outputs.DeQue<T>();
        CopyRows(Global<T>(y)[start], out, tile);
        outputs.FreeTensor(out);
    }
}

}  // namespace examples

template <bool hasScale, bool hasShift>
__global__ __aicore__ void modulate(GM_ADDR x, GM_ADDR scale, GM_ADDR shift, GM_ADDR y, GM_ADDR workspace,
                                    GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ModulateTiling);
    GET_TILING_DATA(tilingData, tiling);
    examples::Modulate<DTYPE_X, hasScale, hasShift>(x, scale, shift, y, tilingData);
}
