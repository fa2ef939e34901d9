#include "tests/support/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "sim/diagnostics/json.h"
#include "sim/support/process.h"
#include "tests/support/catch.h"

namespace davsim::test {
namespace {

/// The program of `run_kernel`. Its placeholders are the path of host.h and the block count.
constexpr std::string_view kKernelProgram = R"(#include "kernel_operator.h"
#include "{}"
using namespace AscendC;
template <HardEvent event> __aicore__ void Sync() {{ SetFlag<event>(0); WaitFlag<event>(0); }}

__global__ __vector__ void kernel(__gm__ float* px, __gm__ float* py) {{
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer(px);
    y.SetGlobalBuffer(py);
    TPipe pipe;
    TBuf<> bufA, bufB, bufC;
    pipe.InitBuffer(bufA, 1024);
    pipe.InitBuffer(bufB, 1024);
    pipe.InitBuffer(bufC, 1024);
    LocalTensor<float> a = bufA.Get<float>(), b = bufB.Get<float>(), c = bufC.Get<float>();
    auto *pa = (__ubuf__ float*)a.GetPhyAddr(), *pb = (__ubuf__ float*)b.GetPhyAddr(), *pc = (__ubuf__ float*)c.GetPhyAddr();
#include "body.h"
}}
int main() {{
    std::vector<float> values(4096);
    const DeviceArray y(values);
    for (size_t i = 0; i < values.size(); ++i) values[i] = i;
    const DeviceArray x(values);
    kernel<<<{}, 0, nullptr>>>(x.data(), y.data());
    values = y.fetch();
    printf("y:");
    for (size_t i = 0; i < 8; ++i) printf(" %g", values[i]);
    printf("\n");
}}
)";

FindingKinds collect_finding_kinds(const diagnostics::Report& report, bool is_error) {
    FindingKinds kinds;
    for (const diagnostics::Finding& finding : report.findings) {
        if (finding.is_error == is_error) kinds.insert(finding.kind);
    }
    return kinds;
}

Arguments prepend_argument(const std::string& argument, Arguments arguments) {
    arguments.insert(arguments.begin(), argument);
    return arguments;
}

void collect_message_fields(const diagnostics::Message& message, std::set<std::string>& fields) {
    if (message.is_empty()) return;
    fields.insert(message.source->id);
    for (const diagnostics::Argument& argument : message.arguments) {
        std::visit(
            [&]<typename Value>(const Value& value) {
                if constexpr (std::is_same_v<Value, std::shared_ptr<const diagnostics::Message>>) {
                    if (value->is_empty()) return;
                    fields.insert(argument.name + '=' + value->source->id);
                    collect_message_fields(*value, fields);
                } else if constexpr (std::is_same_v<Value, double>) {
                    fields.insert(fmt::format("{}={:.3g}", argument.name, value));
                } else {
                    fields.insert(fmt::format("{}={}", argument.name, value));
                }
            },
            argument.value);
    }
}

}  // namespace

bool RunOutcome::has_finding(std::string_view rule, const std::set<std::string>& fields) const {
    return std::ranges::any_of(report.findings, [&](const diagnostics::Finding& finding) {
        std::set<std::string> actual_fields;
        collect_message_fields(finding.message, actual_fields);
        for (const diagnostics::FindingSite& site : finding.sites) collect_message_fields(site.note, actual_fields);
        for (const diagnostics::Message& remark : finding.remarks) collect_message_fields(remark, actual_fields);
        UNSCOPED_INFO(finding.rule << " has " << Catch::Detail::stringify(actual_fields));
        return finding.rule == rule && std::ranges::includes(actual_fields, fields);
    });
}

std::multiset<std::string> RunOutcome::get_rules() const {
    std::multiset<std::string> rules;
    for (const diagnostics::Finding& finding : report.findings) rules.insert(finding.rule);
    return rules;
}

fs::path get_source_path(const std::string& relative_path) { return fs::path(DAVSIM_SOURCE_DIR) / relative_path; }

TemporaryDirectory::TemporaryDirectory() {
    std::string name = fs::temp_directory_path() / "davsim-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    directory_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
    std::error_code ignored_error;
    fs::remove_all(directory_, ignored_error);
}

std::string TemporaryDirectory::create_file(const std::string& name, std::string_view contents) const {
    support::write_file(get_path(name), contents);
    return get_path(name);
}

FindingKinds RunOutcome::get_error_kinds() const { return collect_finding_kinds(report, true); }
FindingKinds RunOutcome::get_warning_kinds() const { return collect_finding_kinds(report, false); }

RunOutcome run_davsim(const Arguments& arguments) {
    support::ProcessResult result = support::run_command(prepend_argument(kDavsimPath, arguments));
    return {result.signal == 0 ? result.status : -result.signal, std::move(result.output), {}, {}};
}

RunOutcome run_with_report(const Arguments& arguments) {
    const TemporaryDirectory temporary_directory;
    const std::string report_path = temporary_directory.get_path("report.json");
    RunOutcome outcome = run_davsim(prepend_argument("run", prepend_argument("--report=" + report_path, arguments)));
    if (fs::exists(report_path)) {
        outcome.report_text = support::read_file(report_path);
        outcome.report = diagnostics::parse_report_json(outcome.report_text);
    }
    return outcome;
}

RunOutcome run_program(std::string_view source, const Arguments& options) {
    const TemporaryDirectory temporary_directory;
    return run_with_report(prepend_argument(temporary_directory.create_file("program.asc", source), options));
}

std::string format_verdict(const RunOutcome& outcome) {
    if (outcome.status > 1 || outcome.status < 0) return fmt::format("exit status {}", outcome.status);
    FindingKinds kinds = outcome.get_error_kinds();
    for (const std::string& kind : outcome.get_warning_kinds()) kinds.insert(kind + '?');
    return fmt::format("{}", fmt::join(kinds, " "));
}

void check_program_results(const RunOutcome& outcome) {
    size_t check_count = 0;
    std::istringstream lines(outcome.output);
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("check ")) continue;
        ++check_count;
        CHECK_THAT(line, Catch::Matchers::StartsWith("check passed"));
    }
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(check_count > 0);
}

RunOutcome run_kernel(std::string_view body, const Arguments& options, int block_count) {
    // The directory name is a hash of `body`, so that repeated runs of the same body hit the compilation cache.
    const fs::path directory =
        fmt::format("{}/test-kernels/{:x}-{}", DAVSIM_BUILD_DIR, std::hash<std::string_view>{}(body), block_count);
    support::write_file(directory / "body.h", body);
    support::write_file(directory / "kernel.asc",
                        fmt::format(kKernelProgram, get_source_path("kernels/programs/host.h").string(), block_count));
    return run_with_report(prepend_argument(directory / "kernel.asc", options));
}

}  // namespace davsim::test
