// Calls of 9201 and 9202 that davsim does not model. A kernel that uses them compiles, but executing one aborts as
// unsupported. Modes of common calls are rejected by `reject_unmodeled_mode`.
#pragma once

#include <tuple>

#include "basic_api/cube.h"
#include "basic_api/sync.h"
#include "intrinsics/reg/extensions/unmodeled.h"

#define DAVSIM_UNMODELED(name) DAVSIM_NOT_MODELLED(name, "the vendor's API")
// The second overload accepts braced arguments, whose type cannot be deduced.
#define DAVSIM_UNMODELED_WITH_PARAMS(name)                                                                            \
    DAVSIM_UNMODELED(name)                                                                                            \
    template <typename... Types>                                                                                      \
    void name(::davsim::AnyArgument, ::davsim::AnyArgument, ::davsim::AnyArgument = {}, ::davsim::AnyArgument = {}) { \
        davsim_abort_unsupported(#name ", of the vendor's API");                                                      \
    }

namespace AscendC {

enum class PrefetchLayout : uint8_t { ROW_MAJOR, COLUMN_MAJOR };

struct PrefetchParams {
    uint32_t burstNum = 0;
    uint32_t burstLen = 0;
    int64_t srcStride = 0;

    PrefetchParams() = default;
    PrefetchParams(uint32_t count, uint32_t length, int64_t stride)
        : burstNum(count), burstLen(length), srcStride(stride) {}
};

template <PrefetchLayout layout>
struct PrefetchToNZParams {
    uint16_t matrixNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcMatrixStride = 0;
    uint64_t srcDValue = 0;

    PrefetchToNZParams() = default;
    PrefetchToNZParams(uint16_t count, uint16_t n, uint32_t d, uint64_t matrix_stride, uint64_t row_stride)
        : matrixNum(count), nValue(n), dValue(d), srcMatrixStride(matrix_stride), srcDValue(row_stride) {}
};

enum class WritePacketSize : uint8_t { NORMAL, SIZE_4K_BYTES };
enum class RemoteBufferPage : uint8_t {
    SIZE_16K_BYTES,
    SIZE_32K_BYTES,
    SIZE_64K_BYTES,
    SIZE_128K_BYTES,
    SIZE_256K_BYTES,
    SIZE_512K_BYTES,
    SIZE_1024K_BYTES,
    SIZE_2048K_BYTES,
};

struct RemoteDataCopyParams {
    bool enableRSW = false;
    WritePacketSize writeSize = WritePacketSize::NORMAL;
    RemoteBufferPage remoteBufferPage = RemoteBufferPage::SIZE_16K_BYTES;
    bool enableRetry = false;

    RemoteDataCopyParams() = default;
    RemoteDataCopyParams(bool sync_write, WritePacketSize size, RemoteBufferPage page, bool retry)
        : enableRSW(sync_write), writeSize(size), remoteBufferPage(page), enableRetry(retry) {}
};

DAVSIM_UNMODELED_WITH_PARAMS(Prefetch)
DAVSIM_UNMODELED_WITH_PARAMS(RemoteDataCopy)
DAVSIM_UNMODELED(PrefetchStop)
DAVSIM_UNMODELED(MultiDataCachelinePreload)

struct Gqm {
    DAVSIM_UNMODELED(Init)
    DAVSIM_UNMODELED(EnQue)
    DAVSIM_UNMODELED(DeQue)
    DAVSIM_UNMODELED(GetFreeSpace)
};

namespace BlockSync {
enum SyncScope { InterBlock };
DAVSIM_UNMODELED(MakeBarrier)
}  // namespace BlockSync

using MemoryType = Hardware;

namespace LocalMemPool {

template <MemoryType hardType, int offset, pipe_t srcPipe, pipe_t dstPipe>
struct MemPool {
    MemPool(int32_t /*size*/) { davsim_abort_unsupported("MemPool, of the vendor's API"); }
    DAVSIM_UNMODELED(Alloc)
    DAVSIM_UNMODELED(AllocBulk)
    DAVSIM_UNMODELED(Free)
};

template <MemoryType hardType, typename... Pools>
std::tuple<Pools...> Init(Pools... /*pools*/) {
    davsim_abort_unsupported("MemPool, of the vendor's API");
}

}  // namespace LocalMemPool

namespace Reg {
DAVSIM_UNMODELED(PackDataBlock)
}  // namespace Reg

}  // namespace AscendC

DAVSIM_UNMODELED(asc_datablock_reduce_max_stride)
DAVSIM_UNMODELED(asc_datablock_reduce_min_stride)
DAVSIM_UNMODELED(asc_datablock_reduce_sum_stride)
DAVSIM_UNMODELED(asc_multi_datacache_preload)
DAVSIM_UNMODELED(asc_pack_datablock)
DAVSIM_UNMODELED(asc_pair_reduce_sum_stride)
DAVSIM_UNMODELED(asc_prefetch_gm2l2cache)
DAVSIM_UNMODELED(asc_prefetch_gm2l2cache_dn2nz)
DAVSIM_UNMODELED(asc_prefetch_gm2l2cache_nd2nz)
DAVSIM_UNMODELED(asc_prefetch_stop)
DAVSIM_UNMODELED(asc_reduce_max_last_elem)
DAVSIM_UNMODELED(asc_reduce_min_last_elem)
DAVSIM_UNMODELED(asc_reduce_sum_last_elem)
DAVSIM_UNMODELED(asc_remote_copy_ub2gm)
DAVSIM_UNMODELED(asc_remote_copy_ub2gm_align)

#undef DAVSIM_UNMODELED
#undef DAVSIM_UNMODELED_WITH_PARAMS
