// The ACL calls for streams and events.
#include <utility>

#include "sim/runtime/acl/call.h"

using namespace davsim;
using namespace davsim::runtime;
using namespace davsim::runtime::acl;

namespace {

aclError create_stream(Call call, aclrtStream* stream) {
    if (stream == nullptr) return call.fail_for_null("stream");
    *stream = &call.runtime.create_stream(call.get_current_context());
    return ACL_SUCCESS;
}

aclError destroy_stream(Call call, aclrtStream handle, bool waits) {
    if (handle == nullptr) return call.fail_for_null("stream");
    Stream* const stream = call.resolve_stream(handle);
    if (stream == nullptr) return call.get_status();
    if (stream->is_default)
        return call.fail_with_error(ACL_ERROR_RT_PARAM_INVALID, make_message<note::kAclDefaultStream>());
    if (waits) call.wait_for_stream(*stream);
    call.runtime.blocked_waits.erase(stream->id);
    stream->destruction = call.operation;
    return ACL_SUCCESS;
}

aclError synchronize_stream(Call call, aclrtStream handle) {
    if (const Stream* const stream = call.resolve_stream(handle)) call.wait_for_stream(*stream);
    return call.get_status();
}

/// Answers a query for the tasks in `clock`. Pending tasks are "not ready" at the first query and complete at the
/// second, so that a polling loop ends and a program that disregards the answer gains no order.
bool poll_tasks(StreamOrder& order, const StreamClock& clock, bool& was_reported_not_ready) {
    was_reported_not_ready = !was_reported_not_ready && !order.is_complete(clock);
    if (!was_reported_not_ready) order.wait_for(kHost, clock);
    return !was_reported_not_ready;
}

aclError create_event(Call call, aclrtEvent* event, Event properties) {
    if (event == nullptr) return call.fail_for_null("event");
    *event = &call.runtime.events.add(std::move(properties));
    return ACL_SUCCESS;
}

bool has_sync_flag(uint32_t flag) { return (flag & (ACL_EVENT_SYNC | ACL_EVENT_EXTERNAL)) != 0; }

aclError synchronize_event(Call call, aclrtEvent handle) {
    const Event* const event = call.resolve_event(handle);
    if (event != nullptr && event->recorded_clock) call.runtime.order.wait_for(kHost, *event->recorded_clock);
    return call.get_status();
}

aclError wait_for_event(Call call, aclrtStream stream_handle, aclrtEvent event_handle) {
    const Event* const event = call.resolve_event(event_handle);
    const Stream* const stream = call.resolve_stream(stream_handle);
    if (event == nullptr || stream == nullptr) return call.get_status();
    if (!event->supports_wait)
        return call.fail_with_error(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, make_message<note::kAclEventWithoutSync>());
    if (event->recorded_clock) call.runtime.order.wait_for(stream->id, *event->recorded_clock);
    else if (event->blocks_until_recorded) call.runtime.blocked_waits.insert({stream->id, {event, call.operation}});
    return ACL_SUCCESS;
}

/// Releases the streams that waited for `event` before it was recorded with `clock`.
void release_blocked_waits(Call& call, const Event& event, const StreamClock& clock) {
    std::erase_if(call.runtime.blocked_waits, [&](const auto& entry) {
        if (entry.second.event != &event) return false;
        // That work has already been executed, possibly before its inputs were produced.
        if (entry.second.has_later_work)
            call.exit_program("work queued behind a wait for an event that is recorded later");
        call.runtime.order.wait_for(entry.first, clock);
        return true;
    });
}

}  // namespace

extern "C" {

aclError aclrtCreateStream(aclrtStream* stream) { return create_stream(Call(__func__), stream); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
    return create_stream(Call(__func__), stream);
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) {
    Call call(__func__);
    if (stream == nullptr) return call.fail_for_null("stream");
    *stream = call.resolve_stream(nullptr);
    return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream) { return destroy_stream(Call(__func__), stream, true); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return destroy_stream(Call(__func__), stream, false); }

aclError aclrtSynchronizeStream(aclrtStream stream) { return synchronize_stream(Call(__func__), stream); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
    return synchronize_stream(Call(__func__), stream);
}

// A launch that fails ends the program in either mode.
aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t /*mode*/) {
    Call call(__func__);
    call.resolve_stream(stream);
    return call.get_status();
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
    Call call(__func__);
    if (status == nullptr) return call.fail_for_null("status");
    Stream* const object = call.resolve_stream(stream);
    if (object == nullptr) return call.get_status();
    StreamOrder& order = call.runtime.order;
    const bool is_complete = !call.runtime.blocked_waits.contains(object->id) &&
                             poll_tasks(order, order.capture_clock(object->id), object->was_reported_not_ready);
    *status = is_complete ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtCreateEvent(aclrtEvent* event) {
    return create_event(Call(__func__), event,
                        {.supports_wait = true, .supports_reset = true, .blocks_until_recorded = false});
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
    const bool is_sync = has_sync_flag(flag);
    return create_event(Call(__func__), event,
                        {.supports_wait = is_sync, .supports_reset = is_sync, .blocks_until_recorded = true});
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
    return create_event(Call(__func__), event,
                        {.supports_wait = has_sync_flag(flag),
                         .supports_reset = false,
                         .blocks_until_recorded = false,
                         .recorded_clock = StreamClock()});
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    Call call(__func__);
    if (Event* const object = call.resolve_event(event)) object->destruction = call.operation;
    return call.get_status();
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    Call call(__func__);
    Event* const object = call.resolve_event(event);
    const Stream* const source = call.resolve_stream(stream);
    if (object == nullptr || source == nullptr) return call.get_status();
    if (call.runtime.blocked_waits.contains(source->id))
        call.exit_program("an event that is recorded behind a wait for an event that has not been recorded");
    object->was_reported_not_ready = false;
    object->recorded_time_us = call.runtime.launch_time_us;
    release_blocked_waits(call, *object, object->recorded_clock.emplace(call.runtime.order.capture_clock(source->id)));
    return ACL_SUCCESS;
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    Call call(__func__);
    Event* const object = call.resolve_event(event);
    const Stream* const target = call.resolve_stream(stream);
    if (object == nullptr || target == nullptr) return call.get_status();
    if (!object->supports_reset)
        return call.fail_with_error(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, make_message<note::kAclEventWithoutReset>());
    // A reset behind a blocked wait takes effect only after the event has been recorded.
    if (!call.queue_behind_blocked_wait(*target)) object->recorded_clock.reset();
    return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return wait_for_event(Call(__func__), stream, event);
}

aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t /*timeout*/) {
    return wait_for_event(Call(__func__), stream, event);
}

aclError aclrtSynchronizeEvent(aclrtEvent event) { return synchronize_event(Call(__func__), event); }
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t /*timeout*/) {
    return synchronize_event(Call(__func__), event);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    Call call(__func__);
    if (status == nullptr) return call.fail_for_null("status");
    Event* const object = call.resolve_event(event);
    if (object == nullptr) return call.get_status();
    const bool is_complete = object->recorded_clock &&
                             poll_tasks(call.runtime.order, *object->recorded_clock, object->was_reported_not_ready);
    *status = is_complete ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
    Call call(__func__);
    if (ms == nullptr) return call.fail_for_null("ms");
    const Event* const start = call.resolve_event(startEvent);
    const Event* const end = call.resolve_event(endEvent);
    if (start == nullptr || end == nullptr) return call.get_status();
    for (const Event* event : {start, end}) {
        if (!event->recorded_clock || event->recorded_clock->empty())
            return call.fail_with_error(ACL_ERROR_RT_INTERNAL_ERROR, make_message<note::kAclEventNotRecorded>());
        if (!call.runtime.order.is_complete(*event->recorded_clock))
            return call.fail_with_error(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                                        make_message<note::kAclEventIncomplete>());
    }
    *ms = static_cast<float>((end->recorded_time_us - start->recorded_time_us) / 1000);
    return ACL_SUCCESS;
}
}
