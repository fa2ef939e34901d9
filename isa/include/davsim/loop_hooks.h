// Inlinable replacements for `davsim_access`. The compiler pass substitutes them in loops, once it knows which hooks
// remain.
#pragma once

#include "davsim/hooks.h"

extern "C" {

/// Accesses a tensor element, through the inline access cache.
[[gnu::used]] inline void* davsim_access_element(void* address, uint64_t byte_count, uint32_t kind,
                                                 const davsim::SourceLocation* site) noexcept {
    return davsim::access_via_cache<davsim_access>(address, byte_count, kind, site);
}

/// Accesses a member of an object, which is usually on the stack.
[[gnu::used]] inline void* davsim_access_member(void* address, uint64_t byte_count, uint32_t kind,
                                                const davsim::SourceLocation* site) noexcept {
    return davsim::is_on_stack(address) ? address : davsim_access(address, byte_count, kind, site);
}
}
