// The C ABI between compiled kernels and davsim. Only the drop-in headers and the compiler pass call it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "davsim/operation.h"

namespace davsim {

/// A location in the user's source. The compiler pass emits one for each call and each raw memory access.
struct SourceLocation {
    const char* file;
    const char* function;
    const char* callee;
    uint32_t line;
    uint32_t column;
};

/// Inline cache for one access site. Kernel code performs `remaining_count` more accesses, `stride` bytes apart,
/// without calling `davsim_access`.
struct AccessCacheEntry {
    static constexpr uint64_t kAccessByteLimit = 63;  ///< accesses of this size or larger are not cached
    uint64_t key;                                     ///< 0 while the entry is unused
    uint64_t next_address;
    uint64_t stride;
    uint64_t remaining_count;
    uint64_t host_offset;
};

/// The buffer into which kernel code records register instructions. It always has capacity for one more instruction and
/// its scalar operand.
struct InstructionBuffer {
    uint64_t* next;
    uint64_t* limit;
    uint64_t* scalars;
    uint64_t scalar_count;
    uint64_t site_mask;  ///< 0 inside a tensor call, whose instructions have no source location
};

/// The execution state of the running kernel. Code that the compiler pass inserts updates it.
struct KernelContext {
    static constexpr uint32_t kMaxDepth = 64;
    static constexpr uint32_t kAccessCacheSize = 64;
    const SourceLocation* site;
    uint64_t operation_count;  ///< scalar operations executed
    uint64_t next_poll;        ///< a loop calls `davsim_poll` once `operation_count` exceeds this value
    uintptr_t stack_low;
    uintptr_t stack_bytes;
    void* block_locals;  ///< this block's copy of the `__BLOCK_LOCAL__` variables
    uint64_t depth;
    const SourceLocation* callers[kMaxDepth];
    InstructionBuffer instruction_buffer;
    AccessCacheEntry access_cache[kAccessCacheSize];
};

enum class Pipe : uint8_t { S, V, MTE2, MTE3 };
constexpr unsigned kPipeCount = 4;

// The host never dereferences a UB pointer. Its low 32 bits are the device address, and its top 16 bits are the ID of
// its buffer, so that pointer arithmetic preserves provenance.
constexpr uint32_t kAnonymousBuffer = 1;
constexpr uint64_t make_ub_pointer(uint32_t buffer, uint32_t offset) { return (uint64_t{buffer} << 48U) + offset; }
constexpr uint32_t get_ub_buffer_id(uint64_t pointer) {
    return static_cast<uint32_t>((pointer + (1ULL << 47U)) >> 48U);
}
constexpr uint32_t get_ub_offset(uint64_t pointer) { return static_cast<uint32_t>(pointer); }

// The `kind` parameter of `davsim_access` combines these flags with the `encode_alignment` value of the accessed type.
constexpr uint32_t kWrites = 1;
constexpr uint32_t kUncached = 2;  ///< the access bypasses the SIMT cache
constexpr uint32_t kAtomic = 4;
constexpr uint32_t kAtomicSwap = 8;  ///< an atomic exchange or compare-and-swap, which can implement a lock
constexpr uint32_t kVolatile = 16;
constexpr uint32_t kResultUnused = 32;     ///< an atomic whose result is not used
constexpr uint32_t kInexactResult = 64;    ///< an atomic whose return value the chip does not compute correctly
constexpr uint32_t kTensorAccessor = 128;  ///< the access uses a tensor accessor, so auto-sync applies to it
constexpr uint32_t encode_alignment(uint64_t byte_count) {
    return (byte_count < 8 ? static_cast<uint32_t>(byte_count) - 1 : 7) << 8U;
}
constexpr uint32_t get_alignment_mask(uint32_t kind) { return kind >> 8U; }

enum class Atomic : uint8_t { None, Add, Max, Min };

/// A strided copy between GM and UB, or within UB. Lengths and strides are in bytes.
struct Transfer {
    enum Fill : uint8_t {
        kExact,         ///< only the bursts are written
        kValue,         ///< the padding and the rest of the last block are set to `pad_value`
        kFirstElement,  ///< the rest of the last block repeats the burst's first element
        kArbitrary,     ///< the padding is undefined
    };
    struct Loop {
        uint32_t count = 1;
        int64_t src_stride = 0;
        int64_t dst_stride = 0;
    };

    static constexpr uint32_t kMaxLoopCount = 5;

    uint64_t dst;
    uint64_t src;
    uint32_t burst_bytes;
    Loop loops[kMaxLoopCount];  ///< innermost first
    DType type;
    Fill fill = kExact;
    bool compact = false;  ///< only the last burst of the innermost loop is padded to a block boundary
    bool bypass_l2 = false;
    /// Needs no alignment and ignores loop mode; if `burst_bytes` is 0, only `left_pad` is written.
    bool nddma = false;
    bool pre_read = false;  ///< GM may be read before the waits that precede the copy on its pipe have ended
    Atomic atomic = Atomic::None;
    bool saturates = false;  ///< the results of an atomic copy are clamped to finite values, and NaN becomes 0
    uint32_t left_pad = 0;
    uint32_t right_pad = 0;
    uint64_t pad_value = 0;

    /// An indexed copy reads each burst's GM offset from the UB list at this address. A negative offset skips the
    /// burst.
    uint64_t offset_list = 0;
    uint32_t offset_bytes = 0;
    bool is_scatter = false;
    const int64_t* offsets = nullptr;  ///< the contents of `offset_list`, set when the copy executes
};

/// The scalar unit's control registers. Each instruction captures the values that it needs when it is issued.
struct ControlRegisters {
    static constexpr uint64_t kAtomicType = 7ULL << 6U;  ///< 0 if disabled, else 1 + the index in `kAtomicTypes`
    static constexpr uint64_t kAtomicOperation = 3ULL << 9U;
    static constexpr uint64_t kFloatsOverflow = 1ULL << 48U;
    static constexpr uint64_t kFloat8KeepsNan = 1ULL << 50U;
    static constexpr uint64_t kIntegersSaturate = 1ULL << 53U;
    static constexpr uint64_t kCounterMode = 1ULL << 56U;
    static constexpr uint64_t kCastsWrap = 1ULL << 59U;
    static constexpr uint64_t kGlobalCastModes = 1ULL << 60U;
    /// Not a hardware bit. davsim adds it to each vector call of a kernel that is built with `--cce-ftz=false`.
    static constexpr uint64_t kKeepsSubnormals = 1ULL << 63U;

    static constexpr DType kAtomicTypes[7] = {DType::F32, DType::F16, DType::I16, DType::I32, DType::I8, DType::BF16};

    Atomic get_atomic_operation() const {
        return (control & kAtomicType) == 0 ? Atomic::None : static_cast<Atomic>((control >> 9U & 3U) + 1);
    }
    DType get_atomic_type() const { return kAtomicTypes[(control >> 6U & 7U) - 1]; }

    int64_t block;
    int64_t block_count;
    uint32_t ub_bytes;
    uint64_t control = kGlobalCastModes | kFloatsOverflow;
    uint64_t mask[2] = {~0ULL, ~0ULL};
    bool has_pad_value = false;
    uint64_t pad_value = 0;
    uint64_t nddma_pad_value = 0;  ///< shared by NDDMA and indexed loads
    bool pre_read = false;         ///< the value of Transfer::pre_read for the copies that are issued now
    int64_t append_offset = 0;     ///< the AR register
    int32_t squeezed_bytes = -1;   ///< the size of the last Squeeze result, until a store consumes it
    Transfer::Loop load_loops[2];
    Transfer::Loop store_loops[2];
    bool has_deq_scale = false;
    float deq_scale = 0;                ///< for casts from 32-bit integers to half
    uint64_t deq_config = 0;            ///< for casts from 16-bit to 8-bit integers: the parameters, or their address
    uint64_t last_sum = 0;              ///< the bit pattern of the last ReduceSum result
    uint16_t merged_counts[4] = {};     ///< the number of records that MrgSort consumed from each list
    uint8_t reserved_events[256] = {};  ///< by HardEvent, a bit for each event ID
    int32_t unaligned_register_counts[2] = {};  ///< in use in the current vector function, for loads and for stores
    void* tpipe = nullptr;
    bool is_tpipe_alive = false;
    uint8_t* workspace = nullptr;
};

/// Describes a `__ubuf__` array in the source.
struct StaticArray {
    const char* name;
    uint64_t byte_count;
};

/// A range of UB from which a TPipe or TBufPool allocates buffers.
struct Arena {
    uint32_t begin;
    uint32_t top;
    uint32_t end;
};

struct QueueConfig {
    Pipe producer;
    Pipe consumer;
    uint32_t depth;
};

struct QueueStatus {
    uint32_t queued_count;
    uint32_t free_count;
};

/// The scope of a cache clean: one line or all lines of the scalar cache, or the whole NDDMA cache.
enum class CacheClean : uint8_t { kOneLine, kAllLines, kNdDma };

using BlockFunction = void (*)(const void* closure);

}  // namespace davsim

extern "C" {

extern __thread __attribute__((tls_model("initial-exec"))) davsim::KernelContext davsim_context;

// Scalar code.
void* davsim_access(void* address, uint64_t byte_count, uint32_t kind, const davsim::SourceLocation* site);
/// Marks the next access at `address` as made by a tensor accessor, so that auto-sync applies to it.
void davsim_mark_tensor_access(uint64_t address);
void davsim_clean_cache(davsim::CacheClean scope, uint64_t address);
void davsim_preload_cache(uint64_t address);
/// While `bypass` is set, scalar accesses to GM bypass the cache.
void davsim_bypass_cache(bool bypass);
void davsim_poll();
davsim::ControlRegisters* davsim_get_registers();
uint64_t davsim_get_clock();

// Output and diagnostics.
int davsim_printf(const char* format, ...);
void davsim_dump_tensor(uint64_t address, davsim::DType type, uint32_t desc, uint32_t count, const uint32_t* shape,
                        uint32_t rank);
[[noreturn]] void davsim_assert_fail(const char* condition, const char* file, unsigned line, const char* function);
[[noreturn]] void davsim_abort_unsupported(const char* feature);
/// Records that a DataCopy of `count` elements copies only `copied_count`, to explain a later finding.
void davsim_note_truncated_copy(uint32_t count, uint32_t copied_count);

// Synchronization.
void davsim_set_flag(davsim::Pipe from, davsim::Pipe to, int32_t id);
void davsim_wait_flag(davsim::Pipe from, davsim::Pipe to, int32_t id);
void davsim_lock_mutex(davsim::Pipe pipe, uint32_t id, bool blocking);
void davsim_unlock_mutex(davsim::Pipe pipe, uint32_t id);
uint32_t davsim_reserve_lock();
void davsim_release_lock(uint32_t id);
void davsim_issue_pipe_barrier(davsim::Pipe pipe);
void davsim_drain_pipes();
void davsim_issue_scalar_fence();
void davsim_set_cross_core_flag(davsim::Pipe pipe, uint32_t flag, bool pair_only);
void davsim_wait_cross_core_flag(davsim::Pipe pipe, uint32_t flag);
/// Issues a set on `from` and its wait on `to`, with an internal flag that the kernel cannot use.
void davsim_sync_pipes(davsim::Pipe from, davsim::Pipe to);

// GM flags, with which API calls implement cross-core synchronization in software.
int32_t davsim_read_gm_flag(uint64_t address);
void davsim_release_gm_flag(uint64_t address, int32_t value, bool is_add);
/// Acquires the vector clock that was released when `value` was stored at `address`.
void davsim_acquire_gm_flag(uint64_t address, int32_t value);
/// Blocks until one of the `byte_count` bytes at `address` changes.
void davsim_wait_for_gm_change(uint64_t address, uint32_t byte_count);

// Buffers and queues. Queue handles start at 1.
uint64_t davsim_get_static_array(const davsim::StaticArray* array);
uint32_t davsim_get_static_bytes();
uint64_t davsim_register_buffer(uint32_t offset, uint64_t byte_count);
uint64_t davsim_allocate_buffer(davsim::Arena* arena, uint64_t byte_count);
void davsim_record_reset();
/// The side effects of GET_TILING_DATA: it drains the pipes and, if `passes_through_ub`, leaves `data` at UB address 0.
void davsim_stage_tiling_data(const void* data, uint64_t byte_count, bool passes_through_ub);
uint32_t davsim_queue_create(davsim::QueueConfig config);
void davsim_queue_add(uint32_t queue, uint64_t buffer, uint32_t lock);
uint64_t davsim_queue_alloc(uint32_t queue);
void davsim_queue_push(uint32_t queue, uint64_t buffer, davsim::Pipe producer);
uint64_t davsim_queue_pop(uint32_t queue, davsim::Pipe consumer, uint64_t in_place);
void davsim_queue_free(uint32_t queue, uint64_t buffer);
davsim::QueueStatus davsim_queue_get_status(uint32_t queue);

// Instruction issue.
void davsim_issue_transfer(davsim::Pipe pipe, const davsim::Transfer* transfer);
void davsim_issue_tensor_call(const davsim::TensorCall* call);
/// Resolves `extent` against the mask state to a count, a lane count or a bit mask. `get_lane_count` is the number of
/// lanes per repeat.
void davsim_resolve_extent(davsim::Extent* extent, uint32_t lane_count);
/// `is_tensor_call` is set for a function in davsim's headers that implements one call of the Ascend C API.
void davsim_vf_begin(bool is_tensor_call);
void davsim_vf_end();
/// Grows the instruction buffer if it is full. If `needs_register` is set, allocates a destination register for the
/// last instruction. Returns that instruction's destination.
davsim::RegisterId davsim_grow_instruction_buffer(bool needs_register);
davsim::RegisterId davsim_record_mask(davsim::DType type, const uint64_t bits[4]);
void davsim_release_register(davsim::RegisterId id);
/// Executes the instructions recorded so far, and returns the number of `width`-byte lanes that `mask` selects.
uint32_t davsim_count_lanes(davsim::RegisterId mask, uint32_t width);
/// Converts one element, for scalar code.
uint64_t davsim_convert_element(uint64_t bits, davsim::DType from, davsim::DType to, davsim::Rounding rounding,
                                bool saturate);

// Helpers that are defined out of line to reduce kernel compile time.
/// Stable argsort: writes the indices of `keys`, in ascending key order, to `sorted_indices`.
void davsim_sort_indices(const uint64_t* keys, uint32_t count, uint32_t* sorted_indices);
/// Returns a copy of `data` that is valid until the process exits.
const void* davsim_intern_bytes(const void* data, uint32_t byte_count);

// The host side of `<<<>>>`.
void davsim_set_allocation_name(const void* pointer, const char* name);
void davsim_launch_kernel(const char* kernel, uint64_t block_count, davsim::BlockFunction function, const void* closure,
                          void* stream);
}
