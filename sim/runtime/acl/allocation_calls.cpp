// The ACL calls that allocate, free and register memory.
#include <algorithm>

#include "sim/machine/memory/address_window.h"
#include "sim/runtime/acl/call.h"

using namespace davsim;
using namespace davsim::runtime;
using namespace davsim::runtime::acl;

namespace {

machine::Allocation* allocate_gm(Call& call, uint64_t size) {
    machine::Allocation* const allocation = call.runtime.device.get_memory().allocate(size);
    if (allocation != nullptr) set_range_watched(allocation->get_address(), size, true);
    else call.fail_with_error(ACL_ERROR_RT_MEMORY_ALLOCATION, make_message<note::kAclOutOfGm>({{"size", size}}));
    return allocation;
}

aclError allocate_device_memory(Call call, void** pointer, uint64_t size) {
    if (pointer == nullptr) return call.fail_for_null("devPtr");
    if (size == 0) return call.fail_with_error(ACL_ERROR_INVALID_PARAM, make_message<note::kAclZeroSize>());
    machine::Allocation* const allocation = allocate_gm(call, size);
    if (allocation != nullptr && call.runtime.device.zeroes_allocations()) {
        allocation->record_host_write(0, size);
        std::fill_n(allocation->data(), size, 0);
    }
    *pointer = allocation == nullptr ? nullptr : allocation->data();
    return call.get_status();
}

/// Releases `block`, and remembers it for the diagnosis of later uses.
void release_block(Call& call, const MemoryBlock& block) {
    Runtime& runtime = call.runtime;
    runtime.order.erase_accesses(block.base);
    runtime.memory.freed_blocks.insert_or_assign(block.base,
                                                 FreedBlock{block.size, block.format_name(), call.operation});
    set_range_watched(block.base, block.size, true);
    if (block.kind == MemoryKind::Device) {
        runtime.device.get_memory().free(block.base);
    } else {
        runtime.memory.pinned_sizes.erase(block.base);
        machine::unmap_with_margins(reinterpret_cast<uint8_t*>(block.base));
    }
}

/// The runtime does not wait for the tasks that use the memory, so releasing it conflicts with them as a write does.
void check_release(Call& call, uint64_t address, uint64_t size, const diagnostics::Message& verb) {
    checkers::RangeSet ranges;
    ranges.add(address, size);
    call.check_host_access(call.runtime.memory.find_block(address), checkers::AccessKind::Write, ranges, verb);
}

void remove_registration(Call& call, uint64_t address) {
    MemoryMap& memory = call.runtime.memory;
    if (memory.find_block(address).kind == MemoryKind::Registered) call.runtime.order.erase_accesses(address);
    const machine::Allocation* const mirror = memory.registrations.extract(address).mapped().mirror;
    if (mirror == nullptr) return;
    memory.mirrored_addresses.erase(mirror->get_address());
    release_block(call, memory.find_block(mirror->get_address()));
}

aclError free_memory(Call call, void* pointer, MemoryKind kind, bool synchronizes) {
    if (pointer == nullptr) return call.fail_for_null(kind == MemoryKind::Device ? "devPtr" : "hostPtr");
    if (synchronizes) call.synchronize_device();
    MemoryMap& memory = call.runtime.memory;
    const auto address = reinterpret_cast<uint64_t>(pointer);
    const MemoryBlock block = memory.find_block(address);
    if (block.kind == MemoryKind::Freed) {
        call.report_use_after_free(block, make_message<phrase::kFrees>());
        return call.set_error(ACL_ERROR_RT_PARAM_INVALID, make_message<note::kAclDoubleFree>());
    }
    if (block.kind != kind || block.base != address || memory.mirrored_addresses.contains(address))
        return call.fail_with_error(
            ACL_ERROR_RT_PARAM_INVALID,
            make_message<note::kAclForeignPointer>(
                {{"allocator", kind == MemoryKind::Device ? "aclrtMalloc" : "aclrtMallocHost"}}));
    check_release(call, address, block.size, make_message<phrase::kFrees>());
    while (const auto* registration = memory.find_registration(address, block.size))
        remove_registration(call, registration->first);
    release_block(call, block);
    return ACL_SUCCESS;
}

/// Returns null if the call fails.
const Registration* register_memory(Call& call, void* pointer, uint64_t size, bool is_mapped) {
    MemoryMap& memory = call.runtime.memory;
    const auto address = reinterpret_cast<uint64_t>(pointer);
    const MemoryBlock block = memory.find_block(address);
    if (pointer == nullptr || size == 0) {
        call.fail_with_error(ACL_ERROR_INVALID_PARAM, make_message<note::kAclNullOrEmpty>());
    } else if (memory.find_registration(address, size) != nullptr) {
        call.fail_with_error(ACL_ERROR_HOST_MEMORY_ALREADY_REGISTERED, make_message<note::kAclAlreadyRegistered>());
    } else if (block.kind != MemoryKind::Pageable &&
               (block.kind != MemoryKind::Pinned || size > block.size || address - block.base > block.size - size)) {
        call.fail_with_error(ACL_ERROR_RT_PARAM_INVALID, make_message<note::kAclNotHostRange>());
    }
    machine::Allocation* const mirror =
        is_mapped && call.get_status() == ACL_SUCCESS ? allocate_gm(call, size) : nullptr;
    if (call.get_status() != ACL_SUCCESS) return nullptr;
    if (mirror != nullptr) memory.mirrored_addresses[mirror->get_address()] = address;
    return &(memory.registrations[address] = {size, mirror});
}

}  // namespace

extern "C" {

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
    return allocate_device_memory(Call(__func__), devPtr, size);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
    return allocate_device_memory(Call(__func__), devPtr, size);
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    Call call(__func__);
    if (hostPtr == nullptr) return call.fail_for_null("hostPtr");
    if (size == 0) return call.fail_with_error(ACL_ERROR_INVALID_PARAM, make_message<note::kAclZeroSize>());
    *hostPtr = machine::map_with_margins(size);
    if (*hostPtr == nullptr)
        return call.fail_with_error(ACL_ERROR_RT_MEMORY_ALLOCATION,
                                    make_message<note::kAclOutOfHostMemory>({{"size", size}}));
    call.runtime.memory.pinned_sizes[reinterpret_cast<uint64_t>(*hostPtr)] = size;
    return ACL_SUCCESS;
}

aclError aclrtFree(void* devPtr) { return free_memory(Call(__func__), devPtr, MemoryKind::Device, false); }
aclError aclrtFreeWithDevSync(void* devPtr) { return free_memory(Call(__func__), devPtr, MemoryKind::Device, true); }
aclError aclrtFreeHost(void* hostPtr) { return free_memory(Call(__func__), hostPtr, MemoryKind::Pinned, false); }
aclError aclrtFreeHostWithDevSync(void* hostPtr) {
    return free_memory(Call(__func__), hostPtr, MemoryKind::Pinned, true);
}

aclError aclrtHostRegister(void* ptr, uint64_t size, aclrtHostRegisterType /*type*/, void** devPtr) {
    Call call(__func__);
    if (devPtr == nullptr) return call.fail_for_null("devPtr");
    if (const Registration* registration = register_memory(call, ptr, size, true))
        *devPtr = registration->mirror->data();
    return call.get_status();
}

aclError aclrtHostRegisterV2(void* ptr, uint64_t size, uint32_t flag) {
    Call call(__func__);
    register_memory(call, ptr, size, (flag & ACL_HOST_REG_MAPPED) != 0);
    return call.get_status();
}

aclError aclrtHostGetDevicePointer(void* pHost, void** pDevice, uint32_t /*flag*/) {
    Call call(__func__);
    if (pHost == nullptr || pDevice == nullptr)
        return call.fail_with_error(ACL_ERROR_INVALID_PARAM,
                                    make_message<note::kAclEitherNull>({{"first", "pHost"}, {"second", "pDevice"}}));
    const auto address = reinterpret_cast<uint64_t>(pHost);
    const auto* const entry = call.runtime.memory.find_registration(address);
    if (entry == nullptr || entry->second.mirror == nullptr)
        return call.fail_with_error(ACL_ERROR_RT_PARAM_INVALID, make_message<note::kAclNotMapped>());
    *pDevice = entry->second.mirror->data() + (address - entry->first);
    return ACL_SUCCESS;
}

aclError aclrtHostUnregister(void* ptr) {
    Call call(__func__);
    if (ptr == nullptr) return call.fail_for_null("ptr");
    const auto address = reinterpret_cast<uint64_t>(ptr);
    const auto entry = call.runtime.memory.registrations.find(address);
    if (entry == call.runtime.memory.registrations.end())
        return call.fail_with_error(ACL_ERROR_HOST_MEMORY_NOT_REGISTERED, make_message<note::kAclNotRegistered>());
    check_release(call, address, entry->second.size, make_message<phrase::kUnregisters>());
    remove_registration(call, address);
    return ACL_SUCCESS;
}
}
