// The functions of davsim/scalar_abi.h.
#include "davsim/scalar_abi.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>
#include <span>
#include <utility>

#include "davsim/hooks.h"
#include "sim/machine/core/core.h"
#include "sim/machine/scalar_faults.h"

namespace davsim::machine {
namespace {

/// Substitutes lie in the core's stack, between the SIMT threads' frames and the scalar unit's, so that the access
/// hooks treat them as private memory.
constexpr uint64_t kSubstituteAreaOffset = 1U << 20U;
constexpr uint64_t kSubstituteAreaBytes = 1U << 19U;
constexpr uint64_t kSubstituteAlignment = 64;

thread_local uint8_t out_of_bounds_poison = ScalarPoison().out_of_bounds;

std::mutex host_fault_mutex;
std::vector<ScalarFault> host_faults;

/// Returns the entry for `check` at the current line, which is added if this is its first failure.
ScalarFault& record_fault(Core& core, const ScalarCheck& check, int64_t index) {
    const SourceLocation* const site = check.site.line != 0 ? &check.site : davsim_context.site;
    std::vector<ScalarFault>& faults = core.scalar_unit.faults;
    const auto known = std::ranges::find_if(
        faults, [&](const ScalarFault& fault) { return fault.check == &check && fault.site == site; });
    if (known != faults.end()) return *known;
    const SourceLocation* const previous_site = std::exchange(davsim_context.site, site);
    faults.push_back({&check, site, core.capture_call_stack(), index, check.is_write});
    davsim_context.site = previous_site;
    return faults.back();
}

void record_host_fault(const ScalarCheck& check, int64_t index) {
    const std::scoped_lock lock(host_fault_mutex);
    if (check.site.line != 0 && std::ranges::count(host_faults, &check, &ScalarFault::check) == 0)
        host_faults.push_back({&check, &check.site, nullptr, index, check.is_write});
}

void* get_host_substitute(uint64_t byte_count) {
    thread_local std::deque<std::vector<uint8_t>> buffers;
    if (buffers.empty() || buffers.back().size() < byte_count) buffers.emplace_back(byte_count);
    return buffers.back().data();
}

void allocate_substitute(Core& core, ScalarFault& fault, uint64_t byte_count) {
    const uint64_t area = davsim_context.stack_low + kSubstituteAreaOffset;
    uint64_t address = area;
    for (const ScalarFault& other : core.scalar_unit.faults)
        address = std::max(address, reinterpret_cast<uint64_t>(other.substitute) + other.substitute_byte_count);
    address = (address + kSubstituteAlignment - 1) / kSubstituteAlignment * kSubstituteAlignment;
    if (byte_count > area + kSubstituteAreaBytes - address) {
        davsim_context.site = fault.site;
        core.report_diagnostic(make_message<rule::kOutOfBoundsLocalLarge>({{"byte_count", byte_count}}));
        core.stop_kernel(Core::State::Aborted);
    }
    fault.substitute = reinterpret_cast<uint8_t*>(address);
    fault.substitute_byte_count = byte_count;
}

}  // namespace

bool ScalarFault::has_written() const {
    return is_write || std::ranges::any_of(std::span(substitute, substitute_byte_count),
                                           [](uint8_t byte) { return byte != out_of_bounds_poison; });
}

void set_scalar_poison(ScalarPoison poison) {
    std::ranges::fill(davsim_stack_poison, poison.uninitialized);
    out_of_bounds_poison = poison.out_of_bounds;
}

std::vector<ScalarFault> take_host_scalar_faults() {
    const std::scoped_lock lock(host_fault_mutex);
    return std::exchange(host_faults, {});
}

}  // namespace davsim::machine

using namespace davsim;
using namespace davsim::machine;

extern "C" {

// A thread-local array has no shorter constant initializer.
#define DAVSIM_REPEAT_4(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
__thread uint8_t davsim_stack_poison[kStackPoisonBytes] = {
    DAVSIM_REPEAT_4(DAVSIM_REPEAT_4(DAVSIM_REPEAT_4(DAVSIM_REPEAT_4(kStackPoison))))};
#undef DAVSIM_REPEAT_4

void davsim_report_poison(const ScalarCheck* check, const void* address) {
    if (Core* const core = Core::get_current(); core == nullptr) {
        // Host code has no re-runs to tell whether a value matters.
        if (check->kind == ScalarCheck::kMissingReturn) record_host_fault(*check, 0);
    } else if (address == nullptr || is_on_stack(address)) {
        record_fault(*core, *check, 0);
    }
}

void davsim_check_copy(const ScalarCheck* check, const void* destination, const void* source, uint64_t byte_count) {
    if (is_on_stack(source) && !is_on_stack(destination) && std::memchr(source, kStackPoison, byte_count) != nullptr)
        davsim_report_poison(check, source);
}

void* davsim_report_out_of_bounds(const ScalarCheck* check, void* address, int64_t index, uint64_t byte_count) {
    Core* const core = Core::get_current();
    if (core == nullptr) {
        record_host_fault(*check, index);
        return check->is_write ? get_host_substitute(byte_count) : address;
    }
    ScalarFault& fault = record_fault(*core, *check, index);
    fault.is_write = fault.has_written();
    if (byte_count > fault.substitute_byte_count) allocate_substitute(*core, fault, byte_count);
    std::fill_n(fault.substitute, fault.substitute_byte_count, out_of_bounds_poison);
    return fault.substitute;
}

void davsim_check_library_argument(const void* pointer, const char* function) {
    Core* const core = Core::get_current();
    const auto address = reinterpret_cast<uint64_t>(pointer);
    if (core != nullptr && (get_ub_buffer_id(address) != 0 || core->find_nearest_allocation(address) != nullptr))
        core->abort_unsupported(fmt::format("a UB or GM pointer as an argument of {}", function));
}

void davsim_reject_in_kernel(const char* description) {
    if (Core::get_current() != nullptr) Core::get_current()->abort_unsupported(description);
}

void davsim_copy_tiling(void* destination, const void* source, uint64_t byte_count) {
    Core* const core = Core::get_current();
    const auto address = reinterpret_cast<uint64_t>(source);
    const Allocation* const allocation = core == nullptr ? nullptr : core->find_nearest_allocation(address);
    uint64_t supplied_count = byte_count;
    uint64_t offset = 0;
    if (allocation != nullptr) {
        offset = address - allocation->get_address();
        uint64_t end = allocation->size();
        if (allocation == core->get_launch().tiling) end = core->get_launch().tiling_byte_count;
        supplied_count = std::min(byte_count, end - std::min(end, offset));
    }
    std::memcpy(destination, source, supplied_count);
    std::memset(static_cast<uint8_t*>(destination) + supplied_count, davsim_stack_poison[0],
                byte_count - supplied_count);
    // An empty struct has one byte.
    if (supplied_count == byte_count || byte_count == 1) return;
    core->report_diagnostic(make_message<rule::kOutOfBoundsTilingStruct>(
        {{"end", offset + byte_count}, {"missing_count", byte_count - supplied_count}}));
}
}
