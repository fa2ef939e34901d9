// What the example operators' shape inference and tiling share.
#pragma once

#include <algorithm>

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace examples {

/// Rows in UB are padded to a multiple of this, so that each starts on a block in any type.
constexpr int64_t kRowAlignment = 16;
/// A register load has no mask, so the last one of a tile may read past it. This much UB is kept clear for that.
constexpr int64_t kOverhangBytes = 512;
/// Rows in one DataCopyPad.
constexpr int64_t kMostRows = 4095;

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }

template <typename Context>
ge::graphStatus Refuse(const Context* context, const char* reason) {
    OP_LOGE(context->GetNodeName(), "%s", reason);
    return ge::GRAPH_FAILED;
}

/// Shape inference for operators whose i-th output is like their i-th input.
inline ge::graphStatus OutputsLikeInputs(gert::InferShapeContext* context) {
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i)
        *context->GetOutputShape(i) = *context->GetInputShape(i);
    return ge::GRAPH_SUCCESS;
}

inline const gert::Shape& InputShape(const gert::TilingContext* context, size_t index) {
    return context->GetInputShape(index)->GetStorageShape();
}

/// Of the first input's elements.
inline int64_t ElementBytes(const gert::TilingContext* context) {
    return ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
}

/// Sizes come from the platform and never from constants, so one tiling serves every SoC.
struct Chip {
    explicit Chip(const gert::TilingContext* context) {
        const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
        uint64_t bytes = 0;
        platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
        ubBytes = bytes;
        cores = platform.GetCoreNumAiv();
        workspaceBytes = platform.GetLibApiWorkSpaceSize();
    }

    int64_t ubBytes;
    int64_t cores;
    size_t workspaceBytes;
};

/// Launches as many blocks as there are jobs, up to one a core.
inline ge::graphStatus Launch(gert::TilingContext* context, int64_t jobs, uint64_t key = 0) {
    const Chip chip(context);
    context->SetBlockDim(std::clamp<int64_t>(jobs, 1, chip.cores));
    context->SetTilingKey(key);
    context->GetWorkspaceSizes(1)[0] = chip.workspaceBytes;
    return ge::GRAPH_SUCCESS;
}

}  // namespace examples
