#pragma once

#include <cctype>

namespace davsim::support {

/// Returns whether `character` can be part of a C++ identifier.
inline bool is_identifier_char(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

}  // namespace davsim::support
