// What `<<<>>>` calls.
#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "sim/runtime/acl/call.h"
#include "sim/runtime/acl/copies.h"

using namespace davsim;
using namespace davsim::runtime;
using namespace davsim::runtime::acl;

namespace {

/// Copies the mirrors that a launch with `footprint` wrote back to host memory. Returns `footprint` with the accesses
/// to mirrors translated to host addresses.
checkers::MemoryFootprint write_back_mirrors(Runtime& runtime, checkers::MemoryFootprint footprint) {
    checkers::MemoryFootprint translated;
    for (auto& [key, ranges] : footprint) {
        const auto [base, kind] = key;
        const uint64_t host_address = runtime.memory.translate_mirror_address(base);
        if (host_address == base) {
            translated[key] = std::move(ranges);
            continue;
        }
        checkers::RangeSet& host_ranges = translated[{runtime.memory.find_block(host_address).base, kind}];
        const uint64_t mirror_end = base + runtime.memory.registrations.at(host_address).size;
        ranges.for_each([&](uint64_t begin, uint64_t end) {
            begin = std::max(begin, base);
            end = std::min(end, mirror_end);
            if (begin < end) host_ranges.add(host_address + (begin - base), end - begin);
        });
    }
    for (const machine::Allocation* mirror : runtime.device.get_memory().get_written_allocations()) {
        const uint64_t host_address = runtime.memory.translate_mirror_address(mirror->get_address());
        if (host_address != mirror->get_address())
            copy_bytes(runtime.device, host_address, mirror->get_address(), mirror->size());
    }
    return translated;
}

}  // namespace

extern "C" {

void davsim_set_allocation_name(const void* pointer, const char* name) {
    if (pointer == nullptr) return;
    Call call("the launch");
    const MemoryBlock block = call.runtime.memory.find_block(reinterpret_cast<uint64_t>(pointer));
    if (block.kind == MemoryKind::Device) {
        if (block.allocation->data() == pointer && *name != '\0') block.allocation->set_name(name);
        return;
    }
    if (!call.is_first_report(name)) return;
    // A kernel that dereferences the pointer gets an error of its own, except for static storage: kernel code may
    // access that, because its constant tables are located there.
    Dl_info object{};
    const bool is_static = dladdr(pointer, &object) != 0;
    const diagnostics::Message argument =
        *name == '\0' ? make_message<phrase::kUnnamedArgument>() : make_message<phrase::kArgument>({{"name", name}});
    if (block.kind == MemoryKind::Freed)
        call.report_finding(
            make_message<rule::kBadParameterFreedArgument>({{"argument", argument}, {"memory", block.format_name()}}),
            name, {&block.freed->release, make_message<note::kFreesIt>({{"call", block.freed->release.name}})});
    else
        call.report_finding(make_message<rule::kBadParameterHostPointer>({{"argument", argument}}), name, {},
                            is_static);
}

void davsim_launch_kernel(const char* kernel, uint64_t blocks, BlockFunction function, const void* closure,
                          void* stream) {
    Call call(kernel);
    Runtime& runtime = call.runtime;
    const Stream* const target = call.resolve_stream(stream);
    if (target == nullptr) return;
    for (const auto& [address, registration] : runtime.memory.registrations) {
        if (registration.mirror != nullptr)
            copy_bytes(runtime.device, registration.mirror->get_address(), address, registration.size);
    }
    machine::Launch launch = runtime.device.prepare_launch(kernel, blocks, function, closure);
    launch.collects_footprint = true;
    const bool is_complete = runtime.device.run_launch(std::move(launch));
    runtime.launch_time_us += runtime.device.get_latest_time_us();
    call.submit_task(*target, write_back_mirrors(runtime, runtime.device.take_latest_footprint()));
    if (!is_complete) call.exit_program();
}
}
