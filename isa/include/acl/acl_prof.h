// Range markers for the vendor's profiler. davsim reports each launch itself, so the markers have no effect.
#pragma once

#include <functional>
#include <string_view>

#include "acl/acl.h"

enum aclprofMessageType { ACL_PROF_MESSAGE_TYPE_TENSOR_INFO };

// A program that defines the three structures itself defines this macro first.
#ifndef ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_EVENT_ATTR_VERSION 1
#define ACL_PROF_TENSOR_DATA_SHAPE_LEN 8

struct aclprofTensor {
    uint32_t type, format, dataType, shapeDim, shape[ACL_PROF_TENSOR_DATA_SHAPE_LEN];
};

struct aclprofTensorInfo {
    uint64_t opNameId, opTypeId;
    uint32_t resv, tensorNum, kernelType, blockNums;
    void* stream;
    aclprofTensor* tensors;
};

struct aclprofEventAttributes {
    uint16_t version, size;
    uint32_t messageType;
    union Message {
        aclprofTensorInfo* tensorInfo;
    } message;
};
#endif

inline uint64_t aclprofStr2Id(const char* message) { return std::hash<std::string_view>()(message); }
inline aclError aclprofRangePushEx(struct aclprofEventAttributes* /*attr*/) { return ACL_SUCCESS; }
inline aclError aclprofRangePop() { return ACL_SUCCESS; }
