// Names that the library or davsim's generated code uses, and that a checkout may not define. A definition in namespace
// AscendC hides the one here.
#pragma once

#include "intrinsics/core/system.h"

struct hif4_scale;

namespace davsim::devkit::missing_names {

using uint1b_t = SmallInteger<1, false>;

// The published dav_9201 has no constants of its own. Only the size of UB differs from the 950's here (assumed).
#if __NPU_ARCH__ != 3510
constexpr uint32_t TOTAL_UB_SIZE = DAVSIM_UB_BYTES;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 256 * 1024;
constexpr uint32_t ONE_BLOCK_SIZE = kBlockBytes;
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * kVectorBytes;
constexpr uint32_t B64_DATA_NUM_PER_REPEAT = kVectorBytes / 8;
constexpr size_t RESERVED_WORKSPACE = kSystemWorkspaceBytes;

// Its emulation of the 950's cube cores only has to compile: any use of its workspace stops the run.
struct UnmodeledWorkspace {
    operator uint8_t*() const { davsim_abort_unsupported("the emulation of the 950's cube cores"); }
};
constexpr UnmodeledWorkspace g_sysCV11CompatCV12WorkSpace;

struct CompatibleCoreIdInfo {};
struct CompatibleMetaDataMessage {
    uint64_t srcGmAddr, dstL1Addr;
    uint32_t blockCount, blockLen, srcGap, dstGap, srcBlockId, dstBlockId, flag;
};
enum : uint32_t {
    COMPATIBLE_COREID_MAP_REGION_OFFSET = 1,
    COMPATIBLE_COREID_MAP_SLOT_SIZE,
    COMPATIBLE_L1_REGION_OFFSET,
    COMPATIBLE_L1_SLOT_SIZE,
    COMPATIBLE_METADATA_HEADTAIL_REGION_OFFSET,
    COMPATIBLE_METADATA_HEADTAIL_SLOT_SIZE,
    COMPATIBLE_METADATA_MSG_STRUCT_SIZE,
    COMPATIBLE_METADATA_QUEUE_DEPTH,
    COMPATIBLE_METADATA_QUEUE_REGION_OFFSET,
    COMPATIBLE_SYNC_COUNTER_REGION_OFFSET,
    COMPATIBLE_SYNC_MODE4_COUNTER_REGION_OFFSET,
    COMPATIBLE_SYNC_SLOT_SIZE,
};
#endif

}  // namespace davsim::devkit::missing_names

namespace AscendC {
using namespace davsim::devkit::missing_names;
}
