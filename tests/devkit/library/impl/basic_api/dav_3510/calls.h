#pragma once

#include "tensors.h"

namespace AscendC {

enum class HardEvent { MTE2_V = PIPE_MTE2 << 4 | PIPE_V, V_S = PIPE_V << 4 | PIPE_S };

template <HardEvent event>
void SetFlag(int32_t id) {
    set_flag(pipe_t(int(event) >> 4), pipe_t(int(event) & 15), event_t(id));
}
template <HardEvent event>
void WaitFlag(int32_t id) {
    wait_flag(pipe_t(int(event) >> 4), pipe_t(int(event) & 15), event_t(id));
}

inline int64_t GetBlockIdx() { return get_block_idx(); }

inline void ScmDataCopyMsg() { trap(); }

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
    if (dst.address_.logicPos == static_cast<uint8_t>(TPosition::A1)) return ScmDataCopyMsg();
    copy_gm_to_ubuf_align_v2((__ubuf__ T*)dst.GetPhyAddr(), src.oriAddress_, 0, 1, count * sizeof(T), 0, 0, false, 0, 0,
                             0);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    copy_ubuf_to_gm_align_v2(dst.oriAddress_, (__ubuf__ T*)src.GetPhyAddr(), 0, 1, count * sizeof(T), 0, 0, 0);
}

template <auto function, typename... Arguments>
void VF_CALL(Arguments... arguments) {
    __VEC_SCOPE__ { function(arguments...); }
}

__simd_vf__ inline void add_scalar(__ubuf__ float* dst, __ubuf__ float* src, float value, uint32_t count) {
    for (int32_t offset = 0; count != 0; offset += ELE_CNT_B32) {
        const vector_bool mask = plt_b32(count, POST_UPDATE);
        vector_f32 lanes;
        vlds(lanes, src, offset, NORM);
        vadds(lanes, lanes, value, mask, MODE_ZEROING);
        vsts(lanes, dst, offset, NORM_B32, mask);
    }
}

// A library starts a vector function in either of these two ways.
inline void Adds(const LocalTensor<float>& dst, const LocalTensor<float>& src, float value, int32_t count) {
    add_scalar((__ubuf__ float*)dst.GetPhyAddr(), (__ubuf__ float*)src.GetPhyAddr(), value, count);
}
inline void Subs(const LocalTensor<float>& dst, const LocalTensor<float>& src, float value, int32_t count) {
    VF_CALL<add_scalar>((__ubuf__ float*)dst.GetPhyAddr(), (__ubuf__ float*)src.GetPhyAddr(), -value, count);
}

enum class TransposeType : uint8_t { TRANSPOSE_NZ2ND_0213, TRANSPOSE_ND2ND_021 };
struct ConfusionTransposeTiling {};

using HalfTensor = const LocalTensor<half>&;
inline void ConfusionTransposeImpl(HalfTensor, HalfTensor, const LocalTensor<uint8_t>&, TransposeType) {}
inline void Transpose(HalfTensor dst, HalfTensor src, const LocalTensor<uint8_t>& scratch, TransposeType type,
                      ConfusionTransposeTiling& /*tiling*/) {
    ConfusionTransposeImpl(dst, src, scratch, type);
}

// davsim replaces the calls below, so reaching a body is a failure.

inline GM_ADDR GetUserWorkspace(GM_ADDR /*workspace*/) { return nullptr; }

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>&, int32_t, int32_t) {
    trap();
}
template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>&, int32_t, int32_t) {
    trap();
}
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>&, int32_t = 0) {
    trap();
}
inline void InitDetermineComputeWorkspace(GlobalTensor<int32_t>&, LocalTensor<int32_t>&) { trap(); }
inline void WaitPreBlock(GlobalTensor<int32_t>&, LocalTensor<int32_t>&) { trap(); }
inline void NotifyNextBlock(GlobalTensor<int32_t>&, LocalTensor<int32_t>&) { trap(); }

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

template <PipeMode mode>
struct GroupBarrier {
    GroupBarrier(GM_ADDR, uint32_t, uint32_t) { trap(); }
    void Arrive(uint32_t) { trap(); }
    void Wait(uint32_t) { trap(); }
    uint64_t GetWorkspaceLen() { return 0; }

    uint64_t state[3];
};

}  // namespace AscendC
