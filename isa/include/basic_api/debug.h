// Printing and assertions of the Ascend C API.
#pragma once

#include "basic_api/tensor.h"
#include "davsim/printing.h"

#define ASSERT_MSG(condition, ...) ascendc_assert(condition)

// The vendor's compiler removes these macros from device code, including their arguments.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
#define DEBUG_CODE(...)

namespace AscendC {

using ::printf, __asc_aicore::PRINTF;

[[noreturn]] inline void Trap() { davsim_assert_fail("Trap()", "", 0, ""); }

inline void PrintTimeStamp(uint32_t /*descId*/) {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

/// Registers a range with the vendor's bounds checker, which ASCENDC_OOM enables. davsim checks bounds without it.
template <typename T>
void OOMCheckAddrRange(T* /*gmAddr*/, uint64_t /*gmSize*/) {}

template <template <typename> class Tensor, typename T>
void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shapeInfo = {}) {
    davsim_dump_tensor((uint64_t)tensor.GetPhyAddr(), davsim::get_dtype<T>(), desc, dumpSize, shapeInfo.shape,
                       shapeInfo.shapeDim);
}

template <typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize) {
    DumpTensor(tensor[countOff], index, dumpSize);
}

}  // namespace AscendC
