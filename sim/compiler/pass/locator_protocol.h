// How the plugin asks davsim for a header that is not on the search path. Each request and each reply is one packet.
#pragma once

#include <climits>
#include <cstddef>

namespace davsim::compiler {

/// A request is the path of the including file, a NUL character and the header's name.
constexpr size_t kMaxLocatorPacketBytes = 2 * size_t{PATH_MAX};

/// The first byte of a reply. The header's path follows it.
enum class LocatorReply : char { NotFound, UserHeader, ApiHeader };

}  // namespace davsim::compiler
