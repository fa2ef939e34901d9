// Matmul and HCCL. A kernel that uses them compiles, but executing a call aborts as unsupported.
#pragma once

#include "basic_api/cube.h"
#include "kernel_tiling/kernel_tiling.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

// Only Matmul reads a configuration, so the fields have neither the vendor's order nor its default values.
struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad, doSpecialBasicBlock, doIBShareNorm, doSpecialMDL, intrinsicsCheck,
        isNBatch, enVecND2NZ, enUnitFlag, isPerTensor, hasAntiQuantOffset, enableInit, enableEnd, enableGetTensorC,
        enableSetOrgShape, enableSetBias, enableSetTail, enableQuantVector, enableSetDefineData, enableReuse,
        enableUBReuse, enableL1CacheUB, intraBlockPartSum, enableDoubleCache, isBiasBatch, enableStaticPadZeros,
        isPartialOutput, enableMixDualMaster, isA2B2Shared, isEnableChannelSplit, enableKdimReorderLoad, isCO1Shared,
        enableL1BankConflictOptimise, enableRelu;
    uint32_t basicM, basicN, basicK, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN,
        doMTE2Preload, sharedCO1BufferSize, iterateMode;
    BatchMode batchMode;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
};
inline constexpr MatmulConfig CFG_NORM{}, CFG_MDL{}, CFG_IBSHARE_NORM{}, MM_CFG_BB{};

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
};
struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;
};
struct MatmulBiasParams {
    bool enableSetBias;
};
struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch;
};
struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse, enableUBReuse, isPartialOutput, isA2B2Shared, isEnableChannelSplit, enableKdimReorderLoad;
};
struct MatmulApiStaticTiling {
    int32_t usedCoreNum, M, N, Ka, Kb, singleCoreM, singleCoreN, singleCoreK, baseM, baseN, baseK, depthA1, depthB1,
        stepM, stepN, stepKa, stepKb, isBias, transLength, iterateOrder, dbL0A, dbL0B, dbL0C;
    MatmulConfig cfg;
};

#define DAVSIM_MATMUL_CONFIG(name)           \
    template <auto..., typename... Values>   \
    constexpr MatmulConfig name(Values...) { \
        return {};                           \
    }
// clang-format off
DAVSIM_MATMUL_CONFIG(GetNormalConfig) DAVSIM_MATMUL_CONFIG(GetMDLConfig) DAVSIM_MATMUL_CONFIG(GetSpecialMDLConfig)
DAVSIM_MATMUL_CONFIG(GetBasicConfig) DAVSIM_MATMUL_CONFIG(GetSpecialBasicConfig) DAVSIM_MATMUL_CONFIG(GetMMConfig)
DAVSIM_MATMUL_CONFIG(GetIBShareNormConfig)
#undef DAVSIM_MATMUL_CONFIG

#define REGIST_MATMUL_OBJ(...) davsim_abort_unsupported("Matmul, of the cube core")
#define REGIST_MATMUL_OBJ_STATIC(...) REGIST_MATMUL_OBJ()

namespace AscendC {
    // clang-format on

    template <typename... Types, typename... Values>
    constexpr MatmulApiStaticTiling GetMatmulApiTiling(Values...) {
        return {};
    }

    template <TPosition position, CubeFormat cubeFormat, typename Type, bool transposed = false, auto... rest>
    struct MatmulType {
        using T = Type;
        static constexpr TPosition pos = position;
        static constexpr CubeFormat format = cubeFormat;
        static constexpr bool isTrans = transposed;
    };

    template <auto... callbacks>
    struct MatmulCallBackFunc {};

    template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM, typename... Rest>
    struct Matmul {
#define DAVSIM_STEP(name) DAVSIM_NOT_MODELLED(name, "Matmul")
        // clang-format off
    DAVSIM_STEP(Init) DAVSIM_STEP(End) DAVSIM_STEP(SetTensorA) DAVSIM_STEP(SetTensorB) DAVSIM_STEP(SetBias)
    DAVSIM_STEP(DisableBias) DAVSIM_STEP(ClearBias) DAVSIM_STEP(SetOrgShape) DAVSIM_STEP(SetSingleShape)
    DAVSIM_STEP(SetTail) DAVSIM_STEP(SetWorkspace) DAVSIM_STEP(SetLocalWorkspace) DAVSIM_STEP(SetSubBlockIdx)
    DAVSIM_STEP(SetHF32) DAVSIM_STEP(SetQuantScalar) DAVSIM_STEP(SetQuantVector) DAVSIM_STEP(Iterate)
    DAVSIM_STEP(IterateAll) DAVSIM_STEP(IterateBatch) DAVSIM_STEP(GetTensorC) DAVSIM_STEP(WaitIterateAll)
    DAVSIM_STEP(WaitIterateBatch) DAVSIM_STEP(IterateNBatch) DAVSIM_STEP(AsyncGetTensorC) DAVSIM_STEP(WaitGetTensorC)
    DAVSIM_STEP(GetBatchC) DAVSIM_STEP(GetBatchTensorC) DAVSIM_STEP(GetOffsetC) DAVSIM_STEP(GetSubBlockIdx)
    DAVSIM_STEP(SetBatchNum) DAVSIM_STEP(SetAntiQuantScalar) DAVSIM_STEP(SetAntiQuantVector)
    DAVSIM_STEP(SetSelfDefineData) DAVSIM_STEP(SetUserDefInfo) DAVSIM_STEP(SetSparseIndex)
    DAVSIM_STEP(SetTensorScaleA) DAVSIM_STEP(SetTensorScaleB)
#undef DAVSIM_STEP
};
    // clang-format on
    template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM, typename... Rest>
    using MatmulImpl = Matmul<A, B, C, Bias, config, Rest...>;

    using HcclHandle = int8_t;
    enum class HcclServerType { HCCL_SERVER_TYPE_AICPU, HCCL_SERVER_TYPE_CCU = 5 };
    enum HcclReduceOp { HCCL_REDUCE_SUM, HCCL_REDUCE_PROD, HCCL_REDUCE_MAX, HCCL_REDUCE_MIN };
    enum HcclDataType {
        HCCL_DATA_TYPE_INT8,
        HCCL_DATA_TYPE_INT16,
        HCCL_DATA_TYPE_INT32,
        HCCL_DATA_TYPE_FP16,
        HCCL_DATA_TYPE_FP32,
        HCCL_DATA_TYPE_INT64,
        HCCL_DATA_TYPE_BFP16 = 11,
    };
    constexpr uint32_t HCCL_GROUP_ID_0 = 0;

#define DAVSIM_STEP(name) DAVSIM_NOT_MODELLED(name, "HCCL")
    // clang-format off
DAVSIM_STEP(GetHcclContext)

template <HcclServerType server = HcclServerType::HCCL_SERVER_TYPE_AICPU>
struct Hccl {
    DAVSIM_STEP(Init) DAVSIM_STEP(InitV2) DAVSIM_STEP(SetCcTiling) DAVSIM_STEP(SetCcTilingV2) DAVSIM_STEP(AllReduce)
    DAVSIM_STEP(AllGather) DAVSIM_STEP(ReduceScatter) DAVSIM_STEP(AlltoAll) DAVSIM_STEP(AlltoAllV) DAVSIM_STEP(Commit)
    DAVSIM_STEP(Wait) DAVSIM_STEP(Query) DAVSIM_STEP(Finalize) DAVSIM_STEP(GetRankId) DAVSIM_STEP(GetRankDim)
    DAVSIM_STEP(GetWindowsInAddr) DAVSIM_STEP(GetWindowsOutAddr)
};
// clang-format on
#undef DAVSIM_STEP

}  // namespace AscendC

namespace matmul = AscendC;
