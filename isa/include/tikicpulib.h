// The calls with which operators' unit tests run a kernel on the CPU. Compile with `davsim cc --unit-test`.
#pragma once

#include <unistd.h>

#include "davsim/unit_test_prelude.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {

inline void* GmAlloc(size_t size) { return davsim_test_allocate(size); }
inline void GmFree(void* ptr) { davsim_test_free(ptr); }

}  // namespace AscendC

namespace davsim {

inline KernelMode kernel_mode = KernelMode::MIX_MODE;

/// `format_argument_names` is the source text of the arguments, separated by commas.
template <typename Kernel, typename... Arguments>
const char* run_test_kernel(const char* name, const char* argument_names, BuildOptions options, Kernel kernel,
                            uint64_t block_count, Arguments... arguments) {
    std::string remaining_names = argument_names;
    // Commas inside template arguments or nested calls would misalign the names with the arguments.
    const bool has_names = std::count(remaining_names.begin(), remaining_names.end(), ',') + 1 == sizeof...(arguments);
    [[maybe_unused]] const auto register_name = [&](const auto& argument) {
        std::string text = remaining_names.substr(0, remaining_names.find(','));
        remaining_names.erase(0, text.size() + 1);
        text.erase(text.find_last_not_of(") ") + 1);
        text.erase(0, text.find_last_of("() ") + 1);
        if constexpr (std::is_convertible_v<decltype(argument), const void*>)
            davsim_set_allocation_name(argument, text.c_str());
    };
    if (has_names) (register_name(arguments), ...);
    auto run_block = [&] {
        if (kernel_mode == KernelMode::AIC_MODE) davsim_abort_unsupported("a kernel that runs on cube cores");
        kernel(arguments...);
    };
    return davsim_test_launch(name, block_count, call_closure<decltype(run_block)>, &run_block, options);
}

}  // namespace davsim

namespace AscendC {

inline void SetKernelMode(KernelMode mode) { davsim::kernel_mode = mode; }

}  // namespace AscendC

// If GoogleTest was included first, an error also fails the test that ran the kernel. The exit status reports it in
// either case.
#ifdef ADD_FAILURE
#define DAVSIM_FAIL_TEST(reason) ADD_FAILURE() << reason
#else
#define DAVSIM_FAIL_TEST(reason) static_cast<void>(reason)
#endif

#define ICPU_SET_TILING_KEY(key) (g_tilingKey = (key));
#define ICPU_RUN_KF(function, blocks, ...)                                                                             \
    {                                                                                                                  \
        const char* const davsim_failure =                                                                             \
            ::davsim::run_test_kernel(#function, #__VA_ARGS__, DAVSIM_BUILD_OPTIONS, function, blocks, ##__VA_ARGS__); \
        if (davsim_failure != nullptr) DAVSIM_FAIL_TEST(davsim_failure);                                               \
    }
