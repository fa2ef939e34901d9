// y = x * (1 + scale) + shift, on registers, with queues for double buffering.
#pragma once

#include "kernel_operator.h"

__simd_vf__ inline void ModulateTile(__ubuf__ float* y, __ubuf__ float* x, __ubuf__ float* scale, __ubuf__ float* shift,
                                     uint32_t count) {
    using namespace AscendC::Reg;
    constexpr uint32_t kLanes = AscendC::GetVecLen() / sizeof(float);
    const uint16_t repeats = AscendC::DivCeil(count, kLanes);
    RegTensor<float> value, factor, offset;
    for (uint16_t i = 0; i < repeats; ++i) {
        MaskReg mask = UpdateMask<float>(count);
        LoadAlign(value, x + i * kLanes);
        LoadAlign(factor, scale + i * kLanes);
        LoadAlign(offset, shift + i * kLanes);
        Adds(factor, factor, 1.0F, mask);
        Mul(value, value, factor, mask);
        Add(value, value, offset, mask);
        StoreAlign(y + i * kLanes, value, mask);
    }
}

__global__ __vector__ void modulate(__gm__ float* x, __gm__ float* scale, __gm__ float* shift, __gm__ float* y,
                                    uint64_t count) {
    using namespace AscendC;
    constexpr uint32_t kTile = 4096;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    pipe.InitBuffer(inputs, 2, 3 * kTile * sizeof(float));
    pipe.InitBuffer(outputs, 2, kTile * sizeof(float));
    GlobalTensor<float> sources[3], yGm;
    sources[0].SetGlobalBuffer(x);
    sources[1].SetGlobalBuffer(scale);
    sources[2].SetGlobalBuffer(shift);
    yGm.SetGlobalBuffer(y);

    const uint64_t share = ((count + kTile - 1) / kTile + GetBlockNum() - 1) / GetBlockNum() * kTile;
    const uint64_t end = Std::min(count, (GetBlockIdx() + 1) * share);
    for (uint64_t start = GetBlockIdx() * share; start < end; start += kTile) {
        const uint32_t length = Std::min(end - start, kTile);
        const DataCopyExtParams row(1, length * sizeof(float), 0, 0, 0);

        LocalTensor<float> in = inputs.AllocTensor<float>();
        for (uint32_t i = 0; i < 3; ++i) DataCopyPad(in[i * kTile], sources[i][start], row, {});
        inputs.EnQue(in);

        in = inputs.DeQue<float>();
        LocalTensor<float> out = outputs.AllocTensor<float>();
        auto* tile = reinterpret_cast<__ubuf__ float*>(in.GetPhyAddr());
        asc_vf_call<ModulateTile>(reinterpret_cast<__ubuf__ float*>(out.GetPhyAddr()), tile, tile + kTile,
                                  tile + 2 * kTile, length);
        outputs.EnQue(out);
        inputs.FreeTensor(in);

        out = outputs.DeQue<float>();
        DataCopyPad(yGm[start], out, row);
        outputs.FreeTensor(out);
    }
}
