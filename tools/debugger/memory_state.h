// Reconstructs the contents of memory and registers at a position in the recording.
#pragma once

#include "isa/vector_unit.h"
#include "tools/debugger/history.h"

namespace davsim::stepper {

/// A byte range in a block's UB or in a tensor.
struct MemoryRegion {
    MemorySpace space;
    uint32_t tensor_index;  ///< unused for UB
    int64_t begin;
    int64_t end;

    bool is_written_by(const RecordedAccess& access) const;
};

struct TrackedByte {
    enum State : uint8_t { kDefined, kUndefined, kNotRecorded };
    uint8_t value = 0;
    State state = kDefined;
    InstructionRef writer;
    uint32_t location_index = kNone;  ///< the source location of the write
};

/// Returns the bytes of `region` at `position`. Inside a vector function, includes the stores executed so far.
std::vector<TrackedByte> read_memory(const DebugPosition& position, const MemoryRegion& region);

/// Re-executes the current vector function up to a position. It runs twice, the second time with every undefined byte
/// of UB inverted; any result that differs between the runs is undefined.
class VectorFunctionReplay {
public:
    explicit VectorFunctionReplay(const DebugPosition& position);

    std::vector<TrackedByte> read_register(RegisterId id) const;
    void apply_stores(const MemoryRegion& region, std::vector<TrackedByte>& bytes) const;

private:
    struct Execution {
        explicit Execution(uint32_t byte_count)
            : memory(byte_count + UnifiedBuffer::kPaddingBytes), unit({memory.data(), byte_count}) {}
        std::vector<uint8_t> memory;
        VectorUnit unit;
        Trace trace;
    };

    DebugPosition position_;
    Execution original_;
    Execution inverted_;
};

}  // namespace davsim::stepper
