// Changes to a kernel's synchronization that are applied at run time, so that trying one needs no recompilation.
#pragma once

#include <vector>

#include "isa/instruction.h"

namespace davsim::machine {

/// Whether `a` and `b` have the same file, line and column. They may belong to different template instantiations.
bool is_same_location(const SourceLocation* a, const SourceLocation* b);

/// Synchronization to insert between the source locations `after` and `before`.
struct SyncInsertion {
    enum Kind : uint8_t {
        kFlag,           ///< a set and wait just before `before`, if `after` has run since the last pair
        kPipeBarrier,    ///< a PipeBarrier, at the same points as kFlag
        kMemoryBarrier,  ///< before `before`, within a vector function
        kSyncAllOnce,    ///< once per block: before the first execution of `before`, or else at the end
        kSyncAllBefore,  ///< before every execution of `before`
        kSyncAllAfter,   ///< after every execution of `after`
    };

    Kind kind;
    const SourceLocation* after;
    const SourceLocation* before;
    Pipe from = Pipe::S;
    Pipe to = Pipe::S;
    Operation memory_barrier = {};
};

struct SyncPatches {
    std::vector<SyncInsertion> insertions;
    /// The calls whose flags, locks and barriers are omitted.
    std::vector<const CallStack*> omitted_calls;
    /// The LocalMemBar calls that are omitted.
    std::vector<const SourceLocation*> omitted_barriers;

    bool empty() const { return insertions.empty() && omitted_calls.empty() && omitted_barriers.empty(); }
};

}  // namespace davsim::machine
