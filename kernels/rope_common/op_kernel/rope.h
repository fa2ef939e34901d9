// The core of the five RoPE operators: it moves tiles between GM and the arithmetic of rope_lines.h.
//
// A job is one tile of the tables, with every copy of x that it is broadcast over. So the tables are read once, and
// their gradients are summed on one core, in a fixed order and with no atomics.
#pragma once

#include "rope_lines.h"
#include "rope_tiling.h"

namespace examples {

struct RopeTensors {
    GM_ADDR to;    ///< y, or dx; may be the same as `from`
    GM_ADDR from;  ///< x, or dy
    GM_ADDR cos;
    GM_ADDR sin;
    /// Given only if the tables' gradients are wanted.
    GM_ADDR x = nullptr;
    GM_ADDR dcos = nullptr;
    GM_ADDR dsin = nullptr;
};

template <typename T, bool backward>
class Rope {
public:
    __aicore__ inline Rope(TPipe& pipe, const RopeTiling& tiling)
        : linesPerRow_(tiling.mode == kRopeQuarter ? 2 : 1),
          pairs_(tiling.columns / linesPerRow_ / 2),
          halfPitch_(tiling.halfPitch),
          tileSize_(tiling.tileRows * linesPerRow_ * 2 * halfPitch_) {
        pipe.InitBuffer(tables_, 2, 2 * tileSize_ * sizeof(T));
        pipe.InitBuffer(inputs_, 2, (backward ? 2 : 1) * tileSize_ * sizeof(T));
        pipe.InitBuffer(outputs_, 2, tileSize_ * sizeof(T));
        if constexpr (backward) pipe.InitBuffer(sums_, 2 * tileSize_ * sizeof(float));
    }

    /// `tiling` must have the mode and tile size of the constructor's.
    __aicore__ inline void Run(const RopeTensors& gm, const RopeTiling& tiling) {
        // Quarter mode is half mode on each half of a row.
        if (tiling.mode == kRopeInterleave) RunJobs<Pairing::Adjacent, Pairing::Adjacent>(gm, tiling);
        else if (tiling.mode == kRopeInterleaveHalf) RunJobs<Pairing::Adjacent, Pairing::Apart>(gm, tiling);
        else RunJobs<Pairing::Apart, Pairing::Apart>(gm, tiling);
    }

private:
    /// Where a tile lies in GM.
    struct Tile {
        int64_t start;
        int64_t stride;
        uint32_t rows;
    };

    __aicore__ static inline int64_t Offset(const int64_t (&strides)[3], int64_t i, int64_t j, int64_t k) {
        return i * strides[0] + j * strides[1] + k * strides[2];
    }

    template <Pairing inX, Pairing inY>
    __aicore__ inline void RunJobs(const RopeTensors& gm, const RopeTiling& tiling) {
        const auto& sizes = tiling.tableSizes;
        const auto& copies = tiling.copies;
        const int64_t tiles = (sizes[2] + tiling.tileRows - 1) / tiling.tileRows;
        for (int64_t job = GetBlockIdx(); job < sizes[0] * sizes[1] * tiles; job += GetBlockNum()) {
            const int64_t i = job / tiles / sizes[1], j = job / tiles % sizes[1], k = job % tiles * tiling.tileRows;
            const Tile table{Offset(tiling.tableStrides, i, j, k), tiling.tableStrides[2],
                             TileLength(k, tiling.tileRows, sizes[2])};
            LocalTensor<T> tables = tables_.AllocTensor<T>();
            Copy<inY>(tables, Global<T>(gm.cos)[table.start], table);
            Copy<inY>(tables[tileSize_], Global<T>(gm.sin)[table.start], table);
            tables_.EnQue(tables);
            tables = tables_.DeQue<T>();

            if (SumsTables(gm)) Duplicate(sums_.Get<float>(), 0.0F, 2 * tileSize_);
            for (int64_t copy = 0; copy < copies[0] * copies[1] * copies[2]; ++copy) {
                const int64_t start = Offset(tiling.strides, i + copy / copies[2] / copies[1],
                                             j + copy / copies[2] % copies[1], k + copy % copies[2]);
                Rotate<inX, inY>(gm, tables, {tiling.firstColumn + start, tiling.strides[2], table.rows});
            }
            tables_.FreeTensor(tables);
            if (SumsTables(gm)) {
                StoreSums<inY>(gm.dcos, sums_.Get<float>(), table);
                StoreSums<inY>(gm.dsin, sums_.Get<float>()[tileSize_], table);
            }
        }
    }

    __aicore__ static inline bool SumsTables(const RopeTensors& gm) { return backward && gm.x != nullptr; }

    template <Pairing inX, Pairing inY>
    __aicore__ inline void Rotate(const RopeTensors& gm, const LocalTensor<T>& tables, const Tile& tile) {
        LocalTensor<T> in = inputs_.AllocTensor<T>();
        Copy<backward ? inY : inX>(in, Global<T>(gm.from)[tile.start], tile);
        if (SumsTables(gm)) Copy<inX>(in[tileSize_], Global<T>(gm.x)[tile.start], tile);
        inputs_.EnQue(in);

        in = inputs_.DeQue<T>();
        LocalTensor<T> out = outputs_.AllocTensor<T>();
        const uint16_t lines = tile.rows * linesPerRow_;
        asc_vf_call<RotateLines<T, inX, inY, backward>>(Address(out), Address(in), Address(tables),
                                                        Address(tables[tileSize_]), lines, pairs_, halfPitch_);
        Send<backward ? inX : inY>(gm.to, out, tile);
        if (SumsTables(gm)) {
            __ubuf__ float* const sums = Address(sums_.Get<float>());
            asc_vf_call<AddTableGradients<T, inX, inY>>(sums, sums + tileSize_, Address(in), Address(in[tileSize_]),
                                                        lines, pairs_, halfPitch_);
        }
        inputs_.FreeTensor(in);
    }

    template <Pairing pairing>
    __aicore__ inline void StoreSums(GM_ADDR to, const LocalTensor<float>& sums, const Tile& tile) {
        LocalTensor<T> out = outputs_.AllocTensor<T>();
        if constexpr (sizeof(T) == sizeof(float)) DataCopy(out, sums, tileSize_);
        else Cast(out, sums, RoundMode::CAST_RINT, tileSize_);
        Send<pairing>(to, out, tile);
    }

    template <Pairing pairing>
    __aicore__ inline void Send(GM_ADDR to, LocalTensor<T> out, const Tile& tile) {
        outputs_.EnQue(out);
        out = outputs_.DeQue<T>();
        Copy<pairing>(Global<T>(to)[tile.start], out, tile);
        outputs_.FreeTensor(out);
    }

    /// Copies either way. Half lines go one by one, so that each starts on a block in UB whatever its length.
    template <Pairing pairing, typename To, typename From>
    __aicore__ inline void Copy(const To& to, const From& from, const Tile& tile) {
        const uint32_t pitch = linesPerRow_ * 2 * halfPitch_;
        if constexpr (pairing == Pairing::Adjacent)
            return CopyRows(to, from, {tile.rows, 2 * pairs_, tile.stride, pitch});
        constexpr bool toUb = IsSameType<To, LocalTensor<T>>::value;
        for (uint32_t half = 0; half < 2 * linesPerRow_; ++half) {
            const uint32_t inUb = half * halfPitch_, inGm = half * pairs_;
            CopyRows(to[toUb ? inUb : inGm], from[toUb ? inGm : inUb], {tile.rows, pairs_, tile.stride, pitch});
        }
    }

    const uint32_t linesPerRow_;
    const uint32_t pairs_;  ///< in a line
    const uint32_t halfPitch_;
    const uint32_t tileSize_;
    TQue<TPosition::VECIN, 1> tables_;  ///< a tile of cos, then one of sin
    TQue<TPosition::VECIN, 1> inputs_;  ///< a tile of `from`, then one of `x`
    TQue<TPosition::VECOUT, 1> outputs_;
    TBuf<TPosition::VECCALC> sums_;  ///< a tile of dcos, then one of dsin
};

}  // namespace examples
