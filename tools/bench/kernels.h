// One kernel for each style of Ascend C. Each computes `z` from `x` and `y`; native.cpp has the equivalent plain loops.
// `count` must be a multiple of `kTileSize`.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kTileSize = 4096;
constexpr uint32_t kLanes = 64;

template <typename T>
__aicore__ __ubuf__ T* GetUbPointer(const LocalTensor<T>& tensor) {
    return reinterpret_cast<__ubuf__ T*>(tensor.GetPhyAddr());
}

/// Streams tiles through double-buffered queues, and calls `compute(z, x, y, scratch)` on each.
template <typename T, typename Compute>
__aicore__ void StreamTiles(__gm__ T* x, __gm__ T* y, __gm__ T* z, uint64_t count, uint32_t tile, Compute compute) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    TBuf<> scratch;
    pipe.InitBuffer(inputs, 2, 2 * tile * sizeof(T));
    pipe.InitBuffer(outputs, 2, tile * sizeof(T));
    pipe.InitBuffer(scratch, 2 * tile * sizeof(float));
    GlobalTensor<T> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    zGm.SetGlobalBuffer(z);
    const uint64_t tiles = count / tile;
    for (uint64_t i = tiles * GetBlockIdx() / GetBlockNum(); i < tiles * (GetBlockIdx() + 1) / GetBlockNum(); ++i) {
        LocalTensor<T> in = inputs.AllocTensor<T>();
        DataCopy(in, xGm[i * tile], tile);
        DataCopy(in[tile], yGm[i * tile], tile);
        inputs.EnQue(in);
        in = inputs.DeQue<T>();
        LocalTensor<T> out = outputs.AllocTensor<T>();
        compute(out, in, in[tile], scratch.Get<float>());
        outputs.EnQue(out);
        inputs.FreeTensor(in);
        out = outputs.DeQue<T>();
        DataCopy(zGm[i * tile], out, tile);
        outputs.FreeTensor(out);
    }
}

/// Calls `compute(result, x, y, mask)` on each register of a tile.
template <typename Compute>
__aicore__ void StreamRegisters(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint64_t count, Compute compute) {
    StreamTiles(x, y, z, count, kTileSize, [&](auto out, auto first, auto second, auto /*scratch*/) {
        __ubuf__ float *to = GetUbPointer(out), *left = GetUbPointer(first), *right = GetUbPointer(second);
        __VEC_SCOPE__ {
            Reg::RegTensor<float> result, a, b;
            uint32_t rest = kTileSize;
            for (uint16_t i = 0; i < kTileSize / kLanes; ++i) {
                Reg::MaskReg mask = Reg::UpdateMask<float>(rest);
                Reg::LoadAlign(a, left + i * kLanes);
                Reg::LoadAlign(b, right + i * kLanes);
                compute(result, a, b, mask);
                Reg::StoreAlign(to + i * kLanes, result, mask);
            }
        }
    });
}

#define KERNEL(name, T) __global__ __vector__ void name(__gm__ T* x, __gm__ T* y, __gm__ T* z, uint64_t count)

KERNEL(registers, float) {
    StreamRegisters(x, y, z, count, [](auto& result, auto& a, auto& b, auto& mask) {
        Reg::Adds(result, b, 1.F, mask);
        Reg::Mul(result, result, a, mask);
        Reg::Add(result, result, b, mask);
    });
}

KERNEL(polynomial, float) {
    StreamRegisters(x, y, z, count, [](auto& result, auto& a, auto& b, auto& mask) {
        Reg::Muls(result, b, 0.5F, mask);
        for (int degree = 0; degree < 4; ++degree) {
            Reg::Mul(result, result, a, mask);
            Reg::Adds(result, result, 0.25F, mask);
        }
    });
}

KERNEL(swish, float) {
    StreamRegisters(x, y, z, count, [](auto& result, auto& a, auto& b, auto& mask) {
        Reg::Muls(result, a, -1.F, mask);
        Reg::Exp(result, result, mask);
        Reg::Adds(result, result, 1.F, mask);
        Reg::Div(result, b, result, mask);
    });
}

KERNEL(selects, float) {
    StreamRegisters(x, y, z, count, [](auto& result, auto& a, auto& b, auto& mask) {
        Reg::MaskReg less;
        Reg::Compare<float, CMPMODE::LT>(less, a, b, mask);
        Reg::Mul(result, a, b, less);
        Reg::Select(result, result, a, less);
    });
}

template <typename T>
__aicore__ void ComputeModulation(__gm__ T* x, __gm__ T* y, __gm__ T* z, uint64_t count, uint32_t tile) {
    StreamTiles(x, y, z, count, tile, [&](auto out, auto a, auto b, auto /*scratch*/) {
        Adds(out, b, T{1}, tile);
        Mul(out, out, a, tile);
        Add(out, out, b, tile);
    });
}

KERNEL(tensors, float) { ComputeModulation(x, y, z, count, kTileSize); }
KERNEL(halves, half) { ComputeModulation(x, y, z, count, kTileSize); }
KERNEL(small_copies, float) { ComputeModulation(x, y, z, count, 256); }

KERNEL(bfloat16s, bfloat16_t) {
    StreamTiles(x, y, z, count, kTileSize, [](auto out, auto a, auto b, auto scratch) {
        Cast(scratch, a, RoundMode::CAST_NONE, kTileSize);
        Cast(scratch[kTileSize], b, RoundMode::CAST_NONE, kTileSize);
        Mul(scratch, scratch, scratch[kTileSize], kTileSize);
        Cast(out, scratch, RoundMode::CAST_RINT, kTileSize);
    });
}

KERNEL(masks, float) {
    StreamTiles(x, y, z, count, kTileSize, [](auto out, auto a, auto b, auto /*scratch*/) {
        uint64_t even[2] = {0x5555555555555555, 0};
        uint64_t odd[2] = {~even[0], 0};
        Add(out, a, b, even, kTileSize / kLanes, {1, 1, 1, 8, 8, 8});
        Mul(out, a, b, odd, kTileSize / kLanes, {1, 1, 1, 8, 8, 8});
    });
}

/// Maps `y`, which is in [-1, 1], to an element index within a tile of x.
__aicore__ inline uint32_t ComputeGatherIndex(float y) {
    return static_cast<int32_t>((y < 0 ? -y : y) * (kTileSize - 1));
}

KERNEL(gathers, float) {
    StreamTiles(x, y, z, count, kTileSize, [](auto out, auto a, auto b, auto scratch) {
        const auto offsets = scratch.template ReinterpretCast<int32_t>();
        Abs(b, b, kTileSize);
        Muls(b, b, kTileSize - 1.F, kTileSize);
        Cast(offsets, b, RoundMode::CAST_TRUNC, kTileSize);
        Muls(offsets, offsets, 4, kTileSize);
        Gather(out, a, offsets.template ReinterpretCast<uint32_t>(), 0, kTileSize);
    });
}

/// Multiplies `y` by the maximum of the corresponding 256-element row of `x`.
KERNEL(reductions, float) {
    StreamTiles(x, y, z, count, kTileSize, [](auto out, auto first, auto second, auto /*scratch*/) {
        __ubuf__ float *to = GetUbPointer(out), *left = GetUbPointer(first), *right = GetUbPointer(second);
        __VEC_SCOPE__ {
            Reg::MaskReg all = Reg::CreateMask<float>();
            Reg::RegTensor<float> most, value;
            for (uint16_t row = 0; row < kTileSize; row += 256) {
                Reg::Duplicate(most, -2.F);
                for (uint16_t i = row; i < row + 256; i += kLanes) {
                    Reg::LoadAlign(value, left + i);
                    Reg::Max(most, most, value, all);
                }
                Reg::ReduceMax(most, most, all);
                Reg::Duplicate(most, most, all);
                for (uint16_t i = row; i < row + 256; i += kLanes) {
                    Reg::LoadAlign(value, right + i);
                    Reg::Mul(value, value, most, all);
                    Reg::StoreAlign(to + i, value, all);
                }
            }
        }
    });
}

template <HardEvent event>
__aicore__ void SyncPipes() {
    SetFlag<event>(0);
    WaitFlag<event>(0);
}

KERNEL(scalar_loop, float) {
    StreamTiles(x, y, z, count, kTileSize, [](auto out, auto a, auto b, auto /*scratch*/) {
        SyncPipes<HardEvent::V_S>();
        for (uint32_t i = 0; i < kTileSize; ++i) out.SetValue(i, a.GetValue(i) * (1 + b.GetValue(i)) + b.GetValue(i));
        SyncPipes<HardEvent::S_V>();
    });
}

KERNEL(scalar_gathers, float) {
    StreamTiles(x, y, z, count, kTileSize, [](auto out, auto a, auto b, auto /*scratch*/) {
        SyncPipes<HardEvent::V_S>();
        for (uint32_t i = 0; i < kTileSize; ++i) out.SetValue(i, a.GetValue(ComputeGatherIndex(b.GetValue(i))));
        SyncPipes<HardEvent::S_V>();
    });
}

/// Executes a cross-core barrier after each tile.
KERNEL(sync_all, float) {
    uint64_t barrier_count = (count / kTileSize + GetBlockNum() - 1) / GetBlockNum();
    StreamTiles(x, y, z, count, kTileSize, [&](auto out, auto a, auto b, auto /*scratch*/) {
        Add(out, a, b, kTileSize);
        SyncAll();
        --barrier_count;
    });
    if (barrier_count > 0) SyncAll();
}

template <bool gathers>
__simt_vf__ __launch_bounds__(1024) inline void ComputeInThreads(__gm__ float* x, __gm__ float* y, __gm__ float* z,
                                                                 uint64_t begin, uint64_t end) {
    for (uint64_t i = begin + threadIdx.x; i < end; i += blockDim.x)
        z[i] = gathers ? x[i / kTileSize * kTileSize + ComputeGatherIndex(y[i])] : x[i] * (1 + y[i]) + y[i];
}

template <bool gathers>
__aicore__ void StartThreads(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint64_t count) {
    const auto bound = [&](uint64_t block) { return count / kTileSize * block / GetBlockNum() * kTileSize; };
    asc_vf_call<ComputeInThreads<gathers>>(dim3(1024), x, y, z, bound(GetBlockIdx()), bound(GetBlockIdx() + 1));
}

KERNEL(simt, float) { StartThreads<false>(x, y, z, count); }
KERNEL(simt_gathers, float) { StartThreads<true>(x, y, z, count); }
