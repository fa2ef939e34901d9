// What the checks on scalar code call in davsim, beside davsim/abi.h.
#pragma once

#include "davsim/abi.h"

namespace davsim {

/// Local variables start with this value in every byte. Re-runs use other values.
constexpr uint8_t kStackPoison = 0xb7;
constexpr uint32_t kStackPoisonBytes = 256;

/// One check that the compiler pass has inserted.
struct ScalarCheck {
    enum Kind : uint8_t {
        kPoisonRead,     ///< a load gave the poison pattern
        kMissingReturn,  ///< the function `name` ended without a return statement
        kIndex,          ///< a subscript is outside an array of `bound` elements
        kOffset,         ///< a pointer is outside the variable of `bound` bytes that it was derived from
    };
    SourceLocation site;  ///< `site.line` is 0 in library code
    const char* name;     ///< may be empty
    uint64_t bound;
    Kind kind;
    bool is_write;
};

}  // namespace davsim

extern "C" {

/// The poison pattern of the current run, in every byte.
extern __thread __attribute__((tls_model("initial-exec"))) uint8_t davsim_stack_poison[davsim::kStackPoisonBytes];

/// `address` is the load's address, or null if the value was in a register.
void davsim_report_poison(const davsim::ScalarCheck* check, const void* address);
/// Reports a copy of poison from the stack to UB or GM.
void davsim_check_copy(const davsim::ScalarCheck* check, const void* destination, const void* source,
                       uint64_t byte_count);
/// Returns the memory that the access must use instead of `address`.
void* davsim_report_out_of_bounds(const davsim::ScalarCheck* check, void* address, int64_t index, uint64_t byte_count);
/// Stops the kernel as unsupported if `pointer`, an argument of the uninstrumented `function`, is in UB or GM.
void davsim_check_library_argument(const void* pointer, const char* function);
/// Like davsim_abort_unsupported, but does nothing in host code, which shares some functions with kernels.
void davsim_reject_in_kernel(const char* description);
/// GET_TILING_DATA. Bytes that the host did not supply become poison.
void davsim_copy_tiling(void* destination, const void* source, uint64_t byte_count);
}
