#include "sim/runtime/acl/call.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace davsim::runtime::acl {
namespace {

diagnostics::Message describe_access_kind(checkers::AccessKind kind) {
    if (kind == checkers::AccessKind::Read) return make_message<phrase::kReads>();
    if (kind == checkers::AccessKind::PossibleRead) return make_message<phrase::kMayRead>();
    return kind == checkers::AccessKind::Write ? make_message<phrase::kWrites>()
                                               : make_message<phrase::kAtomicallyUpdates>();
}

/// Returns the index of the hazard in the order RAW, WAR, WAW.
size_t get_hazard_index(const StreamConflict& conflict) {
    const auto is_read = [](checkers::AccessKind kind) {
        return kind == checkers::AccessKind::Read || kind == checkers::AccessKind::PossibleRead;
    };
    if (is_read(conflict.earlier_kind)) return 1;
    return is_read(conflict.later_kind) ? 0 : 2;
}

}  // namespace

ThreadState& get_thread_state() {
    thread_local ThreadState state;
    return state;
}

Call::Call(std::string name)
    : runtime(get_runtime()), operation(HostOperation::capture_call(std::move(name))), lock_(runtime.mutex) {
    if (std::this_thread::get_id() != runtime.first_thread) runtime.is_multithreaded = true;
}

std::optional<bool> Call::is_result_ignored() const {
    if (operation.sites.empty() || operation.get_site()->location.callee != operation.name) return std::nullopt;
    const auto consumer = std::ranges::find_if(
        operation.sites, [](const HostSite* site) { return site->result_use != ResultUse::Returned; });
    return consumer != operation.sites.end() && (*consumer)->result_use == ResultUse::Ignored;
}

aclError Call::set_error(aclError code, const diagnostics::Message& reason) {
    return record_error(
        code, make_message<note::kAclFailure>({{"call", operation.name}, {"code", code}, {"reason", reason}}));
}

aclError Call::record_error(aclError code, const diagnostics::Message& message) {
    error_message_ = message.to_string();
    auto& buffer = get_thread_state().error_message;
    buffer.at(error_message_.copy(buffer.data(), buffer.size() - 1)) = '\0';
    return status_ = get_thread_state().last_error = code;
}

aclError Call::fail_with_error(aclError code, const diagnostics::Message& reason, bool is_error_if_ignored) {
    set_error(code, reason);
    const std::optional<bool> is_ignored = is_result_ignored();
    if (is_ignored == false || !is_first_report(fmt::format("failure {}", code))) return code;
    if (is_ignored == true) {
        report_finding(make_message<rule::kBadParameterIgnoredError>(
                           {{"call", operation.name}, {"code", code}, {"reason", reason}}),
                       {}, {}, is_error_if_ignored);
    } else {
        diagnostics::Report partial_report;
        partial_report.notes.push_back(error_message_);
        runtime.device.publish_report(partial_report);
    }
    return code;
}

aclError Call::fail_for_null(std::string_view parameter) {
    return fail_with_error(ACL_ERROR_INVALID_PARAM, make_message<note::kAclNull>({{"parameter", parameter}}));
}

bool Call::is_first_report(std::string_view rule, const HostOperation* related) {
    std::string key = operation.name;
    key.append(rule).append(related == nullptr ? "" : related->name);
    return runtime.reported_findings
        .insert({std::move(key), operation.get_site(), related == nullptr ? nullptr : related->get_site()})
        .second;
}

void Call::report_finding(diagnostics::Message message, std::string memory, const RelatedOperation& related,
                          std::optional<bool> is_error) {
    diagnostics::Finding finding = diagnostics::make_finding(std::move(message), {}, is_error);
    finding.memory = std::move(memory);
    if (related.operation != nullptr) finding.sites.push_back(related.operation->make_finding_site(related.note));
    finding.sites.push_back(operation.make_finding_site({}));
    publish_finding(std::move(finding));
}

void Call::publish_finding(diagnostics::Finding finding) {
    // Findings with no source lines are told apart by their messages only if they have no sites.
    if (std::ranges::all_of(finding.sites, [](const diagnostics::FindingSite& site) { return site.stack.empty(); }))
        finding.sites.clear();
    runtime.device.publish_host_finding(std::move(finding));
}

void Call::report_use_after_free(const MemoryBlock& block, const diagnostics::Message& verb) {
    const HostOperation& release = block.freed->release;
    if (!is_first_report("use after free", &release)) return;
    report_finding(make_message<rule::kOutOfBoundsUseAfterFree>(
                       {{"call", operation.name}, {"verb", verb}, {"memory", block.format_name()}}),
                   block.format_name(), {&release, make_message<note::kFreesIt>({{"call", release.name}})});
}

void Call::exit_program(std::optional<std::string> unsupported_feature) {
    if (unsupported_feature) {
        diagnostics::Report partial_report;
        partial_report.unsupported = std::move(unsupported_feature);
        runtime.device.publish_report(partial_report);
    }
    static_cast<void>(std::fflush(nullptr));
    std::quick_exit(0);
}

template <typename Object>
Object* Call::resolve_handle(const HandleTable<Object>& table, const void* handle) {
    if (handle == nullptr) {
        fail_for_null(Object::kTypeName);
        return nullptr;
    }
    Object* const object = table.find(handle);
    if (object != nullptr && !object->destruction) return object;
    const HostOperation* const destruction = object == nullptr ? nullptr : &*object->destruction;
    const diagnostics::Message message =
        select_message<rule::kBadParameterHandleInvalid, rule::kBadParameterHandleDestroyed>(
            object == nullptr ? 0 : 1,
            {{"call", operation.name}, {"code", aclError{ACL_ERROR_RT_INVALID_HANDLE}}, {"type", Object::kTypeName}});
    record_error(ACL_ERROR_RT_INVALID_HANDLE, message);
    // The vendor's runtime validates a handle by reading through it, so even a caller that tests the result is warned.
    if (!is_first_report("invalid handle", destruction)) return nullptr;
    RelatedOperation related{destruction};
    if (destruction != nullptr) related.note = make_message<note::kDestroysIt>({{"call", destruction->name}});
    report_finding(message, {}, related, is_result_ignored() != false);
    return nullptr;
}

Stream* Call::resolve_stream(aclrtStream handle) {
    return resolve_handle(runtime.streams, handle != nullptr ? handle : get_current_context().streams.front());
}

Event* Call::resolve_event(aclrtEvent handle) { return resolve_handle(runtime.events, handle); }
RuntimeContext* Call::resolve_context(aclrtContext handle) { return resolve_handle(runtime.contexts, handle); }

RuntimeContext& Call::get_current_context() {
    RuntimeContext* const context = get_thread_state().context;
    return context == nullptr || context->destruction ? runtime.default_context : *context;
}

void Call::report_blocked_wait(StreamId stream, const BlockedWait& blocked) {
    if (runtime.is_multithreaded) exit_program("waiting for an event that another host thread has yet to record");
    report_finding(
        make_message<rule::kDeadlockStream>({{"call", operation.name}, {"stream", runtime.get_stream_name(stream)}}),
        {}, {&blocked.wait, make_message<note::kStreamWaits>()});
    exit_program();
}

void Call::wait_for_stream(const Stream& stream) {
    if (const auto blocked = runtime.blocked_waits.find(stream.id); blocked != runtime.blocked_waits.end())
        report_blocked_wait(stream.id, blocked->second);
    runtime.order.wait_for(kHost, runtime.order.capture_clock(stream.id));
}

void Call::synchronize_device() {
    if (const auto blocked = runtime.blocked_waits.begin(); blocked != runtime.blocked_waits.end())
        report_blocked_wait(blocked->first, blocked->second);
    runtime.order.wait_for_all_streams();
}

void Call::report_race(StreamId stream, const MemoryBlock& block, const StreamConflict& conflict,
                       const diagnostics::Message& verb) {
    const StreamTask& earlier = conflict.earlier_task;
    const bool is_certain = conflict.earlier_kind != checkers::AccessKind::PossibleRead &&
                            conflict.later_kind != checkers::AccessKind::PossibleRead;
    if (!is_first_report(is_certain ? "race" : "possible race", &earlier.operation)) return;
    const std::string& earlier_stream = runtime.get_stream_name(earlier.stream);
    const diagnostics::Message second_call =
        stream == kHost ? diagnostics::make_verbatim_message(operation.name)
                        : make_message<phrase::kStreamCall>(
                              {{"call", operation.name}, {"stream", runtime.get_stream_name(stream)}});
    diagnostics::Finding finding = diagnostics::make_finding(
        select_message<rule::kRaceHostRaw, rule::kRaceHostWar, rule::kRaceHostWaw>(
            get_hazard_index(conflict), {{"offset", static_cast<int64_t>(conflict.address - block.base)},
                                         {"memory", block.format_name()},
                                         {"first_call", earlier.operation.name},
                                         {"first_stream", earlier_stream},
                                         {"second_call", second_call}}),
        {}, is_certain);
    finding.memory = block.format_name();
    finding.sites = {
        earlier.operation.make_finding_site(make_message<note::kHostAccess>(
            {{"call", earlier.operation.name}, {"verb", describe_access_kind(conflict.earlier_kind)}})),
        operation.make_finding_site(make_message<note::kHostAccess>(
            {{"call", operation.name}, {"verb", verb.is_empty() ? describe_access_kind(conflict.later_kind) : verb}}))};
    if (stream == kHost) finding.remarks = {make_message<note::kSynchronizeStream>({{"stream", earlier_stream}})};
    else
        finding.remarks = {make_message<note::kRecordEvent>(
            {{"first_stream", earlier_stream}, {"second_stream", runtime.get_stream_name(stream)}})};
    publish_finding(std::move(finding));
}

void Call::check_host_access(const MemoryBlock& block, checkers::AccessKind kind, const checkers::RangeSet& ranges,
                             const diagnostics::Message& verb) {
    runtime.order.find_conflicts(kHost, block.base, kind, ranges,
                                 [&](const StreamConflict& conflict) { report_race(kHost, block, conflict, verb); });
}

bool Call::queue_behind_blocked_wait(const Stream& stream) {
    const auto [first, last] = runtime.blocked_waits.equal_range(stream.id);
    for (auto blocked = first; blocked != last; ++blocked) blocked->second.has_later_work = true;
    return first != last;
}

void Call::submit_task(const Stream& stream, checkers::MemoryFootprint footprint) {
    // Such a task ends the run as a deadlock or as unsupported, and what precedes it is not known yet.
    if (queue_behind_blocked_wait(stream)) return;
    for (const auto& [key, ranges] : footprint) {
        const MemoryBlock block = runtime.memory.find_block(key.first);
        if (block.is_pinned()) set_range_watched(block.base, block.size, true);
        runtime.order.find_conflicts(stream.id, block.base, key.second, ranges, [&](const StreamConflict& conflict) {
            report_race(stream.id, block, conflict, {});
        });
    }
    runtime.order.submit_task(stream.id, operation, std::move(footprint));
}

}  // namespace davsim::runtime::acl
