// Mirrors each call on one of the library's queues in the simulator's queue table, which checks it. The library itself
// chooses the buffers and issues the locks. The first three parameters are the template arguments of TQueBind.
#pragma once

#include "devkit/tensor_hooks.h"

namespace davsim::devkit {

/// The library's locks name the pipes, so the queue table does not use its pipe arguments.
constexpr Pipe kUnusedPipe = Pipe::S;

inline uint64_t get_record_buffer(const void* record) { return davsim_get_record_binding(record)->buffer; }

/// Returns the simulator's handle of `queue`, or 0 if it has no buffers. The handle is bound to the first record, so
/// copies of a queue share it.
[[gnu::noinline]] inline uint32_t begin_queue_call(void* queue, int64_t depth) {
    davsim_mark_queue_call();
    const uint32_t buffer_count = get_queue_buffer_count(queue);
    if (buffer_count == 0) return 0;
    const Record* const records = get_queue_records(queue, depth);
    uint32_t& handle = davsim_get_record_binding(records)->queue;
    if (handle == 0) {
        handle = davsim_queue_create({kUnusedPipe, kUnusedPipe, static_cast<uint32_t>(depth)});
        for (uint32_t i = 0; i < buffer_count; ++i)
            davsim_queue_add(handle, get_record_buffer(records + i), kLibraryLock);
    }
    return handle;
}

/// The library would search for a free record forever.
[[gnu::noinline]] inline void check_free_record(int64_t /*src*/, int64_t /*dst*/, int64_t depth, void* queue) {
    const uint32_t handle = begin_queue_call(queue, depth);
    for (uint32_t i = 0; i < get_queue_buffer_count(queue); ++i) {
        if (get_queue_records(queue, depth)[i].state == AscendC::TBufState::FREE) return;
    }
    davsim_queue_alloc(handle);
}

inline void* take_record(int64_t /*src*/, int64_t /*dst*/, int64_t depth, void* record, void* queue) {
    davsim_queue_take(begin_queue_call(queue, depth), get_record_buffer(record));
    return record;
}

inline void enqueue_record(int64_t /*src*/, int64_t /*dst*/, int64_t depth, void* queue, const void* record) {
    davsim_queue_push(begin_queue_call(queue, depth), get_record_buffer(record), kUnusedPipe);
}

inline void dequeue_record(int64_t /*src*/, int64_t /*dst*/, int64_t depth, void* queue) {
    davsim_queue_pop(begin_queue_call(queue, depth), kUnusedPipe, 0);
}

inline void dequeue_in_place(int64_t /*src*/, int64_t /*dst*/, int64_t depth, void* queue, const TensorHead* tensor) {
    davsim_queue_pop(begin_queue_call(queue, depth), kUnusedPipe, get_record_buffer(tensor->bufferHandle));
}

inline void free_record(int64_t /*src*/, int64_t /*dst*/, int64_t depth, void* queue, const void* record) {
    davsim_queue_free(begin_queue_call(queue, depth), get_record_buffer(record));
}

}  // namespace davsim::devkit
