#pragma once

#include <stdexcept>

#include "isa/unsupported.h"

namespace davsim::support {

enum class ExitStatus : uint8_t { Pass, Fail, BadInput, Inconclusive };

/// An error in the user's input: an invalid option or file, or source code that does not compile.
class BadInput : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace davsim::support
