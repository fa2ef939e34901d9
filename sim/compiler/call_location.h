// What the compiler pass records about a call, beyond its source location.
#pragma once

#include "davsim/abi.h"

namespace davsim::compiler {

/// Every SourceLocation that has a `callee` is one of these.
struct CallLocation : SourceLocation {
    /// The source text of the object that the call initializes, or null: its first argument if that is a modifiable
    /// class object, and otherwise the variable or member that receives its result.
    const char* object_name;
};

/// Returns an empty string if `site` is not a call, or if the call initializes no named object.
inline const char* get_object_name(const SourceLocation& site) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast)
    const char* const name = *site.callee == '\0' ? nullptr : static_cast<const CallLocation&>(site).object_name;
    return name == nullptr ? "" : name;
}

}  // namespace davsim::compiler
