#include "embedding_bag_registers.h"
#include "embedding_bag_simt.h"

extern "C" __global__ __aicore__ void embedding_bag(GM_ADDR weight, GM_ADDR indices, GM_ADDR offsets,
                                                    GM_ADDR perSampleWeights, GM_ADDR y, GM_ADDR offset2bag,
                                                    GM_ADDR bagSize, GM_ADDR maxIndices, GM_ADDR workspace,
                                                    GM_ADDR tiling) {
    using namespace examples;
    using T = DTYPE_WEIGHT;
    using Index = DTYPE_INDICES;
    using Offset = DTYPE_OFFSETS;
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(EmbeddingBagTiling);
    GET_TILING_DATA(t, tiling);

    asc_vf_call<CountBags<Index, Offset>>(dim3(kBagThreads), (__gm__ int32_t*)offset2bag, (__gm__ int32_t*)bagSize,
                                          (__gm__ Index*)indices, (__gm__ Offset*)offsets, t.bags, t.offsetCount,
                                          t.indexCount, t.paddingIdx);
    if (TILING_KEY_IS(BAG_KEY_SIMT)) {
        asc_vf_call<ReduceBags<T, Index, Offset>>(dim3(kBagThreads), (__gm__ T*)y, (__gm__ int32_t*)maxIndices,
                                                  (__gm__ T*)weight, (__gm__ Index*)indices, (__gm__ Offset*)offsets,
                                                  (__gm__ T*)perSampleWeights, t.columns, t.bags, t.offsetCount,
                                                  t.indexCount, t.paddingIdx, t.mode);
    } else if (TILING_KEY_IS(BAG_KEY_REGISTERS)) {
        TPipe pipe;
        BagsInRegisters<T, Index, Offset>(pipe, {weight, indices, offsets, perSampleWeights, y, maxIndices}, t).Run();
    }
}
