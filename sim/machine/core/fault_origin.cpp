#include "sim/machine/core/fault_origin.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace davsim::machine {
namespace {

struct StackWalk {
    const void* davsim_base;
    bool has_left_handler = false;
    bool is_in_davsim = false;
};

bool is_system_library(std::string_view path) {
    constexpr std::array<std::string_view, 7> kNames = {"/libc.",   "/libm.",      "/libstdc++.", "/libgcc_s.",
                                                        "/libfmt.", "/libxxhash.", "/libhwy"};
    return std::ranges::any_of(kNames, [&](std::string_view name) { return path.contains(name); });
}

/// Walks outwards until it reaches a frame of the user's code.
_Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* argument) {
    StackWalk& walk = *static_cast<StackWalk*>(argument);
    int is_interrupted_frame = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted_frame);
    walk.has_left_handler = walk.has_left_handler || is_interrupted_frame != 0;
    if (!walk.has_left_handler) return _URC_NO_REASON;
    Dl_info module{};
    if (dladdr(reinterpret_cast<const void*>(address), &module) == 0) return _URC_END_OF_STACK;
    if (module.dli_fbase != walk.davsim_base)
        return is_system_library(module.dli_fname) ? _URC_NO_REASON : _URC_END_OF_STACK;
    const std::string_view function = module.dli_sname == nullptr ? "" : module.dli_sname;
    walk.is_in_davsim = function != "davsim_printf" && function != "davsim_dump_tensor";
    return walk.is_in_davsim ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

bool is_interrupted_in_davsim() {
    Dl_info davsim_module{};
    dladdr(reinterpret_cast<const void*>(visit_frame), &davsim_module);
    StackWalk walk{davsim_module.dli_fbase};
    _Unwind_Backtrace(visit_frame, &walk);
    return walk.is_in_davsim;
}

}  // namespace davsim::machine
