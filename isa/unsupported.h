#pragma once

#include <stdexcept>

namespace davsim {

/// Thrown for a feature that davsim does not model. The message names the feature, and the exit status is 3.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace davsim
