// TPipe and the queues and buffers that it allocates. The queue state is kept in the simulator, where it can be
// checked.
#pragma once

#include "basic_api/sync.h"
#include "basic_api/system.h"
#include "basic_api/tensor.h"
#include "davsim/rules.h"

namespace davsim {

struct PipePair {
    Pipe producer;
    Pipe consumer;
};

/// Returns the pipes that EnQue<src, dst> and DeQue<src, dst> synchronize.
constexpr PipePair get_explicit_pipes(AscendC::TPosition src, AscendC::TPosition dst) {
    using P = AscendC::TPosition;
    if (src == P::GM) return {dst == P::VECOUT ? Pipe::MTE3 : Pipe::MTE2, Pipe::V};
    if (dst == P::GM) return {Pipe::V, src == P::VECIN ? Pipe::MTE2 : Pipe::MTE3};
    const auto get_pipe = [](P position) {
        if (position == P::VECCALC) return Pipe::V;
        return position == P::VECIN ? Pipe::MTE2 : Pipe::MTE3;
    };
    return {get_pipe(src), get_pipe(dst)};
}

/// The default pipes of a queue depend only on the memories of `src` and `dst`, so even TQue<VECCALC> synchronizes MTE2
/// with MTE3.
constexpr PipePair get_queue_pipes(AscendC::TPosition src, AscendC::TPosition dst) {
    if (src == AscendC::TPosition::GM) return {Pipe::MTE2, Pipe::V};
    if (dst == AscendC::TPosition::GM) return {Pipe::V, Pipe::MTE3};
    return {Pipe::MTE2, Pipe::MTE3};
}

class BufferAllocator;

}  // namespace davsim

namespace AscendC {

using TBufHandle = uint8_t*;

/// A queue takes the address of one as its `mask`. On a vector core no field changes the queue's synchronization.
struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen,
                                   uint32_t bufferNumber, uint32_t consumerSize, const TPosition consumer[],
                                   bool enableStaticEvtId, bool enableLoopQueue) {
    TQueConfig config{nd2nz,        nz2nd, scmBlockGroup,     bufferLen,      bufferNumber,
                      consumerSize, {},    enableStaticEvtId, enableLoopQueue};
    for (int i = 0; i < 8; ++i) config.consumer[i] = consumer[i];
    return config;
}

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor() {
        return wrap_buffer<T>(davsim_queue_alloc(queue_));
    }
    template <typename T>
    void AllocTensor(LocalTensor<T>& result) {
        result = AllocTensor<T>();
    }
    template <typename T>
    bool EnQue(const LocalTensor<T>& local) {
        davsim_queue_push(queue_, local.GetPhyAddr(), kPipes.producer);
        return true;
    }
    template <TPosition from, TPosition to, typename T>
    bool EnQue(const LocalTensor<T>& local) {
        davsim_queue_push(queue_, local.GetPhyAddr(), davsim::get_explicit_pipes(from, to).producer);
        return true;
    }
    template <typename T>
    LocalTensor<T> DeQue() {
        return wrap_buffer<T>(davsim_queue_pop(queue_, kPipes.consumer, 0));
    }
    template <typename T>
    void DeQue(LocalTensor<T>& local) {
        davsim_queue_pop(queue_, kPipes.consumer, local.GetPhyAddr());
    }
    template <TPosition from, TPosition to, typename T>
    LocalTensor<T> DeQue() {
        return wrap_buffer<T>(davsim_queue_pop(queue_, davsim::get_explicit_pipes(from, to).consumer, 0));
    }
    template <typename T>
    void FreeTensor(const LocalTensor<T>& local) {
        davsim_queue_free(queue_, local.GetPhyAddr());
    }

    int32_t GetTensorCountInQue() { return static_cast<int32_t>(davsim_queue_get_status(queue_).queued_count); }
    bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    bool VacantInQue() { return GetTensorCountInQue() < depth; }
    bool HasIdleBuffer() { return davsim_queue_get_status(queue_).free_count > 0; }
    void FreeAllEvent() {}  // A vector core's queues hold no events.

    // A user-defined pool calls InitStartBufHandle to create the queue, then InitBufHandle for each buffer.
    void InitStartBufHandle(TBufHandle /*start*/, uint8_t /*num*/, uint32_t len) {
        queue_ = davsim_queue_create({kPipes.producer, kPipes.consumer, depth});
        buffer_bytes_ = len;
    }
    template <typename Pool>
    void InitBufHandle(Pool* pool, uint32_t /*index*/, TBufHandle /*start*/, uint32_t address, uint32_t len) {
        davsim_queue_add(queue_, davsim_register_buffer(address, len), pool->tBufPoolImpl.allocate_lock_id());
    }

private:
    friend class davsim::BufferAllocator;
    static constexpr davsim::PipePair kPipes = davsim::get_queue_pipes(src, dst);
    static constexpr TPosition kPosition = src == TPosition::GM ? dst : src;

    template <typename T>
    LocalTensor<T> wrap_buffer(uint64_t address) const {
        return LocalTensor<T>({address, buffer_bytes_, kPosition});
    }

    uint32_t queue_ = 0;
    uint32_t buffer_bytes_ = 0;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<pos == TPosition::VECIN ? TPosition::GM : pos,
                             pos == TPosition::VECOUT ? TPosition::GM : pos, depth, mask> {};

template <TPosition pos = TPosition::LCM>
class TBuf {
public:
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) const {
        if (span_.address == 0) davsim::report_rule<davsim::rule::kQueueMisuseUninitializedBuffer>();
        return LocalTensor<T>({span_.address + bufOffset, static_cast<uint32_t>(size * sizeof(T)), pos});
    }
    template <typename T>
    LocalTensor<T> Get(uint32_t len) const {
        return GetWithOffset<T>(len, 0);
    }
    template <typename T>
    LocalTensor<T> Get() const {
        return Get<T>(span_.byte_count / sizeof(T));
    }

    // A TBuf accepts the calls of a queue. They do not synchronize, as on the chip.
    template <typename T>
    LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <typename T>
    LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <typename T>
    void EnQue(const LocalTensor<T>& /*local*/) const {}
    template <typename T>
    void FreeTensor(const LocalTensor<T>& /*local*/) const {}

    void InitStartBufHandle(TBufHandle /*start*/, uint8_t /*num*/, uint32_t len) { span_.byte_count = len; }
    template <typename Pool>
    void InitBufHandle(Pool* /*pool*/, uint32_t /*index*/, TBufHandle /*start*/, uint32_t address, uint32_t len) {
        span_ = {davsim_register_buffer(address, len), len, pos};
    }

private:
    friend class davsim::BufferAllocator;
    davsim::UbSpan span_;
};

}  // namespace AscendC

namespace davsim {

/// The base of TPipe and TBufPool: allocates from a range of UB and a set of lock IDs.
class BufferAllocator {
public:
    template <AscendC::TPosition src, AscendC::TPosition dst, int32_t depth, auto mask>
    bool InitBuffer(AscendC::TQueBind<src, dst, depth, mask>& que, uint8_t num, uint32_t len) {
        if (!is_ub(que.kPosition)) davsim_abort_unsupported("a queue in the cube core's memory");
        register_buffers(num, len);
        que.queue_ = davsim_queue_create({que.kPipes.producer, que.kPipes.consumer, depth});
        que.buffer_bytes_ = AscendC::AlignUp(len, kBlockBytes);
        for (uint8_t i = 0; i < num; ++i)
            davsim_queue_add(que.queue_, davsim_allocate_buffer(&arena_, len), allocate_lock_id());
        return true;
    }

    template <AscendC::TPosition pos>
    bool InitBuffer(AscendC::TBuf<pos>& buf, uint32_t len) {
        if (!is_ub(pos)) davsim_abort_unsupported("a buffer in the cube core's memory");
        register_buffers(1, len);
        buf.span_ = {davsim_allocate_buffer(&arena_, len), AscendC::AlignUp(len, kBlockBytes), pos};
        return true;
    }

    template <typename Pool>
    bool InitBufPool(Pool& owner, uint32_t len) {
        BufferAllocator& pool = owner;
        check_length(len);
        const uint32_t begin = get_ub_offset(davsim_allocate_buffer(&arena_, len));
        pool.arena_ = {begin, begin, arena_.top};
        pool.buffer_count_ = 0;
        pool.lock_count_ = pool.max_buffer_count_ = Pool::kLockCount;
        for (uint32_t i = 0; i < Pool::kLockCount; ++i) pool.lock_ids_[i] = static_cast<uint8_t>(allocate_lock_id());
        return true;
    }

    template <typename Pool>
    bool InitBufPool(Pool& owner, uint32_t len, const BufferAllocator& shareBuf) {
        BufferAllocator& pool = owner;
        check_length(len);
        if (const uint32_t shared_bytes = shareBuf.arena_.end - shareBuf.arena_.begin; len > shared_bytes)
            report_rule<rule::kUbOverflowSharedPool>(len, shared_bytes);
        pool = shareBuf;
        pool.max_buffer_count_ = Pool::kLockCount;
        pool.buffer_count_ = 0;
        pool.arena_ = {shareBuf.arena_.begin, shareBuf.arena_.begin,
                       shareBuf.arena_.begin + AscendC::AlignUp(len, kBlockBytes)};
        pool.used_lock_count_ = 0;
        return true;
    }

    /// Returns the first unallocated UB address.
    uint32_t GetCurAddr() const { return arena_.top; }

protected:
    /// A pool cycles through its `lock_ids_`. TPipe has none, and reserves an ID from the core.
    uint32_t allocate_lock_id() {
        return lock_count_ == 0 ? davsim_reserve_lock() : lock_ids_[used_lock_count_++ % lock_count_];
    }

    void reset_arena() {
        pipe_barrier(PIPE_MTE2);
        pipe_barrier(PIPE_MTE3);
        davsim_record_reset();
        arena_.top = arena_.begin;
        buffer_count_ = 0;
    }

    Arena arena_{};
    uint8_t lock_ids_[64] = {};
    uint32_t lock_count_ = 0;
    uint32_t used_lock_count_ = 0;
    uint32_t buffer_count_ = 0;

private:
    /// The size of a TPipe's table of buffers. A pool's table has `bufIDSize` entries.
    static constexpr uint32_t kMaxTPipeBufferCount = 64;

    /// A warning only: public operators allocate empty buffers for the cases that do not use them.
    static void check_length(uint32_t len) {
        if (len == 0) report_rule<rule::kQueueMisuseZeroLength>();
    }

    void register_buffers(uint32_t num, uint32_t len) {
        check_length(len);
        if (num == 0) report_rule<rule::kQueueMisuseZeroBuffers>();
        const bool was_within_limit = buffer_count_ <= max_buffer_count_;
        buffer_count_ += num;
        if (was_within_limit && buffer_count_ > max_buffer_count_)
            lock_count_ == 0 ? report_rule<rule::kQueueMisuseBufferCount>(buffer_count_, max_buffer_count_)
                             : report_rule<rule::kQueueMisuseBufferCountPool>(buffer_count_, max_buffer_count_);
    }

    uint32_t max_buffer_count_ = kMaxTPipeBufferCount;
};

}  // namespace davsim

namespace AscendC {

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public davsim::BufferAllocator {
public:
    static constexpr uint32_t kLockCount = bufIDSize;
    void Reset() { reset_arena(); }
    void SetCurAddr(uint32_t curAddr) { arena_.top = curAddr; }
    using BufferAllocator::allocate_lock_id;
};

/// Turns a user-defined class into a buffer pool. The class chooses the buffer addresses itself.
#define EXTERN_IMPL_BUFPOOL(Pool, position, ids)                            \
public:                                                                     \
    static constexpr uint32_t kLockCount = ids;                             \
    ~Pool() { Reset(); }                                                    \
    operator ::davsim::BufferAllocator&() { return tBufPoolImpl; }          \
    void Init() { tBufPoolImpl = {}, davsim_buffers = 0; }                  \
    void Reset() { tBufPoolImpl.Reset(), davsim_buffers = 0; }              \
    ::AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }         \
    uint32_t GetCurAddr() { return tBufPoolImpl.GetCurAddr(); }             \
    void SetCurAddr(uint32_t curAddr) { tBufPoolImpl.SetCurAddr(curAddr); } \
    uint8_t GetCurBufSize() { return davsim_buffers; }                      \
    void SetCurBufSize(uint8_t curBufSize) { davsim_buffers = curBufSize; } \
    ::AscendC::TBufPool<position, ids> tBufPoolImpl;                        \
    uint8_t davsim_buffers = 0

class TPipe : public davsim::BufferAllocator {
public:
    TPipe() {
        InitSocState();
        Init();
    }
    ~TPipe() { Destroy(); }
    TPipe(const TPipe&) = default;
    TPipe& operator=(const TPipe&) = default;

    void Init() {
        davsim::ControlRegisters& state = *davsim_get_registers();
        if (state.is_tpipe_alive && state.tpipe != this) davsim::report_rule<davsim::rule::kQueueMisuseSecondPipe>();
        state.tpipe = this;
        state.is_tpipe_alive = true;
        release_resources();
    }
    void DestroyWithoutPipeAll() { davsim_get_registers()->is_tpipe_alive = false; }
    void Destroy() {
        DestroyWithoutPipeAll();
        davsim_drain_pipes();
    }
    void Reset() {
        // Not a full drain: lock 0 orders V before MTE3, and the barriers order each DMA pipe with itself.
        davsim_lock_mutex(davsim::Pipe::V, 0, false);
        davsim_unlock_mutex(davsim::Pipe::V, 0);
        davsim_lock_mutex(davsim::Pipe::MTE3, 0, true);
        davsim_unlock_mutex(davsim::Pipe::MTE3, 0);
        reset_arena();
        InitSocState();
        release_resources();
    }

    /// Returns the lowest free ID without reserving it, so a second call returns the same ID.
    TEventID FetchEventID(HardEvent evt) {
        const auto id = static_cast<TEventID>(__builtin_ctz(~unsigned{get_reserved_events(evt)}));
        // A warning, because only a SetFlag or WaitFlag with this ID does harm, and that is an error of its own.
        if (id > EVENT_ID7) davsim::report_rule<davsim::rule::kFlagMisuseEventIdsExhausted>();
        return id;
    }
    template <HardEvent evt>
    TEventID FetchEventID() {
        return FetchEventID(evt);
    }
    template <HardEvent evt>
    TEventID AllocEventID() {
        const TEventID id = FetchEventID(evt);
        get_reserved_events(evt) |= 1U << id;
        return id;
    }
    template <HardEvent evt>
    void ReleaseEventID(TEventID id) {
        if (id >= EVENT_ID0 && id <= EVENT_ID7) get_reserved_events(evt) &= ~(1U << id);
        else davsim::report_rule<davsim::rule::kFlagMisuseReleasedEventId>(id);
    }
    MutexID AllocMutexID() { return AscendC::AllocMutexID(); }
    void ReleaseMutexID(MutexID id) { AscendC::ReleaseMutexID(id); }

private:
    static uint8_t& get_reserved_events(HardEvent evt) {
        return davsim_get_registers()->reserved_events[static_cast<uint8_t>(evt)];
    }

    void release_resources() {
        arena_ = {davsim_get_static_bytes(), davsim_get_static_bytes(), ~0U};
        buffer_count_ = 0;
        __builtin_memset(davsim_get_registers()->reserved_events, 0, sizeof(davsim::ControlRegisters::reserved_events));
        for (uint32_t id = 0; id < 32; ++id) davsim_release_lock(id);
    }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(davsim_get_registers()->tpipe); }
