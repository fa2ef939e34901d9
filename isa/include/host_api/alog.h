// The toolkit's Alog interface, which writes to the same log as Dlog.
#pragma once

#include "host_api/runtime.h"

#define DLOG_TYPE_DEBUG 0
#define DLOG_TYPE_RUN 1

// A library's build defines these tags for its log lines.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME ""
#endif
#ifndef OPS_UTILS_LOG_PACKAGE_TYPE
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif

inline int32_t AlogCheckDebugLevel(int32_t module, int32_t level) { return CheckLogLevel(module, level); }

template <typename... Values>
int32_t AlogRecord(int32_t module, uint32_t /*type*/, int32_t level, const char* format, Values... values) {
    DlogRecord(module, level, format, values...);
    return 0;
}
