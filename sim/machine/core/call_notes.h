// Legal calls that the user may need to know about. They are not findings.
#pragma once

#include <cstdint>
#include <map>

#include "davsim/abi.h"

namespace davsim::machine {

struct CallNotes {
    struct TruncatedCopy {
        uint32_t count;
        uint32_t copied_count;
    };

    /// For each line, its first DataCopy whose count was rounded down to whole blocks.
    std::map<const SourceLocation*, TruncatedCopy> truncated_copies;
    /// The first call that read the cycle counter, or null.
    const SourceLocation* clock_read = nullptr;
};

}  // namespace davsim::machine
