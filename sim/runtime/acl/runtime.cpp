#include "sim/runtime/acl/runtime.h"

#include <fmt/core.h>

#include "davsim/host_hooks.h"
#include "sim/machine/host_access.h"

namespace davsim::runtime::acl {
namespace {

/// Never destroyed, because a program's static destructors may call the runtime.
Runtime* attached_runtime = nullptr;

}  // namespace

Runtime::Runtime(Device& attached_device)
    : device(attached_device), memory(attached_device.get_memory()), default_context(create_context()) {}

RuntimeContext& Runtime::create_context() {
    RuntimeContext& context = contexts.add({});
    create_stream(context);
    return context;
}

Stream& Runtime::create_stream(RuntimeContext& context) {
    const bool is_default = context.streams.empty();
    stream_names.push_back(is_default ? "the default stream" : fmt::format("stream {}", ++created_stream_count));
    return *context.streams.emplace_back(&streams.add({order.add_stream(), is_default}));
}

void attach_device(Device& device) {
    attached_runtime = new Runtime(device);
    machine::host_access_handler = davsim_host_access;
}

Runtime& get_runtime() { return *attached_runtime; }

}  // namespace davsim::runtime::acl
