#include "sim/machine/core/call_stack_interner.h"

#include <algorithm>
#include <mutex>
#include <unordered_set>

namespace davsim::machine {
namespace {

struct StackHash {
    size_t operator()(const CallStack& stack) const {
        return reinterpret_cast<size_t>(stack.site) * 31 + reinterpret_cast<size_t>(stack.caller);
    }
};

const CallStack* intern_call_stack(const CallStack& stack) {
    static std::mutex mutex;
    static std::unordered_set<CallStack, StackHash> stacks;
    const std::scoped_lock lock(mutex);
    return &*stacks.insert(stack).first;
}

}  // namespace

const CallStack* CallStackInterner::intern_frame(const SourceLocation* site, const CallStack* caller) {
    const CallStack key{site, caller};
    const CallStack*& recent = recent_stacks_[StackHash{}(key) / 8 % recent_stacks_.size()];
    if (recent == nullptr || *recent != key) recent = intern_call_stack(key);
    return recent;
}

const CallStack* CallStackInterner::capture_call_stack() {
    const KernelContext& context = davsim_context;
    const uint64_t depth = std::min<uint64_t>(context.depth, KernelContext::kMaxDepth);
    const CallStack* stack = nullptr;
    for (uint64_t i = 0; i <= depth; ++i) {
        const CallStack key{i < depth ? context.callers[i] : context.site, stack};
        const CallStack*& latest = latest_stacks_[i];
        if (latest == nullptr || *latest != key) latest = intern_frame(key.site, key.caller);
        stack = latest;
    }
    return stack;
}

}  // namespace davsim::machine
