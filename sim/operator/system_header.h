#pragma once

#include <string_view>

namespace davsim::operators {

/// Whether `path` is a header of the C library, the C++ library or the compiler. Testing for /usr is not enough, since
/// operators and davsim may be installed there too.
inline bool is_system_header(std::string_view path) {
    return path.starts_with("/usr/include/") || path.find("/include/c++/") != std::string_view::npos ||
           path.find("/lib/clang/") != std::string_view::npos;
}

}  // namespace davsim::operators
