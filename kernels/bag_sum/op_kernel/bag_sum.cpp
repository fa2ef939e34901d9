// The gallery: a small embedding bag that is correct until one of the macros below is defined. Do not copy it; it
// synchronises by hand so as to have flags to forget, where embedding_bag lets queues do the work.
#include "../vector_common/vector_common.h"
#include "bag_sum_tiling.h"

namespace examples {

template <HardEvent event>
__aicore__ inline void Sync() {
    const TEventID id = GetTPipePtr()->FetchEventID(event);
    SetFlag<event>(id);
    WaitFlag<event>(id);
}

__simd_vf__ inline void AddRows(__ubuf__ float* totals, __ubuf__ float* rows, __ubuf__ float* factors, uint16_t count,
                                uint32_t columns, uint32_t pitch) {
    const uint16_t repeats = (columns + kLanes - 1) / kLanes;
    RegTensor<float> total, value, factor;
    for (uint16_t i = 0; i < repeats; ++i) {
        MaskReg mask = Reg::UpdateMask<float>(columns);
        Reg::LoadAlign(total, totals + i * kLanes);
        for (uint16_t r = 0; r < count; ++r) {
            Reg::LoadAlign(value, rows + r * pitch + i * kLanes);
            BroadcastFloat(factor, factors + r, mask);
            Reg::MulAddDst(total, value, factor, mask);
        }
        Reg::StoreAlign(totals + i * kLanes, total, mask);
    }
}

struct BagSum {
    __aicore__ inline void Run() {
        pipe.InitBuffer(chunks, 1, tiling.weightRowFactor * tiling.pitch * sizeof(float));
        pipe.InitBuffer(factorBuffer, tiling.weightRowFactor * sizeof(float));
        pipe.InitBuffer(totalBuffer, tiling.pitch * sizeof(float));
        pipe.InitBuffer(sizeBuffer, sizeof(int32_t));
        const int32_t first = GetBlockIdx() * tiling.bagsPerCore;
#ifdef RETURN_BEFORE_SYNC_ALL
        if (first >= tiling.bags) return;
#endif
        // Empty bags keep these zeros.
        if (GetBlockIdx() == 0) InitGlobalMemory(y, tiling.bags * tiling.columns, 0.0F);
#ifndef FILL_WITHOUT_SYNC_ALL
        SyncAll();
#endif
        for (int32_t bag = first; bag < first + tiling.bagsPerCore && bag < tiling.bags; ++bag) SumBag(bag);
    }

    __aicore__ inline void SumBag(int32_t bag) {
        const int32_t start = offsets.GetValue(bag);
        const int32_t length = (bag + 1 < tiling.offsetCount ? offsets.GetValue(bag + 1) : tiling.indexCount) - start;
        const int32_t full = tiling.weightRowFactor;
        const int32_t chunkCount = CeilDivision(length, full);
#ifdef WRONG_TAIL_FACTOR
        const int32_t tail = length % full;
#else
        const int32_t tail = length - (chunkCount - 1) * full;
#endif
#ifndef MISSING_MTE3_V
        Sync<HardEvent::MTE3_V>();
#endif
        const LocalTensor<float> totals = totalBuffer.Get<float>();
        Duplicate(totals, 0.0F, tiling.columns);
#ifdef QUEUE_IMBALANCE
        if (chunkCount > 1) chunks.DeQue<float>();
#endif
        int32_t size = 0;
        for (int32_t i = 0; i < chunkCount; ++i) {
            const int32_t rows = FetchChunk(start + i * full, i + 1 < chunkCount ? full : tail);
            size += rows;
#ifdef WRONG_ROW_COUNT
            AddChunk(size);
#else
            AddChunk(rows);
#endif
        }
        Duplicate(sizeBuffer.Get<int32_t>(), size, 1);
#ifndef MISSING_V_MTE3
        Sync<HardEvent::V_MTE3>();
#endif
        if (size > 0) CopyRows(y[bag * tiling.columns], totals, {1, tiling.columns});
#ifdef SHARED_CACHE_LINE
        bagSize.SetValue(bag, size);
#else
        CopyRows(bagSize[bag], sizeBuffer.Get<int32_t>(), {1, 1});
#endif
    }

    /// Leaves out padding, and gives the number of rows that remain.
    __aicore__ inline int32_t FetchChunk(int32_t start, int32_t count) {
        const LocalTensor<float> chunk = chunks.AllocTensor<float>();
#ifndef MISSING_V_S
        Sync<HardEvent::V_S>();
#endif
        int32_t rows = 0;
        for (int32_t i = start; i < start + count; ++i) {
            const int64_t row = indices.GetValue(i);
            if (row == tiling.paddingIdx) continue;
            CopyRows(chunk[rows * tiling.pitch], weight[row * tiling.columns], {1, tiling.columns});
            factorBuffer.Get<float>().SetValue(rows++, factors.GetValue(i));
        }
        Sync<HardEvent::S_V>();
        chunks.EnQue(chunk);
        return rows;
    }

    __aicore__ inline void AddChunk(int32_t rows) {
        LocalTensor<float> chunk = chunks.DeQue<float>();
        asc_vf_call<AddRows>(Address(totalBuffer.Get<float>()), Address(chunk), Address(factorBuffer.Get<float>()),
                             rows, tiling.columns, tiling.pitch);
        chunks.FreeTensor(chunk);
    }

    TPipe& pipe;
    const BagSumTiling& tiling;
    GlobalTensor<float> weight;
    GlobalTensor<int32_t> indices;
    GlobalTensor<int32_t> offsets;
    GlobalTensor<float> factors;
    GlobalTensor<float> y;
    GlobalTensor<int32_t> bagSize;
    TQue<TPosition::VECIN, 1> chunks;
    TBuf<TPosition::VECCALC> factorBuffer;
    TBuf<TPosition::VECCALC> totalBuffer;
    TBuf<TPosition::VECCALC> sizeBuffer;
};

}  // namespace examples

#ifdef FORGOTTEN_9202_GATE
#define HAS_REGISTER_API (__NPU_ARCH__ == 3510 || __NPU_ARCH__ == 9201)
#else
#define HAS_REGISTER_API (__NPU_ARCH__ == 3510 || __NPU_ARCH__ == 9201 || __NPU_ARCH__ == 9202)
#endif

extern "C" __global__ __aicore__ void bag_sum(GM_ADDR weight, GM_ADDR indices, GM_ADDR offsets, GM_ADDR factors,
                                              GM_ADDR y, GM_ADDR bagSize, GM_ADDR workspace, GM_ADDR tiling) {
    using namespace examples;
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    REGISTER_TILING_DEFAULT(BagSumTiling);
    GET_TILING_DATA(tilingData, tiling);
#if HAS_REGISTER_API
    TPipe pipe;
    BagSum{pipe,
           tilingData,
           Global<float>(weight),
           Global<int32_t>(indices),
           Global<int32_t>(offsets),
           Global<float>(factors),
           Global<float>(y),
           Global<int32_t>(bagSize)}
        .Run();
#endif
}
