// The classes of compile error that the plugin (error_recorder.h) reports to davsim.
#pragma once

#include <cstdint>

namespace davsim::compiler {

/// Each comment says what the error's `subject` is.
enum class ErrorKind : uint8_t {
    Other,
    UnknownType,         ///< the unqualified type name
    UndeclaredName,      ///< the name of any other undeclared variable, function, member or template
    NoMatchingFunction,  ///< the function's name
    MissingHeader,       ///< the name in the #include directive
    AmbiguousName,
    /// The name of a function that is defined twice, once with `__aicore__` and once without.
    HostDeviceRedefinition,
    /// A name that user code declares, and that the intrinsics' headers declare too.
    IntrinsicNameConflict,
};

}  // namespace davsim::compiler
