// Reads the private state of the library's allocators and queues. A hook gets an object's address and its class's
// template arguments, so the offsets of members are derived from small instances of each template.
#pragma once

#include "davsim/library_abi.h"

namespace davsim::devkit {

using Record = AscendC::TBufType;

template <int kDepth>
using SampleQueue = AscendC::TQueBind<AscendC::TPosition::GM, AscendC::TPosition::VECIN, kDepth>;

enum class Member {
    kPipeState,
    kBufferRecord,
    kQueueCount0,
    kQueueCount2,
    kQueueRecords0,
    kQueueRecords1,
    kQueueRecords2
};

template <Member>
struct MemberTag {
    friend constexpr auto get_offset(MemberTag);
};
template <Member kMember, size_t kOffset>
struct OffsetDefinition {
    friend constexpr auto get_offset(MemberTag<kMember>) { return kOffset; }
};
// C++ does not check access in the arguments of an explicit instantiation.
template struct OffsetDefinition<Member::kPipeState, __builtin_offsetof(AscendC::TPipe, g_tpipeImpl)>;
template struct OffsetDefinition<Member::kBufferRecord, __builtin_offsetof(AscendC::TBuf<>, bufStart)>;
template struct OffsetDefinition<Member::kQueueCount0, __builtin_offsetof(SampleQueue<0>, bufNum)>;
template struct OffsetDefinition<Member::kQueueCount2, __builtin_offsetof(SampleQueue<2>, bufNum)>;
template struct OffsetDefinition<Member::kQueueRecords0, __builtin_offsetof(SampleQueue<0>, bufStart)>;
template struct OffsetDefinition<Member::kQueueRecords1, __builtin_offsetof(SampleQueue<1>, bufStart)>;
template struct OffsetDefinition<Member::kQueueRecords2, __builtin_offsetof(SampleQueue<2>, bufStart)>;

template <Member kMember>
constexpr size_t kOffsetOf = get_offset(MemberTag<kMember>{});

template <typename T>
T& get_member(void* object, size_t offset) {
    return *reinterpret_cast<T*>(static_cast<char*>(object) + offset);
}

inline AscendC::TPipeImpl& get_pipe_state(void* pipe) {
    return get_member<AscendC::TPipeImpl>(pipe, kOffsetOf<Member::kPipeState>);
}

inline Record*& get_buffer_record(void* buffer) {
    return get_member<Record*>(buffer, kOffsetOf<Member::kBufferRecord>);
}

inline uint32_t get_queue_buffer_count(void* queue) {
    static_assert(kOffsetOf<Member::kQueueCount0> == kOffsetOf<Member::kQueueCount2>);
    return get_member<uint8_t>(queue, kOffsetOf<Member::kQueueCount0>);
}

constexpr size_t get_queue_records_offset(int64_t depth) {
    return kOffsetOf<Member::kQueueRecords0> + depth * sizeof(AscendC::TBufHandle);
}
static_assert(get_queue_records_offset(1) == kOffsetOf<Member::kQueueRecords1> &&
              get_queue_records_offset(2) == kOffsetOf<Member::kQueueRecords2>);

inline Record* get_queue_records(void* queue, int64_t depth) {
    return get_member<Record*>(queue, get_queue_records_offset(depth));
}

/// A pool starts with `record_count` records. Only the members after `buf_` are valid in the result.
inline AscendC::TBufPoolImpl<1>& get_pool_state(void* pool, int64_t record_count) {
    static_assert(sizeof(AscendC::TBufPool<AscendC::TPosition::VECCALC, 1>) == sizeof(AscendC::TBufPoolImpl<1>) &&
                  sizeof(AscendC::TBufPoolImpl<2>) == sizeof(AscendC::TBufPoolImpl<1>) + sizeof(Record) &&
                  __builtin_offsetof(AscendC::TBufPoolImpl<1>, buf_) == 0);
    return get_member<AscendC::TBufPoolImpl<1>>(pool, (record_count - 1) * sizeof(Record));
}

constexpr bool is_ub_position(int64_t position) {
    return AscendC::GetPhyType(static_cast<AscendC::TPosition>(position)) == AscendC::Hardware::UB;
}

}  // namespace davsim::devkit
