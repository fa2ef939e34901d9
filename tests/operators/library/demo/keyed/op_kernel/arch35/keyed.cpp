#include "kernel_operator.h"
#include "keyed_key.h"

template <uint32_t width, bool twice, typename T>
__global__ __aicore__ void keyed(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    static_assert(std::is_same_v<TypeFromId<DT_BF16>::type, bfloat16_t>);
    GET_TILING_DATA(data, tiling);
    AscendC::printf("arguments %d %d %d, data %d %f, macro %d\n", width, twice, (int)sizeof(T), data.count,
                    (float)data.parts[1].real, FROM_THE_BUILD);
    *y = 1;
}
