// One entry of host code into the runtime. It holds the runtime's lock, resolves handles and reports findings.
#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "acl/acl.h"
#include "sim/runtime/acl/runtime.h"

namespace davsim::runtime::acl {

struct ThreadState {
    RuntimeContext* context = nullptr;  ///< null selects the default context
    int32_t device_id = 0;
    aclError last_error = ACL_SUCCESS;
    /// An array, because static destructors call the runtime after the thread_local destructors have run.
    std::array<char, 512> error_message{};
};

ThreadState& get_thread_state();

/// An earlier operation that a finding names as its first site.
struct RelatedOperation {
    const HostOperation* operation = nullptr;
    diagnostics::Message note = {};
};

class Call {
public:
    explicit Call(std::string name);

    /// Sets the thread's last error, and returns `code`.
    aclError set_error(aclError code, const diagnostics::Message& reason);
    /// As set_error, and reports a finding if the caller ignores the result.
    aclError fail_with_error(aclError code, const diagnostics::Message& reason, bool is_error_if_ignored = false);
    aclError fail_for_null(std::string_view parameter);
    /// The code of this call's failure, or ACL_SUCCESS.
    aclError get_status() const { return status_; }

    /// Whether `rule` has not been reported yet for this site and `related`. It is true only once.
    bool is_first_report(std::string_view rule, const HostOperation* related = nullptr);
    /// `memory` is the value of `Finding::memory`, and `is_error` overrides the default severity of the rule.
    void report_finding(diagnostics::Message message, std::string memory = {}, const RelatedOperation& related = {},
                        std::optional<bool> is_error = {});
    void report_use_after_free(const MemoryBlock& block, const diagnostics::Message& verb);
    /// Ends the program, since its host code cannot continue with valid results.
    [[noreturn]] void exit_program(std::optional<std::string> unsupported_feature = {});

    // Each returns null, and fails the call, if the handle is invalid. A null stream is the context's default stream.
    Stream* resolve_stream(aclrtStream handle);
    Event* resolve_event(aclrtEvent handle);
    RuntimeContext* resolve_context(aclrtContext handle);
    RuntimeContext& get_current_context();

    /// Makes the host wait for `stream`.
    void wait_for_stream(const Stream& stream);
    void synchronize_device();
    /// Reports the races of an access by the host, which is complete when the call returns.
    void check_host_access(const MemoryBlock& block, checkers::AccessKind kind, const checkers::RangeSet& ranges,
                           const diagnostics::Message& verb = {});
    /// Reports the races of a task with `footprint`, and appends the task to `stream`.
    void submit_task(const Stream& stream, checkers::MemoryFootprint footprint);
    /// Returns whether `stream` is blocked on an event, and if so notes that work has been queued behind that wait.
    bool queue_behind_blocked_wait(const Stream& stream);

    Runtime& runtime;
    const HostOperation operation;

private:
    /// Empty if the caller was not compiled by davsim.
    std::optional<bool> is_result_ignored() const;
    /// `message` names the call and `code`.
    aclError record_error(aclError code, const diagnostics::Message& message);
    template <typename Object>
    Object* resolve_handle(const HandleTable<Object>& table, const void* handle);
    void report_race(StreamId stream, const MemoryBlock& block, const StreamConflict& conflict,
                     const diagnostics::Message& verb);
    void publish_finding(diagnostics::Finding finding);
    [[noreturn]] void report_blocked_wait(StreamId stream, const BlockedWait& blocked);

    std::scoped_lock<std::recursive_mutex> lock_;
    aclError status_ = ACL_SUCCESS;
    std::string error_message_;
};

}  // namespace davsim::runtime::acl
