#pragma once

#include "exe_graph/runtime/tiling_context.h"

namespace base {
bool IsRegisterBased(const gert::TilingContext* context);
int NeverWritten();
}  // namespace base
