#pragma once

namespace davsim::machine {

/// For a signal handler: whether the interrupted code is davsim's own, or a system library that davsim has called.
/// Code that only reads through a pointer from the kernel, as printf does, counts as the kernel's.
bool is_interrupted_in_davsim();

}  // namespace davsim::machine
