#include "../kernel_operator.h"
#include "arch35/probe.h"

__simt_vf__ void WriteByte(__ubuf__ uint8_t* byte) { *byte = 1; }

extern "C" __global__ __aicore__ void probe(GM_ADDR state, GM_ADDR bias, GM_ADDR axes, GM_ADDR parts, GM_ADDR stateRef,
                                            GM_ADDR found, GM_ADDR spare, GM_ADDR shapes, GM_ADDR workspace,
                                            GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    if (TILING_KEY_IS(10) || TILING_KEY_IS(11)) {
        AscendC::printf("data %d %d %d %f %d %d\n", data.flag, data.inner.axis, data.parts, data.scale,
                        (int)data.sizes[1], data.cores);
        AscendC::printf("types %d %d %d\n", (int)sizeof(DTYPE_STATE_REF), (int)sizeof(DTYPE_FOUND),
                        ORIG_DTYPE_STATE == DT_FLOAT16);
        AscendC::printf("absent %d, in place %d, filled %d\n", bias == nullptr, state == stateRef,
                        (int)((__gm__ DTYPE_FOUND*)found)[1]);
        PrintList(parts);
        ((__gm__ uint64_t*)shapes)[0] = 1;
        ((__gm__ uint64_t*)shapes)[1] = 2;
        // The attribute `sizes` says how much of the workspace and of UB to use, and which byte a thread writes.
        ((__gm__ uint8_t*)AscendC::GetUserWorkspace(workspace))[data.sizes[0]] = 1;
        AscendC::TPipe pipe;
        AscendC::TBuf<> buffer;
        pipe.InitBuffer(buffer, data.sizes[1]);
        if (data.sizes[2] > 0)
            asc_vf_call<WriteByte>(dim3(1), (__ubuf__ uint8_t*)buffer.Get<uint8_t>().GetPhyAddr(data.sizes[2]));
    }
}
