// Printing, assertions and profiler markers that are not part of the namespace AscendC. The compiler pass redirects a
// kernel's printf, assert and clock to davsim.
#pragma once

#include <time.h>

#include "davsim/language.h"

#define ascendc_assert(condition, ...) \
    ((condition) ? static_cast<void>(0) : davsim_assert_fail(#condition, __FILE__, __LINE__, __func__))
// The vendor's assert also takes a message.
#undef assert
#define assert(condition, ...) ascendc_assert(condition)

// Markers for the vendor's profiler. davsim records every instruction, so these and the functions below have no effect.
#define TRACE_START(...)
#define TRACE_STOP(...)

namespace davsim {

/// A variadic call does not promote the 16-bit floating-point types.
template <typename T>
auto promote_argument(T value) {
    if constexpr (std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) return static_cast<double>(value);
    else return value;
}

template <typename... Args>
void print_formatted_text(const char* format, Args... args) {
    davsim_printf(format, promote_argument(args)...);
}

}  // namespace davsim

namespace __asc_aicore {

using ::clock, ::printf;

template <typename... Args>
void PRINTF(const char* format, Args... args) {
    davsim::print_formatted_text(format, args...);
}

inline void asc_prof_start() {}
inline void asc_prof_stop() {}
inline void asc_time_stamp(uint32_t /*desc_id*/) {}
template <pipe_t pipe = PIPE_S>
void asc_mark_stamp(uint16_t /*idx*/) {}
template <pipe_t pipe, uint16_t idx>
void asc_mark_stamp() {}

template <typename T>
void asc_dump(T* input, uint32_t desc, uint32_t dump_size, const uint32_t* shape = nullptr, uint32_t rank = 0) {
    using Element = __typeof_unqual__(T);
    davsim_dump_tensor(davsim::get_address(input), davsim::get_dtype<Element>(), desc, dump_size, shape, rank);
}
template <typename T>
void asc_dump_gm(T* input, uint32_t desc, uint32_t dump_size, const uint32_t* shape = nullptr, uint32_t rank = 0) {
    asc_dump(input, desc, dump_size, shape, rank);
}
template <typename T>
void asc_dump_ubuf(T* input, uint32_t desc, uint32_t dump_size, const uint32_t* shape = nullptr, uint32_t rank = 0) {
    asc_dump(input, desc, dump_size, shape, rank);
}

}  // namespace __asc_aicore

namespace __asc_simt_vf {
using ::clock, ::printf;
[[noreturn]] inline void __trap() { davsim_assert_fail("Trap()", "", 0, ""); }
}  // namespace __asc_simt_vf

namespace __asc_simd_vf {
using ::printf, __asc_aicore::asc_dump, __asc_aicore::asc_dump_ubuf;
}  // namespace __asc_simd_vf

// The vendor's compiler makes these names visible according to the function's execution space.
using namespace __asc_aicore;
using namespace __asc_simt_vf;
