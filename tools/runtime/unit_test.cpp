// GM allocation and launches for tikicpulib.h. A test accesses GM directly, without instrumentation, so all of GM is
// treated as initialized at each launch.
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>

#include "tools/runtime/process_session.h"

using namespace davsim;
using embedded::ProcessSession;

namespace {

void report_fault(diagnostics::Message message) {
    diagnostics::Report partial_report;
    partial_report.findings.push_back(diagnostics::make_finding(std::move(message)));
    ProcessSession::get_current().get_device().publish_report(partial_report);
}

/// Reports undefined bytes as warnings only, since davsim cannot know which bytes the test uses as its results.
void warn_about_undefined_bytes(runtime::Device& device) {
    diagnostics::Report partial_report;
    for (const machine::Allocation* allocation : device.get_memory().get_written_allocations()) {
        if (boost::icontains(allocation->get_name(), "workspace")) continue;
        for (diagnostics::Finding& finding :
             device.find_uninitialized_data(allocation->data(), allocation->size(), runtime::GmConsumer::HostCode)) {
            finding.is_error = false;
            partial_report.findings.push_back(std::move(finding));
        }
    }
    device.publish_report(partial_report);
}

}  // namespace

extern "C" {

/// Returns zero-filled memory, like the new file that the vendor's library maps.
void* davsim_test_allocate(uint64_t byte_count) {
    const machine::Allocation* const allocation =
        ProcessSession::get_current().get_device().get_memory().allocate(byte_count);
    return allocation == nullptr ? nullptr : std::memset(allocation->data(), 0, allocation->get_capacity());
}

void davsim_test_free(void* pointer) {
    if (pointer != nullptr &&
        !ProcessSession::get_current().get_device().get_memory().free(reinterpret_cast<uint64_t>(pointer)))
        report_fault(make_message<rule::kCrashInvalidFree>());
}

const char* davsim_test_launch(const char* kernel, uint64_t block_count, BlockFunction function, const void* closure,
                               BuildOptions options) {
    ProcessSession& session = ProcessSession::get_current();
    runtime::Device& device = session.get_device();
    for (const machine::Allocation* allocation : device.get_memory().get_allocations())
        device.get_memory()
            .find_nearest_allocation(allocation->get_address())
            ->record_host_write(0, allocation->size());
    machine::Launch launch = device.prepare_launch(kernel, block_count, function, closure);
    launch.auto_sync = session.get_options().auto_sync.value_or(options.auto_sync);
    launch.flushes_cache = session.get_options().dcache_flush.value_or(options.flushes_cache);
    launch.subnormals = {options.keeps_simd_subnormals, options.keeps_simt_subnormals};
    session.take_failure();
    if (device.run_launch(launch)) warn_about_undefined_bytes(device);
    static std::optional<std::string> failure;
    failure = session.take_failure();
    return failure ? failure->c_str() : nullptr;
}
}
