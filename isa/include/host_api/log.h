// The most common logging macros of opbase, for operators that need nothing else from it. The header of opbase takes
// precedence if it is given with --with.
#pragma once

#include "host_api/runtime.h"

#define DAVSIM_LOG(level, format, ...)                                                                                \
    do {                                                                                                              \
        if (CheckLogLevel(0, level) == 1) DlogRecord(0, level, "[%s:%d] " format, __FILE__, __LINE__, ##__VA_ARGS__); \
    } while (false)

#define OP_LOGD(who, ...) DAVSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(who, ...) DAVSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(who, ...) DAVSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(who, ...) DAVSIM_LOG(DLOG_ERROR, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
