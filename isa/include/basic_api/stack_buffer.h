// The stack buffer (the UB above TPipe's buffers, which calls use as scratch space without reserving it), and the calls
// that fill GM through it.
#pragma once

#include "basic_api/data_copy.h"
#include "basic_api/queue.h"
#include "basic_api/tensor/elementwise.h"
#include "davsim/rules.h"

namespace davsim {

/// At most `bytes` of the unreserved UB. Its end is a constant, whatever the tiling passes to SetLocalMemorySize.
template <typename T = uint8_t>
AscendC::LocalTensor<T> get_stack_buffer(uint32_t max_bytes = ~0U) {
    const uint32_t top = GetTPipePtr() != nullptr ? GetTPipePtr()->GetCurAddr() : davsim_get_static_bytes();
    constexpr uint32_t kEnd = AscendC::TOTAL_UB_SIZE;
    const uint32_t size = top < kEnd ? AscendC::Std::min(kEnd - top, max_bytes) : 0;
    return AscendC::LocalTensor<T>({make_ub_pointer(kAnonymousBuffer, top), size, AscendC::TPosition::LCM});
}

template <typename T>
void fill_global_tensor(const AscendC::GlobalTensor<T>& dst, uint64_t count, T value, uint32_t max_bytes) {
    using namespace AscendC;
    const LocalTensor<T> pattern = get_stack_buffer<T>(max_bytes);
    if (pattern.GetSize() == 0) return report_rule<rule::kUbOverflowStackBuffer>();
    Duplicate(pattern, value, pattern.GetSize());
    const TEventID event = GetTPipePtr() != nullptr ? GetTPipePtr()->FetchEventID(HardEvent::V_MTE3) : 0;
    SetFlag<HardEvent::V_MTE3>(event);
    WaitFlag<HardEvent::V_MTE3>(event);
    for (uint64_t offset = 0; offset < count; offset += pattern.GetSize()) {
        const uint32_t byte_count = Std::min(count - offset, pattern.GetSize()) * sizeof(T);
        DataCopyPad(dst[offset], pattern, DataCopyExtParams(1, byte_count, 0, 0, 0));
    }
}

}  // namespace davsim

namespace AscendC {

template <typename T, TPosition pos>
bool PopStackBuffer(LocalTensor<T>& popLocal) {
    popLocal = davsim::get_stack_buffer<T>();
    return true;
}

template <typename T>
void InitOutput(const GlobalTensor<T>& gmWorkspaceAddr, uint32_t size, davsim::NonDeduced<T> value = {}) {
    davsim::fill_global_tensor(gmWorkspaceAddr, size, value, MAX_REPEAT_TIMES * ONE_BLK_SIZE);
}

/// The copies are ordered before later MTE3 copies, but not before later vector instructions on the stack buffer.
template <typename T>
void Fill(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, davsim::NonDeduced<T> value) {
    davsim::fill_global_tensor(gmWorkspaceAddr, size, value, MAX_REPEAT_TIMES * ONE_REPEAT_BYTE_SIZE);
    PipeBarrier<PIPE_MTE3>();
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, davsim::NonDeduced<T> value) {
    Fill(gmWorkspaceAddr, size, value);
}

}  // namespace AscendC
