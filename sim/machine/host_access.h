#pragma once

#include <cstdint>

namespace davsim::machine {

/// Receives the accesses that host code makes in functions which it shares with kernels, and which are therefore
/// instrumented as kernel code. Null unless a program has been attached to a device.
inline void (*host_access_handler)(const void* address, uint64_t byte_count, uint32_t is_write) = nullptr;

}  // namespace davsim::machine
