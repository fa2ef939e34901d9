#pragma once

#include <cstdio>
#include <cstdlib>

#include "sim/machine/core/core.h"

namespace davsim::machine {

/// Returns the core whose kernel code called into davsim. Aborts if the caller is host code.
inline Core& get_calling_core() {
    if (Core::get_current() == nullptr) {
        static_cast<void>(std::fputs("davsim: host code called the kernel API outside a launch\n", stderr));
        std::abort();
    }
    return *Core::get_current();
}

}  // namespace davsim::machine
