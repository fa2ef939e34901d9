// The loads and stores of instrumented host code that fall into a watched granule.
#include "sim/machine/core/core.h"
#include "sim/runtime/acl/call.h"

using namespace davsim;
using namespace davsim::runtime;
using namespace davsim::runtime::acl;

extern "C" void davsim_host_access(const void* address, uint64_t byte_count, uint32_t is_write) {
    const auto begin = reinterpret_cast<uint64_t>(address);
    // A kernel can reach a function that was instrumented as host code, through a pointer.
    if (davsim_watched_granules[(begin >> kGranuleShift) % kGranuleCount] == 0 || byte_count == 0 ||
        machine::Core::get_current() != nullptr)
        return;
    Call call("host code");
    Runtime& runtime = call.runtime;
    MemoryBlock block = runtime.memory.find_block(begin);
    if (const auto* registration = runtime.memory.find_registration(begin, byte_count);
        registration != nullptr && block.kind == MemoryKind::Pageable)
        block = runtime.memory.find_block(registration->first);

    if (block.kind == MemoryKind::Freed) {
        call.report_use_after_free(block, diagnostics::describe_access(is_write != 0));
        call.exit_program();
    }
    if (block.kind == MemoryKind::Device) {
        if (call.is_first_report("device pointer"))
            call.report_finding(
                make_message<rule::kCrashDevicePointer>({{"verb", diagnostics::describe_access(is_write != 0)},
                                                         {"offset", static_cast<int64_t>(begin - block.base)},
                                                         {"memory", block.format_name()}}),
                block.format_name());
        if (!block.allocation->contains(begin, byte_count)) call.exit_program();
        if (is_write != 0) block.allocation->record_host_write(begin - block.base, byte_count);
        return;
    }
    // Only a pinned allocation has its granules to itself.
    if (block.kind == MemoryKind::Pinned ? !runtime.order.has_pending_access(block.base)
                                         : !runtime.order.has_pending_tasks())
        return set_range_watched(begin, 1, false);
    if (block.kind == MemoryKind::Pageable) return;
    checkers::RangeSet ranges;
    ranges.add(begin, byte_count);
    call.check_host_access(block, is_write != 0 ? checkers::AccessKind::Write : checkers::AccessKind::Read, ranges);
}
