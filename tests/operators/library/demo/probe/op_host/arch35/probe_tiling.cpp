#include "log/log.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"
#include "util/chips.h"
#include "util/order.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ProbeInner)
TILING_DATA_FIELD_DEF(int16_t, axis);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ProbeInnerOp, ProbeInner)

BEGIN_TILING_DATA_DEF(ProbeData)
TILING_DATA_FIELD_DEF(bool, flag);
TILING_DATA_FIELD_DEF_STRUCT(ProbeInner, inner);
TILING_DATA_FIELD_DEF(uint8_t, parts);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_ARR(int64_t, 3, sizes);
TILING_DATA_FIELD_DEF(uint32_t, cores);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Probe, ProbeData)

struct Chip {
    uint32_t cores;
};

static ge::graphStatus ParseCompileInfo(gert::TilingParseContext* context) {
    context->GetCompiledInfo<Chip>()->cores =
        platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus ComputeTiling(gert::TilingContext* context) {
    const gert::RuntimeAttrs& attrs = *context->GetAttrs();
    const std::string fault = attrs.GetStr(0);
    OP_CHECK_IF(!base::IsRegisterBased(context), OP_LOGE(context, "this chip is too old"), return ge::GRAPH_FAILED);
    OP_CHECK_IF(fault == "refuse", OP_LOGE(context, "asked to refuse %d", 42), return ge::GRAPH_FAILED);
    if (fault == "divide") context->SetBlockDim(context->GetComputeNodeInputNum() / context->GetBlockDim());
    if (fault == "missing") base::NeverWritten();
    matmul_tiling::MultiCoreMatmulTiling cube;
    if (fault == "cube") cube.SetDim(1);

    ProbeData data;
    data.set_flag(*attrs.GetBool(3));
    data.inner.set_axis(context->GetRequiredInputTensor(2)->GetData<int32_t>()[1]);
    data.set_parts(context->GetIrInputInstanceInfo(3)->GetInstanceNum());
    data.set_scale(*attrs.GetFloat(1));
    std::copy_n(attrs.GetListInt(2)->GetData(), attrs.GetListInt(2)->GetSize(), data.get_sizes());
    data.set_cores(context->GetCompileInfo<Chip>()->cores);
    data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(data.GetDataSize());
    context->SetTilingKey(10);
    context->SetBlockDim(1);
    context->SetLocalMemorySize(1024);
    context->GetWorkspaceSizes(1)[0] = 16 * 1024 * 1024 + 64;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Probe).Tiling(ComputeTiling).TilingParse<Chip>(ParseCompileInfo);

}  // namespace optiling
