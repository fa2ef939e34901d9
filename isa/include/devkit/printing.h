// Replaces the library's printing, assertions and time stamps. Those fill a GM buffer for a decoder in the host's
// runtime, which davsim does not have.
#pragma once

#include "davsim/printing.h"

// The include guards of the headers that this file replaces.
#define INCLUDE_UTILS_DEBUG_ASC_ASSERT_H
#define INCLUDE_UTILS_DEBUG_ASC_DUMP_H
#define INCLUDE_UTILS_DEBUG_ASC_PRINTF_H
#define INCLUDE_UTILS_DEBUG_ASC_TIME_H
#define IMPL_UTILS_DEBUG_ASC_AICORE_DUMP_IMPL_H
#define IMPL_UTILS_DEBUG_ASC_AICORE_PRINTF_IMPL_H
#define IMPL_UTILS_DEBUG_ASC_AICORE_TIME_IMPL_H
#define IMPL_UTILS_DEBUG_ASC_PRINTF_SIMT_IMPL_H

#if __has_include(<impl/utils/debug/asc_debug_utils.h>)
#include <impl/utils/debug/asc_debug_utils.h>
#endif
// DumpTensor does nothing if this pointer to the buffer is null. It never dereferences it.
#define g_sysPrintFifoSpace reinterpret_cast<uint8_t*>(1)

// What the rest of the library calls in the replaced headers.
namespace __asc_aicore {

template <typename... Args>
void printf_impl(const char* format, Args... args) {
    davsim::print_formatted_text(format, args...);
}
template <typename... Args>
void printf_impl_assert(const char* format, Args... args) {
    davsim::print_formatted_text(format, args...);
}
template <typename Kind, typename... Args>
void scalar_printf_impl(Kind /*kind*/, const char* format, const char* /*prefix*/, Args... args) {
    davsim::print_formatted_text(format, args...);
}

inline uint64_t asc_capture_time_stamp_cycle() { return davsim_get_clock(); }
inline void asc_time_stamp_impl(uint32_t /*desc_id*/, uint64_t /*cycle*/) {}
inline void asc_dump_shape_impl(uint32_t /*rank*/, const uint32_t* /*shape*/) {
    davsim_abort_unsupported("a dump of a shape without its tensor");
}

template <typename... Args>
void reject_cube_dump(Args... /*args*/) {
    davsim_abort_unsupported("a dump of a cube core's buffer");
}
#define asc_dump_abuf reject_cube_dump
#define asc_dump_bbuf reject_cube_dump
#define asc_dump_cbuf reject_cube_dump
#define asc_dump_l1buf reject_cube_dump

}  // namespace __asc_aicore

namespace __asc_simt_vf {

enum class DumpType { DUMP_SIMT_PRINTF };

template <typename... Args>
void simt_printf_impl(DumpType /*kind*/, const char* format, Args... args) {
    davsim::print_formatted_text(format, args...);
}

}  // namespace __asc_simt_vf
