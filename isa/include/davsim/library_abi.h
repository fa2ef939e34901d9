// What the hooks into a --devkit library (devkit/hooks.h) share with the compiler pass and the simulator.
#pragma once

#include <cstdint>

namespace davsim {

/// One row of the table `davsim_library_hooks`. The parameters of `hook` are `template_argument_count` integers, then
/// the value that `kind` names, if any, then the leading arguments of the library's function. An object that is
/// returned in memory counts as the first argument, before `this`.
struct LibraryHook {
    enum Kind : uint32_t {
        kBefore,
        kAfter,
        kResult,   ///< receives the function's result, and returns the result that the caller gets
        kInstead,  ///< replaces the function
        kAccess,   ///< receives and returns the address of each UB or GM access, to which auto-sync then applies
    };
    /// The qualified name without template arguments. A parameter list, in which `*` matches any text, selects
    /// overloads. It is followed by " -> object" for those that return a class in memory.
    const char* function;
    Kind kind;
    const void* hook;
    /// The number of leading template arguments of the function's class, or else of the function, that `hook` takes.
    uint32_t template_argument_count = 0;
};

/// What davsim knows of one buffer record of the library.
struct RecordBinding {
    uint64_t buffer = 0;  ///< the UB pointer, or 0 if no allocator has filled the record
    uint32_t queue = 0;   ///< set in the first record of a queue, from the first call on that queue
};

/// The `lock` of `davsim_queue_add` for a buffer whose locks the library issues.
constexpr uint32_t kLibraryLock = ~0U;

}  // namespace davsim

extern "C" {

/// The result stays valid until the block ends.
davsim::RecordBinding* davsim_get_record_binding(const void* record);
/// Marks the locks that the current call site issues as those of a queue.
void davsim_mark_queue_call();
/// Like `davsim_queue_alloc`, after the library has chosen `buffer`.
void davsim_queue_take(uint32_t queue, uint64_t buffer);
}
