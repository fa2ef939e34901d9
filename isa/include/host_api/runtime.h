// The toolkit's small C libraries: its log, its error reports and its bounded string functions.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include "host_api/tiling_fields.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10
#define DEBUG_LOG_MASK 0x00010000U
#define RUN_LOG_MASK 0x01000000U
/// The log module ID of operators. Older source trees use this name; newer ones define their own constant.
enum { OP = 63 };

extern "C" {
/// Errors are kept to report why tiling rejected the input; --verbose shows every level.
int32_t CheckLogLevel(int32_t module, int32_t level);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
}

#define Dlog(module, level, format, ...)                                                    \
    do {                                                                                    \
        if (CheckLogLevel(module, level) == 1)                                              \
            DlogRecord(module, level, "[%s:%d]" format, __FILE__, __LINE__, ##__VA_ARGS__); \
    } while (false)
#define DlogSub(module, submodule, level, format, ...) Dlog(module, level, "[%s]" format, submodule, ##__VA_ARGS__)
#define dlog_debug(module, ...) Dlog(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) Dlog(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) Dlog(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) Dlog(module, DLOG_ERROR, __VA_ARGS__)

// These macros are empty, because each report repeats a message that was just logged.
#define REPORT_INNER_ERR_MSG(...) static_cast<void>(0)
#define REPORT_PREDEFINED_ERR_MSG(...) static_cast<void>(0)
#define REPORT_USER_DEFINED_ERR_MSG(...) static_cast<void>(0)
#define REPORT_INNER_ERROR(...) static_cast<void>(0)
#define REPORT_CALL_ERROR(...) static_cast<void>(0)
#define REPORT_INPUT_ERROR(...) static_cast<void>(0)
#define REG_FORMAT_ERROR_MSG(...) static_assert(true)

namespace error_message {
inline int32_t ReportInnerErrMsg(const char* /*file*/, const char* /*function*/, uint32_t /*line*/,
                                 const char* /*code*/, const char* /*format*/, ...) {
    return 0;
}
inline int32_t ReportUserDefinedErrMsg(const char* /*code*/, const char* /*format*/, ...) { return 0; }
inline int32_t ReportPredefinedErrMsg(const char* /*code*/, const std::vector<const char*>& /*keys*/ = {},
                                      const std::vector<const char*>& /*values*/ = {}) {
    return 0;
}
}  // namespace error_message

namespace ge {
using error_message::ReportInnerErrMsg;
using error_message::ReportPredefinedErrMsg;
using error_message::ReportUserDefinedErrMsg;
}  // namespace ge

using errno_t = int;
#define EOK 0
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

inline errno_t memset_s(void* destination, size_t capacity, int value, size_t count) {
    if (destination == nullptr || count > capacity) return ERANGE;
    std::memset(destination, value, count);
    return EOK;
}

inline errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count) {
    if (destination == nullptr || source == nullptr || capacity == 0 || count > capacity) return ERANGE;
    std::memmove(destination, source, count);
    return EOK;
}

/// Records the fields of `T`. For tiling code that fills its own struct, this copy is the only point where davsim sees
/// the struct's type.
template <typename T, typename = std::enable_if_t<std::is_class_v<T>>>
errno_t memcpy_s(void* destination, size_t capacity, const T* source, size_t count) {
    if (source != nullptr && count == sizeof(T))
        davsim::FieldCollector(static_cast<const char*>(destination) - reinterpret_cast<const char*>(source))
            .add_fields("", *source);
    return memcpy_s(destination, capacity, static_cast<const void*>(source), count);
}

inline errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t count) {
    return memcpy_s(destination, capacity, source, count);
}

inline errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t count) {
    const size_t length = strnlen(source, count);
    if (length >= capacity) return ERANGE;
    static_cast<char*>(std::memmove(destination, source, length))[length] = '\0';
    return EOK;
}

inline errno_t strcpy_s(char* destination, size_t capacity, const char* source) {
    return strncpy_s(destination, capacity, source, capacity);
}

inline errno_t strcat_s(char* destination, size_t capacity, const char* source) {
    const size_t length = strnlen(destination, capacity);
    return strcpy_s(destination + length, capacity - length, source);
}

inline errno_t strncat_s(char* destination, size_t capacity, const char* source, size_t count) {
    const size_t length = strnlen(destination, capacity);
    return strncpy_s(destination + length, capacity - length, source, count);
}

inline int vsnprintf_s(char* destination, size_t capacity, size_t count, const char* format, va_list values) {
    const size_t limit = count < capacity ? count + 1 : capacity;
    const int length = std::vsnprintf(destination, limit, format, values);
    return static_cast<size_t>(length) < limit ? length : -1;
}

inline int vsprintf_s(char* destination, size_t capacity, const char* format, va_list values) {
    return vsnprintf_s(destination, capacity, capacity, format, values);
}

inline int snprintf_s(char* destination, size_t capacity, size_t count, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(destination, capacity, count, format, values);
    va_end(values);
    return length;
}

template <typename... Values>
int sprintf_s(char* destination, size_t capacity, const char* format, Values... values) {
    return snprintf_s(destination, capacity, capacity, format, values...);
}
