#include "sim/runtime/acl/operation.h"

#include <algorithm>
#include <utility>

#include "sim/support/files.h"

extern "C" {
__thread davsim::HostCallStack davsim_host_stack;
}

namespace davsim::runtime::acl {

HostOperation HostOperation::capture_call(std::string name) {
    const HostCallStack& stack = davsim_host_stack;
    HostOperation operation{std::move(name), {}};
    for (uint64_t i = 1; i <= std::min(stack.depth, HostCallStack::kMaxDepth); ++i)
        operation.sites.push_back(stack.sites[(stack.depth - i) % HostCallStack::kMaxDepth]);
    return operation;
}

diagnostics::FindingSite HostOperation::make_finding_site(diagnostics::Message note) const {
    diagnostics::FindingSite result;
    result.note = std::move(note);
    for (const HostSite* site : sites) {
        for (; site != nullptr; site = site->inlined_at) {
            const SourceLocation& location = site->location;
            result.stack.push_back(
                {support::format_path(location.file), location.line, location.column, location.function});
        }
    }
    return result;
}

}  // namespace davsim::runtime::acl
