// The loads and stores of scalar code. The unit's vector clock cannot change between two instructions, so observers
// receive all accesses in between as one ScalarRun.
#pragma once

#include "isa/instruction.h"
#include "isa/range_collector.h"
#include "sim/machine/core/access_cache.h"
#include "sim/machine/scalar_faults.h"

namespace davsim::machine {

class AutoSync;
class CoreContext;
class GmFlagSync;
class InstructionIssuer;
class SyncPatcher;
class VectorFunctionRecorder;

class ScalarUnit {
public:
    ScalarUnit(CoreContext& core, InstructionIssuer& issuer, VectorFunctionRecorder& recorder,
               SyncPatcher& sync_patcher, AutoSync& auto_sync, GmFlagSync& gm_flag_sync)
        : core_(core),
          issuer_(issuer),
          recorder_(recorder),
          sync_patcher_(sync_patcher),
          auto_sync_(auto_sync),
          gm_flag_sync_(gm_flag_sync) {}

    /// Returns the host address that the kernel code must use instead of `address`.
    void* handle_access(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site);
    /// Forces the next access of each site to take the slow path.
    void clear_site_cache();
    /// Allows an `address` in the program image, such as a constant table. Any other address aborts the kernel.
    void* handle_host_address(uint64_t address, bool is_write, const SourceLocation* site);
    void mark_tensor_access(uint64_t address);
    void flush_accesses() {
        if (!ranges_.empty()) issue_scalar_run();
    }
    /// Whether there are accesses whose ScalarRun has not completed.
    bool has_incomplete_run() const { return !ranges_.empty() || is_issuing_run_; }
    void bypass_cache(bool bypass) {
        flush_accesses();
        bypasses_cache_ = bypass;
    }

    /// In the order of their first occurrence.
    std::vector<ScalarFault> faults;

private:
    /// The result of a site's first access in a run. It applies to later accesses from `min_address` to `max_address`.
    struct SiteCacheEntry {
        const SourceLocation* site = nullptr;
        uint32_t kind = 0;
        uint32_t byte_count = 0;
        uint64_t min_address = 0;
        uint64_t max_address = 0;
        uint64_t host_offset = 0;
        bool is_ascending_only = false;  ///< a repeated GM read may be polling, which GmFlagSync must observe
        RangeCollector::Stream* stream = nullptr;
        AccessCacheHandle cache_handle = {};
        uint64_t inline_start = 0;
    };
    static constexpr size_t kSiteCacheSize = 32;
    static size_t get_site_cache_index(const SourceLocation* site) {
        return reinterpret_cast<uintptr_t>(site) / sizeof(SourceLocation) % kSiteCacheSize;
    }

    /// Records the accesses that kernel code made through the inline cache of `entry`.
    void collect_inline_accesses(SiteCacheEntry& entry);
    void collect_all_inline_accesses();
    /// Returns `kTensorAccessor` if a tensor accessor returned `address`, else 0.
    uint32_t consume_accessor_mark(uint64_t address);
    void* handle_cache_miss(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site);
    void cache_site_access(MemorySpace space, uint64_t address, uint64_t byte_count, uint32_t kind,
                           const SourceLocation* site);
    void issue_scalar_run();

    CoreContext& core_;
    InstructionIssuer& issuer_;
    VectorFunctionRecorder& recorder_;
    SyncPatcher& sync_patcher_;
    AutoSync& auto_sync_;
    GmFlagSync& gm_flag_sync_;
    RangeCollector ranges_;
    Footprint footprint_;
    uint64_t access_count_ = 0;
    const CallStack* stack_ = nullptr;
    bool bypasses_cache_ = false;
    bool is_issuing_run_ = false;
    /// Several marks can be pending, because `a(i) = b(j) + c(k)` obtains all references before it uses them.
    std::array<uint64_t, 4> accessor_addresses_{};
    uint32_t next_accessor_index_ = 0;
    uint32_t accessor_count_ = 0;
    std::array<SiteCacheEntry, kSiteCacheSize> site_cache_{};
    uint32_t valid_mask_ = 0;  ///< one bit for each entry of `site_cache_`
    bool has_inline_entries_ = false;
    std::vector<std::pair<uint64_t, uint64_t>> image_ranges_;
    std::vector<uint8_t> scratch_buffer_;
};

}  // namespace davsim::machine
