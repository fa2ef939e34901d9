// The recording of a launch, for the trace, the HTML page and the stepper. It contains no pointers, because it is read
// after the process that ran the user's code has exited.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include "sim/machine/memory/buffers.h"

namespace davsim::trace {

constexpr uint32_t kNone = ~0U;
/// An offset into `Recording::values` that means that the data was not recorded.
constexpr uint64_t kNotStored = ~0ULL;

struct RecordedLocation {
    std::string file;  ///< Empty if unknown.
    std::string function;
    std::string callee;
    uint32_t line = 0;

    auto tie_members() { return std::tie(file, function, callee, line); }
    /// Returns "FILE:LINE".
    std::string to_string() const;
};

struct CallFrame {
    uint32_t location_index;
    uint32_t caller_index;
};

/// A range of uninitialized bytes.
struct UndefinedRange {
    int64_t begin;
    int64_t end;
};

/// One memory access of an instruction.
struct RecordedAccess {
    MemorySpace space;
    AccessMode mode;
    uint32_t memory_index;  ///< The index of the UB buffer or GM tensor, or kNone.
    uint32_t location_index;
    uint32_t count;
    int64_t offset;  ///< Relative to the start of UB or of the tensor.
    int64_t bytes;
    int64_t stride;
    uint64_t data_offset = kNotStored;   ///< The offset of the written bytes in `values`.
    uint32_t first_undefined_range = 0;  ///< The index of the first undefined range within the written bytes.
    uint32_t undefined_range_count = 0;
    bool is_scattered = false;  ///< Whether it reads only some bytes of its single run.

    int64_t get_run_offset(uint32_t index) const { return offset + index * stride; }
    int64_t get_begin_offset() const { return std::min(offset, get_run_offset(count - 1)); }
    int64_t get_end_offset() const { return std::max(offset, get_run_offset(count - 1)) + bytes; }
};

/// Identifies an instruction by its block and its zero-based index in program order.
struct InstructionRef {
    uint32_t block = kNone;
    uint32_t index = kNone;

    explicit operator bool() const { return index != kNone; }
    auto operator<=>(const InstructionRef&) const = default;
};

template <typename T>
struct Phases {
    T issue;
    T start;
    T finish;
};

struct RecordedInstruction {
    enum Kind : uint8_t { kWork, kSignal, kArrive, kWait, kAwait, kBarrier };
    Kind kind = kWork;
    Pipe pipe = Pipe::S;
    bool ends_kernel = false;          ///< The implicit drain at kernel exit; its location is that of the last call.
    std::optional<DType> type;         ///< The element type that it writes.
    Channel channel{Channel::kDrain};  ///< `id` also holds the ID of a cross-core flag.
    uint32_t call = kNone;
    Phases<uint64_t> cycles{};        ///< Relative to the start of the launch.
    uint32_t queue_stall_cycles = 0;  ///< The cycles for which S waited for a free queue slot before the issue.
    /// Logical timestamps that order the events of all cores. kNone for an event that never occurred.
    Phases<uint32_t> ticks{kNone, kNone, kNone};
    /// The critical dependency: a wait's latest signal, or the work that a signal or barrier waited for.
    InstructionRef cause;
    PerPipe<uint32_t> signals{{kNone, kNone, kNone, kNone}};  ///< The signal that a wait needs from each pipe.
    uint32_t first_access = 0;
    uint32_t access_count = 0;
    uint32_t function = kNone;

    bool is_signal() const { return kind == kSignal || kind == kArrive; }
    bool is_blocking() const { return kind >= kWait; }
    bool is_finished() const { return ticks.finish != kNone; }
};

/// A vector function's instructions, and the source location of each.
struct Program {
    std::vector<RegisterOp> ops;
    std::vector<uint32_t> location_indices;
    auto tie_members() { return std::tie(ops, location_indices); }
};

struct SavedRegister {
    RegisterId id;
    std::array<uint8_t, kVectorBytes> bytes;
};

/// The state needed to re-execute one call of a vector function.
struct FunctionCall {
    uint32_t program = 0;
    uint64_t control = 0;
    std::vector<uint64_t> scalars;
    std::vector<SavedRegister> registers;  ///< The registers that are live on entry.
    auto tie_members() { return std::tie(program, control, scalars, registers); }
};

struct Buffer {
    std::string name;
    uint64_t begin = 0;
    uint64_t bytes = 0;
    uint32_t location_index = kNone;
    uint32_t creation_index = 0;  ///< The number of instructions issued before it was allocated.
    uint32_t queue = kNone;
    auto tie_members() { return std::tie(name, begin, bytes, location_index, creation_index, queue); }
};

/// A buffer's state change, which takes effect when instruction `index` is issued.
struct QueueChange {
    uint32_t index;
    uint32_t buffer;
    machine::Queue::State state;
};

/// A diagnostic that belongs to an API call rather than to an instruction.
struct DiagnosticMark {
    uint32_t issued_count;
    uint32_t location_index;
};

struct Block {
    uint32_t core = 0;
    uint64_t omitted_count = 0;  ///< The instructions after the last recorded one.
    std::vector<RecordedInstruction> instructions;
    std::vector<RecordedAccess> accesses;
    std::vector<Buffer> buffers;
    std::vector<QueueConfig> queues;
    std::vector<QueueChange> queue_changes;
    std::vector<DiagnosticMark> diagnostics;
    std::vector<FunctionCall> functions;
    uint64_t initial_ub_offset = kNotStored;  ///< The offset of the initial UB contents in `values`.
    std::vector<UndefinedRange> undefined_ranges;

    auto tie_members() {
        return std::tie(core, omitted_count, instructions, accesses, buffers, queues, queue_changes, diagnostics,
                        functions, initial_ub_offset, undefined_ranges);
    }
    std::span<const RecordedAccess> get_accesses(const RecordedInstruction& instruction) const {
        return std::span(accesses).subspan(instruction.first_access, instruction.access_count);
    }
};

struct Tensor {
    std::string name;
    uint64_t bytes = 0;
    uint64_t initial_data_offset = kNotStored;  ///< The offset of its initial contents in `values`.
    std::vector<UndefinedRange> undefined_ranges = {};
    auto tie_members() { return std::tie(name, bytes, initial_data_offset, undefined_ranges); }
};

struct Recording {
    uint32_t launch = 0;
    std::string kernel;
    uint32_t core_count = 0;
    uint32_t ub_bytes = 0;
    double clock_mhz = 0;
    uint64_t cycles = 0;      ///< The cycle at which the last recorded instruction finished.
    uint32_t tick_count = 0;  ///< The number of logical timestamps used.
    std::vector<Block> blocks;
    std::vector<RecordedLocation> locations;
    std::vector<CallFrame> calls;
    std::vector<Program> programs;
    std::vector<Tensor> tensors;
    /// The recorded memory contents. Set only when the recording is read from its file.
    std::shared_ptr<const uint8_t> values;

    auto tie_members() {
        return std::tie(launch, kernel, core_count, ub_bytes, clock_mhz, cycles, tick_count, blocks, locations, calls,
                        programs, tensors);
    }
    const RecordedInstruction& operator[](InstructionRef ref) const {
        return blocks[ref.block].instructions[ref.index];
    }
    const RecordedLocation& get_location(const RecordedInstruction& instruction) const {
        return locations[calls[instruction.call].location_index];
    }
    /// Returns all instructions in start order. Those that never started come last.
    std::vector<InstructionRef> sort_by_start_order() const;
};

}  // namespace davsim::trace
