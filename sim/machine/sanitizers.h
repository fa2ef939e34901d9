// Sanitizer annotations for the machine. In a build without sanitizers they are no-ops.
#pragma once

#include <cstddef>

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#elif __has_feature(thread_sanitizer)
extern "C" void AnnotateBenignRaceSized(  // NOLINT(readability-identifier-naming)
    const char* file, int line, const volatile void* address, size_t byte_count, const char* reason);
#endif

namespace davsim::machine::sanitizers {

/// Unpoisons the stack range [low, high). Frames that are discarded or moved, instead of returning, leave poisoned red
/// zones.
inline void unpoison_frames([[maybe_unused]] const char* low, [[maybe_unused]] const char* high) {
#if __has_feature(address_sanitizer)
    __asan_unpoison_memory_region(low, high - low);
#endif
}

/// AddressSanitizer's state for one stack: its bounds, and its heap-allocated fake stack.
struct FiberStack {
    const void* low = nullptr;
    size_t byte_count = 0;
    void* fake_stack = nullptr;

    /// Swaps this state with that of the running thread, so a second call undoes the first.
    void swap() {
#if __has_feature(address_sanitizer)
        void* const entered_fake_stack = fake_stack;
        __sanitizer_start_switch_fiber(&fake_stack, low, byte_count);
        __sanitizer_finish_switch_fiber(entered_fake_stack, &low, &byte_count);
#endif
    }

    /// Frees the fake stack, by switching to this stack and leaving it permanently.
    void release() {
#if __has_feature(address_sanitizer)
        swap();
        __sanitizer_start_switch_fiber(nullptr, low, byte_count);
        __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
#endif
    }
};

/// Host threads race on these bytes if the simulated cores do. That launch is then rolled back and redone serially.
inline void annotate_speculative_race([[maybe_unused]] const void* address, [[maybe_unused]] size_t byte_count) {
#if __has_feature(thread_sanitizer)
    AnnotateBenignRaceSized(__FILE__, __LINE__, address, byte_count, "speculation");
#endif
}

}  // namespace davsim::machine::sanitizers
