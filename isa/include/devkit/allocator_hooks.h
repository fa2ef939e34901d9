// Registers the buffers that the library's TPipe and TBufPool allocate, and checks the limits that its device build
// leaves out. The larger hooks are not inlined, to save compile time.
#pragma once

#include "davsim/rules.h"
#include "devkit/library_layout.h"

namespace davsim::devkit {

/// `limit` is the end of the pool that the records were allocated from.
[[gnu::noinline]] inline void register_records(const Record* records, uint32_t record_count, uint32_t limit) {
    for (const Record* record = records; record != records + record_count; ++record) {
        Arena arena{record->address, record->address, limit};
        *davsim_get_record_binding(record) = {davsim_allocate_buffer(&arena, record->dataLen)};
    }
}

inline void check_length(uint32_t byte_count) {
    if (byte_count == 0) report_rule<rule::kQueueMisuseZeroLength>();
}

template <const MessageTemplate& kRule>
void check_allocation(uint32_t used_count, uint32_t capacity, uint32_t buffer_count, uint32_t byte_count) {
    check_length(byte_count);
    if (buffer_count == 0) report_rule<rule::kQueueMisuseZeroBuffers>();
    if (used_count <= capacity && used_count + buffer_count > capacity)
        report_rule<kRule>(used_count + buffer_count, capacity);
}

// TPipe.

inline uint32_t get_ub_top(void* pipe) {
    return get_pipe_state(pipe).bufPool_[static_cast<int>(AscendC::Hardware::UB)].maxAddr;
}

[[gnu::noinline]] inline void check_pipe_queue(void* pipe, void* /*queue*/, uint8_t buffer_count, uint32_t byte_count) {
    check_allocation<rule::kQueueMisuseBufferCount>(
        get_pipe_state(pipe).curBufSize_, std::extent_v<decltype(AscendC::TPipeImpl::buf_)>, buffer_count, byte_count);
}
inline void check_pipe_buffer(void* pipe, void* buffer, uint32_t byte_count) {
    check_pipe_queue(pipe, buffer, 1, byte_count);
}

inline const Record* get_last_records(void* pipe, uint32_t record_count) {
    return get_pipe_state(pipe).buf_ + get_pipe_state(pipe).curBufSize_ - record_count;
}

[[gnu::noinline]] inline void register_pipe_queue(void* pipe, void* /*queue*/, uint8_t buffer_count) {
    const Record* const last = get_last_records(pipe, 1);
    if (buffer_count != 0 && last->address + last->dataLen != get_ub_top(pipe))
        davsim_abort_unsupported("a buffer in the cube core's memory");
    register_records(get_last_records(pipe, buffer_count), buffer_count, ~0U);
}
inline void register_pipe_buffer(void* pipe) { register_pipe_queue(pipe, nullptr, 1); }

/// The caller has given the address and length of each buffer.
inline void register_addressed_queue(void* pipe, void* queue) {
    const uint32_t buffer_count = get_queue_buffer_count(queue);
    for (uint32_t i = 0; i < buffer_count; ++i) {
        const Record* const record = get_last_records(pipe, buffer_count) + i;
        *davsim_get_record_binding(record) = {davsim_register_buffer(record->address, record->dataLen)};
    }
}

inline void register_pipe_pool(void* pipe, void* /*pool*/, uint32_t byte_count) {
    check_length(byte_count);
    Arena arena{get_ub_top(pipe), get_ub_top(pipe), ~0U};
    davsim_allocate_buffer(&arena, byte_count);
}

inline void start_pipe(void* pipe) {
    ControlRegisters& state = *davsim_get_registers();
    if (state.is_tpipe_alive && state.tpipe != pipe) report_rule<rule::kQueueMisuseSecondPipe>();
    state.tpipe = pipe;
    state.is_tpipe_alive = true;
}
inline void end_pipe() { davsim_get_registers()->is_tpipe_alive = false; }
inline void record_reset() { davsim_record_reset(); }

inline int8_t check_event_id(int8_t id) {
    if (id > EVENT_ID7) report_rule<rule::kFlagMisuseEventIdsExhausted>();
    return id;
}
inline void check_released_event_id(void* /*pipe*/, int8_t id) {
    if (id < EVENT_ID0 || id > EVENT_ID7) report_rule<rule::kFlagMisuseReleasedEventId>(id);
}
inline uint8_t check_lock_id(uint8_t id) {
    constexpr uint8_t kUserLockCount = 28;
    if (id == kUserLockCount) report_rule<rule::kQueueMisuseLockIdsExhausted>(kUserLockCount);
    return id;
}

// TBufPool. `position` and `capacity` are its template arguments.

[[gnu::noinline]] inline void check_pool_queue(int64_t position, int64_t capacity, void* pool, void* /*queue*/,
                                               uint8_t buffer_count, uint32_t byte_count) {
    if (!is_ub_position(position)) davsim_abort_unsupported("a buffer in the cube core's memory");
    check_allocation<rule::kQueueMisuseBufferCountPool>(get_pool_state(pool, capacity).curBufSize_, capacity,
                                                        buffer_count, byte_count);
}
inline void check_pool_buffer(int64_t position, int64_t capacity, void* pool, void* buffer, uint32_t byte_count) {
    check_pool_queue(position, capacity, pool, buffer, 1, byte_count);
}

inline uint32_t get_pool_end(void* pool, int64_t capacity) {
    return get_pool_state(pool, capacity).startAddr_ + get_pool_state(pool, capacity).maxLen_;
}

[[gnu::noinline]] inline void register_pool_queue(int64_t /*position*/, int64_t capacity, void* pool, void* /*queue*/,
                                                  uint8_t buffer_count) {
    register_records(static_cast<Record*>(pool) + get_pool_state(pool, capacity).curBufSize_ - buffer_count,
                     buffer_count, get_pool_end(pool, capacity));
}
inline void register_pool_buffer(int64_t position, int64_t capacity, void* pool) {
    register_pool_queue(position, capacity, pool, nullptr, 1);
}

inline void register_nested_pool(int64_t /*position*/, int64_t capacity, void* pool, void* /*nested_pool*/,
                                 uint32_t byte_count) {
    check_length(byte_count);
    const uint32_t top = get_pool_state(pool, capacity).maxAddr_;
    Arena arena{top, top, get_pool_end(pool, capacity)};
    davsim_allocate_buffer(&arena, byte_count);
}

/// A pool of the user's own class has filled `record`.
inline void register_custom_record(void* /*queue*/, void* /*pool*/, uint32_t /*index*/, const Record* record) {
    *davsim_get_record_binding(record) = {davsim_register_buffer(record->address, record->dataLen)};
}

inline void clear_buffer_record(void* buffer) { get_buffer_record(buffer) = nullptr; }

/// The library would write through the null pointer, so `buffer` gets a record of no memory.
[[gnu::noinline]] inline void check_buffer_record(void* /*tensor*/, void* buffer) {
    static thread_local Record placeholder;
    Record*& record = get_buffer_record(buffer);
    if (davsim_get_record_binding(record)->buffer != 0) return;
    report_rule<rule::kQueueMisuseUninitializedBuffer>();
    record = &placeholder;
}

}  // namespace davsim::devkit
