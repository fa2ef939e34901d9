#pragma once

#include <cstdint>
#include <optional>
#include <set>

namespace davsim::trace {

/// Selects what is recorded in a run.
struct RecordingOptions {
    static constexpr uint64_t kMaxInstructionCount = 4'000'000;
    static constexpr uint64_t kMaxByteCount = 1ULL << 30U;

    int file_descriptor = -1;     ///< An open descriptor, which the child process inherits.
    bool include_values = false;  ///< Whether to record memory contents.
    std::set<uint32_t> cores;     ///< Empty selects all cores.
    std::optional<uint32_t> launch;
    /// The budgets that remain after the launches recorded so far.
    uint64_t remaining_instruction_count = kMaxInstructionCount;
    uint64_t remaining_byte_count = kMaxByteCount;
};

}  // namespace davsim::trace
