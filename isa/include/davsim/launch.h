// The code to which `<<<>>>` and SIMT function calls are rewritten.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "davsim/simt_abi.h"

namespace davsim {

template <typename Body>
void call_closure(const void* body) {
    (*static_cast<Body*>(const_cast<void*>(body)))();
}

template <typename Body>
__attribute__((annotate("davsim.thread"))) void run_thread(const void* body) {
    (*static_cast<Body*>(const_cast<void*>(body)))();
}

/// The V pipe may execute the function after this call has returned, so `body` must capture its arguments by value.
template <typename Body>
void run_threads(Dim3 threads, Dim3 grid, Body body) {
    const SimtFunction function{run_thread<Body>, threads, grid};
    davsim_issue_simt_call(&function, &body, sizeof body);
}

/// Returns a callable that takes the kernel's arguments and launches `kernel` on `block_count` blocks.
template <typename Kernel, typename Size = uint64_t, typename Stream = void*,
          typename = std::enable_if_t<!std::is_same_v<Size, Dim3>>>
auto make_launcher(const char* name, Kernel kernel, uint64_t block_count, Size dynamic_ub_bytes = {},
                   Stream stream = {}) {
    // A null stream may also be written as the integer 0.
    const void* handle = nullptr;
    if constexpr (std::is_convertible_v<Stream, const void*>) handle = stream;
    return [=](auto... arguments) {
        auto run_block = [&] {
            if constexpr (std::is_integral_v<Size>) davsim_set_dynamic_bytes(dynamic_ub_bytes);
            kernel(arguments...);
        };
        davsim_launch_kernel(name, block_count, call_closure<decltype(run_block)>, &run_block,
                             const_cast<void*>(handle));
    };
}

/// Lets findings call GM what the launch's own arguments call it, and has each pointer argument checked.
template <typename Launcher>
auto bind_argument_names(std::initializer_list<const char*> names, Launcher launcher) {
    return [=](auto... arguments) {
        [[maybe_unused]] const char* const* next_name = names.begin();
        [[maybe_unused]] const auto register_name = [](const char* name, const auto& argument) {
            if constexpr (std::is_convertible_v<decltype(argument), const void*>)
                davsim_set_allocation_name(argument, name);
        };
        // A parameter pack, a macro or commas in template arguments can make the two lists differ in length.
        (register_name(names.size() == sizeof...(arguments) ? *next_name++ : "", arguments), ...);
        launcher(arguments...);
    };
}

/// A pure SIMT launch, in which each thread runs `kernel`.
template <typename Kernel>
auto make_launcher(const char* name, Kernel kernel, Dim3 grid, Dim3 threads, uint64_t dynamic_ub_bytes,
                   const void* stream) {
    return [=](auto... arguments) {
        const auto run_block = [&] { run_threads(threads, grid, [=] { kernel(arguments...); }); };
        make_launcher(name, run_block, grid.get_volume(), dynamic_ub_bytes, stream)();
    };
}

template <typename Kernel, typename Threads, typename = std::enable_if_t<std::is_same_v<Threads, Dim3>>>
auto make_launcher(const char* name, Kernel kernel, Dim3 grid, Threads threads, uint64_t dynamic_ub_bytes = 0) {
    return make_launcher(name, kernel, grid, threads, dynamic_ub_bytes, nullptr);
}

}  // namespace davsim
