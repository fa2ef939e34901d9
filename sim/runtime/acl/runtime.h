// The state of the ACL runtime, through which a program's own host code reaches the device.
#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "sim/runtime/acl/memory_map.h"
#include "sim/runtime/acl/stream_order.h"
#include "sim/runtime/device.h"

namespace davsim::runtime::acl {

/// A handle is the address of its object. Destroyed objects are kept, so that no handle is ever reused.
template <typename Object>
class HandleTable {
public:
    Object& add(Object object) {
        Object& added = objects_.emplace_back(std::move(object));
        return *(by_handle_[&added] = &added);
    }
    Object* find(const void* handle) const {
        const auto entry = by_handle_.find(handle);
        return entry == by_handle_.end() ? nullptr : entry->second;
    }

private:
    std::deque<Object> objects_;
    std::unordered_map<const void*, Object*> by_handle_;
};

struct Stream {
    static constexpr const char* kTypeName = "stream";
    StreamId id;
    bool is_default = false;
    bool was_reported_not_ready = false;
    std::optional<HostOperation> destruction = {};
};

struct Event {
    static constexpr const char* kTypeName = "event";
    bool supports_wait;
    bool supports_reset;
    /// Whether a stream that waits before the event is recorded blocks until it is. Otherwise that wait has no effect.
    bool blocks_until_recorded;
    std::optional<StreamClock> recorded_clock = {};
    double recorded_time_us = 0;
    bool was_reported_not_ready = false;
    std::optional<HostOperation> destruction = {};
};

struct RuntimeContext {
    static constexpr const char* kTypeName = "context";
    std::vector<Stream*> streams;  ///< the first is the default stream
    std::optional<HostOperation> destruction = {};
};

/// A stream's wait for an event that has not been recorded yet.
struct BlockedWait {
    const Event* event;
    HostOperation wait;
    bool has_later_work = false;
};

struct Runtime {
    explicit Runtime(Device& attached_device);

    RuntimeContext& create_context();
    Stream& create_stream(RuntimeContext& context);
    /// "the host", "the default stream" or "stream N", where N counts the created streams from 1.
    const std::string& get_stream_name(StreamId stream) const { return stream_names[stream]; }

    Device& device;
    /// Serializes the runtime calls of all host threads.
    std::recursive_mutex mutex;
    MemoryMap memory;
    StreamOrder order;
    HandleTable<Stream> streams;
    HandleTable<Event> events;
    HandleTable<RuntimeContext> contexts;
    std::vector<std::string> stream_names = {"the host"};
    uint32_t created_stream_count = 0;
    RuntimeContext& default_context;
    std::multimap<StreamId, BlockedWait> blocked_waits;
    uint32_t device_reference_count = 0;
    double launch_time_us = 0;  ///< the sum over all launches so far
    const std::thread::id first_thread = std::this_thread::get_id();
    bool is_multithreaded = false;
    /// The rule and the two sites of each finding so far. A loop in host code must not publish one per iteration.
    std::set<std::tuple<std::string, const HostSite*, const HostSite*>> reported_findings;
};

/// Creates the runtime, with `device` as the target of its calls.
void attach_device(Device& device);
Runtime& get_runtime();

}  // namespace davsim::runtime::acl
