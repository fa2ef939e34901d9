// An operator whose tiling data holds the results of host API queries. The attribute `unsupported_query` selects a
// query that davsim cannot answer.
#include "acl/acl_base_rt.h"
#include "graph/infer_format_context.h"
#include "platform/platform_info.h"
#include "register/op_config_registry.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
#include "version/metadef_version.h"

using platform_ascendc::CoreMemType;

// The values in the vendor's graph/c_types.h, platform_ascendc.h and matmul_tiling_base.h.
static_assert(ge::DT_HIFLOAT4 == 42 && ge::DT_HIFLOAT4_SCALE == 43 && ge::DT_MAX == 44 && ACL_HIFLOAT4 == 42);
static_assert(ge::GetSizeByDataType(ge::DT_HIFLOAT4) == 1004 && ge::GetSizeByDataType(ge::DT_HIFLOAT4_SCALE) == 4);
static_assert(static_cast<int>(platform_ascendc::SocVersion::ASCEND350) == 28);
static_assert(static_cast<int>(matmul_tiling::DataType::DT_FLOAT4_E2M1) == 37);
static_assert(ge::GetFormatFromSubAndC0(ge::FORMAT_FRACTAL_Z, 2, 5) == 0x05000204 && ge::GetC0Value(0x05000204) == 16);
static_assert(METADEF_VERSION_NUM >= 90300000);
static_assert(AscendC::BLOCK_CUBE == 16 && AscendC::ONE_BLK_SIZE == 32);

// Host code may use the limits without including <climits>, and may declare their names and those of <cfloat> itself.
static_assert(INT_MAX == 2147483647 && USHRT_MAX == 65535 && LLONG_MIN < INT_MIN);
namespace own_limits {
constexpr int64_t INT_MAX = 7;
constexpr float FLT_EPSILON = 1e-6F;
}  // namespace own_limits

struct QueryResults {
    int64_t soc_version, l1_size, l0c_size, bias_table_size, memory_rate, l2_rate, core_count, chip_type, input_offset;
};

static void run_unsupported_query(gert::TilingContext* context, const std::string& query) {
    std::string value;
    optiling::TCubeTiling cube_tiling;
    if (query == "entry") context->GetPlatformInfo()->GetPlatformRes("DtypeMKN", "Default", value);
    if (query == "soc") fe::PlatformInfoManager::Instance().InitializePlatformInfo("Ascend910B1");
    if (query == "matmul") matmul_tiling::MatmulApiTiling().GetTiling(cube_tiling);
}

static ge::graphStatus compute_tiling(gert::TilingContext* context) {
    run_unsupported_query(context, context->GetAttrs()->GetStr(0));
    fe::PlatFormInfos entries;
    fe::OptionalInfos options;
    fe::PlatformInfoManager::GeInstance().GetPlatformInfoWithOutSocVersion(entries, options);
    fe::PlatformInfo info;
    fe::OptionalInfo info_options;
    fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(info, info_options);
    const platform_ascendc::PlatformAscendC platform(&entries);
    uint64_t l1_size, l0c_size, bias_table_size, memory_rate, l2_rate;
    platform.GetCoreMemSize(CoreMemType::L1, l1_size);
    platform.GetCoreMemSize(CoreMemType::L0_C, l0c_size);
    platform.GetCoreMemSize(CoreMemType::BT, bias_table_size);
    platform.GetCoreMemBw(CoreMemType::HBM, memory_rate);
    platform.GetCoreMemBw(CoreMemType::L2, l2_rate);
    *context->GetTilingData<QueryResults>() = {static_cast<int64_t>(platform.GetSocVersion()),
                                               l1_size,
                                               l0c_size,
                                               bias_table_size,
                                               memory_rate,
                                               l2_rate,
                                               platform.GetCoreNum(),
                                               info.soc_info.chip_type,
                                               context->GetInputOffset(0)};
    return context->GetPcieThroughFlag() ? ge::GRAPH_FAILED : context->SetBlockDim(1);
}

static ge::graphStatus infer_format(gert::InferFormatContext* context) {
    *context->GetOutputFormat(0) = *context->GetInputFormat(0);
    return ge::GRAPH_SUCCESS;
}

struct Queries : ops::OpDef {
    explicit Queries(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT});
        Attr("unsupported_query").AttrType(ops::OPTIONAL).String("");
        AICore().AddConfig("ascend950").AddConfig("ascend960dt");
    }
};

OP_ADD(Queries);
REGISTER_OP_AICORE_CONFIG(Queries, ascend960pr, [] { return ops::OpAICoreConfig(); });
IMPL_OP_OPTILING(Queries).Tiling(compute_tiling).InferFormat(infer_format).SetSupportPcieThrough();
