// The ACL calls for initialization, devices, contexts and error messages.
#include <bit>
#include <utility>

#include "sim/runtime/acl/call.h"

using namespace davsim;
using namespace davsim::runtime;
using namespace davsim::runtime::acl;

extern "C" {

aclError aclInit(const char* /*configPath*/) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }

aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) { return get_thread_state().last_error; }
aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) {
    return std::exchange(get_thread_state().last_error, ACL_SUCCESS);
}

const char* aclGetRecentErrMsg() {
    const char* const message = get_thread_state().error_message.data();
    return *message == '\0' ? nullptr : message;
}

// Every device ID selects the one simulated device, since programs hard-code the ID of a free card.
aclError aclrtSetDevice(int32_t deviceId) {
    Call call(__func__);
    if (deviceId < 0)
        return call.fail_with_error(ACL_ERROR_RT_INVALID_DEVICEID, make_message<note::kAclNegativeDevice>());
    get_thread_state().device_id = deviceId;
    get_thread_state().context = nullptr;
    ++call.runtime.device_reference_count;
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t deviceId) {
    Call call(__func__);
    if (deviceId < 0)
        return call.fail_with_error(ACL_ERROR_RT_INVALID_DEVICEID, make_message<note::kAclNegativeDevice>());
    uint32_t& reference_count = call.runtime.device_reference_count;
    if (reference_count > 0) --reference_count;
    if (reference_count == 0) call.synchronize_device();
    return ACL_SUCCESS;
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
    Call call(__func__);
    if (deviceId < 0)
        return call.fail_with_error(ACL_ERROR_RT_INVALID_DEVICEID, make_message<note::kAclNegativeDevice>());
    call.runtime.device_reference_count = 0;
    call.synchronize_device();
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDevice() {
    Call(__func__).synchronize_device();
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t /*timeout*/) { return aclrtSynchronizeDevice(); }

aclError aclrtGetDevice(int32_t* deviceId) {
    if (deviceId == nullptr) return Call(__func__).fail_for_null("deviceId");
    *deviceId = get_thread_state().device_id;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceCount(uint32_t* count) {
    if (count == nullptr) return Call(__func__).fail_for_null("count");
    *count = 1;
    return ACL_SUCCESS;
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
    if (runMode == nullptr) return Call(__func__).fail_for_null("runMode");
    *runMode = ACL_HOST;
    return ACL_SUCCESS;
}

const char* aclrtGetSocName() { return get_runtime().device.get_platform().name.c_str(); }

aclError aclrtGetDeviceInfo(uint32_t /*deviceId*/, aclrtDevAttr attr, int64_t* value) {
    Call call(__func__);
    if (value == nullptr) return call.fail_for_null("value");
    const platform::Platform& platform = call.runtime.device.get_platform();
    switch (attr) {
        case ACL_DEV_ATTR_AICORE_CORE_NUM:
        case ACL_DEV_ATTR_CUBE_CORE_NUM: *value = platform.cube_core_count; return ACL_SUCCESS;
        case ACL_DEV_ATTR_VECTOR_CORE_NUM: *value = platform.vector_core_count; return ACL_SUCCESS;
        case ACL_DEV_ATTR_HD_CONNECT_TYPE: *value = ACL_HOST_DEVICE_CONNECT_TYPE_PCIE; return ACL_SUCCESS;
    }
    return call.fail_with_error(ACL_ERROR_RT_PARAM_INVALID,
                                make_message<note::kAclUnknownAttribute>({{"attribute", std::to_underlying(attr)}}));
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
    Call call(__func__);
    if (context == nullptr) return call.fail_for_null("context");
    if (deviceId < 0)
        return call.fail_with_error(ACL_ERROR_RT_INVALID_DEVICEID, make_message<note::kAclNegativeDevice>());
    get_thread_state().device_id = deviceId;
    *context = get_thread_state().context = &call.runtime.create_context();
    return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) {
    Call call(__func__);
    RuntimeContext* const object = call.resolve_context(context);
    if (object == nullptr) return call.get_status();
    if (object == &call.runtime.default_context)
        return call.fail_with_error(ACL_ERROR_RT_PARAM_INVALID, make_message<note::kAclDefaultContext>());
    for (Stream* stream : object->streams) {
        if (stream->destruction) continue;
        call.wait_for_stream(*stream);
        stream->destruction = call.operation;
    }
    object->destruction = call.operation;
    return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    Call call(__func__);
    if (RuntimeContext* const object = call.resolve_context(context)) get_thread_state().context = object;
    return call.get_status();
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    Call call(__func__);
    if (context == nullptr) return call.fail_for_null("context");
    *context = &call.get_current_context();
    return ACL_SUCCESS;
}

float aclFloat16ToFloat(aclFloat16 value) { return std::bit_cast<_Float16>(value); }
aclFloat16 aclFloatToFloat16(float value) { return std::bit_cast<aclFloat16>(static_cast<_Float16>(value)); }
}
