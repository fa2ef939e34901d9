#pragma once

#include "calls.h"
#include "queues.h"

namespace AscendC {

namespace Std {
template <typename First, typename Second>
struct tuple {
    tuple(First first_value, Second second_value) : first(first_value), second(second_value) {}
    First first;
    Second second;
};
}  // namespace Std

/// Takes `count` records from `state`, and advances `top` past their memory.
template <typename State, typename Owner>
void allocate_records(State& state, uint32_t& top, Owner& owner, uint8_t count, uint32_t byte_count) {
    TBufType* const records = state.buf_ + state.curBufSize_;
    state.curBufSize_ += count;
    for (uint8_t i = 0; i < count; ++i) records[i] = {std::exchange(top, top + byte_count), byte_count};
    owner.attach_records(records, count);
}

template <uint32_t capacity>
struct TBufPoolImpl {
    TBufType buf_[capacity];
    uint8_t curBufSize_ = 0;
    uint32_t maxLen_ = 0, maxAddr_ = 0, startAddr_ = 0;
};

template <TPosition position, uint32_t capacity>
class TBufPoolExtImpl {
public:
    template <typename Queue>
    void InitBuffer(Queue& queue, uint8_t count, uint32_t byte_count) {
        allocate_records(state_, state_.maxAddr_, queue, count, byte_count);
    }
    template <TPosition buffer_position>
    void InitBuffer(TBuf<buffer_position>& buffer, uint32_t byte_count) {
        allocate_records(state_, state_.maxAddr_, buffer, 1, byte_count);
    }
    template <typename Pool>
    void InitBufPool(Pool& pool, uint32_t byte_count) {
        pool.reserve_memory(state_.maxAddr_, byte_count);
    }
    void Reset() {
        state_.curBufSize_ = 0;
        state_.maxAddr_ = state_.startAddr_;
    }

    void reserve_memory(uint32_t& top, uint32_t byte_count) {
        state_.startAddr_ = state_.maxAddr_ = std::exchange(top, top + byte_count);
        state_.maxLen_ = byte_count;
    }

private:
    TBufPoolImpl<capacity> state_;
};

template <TPosition position, uint32_t capacity = 4>
class TBufPool : public TBufPoolExtImpl<position, capacity> {};

struct TPipeImpl {
    struct {
        uint32_t maxAddr;
    } bufPool_[3];
    uint8_t curBufSize_;
    TBufType buf_[64];
};

class TPipe {
public:
    TPipe() { Init(); }
    ~TPipe() {
        DestroyWithoutPipeAll();
        pipe_barrier(PIPE_ALL);
    }
    void Init() { Reset(); }
    void DestroyWithoutPipeAll() {}
    void Reset() {
        g_tpipeImpl = {};
        next_lock_id = 0;
    }

    template <typename Queue>
    void InitBuffer(Queue& queue, uint8_t count, uint32_t byte_count) {
        allocate_records(g_tpipeImpl, get_top(TPosition::VECCALC), queue, count, byte_count);
    }
    template <typename Queue>
    void InitBuffer(Queue& queue, const Std::tuple<int, int>& range) {
        uint32_t top = range.first;
        allocate_records(g_tpipeImpl, top, queue, 1, range.second);
    }
    template <TPosition position>
    void InitBuffer(TBuf<position>& buffer, uint32_t byte_count) {
        allocate_records(g_tpipeImpl, get_top(position), buffer, 1, byte_count);
    }
    template <typename Pool>
    void InitBufPool(Pool& pool, uint32_t byte_count) {
        pool.reserve_memory(get_top(TPosition::VECCALC), byte_count);
    }

    int8_t FetchEventID(HardEvent /*event*/) { return next_event_id_; }
    template <HardEvent event>
    int8_t AllocEventID() {
        return next_event_id_++;
    }
    template <HardEvent event>
    void ReleaseEventID(int8_t /*id*/) {}

private:
    uint32_t& get_top(TPosition position) {
        return g_tpipeImpl.bufPool_[static_cast<int>(GetPhyType(position))].maxAddr;
    }

    int8_t next_event_id_ = 0;
    TPipeImpl g_tpipeImpl;
};

}  // namespace AscendC
