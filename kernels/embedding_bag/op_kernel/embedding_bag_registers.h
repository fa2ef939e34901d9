// The register path, for wide rows. A job is a tile of one bag's columns, whose rows arrive in chunks.
//
// A chunk's indices and factors travel to UB with its rows, through the same queue. Since the scalar unit never
// touches UB, no flag has to be written by hand.
#pragma once

#include "../vector_common/vector_common.h"
#include "embedding_bag_tiling.h"

namespace examples {

/// Loads an index into every lane, and picks the lanes of `mask` unless it is padding. Its low word is enough.
template <typename Index>
__simd_callee__ inline void LoadRowNumber(RegTensor<int32_t>& row, MaskReg& counts, __ubuf__ Index* index,
                                          int32_t paddingIdx, MaskReg& mask) {
    Reg::LoadAlign<int32_t, Reg::LoadDist::DIST_BRC_B32>(row, reinterpret_cast<__ubuf__ int32_t*>(index));
    Reg::Compares<int32_t, CMPMODE::NE>(counts, row, paddingIdx, mask);
}

template <typename T, typename Index, bool weighted>
__simd_vf__ inline void AddChunk(__ubuf__ float* totals, __ubuf__ T* rows, __ubuf__ Index* indices, __ubuf__ T* factors,
                                 uint16_t count, uint32_t columns, uint32_t pitch, int32_t paddingIdx) {
    const uint16_t repeats = (columns + kLanes - 1) / kLanes;
    RegTensor<float> total, value, factor;
    RegTensor<int32_t> row;
    MaskReg counts;
    for (uint16_t i = 0; i < repeats; ++i) {
        MaskReg mask = Reg::UpdateMask<float>(columns);
        Reg::LoadAlign(total, totals + i * kLanes);
        for (uint16_t r = 0; r < count; ++r) {
            LoadRowNumber(row, counts, indices + r, paddingIdx, mask);
            LoadFloats(value, rows + r * pitch + i * kLanes, mask);
            if constexpr (weighted) {
                BroadcastFloat(factor, factors + r, mask);
                Reg::Mul(value, value, factor, mask);
            }
            Reg::Add(value, total, value, mask);
            Reg::Select(total, value, total, counts);
        }
        Reg::StoreAlign(totals + i * kLanes, total, mask);
    }
}

template <typename T, typename Index>
__simd_vf__ inline void MaxChunk(__ubuf__ float* totals, __ubuf__ int32_t* winners, __ubuf__ T* rows,
                                 __ubuf__ Index* indices, uint16_t count, uint32_t columns, uint32_t pitch,
                                 int32_t paddingIdx) {
    const uint16_t repeats = (columns + kLanes - 1) / kLanes;
    RegTensor<float> total, value;
    RegTensor<int32_t> winner, row;
    MaskReg counts, first, wins;
    for (uint16_t i = 0; i < repeats; ++i) {
        MaskReg mask = Reg::UpdateMask<float>(columns);
        Reg::LoadAlign(total, totals + i * kLanes);
        Reg::LoadAlign(winner, winners + i * kLanes);
        for (uint16_t r = 0; r < count; ++r) {
            LoadRowNumber(row, counts, indices + r, paddingIdx, mask);
            LoadFloats(value, rows + r * pitch + i * kLanes, mask);
            Reg::Compares<int32_t, CMPMODE::EQ>(first, winner, -1, mask);
            Reg::Compare<float, CMPMODE::GT>(wins, value, total, mask);
            Reg::Or(wins, wins, first, counts);
            Reg::Select(total, value, total, wins);
            Reg::Select(winner, row, winner, wins);
        }
        Reg::StoreAlign(totals + i * kLanes, total, mask);
        Reg::StoreAlign(winners + i * kLanes, winner, mask);
    }
}

template <typename T>
__simd_vf__ inline void ScaleTotals(__ubuf__ T* y, __ubuf__ float* totals, float scale, uint32_t columns) {
    const uint16_t repeats = (columns + kLanes - 1) / kLanes;
    RegTensor<float> total;
    for (uint16_t i = 0; i < repeats; ++i) {
        MaskReg mask = Reg::UpdateMask<float>(columns);
        Reg::LoadAlign(total, totals + i * kLanes);
        Reg::Muls(total, total, scale, mask);
        StoreFloats(y + i * kLanes, total, mask);
    }
}

struct BagTensors {
    GM_ADDR weight;
    GM_ADDR indices;
    GM_ADDR offsets;
    GM_ADDR factors;  ///< may be null
    GM_ADDR y;
    GM_ADDR maxIndices;
};

template <typename T, typename Index, typename Offset>
class BagsInRegisters {
public:
    __aicore__ inline BagsInRegisters(TPipe& pipe, const BagTensors& gm, const EmbeddingBagTiling& tiling)
        : gm_(gm),
          tiling_(tiling),
          pitch_(tiling.tileColumns),
          factorsAt_(tiling.weightRowFactor * pitch_),
          indicesAt_(factorsAt_ + AlignUp(tiling.weightRowFactor, ONE_BLK_SIZE / sizeof(T))) {
        pipe.InitBuffer(chunks_, 2, indicesAt_ * sizeof(T) + tiling.weightRowFactor * sizeof(Index));
        pipe.InitBuffer(results_, 2, pitch_ * (sizeof(T) + sizeof(int32_t)));
        pipe.InitBuffer(totals_, pitch_ * sizeof(float));
    }

    __aicore__ inline void Run() {
        const int64_t tiles = (tiling_.columns + pitch_ - 1) / pitch_;
        for (int64_t job = GetBlockIdx(); job < tiling_.bags * tiles; job += GetBlockNum())
            ReduceBag(job / tiles, job % tiles * pitch_);
    }

private:
    __aicore__ inline void ReduceBag(int64_t bag, int64_t column) {
        const uint32_t columns = TileLength(column, pitch_, tiling_.columns);
        const GlobalTensor<Offset> offsets = Global<Offset>(gm_.offsets);
        const int64_t end = bag + 1 < tiling_.offsetCount ? offsets.GetValue(bag + 1) : tiling_.indexCount;

        LocalTensor<T> y = results_.AllocTensor<T>();
        const LocalTensor<int32_t> winners = y[pitch_].template ReinterpretCast<int32_t>();
        Duplicate(totals_.Get<float>(), 0.0F, columns);
        if (tiling_.mode == kBagMax) Duplicate(winners, -1, columns);
        int32_t size = 0;
        for (int64_t start = offsets.GetValue(bag); start < end; start += tiling_.weightRowFactor) {
            const uint32_t count = TileLength(start, tiling_.weightRowFactor, end);
            size += FetchChunk(start, count, column, columns);
            ReduceChunk(winners, count, columns);
        }
        const float scale = tiling_.mode == kBagMean && size > 0 ? 1.0F / size : 1.0F;
        asc_vf_call<ScaleTotals<T>>(Address(y), Address(totals_.Get<float>()), scale, columns);
        results_.EnQue(y);

        y = results_.DeQue<T>();
        const int64_t at = bag * tiling_.columns + column;
        CopyRows(Global<T>(gm_.y)[at], y, {1, columns});
        if (tiling_.mode == kBagMax) CopyRows(Global<int32_t>(gm_.maxIndices)[at], winners, {1, columns});
        results_.FreeTensor(y);
    }

    /// Gives the number of its rows that are not padding.
    __aicore__ inline int32_t FetchChunk(int64_t start, uint32_t count, int64_t column, uint32_t columns) {
        const GlobalTensor<Index> indices = Global<Index>(gm_.indices)[start];
        const LocalTensor<T> chunk = chunks_.AllocTensor<T>();
        int32_t size = 0;
        for (uint32_t r = 0; r < count; ++r) {
            const int64_t row = indices.GetValue(r);
            CopyRows(chunk[r * pitch_], Global<T>(gm_.weight)[row * tiling_.columns + column], {1, columns});
            size += row != tiling_.paddingIdx;
        }
        CopyRows(IndicesOf(chunk), indices, {1, count});
        if (gm_.factors != nullptr) CopyRows(chunk[factorsAt_], Global<T>(gm_.factors)[start], {1, count});
        chunks_.EnQue(chunk);
        return size;
    }

    __aicore__ inline void ReduceChunk(const LocalTensor<int32_t>& winners, uint16_t count, uint32_t columns) {
        LocalTensor<T> chunk = chunks_.DeQue<T>();
        __ubuf__ float* const totals = Address(totals_.Get<float>());
        __ubuf__ T* const rows = Address(chunk);
        __ubuf__ Index* const indices = Address(IndicesOf(chunk));
        const int32_t padding = tiling_.paddingIdx;
        if (tiling_.mode == kBagMax)
            asc_vf_call<MaxChunk<T, Index>>(totals, Address(winners), rows, indices, count, columns, pitch_, padding);
        else if (gm_.factors != nullptr)
            asc_vf_call<AddChunk<T, Index, true>>(totals, rows, indices, rows + factorsAt_, count, columns, pitch_,
                                                  padding);
        else asc_vf_call<AddChunk<T, Index, false>>(totals, rows, indices, rows, count, columns, pitch_, padding);
        chunks_.FreeTensor(chunk);
    }

    __aicore__ inline LocalTensor<Index> IndicesOf(const LocalTensor<T>& chunk) const {
        return chunk[indicesAt_].template ReinterpretCast<Index>();
    }

    const BagTensors gm_;
    const EmbeddingBagTiling& tiling_;
    const uint32_t pitch_;
    const uint32_t factorsAt_;
    const uint32_t indicesAt_;
    TQue<TPosition::VECIN, 1> chunks_;    ///< rows, then their factors, then their indices
    TQue<TPosition::VECOUT, 1> results_;  ///< a tile of y, then one of max_indices
    TBuf<TPosition::VECCALC> totals_;
};

}  // namespace examples
