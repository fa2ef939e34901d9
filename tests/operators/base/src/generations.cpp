#include "tiling/platform/platform_ascendc.h"
#include "util/chips.h"

namespace base {

bool IsRegisterBased(const gert::TilingContext* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCurNpuArch() == NpuArch::DAV_3510;
}

}  // namespace base
