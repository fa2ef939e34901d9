// Gives each LocalTensor of the library the ID of its buffer, so that its pointers carry their bounds.
#pragma once

#include "davsim/scalar_abi.h"
#include "devkit/library_layout.h"

namespace davsim::devkit {

/// The start of every LocalTensor. The library's address has 32 bits, so the ID is kept in the padding at its end.
using TensorHead = AscendC::TBuffAddr;
using BufferId = uint16_t;
constexpr size_t kBufferIdOffset = sizeof(TensorHead) - sizeof(BufferId);
static_assert(sizeof(TensorHead) == sizeof(AscendC::BaseLocalTensor<int32_t>) &&
              __builtin_offsetof(AscendC::LocalTensor<int32_t>, address_) == 0 &&
              __builtin_offsetof(TensorHead, logicPos) + sizeof(TensorHead::logicPos) <= kBufferIdOffset &&
              sizeof(TensorHead) == 24);

inline BufferId& get_buffer_id(TensorHead* tensor) { return get_member<BufferId>(tensor, kBufferIdOffset); }

inline void clear_buffer_id(TensorHead* tensor) { get_buffer_id(tensor) = kAnonymousBuffer; }

/// The library's constructor leaves these members uninitialized. Any access to this address is out of bounds, and a
/// queue reports a tensor without a handle as foreign.
inline void initialize_tensor(TensorHead* tensor) {
    tensor->bufferAddr = tensor->dataLen = kStackPoison * 0x01010100U;
    tensor->bufferHandle = nullptr;
    clear_buffer_id(tensor);
}

inline void copy_buffer_id(TensorHead* view, TensorHead* tensor) { get_buffer_id(view) = get_buffer_id(tensor); }

/// `tensor` has just come from a queue or a TBuf.
inline void bind_tensor_to_record(TensorHead* tensor) {
    const uint64_t buffer = davsim_get_record_binding(tensor->bufferHandle)->buffer;
    if (buffer != 0) get_buffer_id(tensor) = get_ub_buffer_id(buffer);
}
inline void bind_argument_to_record(void* /*queue*/, TensorHead* tensor) { bind_tensor_to_record(tensor); }

/// `tensor` was built from an address, directly or by a LocalMemAllocator.
inline void register_tensor(TensorHead* tensor) {
    if (!is_ub_position(tensor->logicPos)) davsim_abort_unsupported("a tensor in the cube core's memory");
    tensor->bufferHandle = nullptr;
    get_buffer_id(tensor) = get_ub_buffer_id(davsim_register_buffer(tensor->bufferAddr, tensor->dataLen));
}

inline uint64_t add_buffer_id(uint64_t address, TensorHead* tensor) {
    return make_ub_pointer(get_buffer_id(tensor), get_ub_offset(address));
}

inline void* bind_local_access(void* address, TensorHead* tensor) {
    if (get_ub_buffer_id(get_address(address)) == 0) return address;
    return reinterpret_cast<void*>(add_buffer_id(get_address(address), tensor));
}
inline void* keep_global_access(void* address) { return address; }

/// The user's code makes the access through the reference `element`.
template <typename Pointer>
Pointer mark_element(Pointer element) {
    davsim_mark_tensor_access(reinterpret_cast<uint64_t>(element));
    return element;
}

inline void check_transpose_type(void* /*dst*/, void* /*src*/, void* /*scratch*/, AscendC::TransposeType type) {
    if (type < AscendC::TransposeType::TRANSPOSE_ND2ND_021)
        davsim_abort_unsupported("the host tiling of this TransposeType, with --devkit");
}

}  // namespace davsim::devkit
