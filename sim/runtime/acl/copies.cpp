// The ACL calls that copy and set memory. They take effect at once; only their order is modeled.
#include "sim/runtime/acl/copies.h"

#include <array>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/runtime/acl/call.h"

using namespace davsim;
using namespace davsim::runtime;
using namespace davsim::runtime::acl;

namespace {

/// The source or the destination of a copy: `height` rows of `width` bytes, `pitch` bytes apart.
struct CopyOperand {
    CopyOperand(const MemoryMap& memory, checkers::AccessKind access_kind, const void* pointer, uint64_t row_pitch,
                uint64_t row_width, uint64_t row_count)
        : kind(access_kind),
          address(memory.translate_mirror_address(reinterpret_cast<uint64_t>(pointer))),
          is_mapped(address != reinterpret_cast<uint64_t>(pointer)),
          block(memory.find_block(address)),
          pitch(row_pitch),
          width(row_width),
          height(row_count) {}

    bool is_on_device() const { return block.kind == MemoryKind::Device; }
    checkers::RangeSet make_ranges() const {
        checkers::RangeSet ranges;
        ranges.add(address, width, height, static_cast<int64_t>(pitch));
        return ranges;
    }

    checkers::AccessKind kind;
    uint64_t address;
    bool is_mapped;  ///< the caller passed the device address of registered host memory
    MemoryBlock block;
    uint64_t pitch;
    uint64_t width;
    uint64_t height;
};

/// Reports an operand that is freed or out of bounds. The vendor's runtime would let it corrupt other memory, so this
/// is an error even if the caller tests the result.
bool check_bounds(Call& call, const CopyOperand& operand) {
    const MemoryBlock& block = operand.block;
    const bool is_write = operand.kind == checkers::AccessKind::Write;
    if (block.kind == MemoryKind::Freed) {
        call.report_use_after_free(block, diagnostics::describe_access(is_write));
        call.set_error(ACL_ERROR_RT_PARAM_INVALID, make_message<note::kAclFreed>());
        return false;
    }
    // Registered memory can be part of a larger buffer.
    if (block.kind == MemoryKind::Pageable || (block.kind == MemoryKind::Registered && !operand.is_mapped)) return true;
    const uint64_t offset = operand.address - block.base;
    const uint64_t capacity = (block.size + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
    uint64_t extent = 0;
    if (__builtin_mul_overflow(operand.height - 1, operand.pitch, &extent) ||
        __builtin_add_overflow(extent, operand.width, &extent))
        extent = UINT64_MAX;
    if (extent <= capacity && offset <= capacity - extent) return true;
    const diagnostics::Message memory =
        operand.is_on_device()
            ? make_message<phrase::kMemoryWithSize>({{"memory", block.format_name()}, {"size", block.size}})
            : diagnostics::make_verbatim_message(block.format_name());
    const diagnostics::Message message =
        make_message<rule::kOutOfBoundsHostCopy>({{"call", call.operation.name},
                                                  {"verb", diagnostics::describe_access(is_write)},
                                                  {"byte_count", extent},
                                                  {"offset", static_cast<int64_t>(offset)},
                                                  {"memory", memory}});
    if (call.is_first_report("out of bounds")) call.report_finding(message, block.format_name());
    call.set_error(ACL_ERROR_RT_PARAM_INVALID, message);
    return false;
}

/// Returns false if the runtime rejects `kind`. It derives the direction from the addresses, except in an asynchronous
/// copy with a pageable operand: that operand may be on either side, but the other must be where `kind` says.
bool check_direction(Call& call, aclrtMemcpyKind kind, const CopyOperand& destination, const CopyOperand& source,
                     bool is_asynchronous) {
    constexpr std::array kKindNames = {"ACL_MEMCPY_HOST_TO_HOST",
                                       "ACL_MEMCPY_HOST_TO_DEVICE",
                                       "ACL_MEMCPY_DEVICE_TO_HOST",
                                       "ACL_MEMCPY_DEVICE_TO_DEVICE",
                                       "ACL_MEMCPY_DEFAULT",
                                       "ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE",
                                       "ACL_MEMCPY_INNER_DEVICE_TO_DEVICE",
                                       "ACL_MEMCPY_INTER_DEVICE_TO_DEVICE"};
    if (static_cast<size_t>(kind) >= kKindNames.size()) {
        call.fail_with_error(ACL_ERROR_INVALID_PARAM,
                             make_message<note::kAclUnknownKind>({{"kind", std::to_underlying(kind)}}));
        return false;
    }
    const bool is_from_host = kind <= ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE;
    const bool is_to_host = kind == ACL_MEMCPY_HOST_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_HOST;
    const bool is_source_wrong = !source.is_mapped && source.is_on_device() == is_from_host;
    const bool is_destination_wrong = !destination.is_mapped && destination.is_on_device() == is_to_host;
    if (kind == ACL_MEMCPY_DEFAULT || (!is_source_wrong && !is_destination_wrong)) return true;

    const diagnostics::Message reason =
        make_message<note::kCopyDirection>({{"kind", kKindNames.at(kind)},
                                            {"source", source.block.format_name()},
                                            {"destination", destination.block.format_name()}});
    const bool is_source_pageable = source.block.kind == MemoryKind::Pageable;
    if (is_asynchronous && is_source_pageable != (destination.block.kind == MemoryKind::Pageable) &&
        (is_source_pageable ? is_destination_wrong : is_source_wrong)) {
        call.fail_with_error(ACL_ERROR_RT_PARAM_INVALID, reason, true);
        return false;
    }
    if (call.is_first_report("direction"))
        call.report_finding(
            make_message<rule::kBadParameterCopyDirection>({{"call", call.operation.name}, {"reason", reason}}));
    return true;
}

/// Checks the accesses to `operands` as a task of `stream`, or as the host's own if `stream` is null.
void order_accesses(Call& call, const Stream* stream, std::initializer_list<const CopyOperand*> operands) {
    checkers::MemoryFootprint footprint;
    for (const CopyOperand* operand : operands) {
        if (operand->block.kind == MemoryKind::Pageable) continue;
        if (stream == nullptr) call.check_host_access(operand->block, operand->kind, operand->make_ranges());
        else footprint[{operand->block.base, operand->kind}] = operand->make_ranges();
    }
    if (stream != nullptr) call.submit_task(*stream, std::move(footprint));
}

struct CopyRequest {
    void* destination;
    uint64_t destination_pitch;
    const void* source;
    uint64_t source_pitch;
    uint64_t width;
    uint64_t height;
    aclrtMemcpyKind kind;
    std::optional<aclrtStream> stream;  ///< empty for a synchronous copy
};

aclError copy_rows(Call& call, const CopyRequest& request) {
    const Stream* stream = request.stream ? call.resolve_stream(*request.stream) : nullptr;
    if (request.stream && stream == nullptr) return call.get_status();
    const CopyOperand source(call.runtime.memory, checkers::AccessKind::Read, request.source, request.source_pitch,
                             request.width, request.height);
    const CopyOperand destination(call.runtime.memory, checkers::AccessKind::Write, request.destination,
                                  request.destination_pitch, request.width, request.height);
    if (!check_bounds(call, source) || !check_bounds(call, destination) ||
        !check_direction(call, request.kind, destination, source, stream != nullptr))
        return call.get_status();
    if (source.address == destination.address && source.pitch == destination.pitch) return ACL_SUCCESS;

    // For pageable memory, and within the host, the runtime waits for the stream and then copies synchronously.
    if (stream != nullptr &&
        (source.block.kind == MemoryKind::Pageable || destination.block.kind == MemoryKind::Pageable ||
         (!source.is_on_device() && !destination.is_on_device())))
        call.wait_for_stream(*std::exchange(stream, nullptr));
    order_accesses(call, stream, {&source, &destination});
    for (uint64_t row = 0; row < request.height; ++row)
        copy_bytes(call.runtime.device, destination.address + row * destination.pitch,
                   source.address + row * source.pitch, request.width);
    return ACL_SUCCESS;
}

aclError copy_contiguous_bytes(Call call, void* destination, uint64_t capacity, const void* source, uint64_t count,
                               aclrtMemcpyKind kind, std::optional<aclrtStream> stream) {
    if (count == 0) return ACL_SUCCESS;
    if (destination == nullptr || source == nullptr) return call.fail_for_null(destination == nullptr ? "dst" : "src");
    if (count > capacity)
        return call.fail_with_error(ACL_ERROR_RT_PARAM_INVALID,
                                    make_message<note::kAclCountTooLarge>(
                                        {{"count", count}, {"parameter", "destMax"}, {"capacity", capacity}}));
    return copy_rows(call, {destination, count, source, count, count, 1, kind, stream});
}

aclError copy_2d(Call call, const CopyRequest& request) {
    if (request.width == 0 || request.height == 0) return ACL_SUCCESS;
    if (request.destination == nullptr || request.source == nullptr)
        return call.fail_for_null(request.destination == nullptr ? "dst" : "src");
    if (request.width > request.destination_pitch || request.width > request.source_pitch)
        return call.fail_with_error(ACL_ERROR_INVALID_PARAM, make_message<note::kAclWidthTooLarge>(
                                                                 {{"width", request.width},
                                                                  {"destination_pitch", request.destination_pitch},
                                                                  {"source_pitch", request.source_pitch}}));
    if (request.kind == ACL_MEMCPY_HOST_TO_HOST || request.kind > ACL_MEMCPY_DEFAULT ||
        (request.kind == ACL_MEMCPY_DEVICE_TO_DEVICE && !request.stream))
        return call.fail_with_error(ACL_ERROR_INVALID_PARAM, make_message<note::kAclUnsupportedKind>(
                                                                 {{"kind", std::to_underlying(request.kind)}}));
    return copy_rows(call, request);
}

aclError set_memory(Call call, void* pointer, uint64_t capacity, int32_t value, uint64_t count,
                    std::optional<aclrtStream> stream_handle) {
    if (count == 0) return ACL_SUCCESS;
    if (pointer == nullptr) return call.fail_for_null("devPtr");
    if (count > capacity)
        return call.fail_with_error(ACL_ERROR_RT_PARAM_INVALID,
                                    make_message<note::kAclCountTooLarge>(
                                        {{"count", count}, {"parameter", "maxCount"}, {"capacity", capacity}}));
    const Stream* const stream = stream_handle ? call.resolve_stream(*stream_handle) : nullptr;
    const CopyOperand destination(call.runtime.memory, checkers::AccessKind::Write, pointer, count, count, 1);
    if ((stream_handle && stream == nullptr) || !check_bounds(call, destination)) return call.get_status();
    // Host memory is set at once, without waiting for the stream.
    order_accesses(call, destination.is_on_device() ? stream : nullptr, {&destination});
    if (destination.is_on_device())
        destination.block.allocation->record_host_write(destination.address - destination.block.base, count);
    std::memset(reinterpret_cast<void*>(destination.address), value, count);
    return ACL_SUCCESS;
}

}  // namespace

void davsim::runtime::acl::copy_bytes(Device& device, uint64_t destination, uint64_t source, uint64_t byte_count) {
    const machine::Allocation* const source_allocation = device.get_memory().find_nearest_allocation(source);
    machine::Allocation* const destination_allocation = device.get_memory().find_nearest_allocation(destination);
    std::memmove(reinterpret_cast<void*>(destination), reinterpret_cast<const void*>(source), byte_count);
    if (destination_allocation == nullptr) {
        diagnostics::Report partial_report;
        partial_report.findings =
            device.find_uninitialized_data(reinterpret_cast<const void*>(source), byte_count, GmConsumer::HostCode);
        if (!partial_report.findings.empty()) device.publish_report(partial_report);
        return;
    }
    // The source's ranges are collected first, because the two allocations can be the same.
    const uint64_t destination_offset = destination - destination_allocation->get_address();
    std::vector<std::tuple<uint64_t, uint64_t, machine::UndefinedRanges::OriginPointer>> undefined_ranges;
    if (source_allocation != nullptr) {
        const uint64_t offset = source - source_allocation->get_address();
        source_allocation->undefined_ranges.for_each_range(
            offset, offset + byte_count,
            [&](uint64_t begin, uint64_t end, const machine::UndefinedRanges::OriginPointer& origin) {
                undefined_ranges.emplace_back(begin - offset, end - offset, origin);
            });
    }
    destination_allocation->record_host_write(destination_offset, byte_count);
    for (const auto& [begin, end, origin] : undefined_ranges)
        destination_allocation->undefined_ranges.mark_undefined(destination_offset + begin, destination_offset + end,
                                                                origin);
}

extern "C" {

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    return copy_contiguous_bytes(Call(__func__), dst, destMax, src, count, kind, std::nullopt);
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return copy_contiguous_bytes(Call(__func__), dst, destMax, src, count, kind, stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return copy_2d(Call(__func__), {dst, dpitch, src, spitch, width, height, kind, std::nullopt});
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    return copy_2d(Call(__func__), {dst, dpitch, src, spitch, width, height, kind, stream});
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return set_memory(Call(__func__), devPtr, maxCount, value, count, std::nullopt);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return set_memory(Call(__func__), devPtr, maxCount, value, count, stream);
}
}
