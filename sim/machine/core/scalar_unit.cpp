#include "sim/machine/core/scalar_unit.h"

#include <link.h>

#include <algorithm>

#include "sim/machine/core/core_context.h"
#include "sim/machine/core/instruction_issuer.h"
#include "sim/machine/core/vector_function_recorder.h"
#include "sim/machine/sync/auto_sync.h"
#include "sim/machine/sync/gm_flag_sync.h"
#include "sim/machine/sync/sync_patcher.h"

namespace davsim::machine {
namespace {

/// Returns the address ranges of the loaded code and static data, which contain a kernel's constant tables.
std::vector<std::pair<uint64_t, uint64_t>> find_image_ranges() {
    std::vector<std::pair<uint64_t, uint64_t>> ranges;
    const auto add_segments = [](dl_phdr_info* object, size_t /*size*/, void* list) {
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
            const uint64_t begin = object->dlpi_addr + segment.p_vaddr;
            if (segment.p_type == PT_LOAD)
                static_cast<decltype(ranges)*>(list)->emplace_back(begin, begin + segment.p_memsz);
        }
        return 0;
    };
    dl_iterate_phdr(add_segments, &ranges);
    std::ranges::reverse(ranges);
    return ranges;
}

}  // namespace

void* ScalarUnit::handle_access(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site) {
    const uint32_t accessor_flag = accessor_count_ > 0 ? consume_accessor_mark(address) : 0;
    SiteCacheEntry& entry = site_cache_[get_site_cache_index(site)];
    collect_inline_accesses(entry);
    const bool is_hit = entry.site == site && entry.kind == (kind | accessor_flag) && entry.byte_count == byte_count &&
                        address >= entry.min_address && address <= entry.max_address &&
                        (address & (byte_count - 1)) == 0;
    if (!is_hit) return handle_cache_miss(address, byte_count, kind | accessor_flag, site);
    if (entry.is_ascending_only) entry.min_address = address + byte_count;
    ++access_count_;
    if (!entry.stream->try_extend(address, byte_count)) {
        entry.stream->add(address, byte_count);
    } else if (accessor_flag == 0 && accessor_count_ == 0) {
        entry.inline_start = address + byte_count;
        entry.cache_handle.install_entry(
            site, kind, byte_count,
            {0, entry.inline_start, byte_count, (entry.max_address - address) >> std::countr_zero(byte_count),
             entry.host_offset});
        has_inline_entries_ = true;
    }
    return reinterpret_cast<void*>(address + entry.host_offset);
}

void ScalarUnit::collect_inline_accesses(SiteCacheEntry& entry) {
    const uint64_t count = entry.cache_handle.evict_entry();
    if (count == 0) return;
    entry.stream->add(entry.inline_start, count * entry.byte_count);
    if (entry.is_ascending_only) entry.min_address = entry.inline_start + count * entry.byte_count;
    access_count_ += count;
}

void ScalarUnit::collect_all_inline_accesses() {
    if (!std::exchange(has_inline_entries_, false)) return;
    for (uint32_t remaining_mask = valid_mask_; remaining_mask != 0; remaining_mask &= remaining_mask - 1)
        collect_inline_accesses(site_cache_[std::countr_zero(remaining_mask)]);
}

void ScalarUnit::clear_site_cache() {
    collect_all_inline_accesses();
    for (; valid_mask_ != 0; valid_mask_ &= valid_mask_ - 1) site_cache_[std::countr_zero(valid_mask_)].byte_count = 0;
}

void ScalarUnit::mark_tensor_access(uint64_t address) {
    // An inline cache hit would bypass the mark.
    collect_all_inline_accesses();
    accessor_count_ +=
        std::exchange(accessor_addresses_[next_accessor_index_++ % accessor_addresses_.size()], address) == 0 ? 1 : 0;
}

uint32_t ScalarUnit::consume_accessor_mark(uint64_t address) {
    auto* const found = std::ranges::find(accessor_addresses_, address);
    if (found == accessor_addresses_.end()) return 0;
    *found = 0;
    --accessor_count_;
    return kTensorAccessor;
}

void* ScalarUnit::handle_cache_miss(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site) {
    const bool is_write = (kind & kWrites) != 0;
    // Host addresses are below 2^47, so none has a buffer ID.
    const MemorySpace space = get_ub_buffer_id(address) != 0 ? MemorySpace::UB : MemorySpace::GM;
    if (space == MemorySpace::GM && core_.find_nearest_allocation(address) == nullptr)
        return handle_host_address(address, is_write, site);
    const AccessMode mode = get_access_mode(kind);
    if (mode == AccessMode::Atomic) core_.require_serial_execution();
    if (space == MemorySpace::UB && recorder_.is_active()) {
        recorder_.record_scalar_access(address, static_cast<uint32_t>(byte_count), is_write, site);
    } else {
        sync_patcher_.handle_access(Pipe::S, site);
        if (space == MemorySpace::GM && !is_write) gm_flag_sync_.record_kernel_read(address);
        if ((kind & kTensorAccessor) != 0) auto_sync_.record_access(Pipe::S, space, address, is_write);
        if (ranges_.empty()) {
            davsim_context.site = site;
            stack_ = core_.capture_call_stack();
        }
        ranges_.add(site, space, mode, address, byte_count);
        ++access_count_;
        const bool is_element = byte_count <= 8 && std::has_single_bit(byte_count);
        if (space == MemorySpace::UB && is_element && address % byte_count != 0) {
            davsim_context.site = site;
            core_.report_diagnostic(make_message<rule::kMisalignedScalar>(
                {{"byte_count", byte_count}, {"address", get_ub_offset(address)}}));
        }
    }
    if (uint8_t* const memory = core_.translate_address(space, mode, address, byte_count)) {
        cache_site_access(space, address, byte_count, kind, site);
        return memory;
    }
    // The bounds checker reports the access, and the kernel continues with a scratch buffer.
    if (byte_count > core_.get_ub().size) return handle_host_address(0, is_write, site);
    scratch_buffer_.resize(core_.get_ub().size);
    return scratch_buffer_.data();
}

void ScalarUnit::cache_site_access(MemorySpace space, uint64_t address, uint64_t byte_count, uint32_t kind,
                                   const SourceLocation* site) {
    if (!std::has_single_bit(byte_count) || recorder_.is_active() || sync_patcher_.is_active()) return;
    SiteCacheEntry& entry = site_cache_[get_site_cache_index(site)];
    valid_mask_ |= 1U << get_site_cache_index(site);
    entry = {.site = site,
             .kind = kind,
             .byte_count = static_cast<uint32_t>(byte_count),
             .stream = &ranges_.get_stream(site, space, get_access_mode(kind))};
    if (space == MemorySpace::UB) {
        entry.min_address = address - get_ub_offset(address);
        entry.max_address = entry.min_address + core_.get_ub().size - byte_count;
        entry.host_offset = reinterpret_cast<uint64_t>(core_.get_ub().data) - entry.min_address;
        return;
    }
    // A page is saved for rollback at its first write, so the entry covers only one page.
    const Allocation& allocation = *core_.find_nearest_allocation(address);
    const uint64_t page = (address - allocation.get_address()) / Allocation::kPageBytes * Allocation::kPageBytes;
    entry.is_ascending_only = get_access_mode(kind) != AccessMode::Write;
    entry.min_address = entry.is_ascending_only ? address + byte_count : allocation.get_address() + page;
    entry.max_address =
        allocation.get_address() + std::min(page + Allocation::kPageBytes, allocation.get_capacity()) - byte_count;
}

void* ScalarUnit::handle_host_address(uint64_t address, bool is_write, const SourceLocation* site) {
    if (image_ranges_.empty()) image_ranges_ = find_image_ranges();
    const auto contains_address = [&](const auto& range) { return address >= range.first && address < range.second; };
    if (std::ranges::any_of(image_ranges_, contains_address)) return reinterpret_cast<void*>(address);
    davsim_context.site = site;
    constexpr uint64_t kNullPageLimit = 1U << 24U;
    core_.report_diagnostic(
        address < kNullPageLimit
            ? make_message<rule::kCrashNullPointer>({{"verb", diagnostics::describe_access(is_write)}})
            : make_message<rule::kCrashInvalidAddress>({{"verb", diagnostics::describe_access(is_write)}}));
    core_.stop_kernel(CoreContext::State::Aborted);
}

void ScalarUnit::issue_scalar_run() {
    // `prepare_instruction` flushes the pending accesses, so the ranges must be moved out first.
    clear_site_cache();
    footprint_.clear();
    ranges_.flush_to_footprint(footprint_);
    Instruction& run =
        issuer_.prepare_instruction(Pipe::S, ScalarRun{std::exchange(access_count_, 0), bypasses_cache_});
    std::swap(run.footprint_storage, footprint_);
    run.stack = stack_;
    is_issuing_run_ = true;
    issuer_.issue_instruction(run);
    is_issuing_run_ = false;
}

}  // namespace davsim::machine
