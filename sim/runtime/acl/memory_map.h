// Classifies the addresses that host code uses: GM, pinned host memory, freed memory or pageable host memory.
#pragma once

#include <map>
#include <string>

#include "sim/machine/memory/global_memory.h"
#include "sim/runtime/acl/operation.h"

namespace davsim::runtime::acl {

enum class MemoryKind : uint8_t {
    Pageable,
    Device,
    Pinned,      ///< from aclrtMallocHost
    Registered,  ///< the program's own memory, pinned by aclrtHostRegister
    Freed,
};

struct FreedBlock {
    uint64_t size;
    std::string name;
    HostOperation release;
};

/// The allocation that an address refers to. A pageable address has only a kind.
struct MemoryBlock {
    MemoryKind kind = MemoryKind::Pageable;
    uint64_t base = 0;
    uint64_t size = 0;
    machine::Allocation* allocation = nullptr;  ///< for MemoryKind::Device
    const FreedBlock* freed = nullptr;

    bool is_pinned() const { return kind == MemoryKind::Pinned || kind == MemoryKind::Registered; }
    std::string format_name() const;
};

/// Host memory that is registered with the device.
struct Registration {
    uint64_t size;
    /// The GM allocation that kernels access in its place, or null if it is not mapped. Launches run at once, so
    /// copying before and after each one is equivalent to sharing the memory.
    machine::Allocation* mirror;
};

class MemoryMap {
public:
    explicit MemoryMap(machine::GlobalMemory& global_memory) : global_memory_(global_memory) {}

    /// An address in the margin of an allocation refers to that allocation.
    MemoryBlock find_block(uint64_t address) const;
    /// The registration that overlaps the `byte_count` bytes at `address`, or null.
    const std::pair<const uint64_t, Registration>* find_registration(uint64_t address, uint64_t byte_count = 1) const;
    /// Returns the host address that `address` mirrors, or `address` itself if it is in no mirror.
    uint64_t translate_mirror_address(uint64_t address) const;

    // The key of each map is the base address.
    std::map<uint64_t, uint64_t> pinned_sizes;
    std::map<uint64_t, Registration> registrations;
    std::map<uint64_t, uint64_t> mirrored_addresses;
    std::map<uint64_t, FreedBlock> freed_blocks;

private:
    machine::GlobalMemory& global_memory_;
};

/// Sets whether instrumented host code calls davsim_host_access for the granules of these bytes.
void set_range_watched(uint64_t address, uint64_t byte_count, bool is_watched);

}  // namespace davsim::runtime::acl
