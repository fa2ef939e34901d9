#pragma once

#include <cstdint>

#include "sim/runtime/device.h"

namespace davsim::runtime::acl {

/// Copies bytes that are known to be in bounds. Uninitialized bytes stay so within GM, and are reported when they
/// reach host memory.
void copy_bytes(Device& device, uint64_t destination, uint64_t source, uint64_t byte_count);

}  // namespace davsim::runtime::acl
