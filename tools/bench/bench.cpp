// Times davsim, with all checks and the timing model enabled, against plain native loops and Oclgrind.
// Usage: davsim-bench [NAME...] runs only the named tables (launches, commands, limits) and workloads.
#include <fmt/format.h>
#include <sys/resource.h>

#include <set>
#include <sstream>
#include <thread>

#include "sim/support/files.h"
#include "sim/support/process.h"
#include "tools/bench/inputs.h"
#include "tools/bench/native.h"

namespace bench {
namespace {

using davsim::fs::path;
using Arguments = std::vector<std::string>;

constexpr size_t kKi = 1U << 10U;
constexpr size_t kMi = 1U << 20U;
constexpr size_t kStreamingElementCount = 16 * kMi;

path get_source_path(const char* relative_path) { return path(DAVSIM_SOURCE_DIR) / relative_path; }

std::string get_scratch_path(const char* name) {
    const path directory = davsim::support::get_resource_directory() / "bench-scratch";
    davsim::fs::create_directories(directory);
    return directory / name;
}

std::string run_and_get_output(const Arguments& arguments) {
    const davsim::support::ProcessResult result = davsim::support::run_command(arguments);
    if (!result.is_success()) throw std::runtime_error(fmt::format("{}\n{}", fmt::join(arguments, " "), result.output));
    return result.output;
}

std::string run_davsim(Arguments arguments) {
    arguments.insert(arguments.begin(), davsim::support::get_resource_directory() / "davsim");
    return run_and_get_output(arguments);
}

template <typename Work>
double measure_best_seconds(int run_count, Work work) {
    double best = HUGE_VAL;
    while (run_count-- > 0) best = std::min(best, measure_seconds(work));
    return best;
}

std::string format_element_count(size_t count) {
    return count < kMi ? fmt::format("{} Ki", count / kKi) : fmt::format("{} Mi", count / kMi);
}

struct LaunchTimes {
    double native_seconds;
    double simulated_seconds;
    double get_ratio() const { return simulated_seconds / native_seconds; }
};

LaunchTimes measure_launch(const Workload& workload, size_t count, unsigned thread_count) {
    const TimedResult native = workload.run_native(count, thread_count);
    TimedResult simulated;
    std::istringstream(run_davsim({"run", get_source_path("tools/bench/launch.asc"), "-DENTRY=" + workload.name,
                                   "-DELEMENT=" + workload.element_type, "--threads", std::to_string(thread_count),
                                   "--", std::to_string(count)})) >>
        simulated.seconds >> simulated.checksum;
    if (!(std::fabs(simulated.checksum / native.checksum - 1) < 1e-3))
        throw std::runtime_error(workload.name + " differs from its native loop\n");
    return {native.seconds, simulated.seconds};
}

void print_launch_table(const std::vector<Workload>& selected_workloads) {
    const unsigned thread_count = std::thread::hardware_concurrency();
    fmt::print(
        "\nOne launch of {1} elements; the other sizes are on {0} threads.\n\n"
        "| Kernel | Native, ms | davsim, ms | Ratio | {0} threads: ratio | Gain | 4 Ki, ms | 1 Mi: ratio | 64 Mi: "
        "ratio |\n"
        "|---|---|---|---|---|---|---|---|---|\n",
        thread_count, format_element_count(kStreamingElementCount));
    double log_ratio_sums[2] = {};
    double simd_workload_count = 0;
    for (const Workload& workload : selected_workloads) {
        const LaunchTimes single_threaded = measure_launch(workload, kStreamingElementCount, 1);
        const LaunchTimes multi_threaded = measure_launch(workload, kStreamingElementCount, thread_count);
        fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.2f} | {:.2f} | {:.1f} | {:.1f} |\n", workload.name,
                   1000 * single_threaded.native_seconds, 1000 * single_threaded.simulated_seconds,
                   single_threaded.get_ratio(), multi_threaded.get_ratio(),
                   single_threaded.simulated_seconds / multi_threaded.simulated_seconds,
                   1000 * measure_launch(workload, 4 * kKi, thread_count).simulated_seconds,
                   measure_launch(workload, kMi, thread_count).get_ratio(),
                   measure_launch(workload, 64 * kMi, thread_count).get_ratio());
        if (!workload.is_simd) continue;
        log_ratio_sums[0] += std::log(single_threaded.get_ratio());
        log_ratio_sums[1] += std::log(multi_threaded.get_ratio());
        ++simd_workload_count;
    }
    if (simd_workload_count > 0)
        fmt::print("| SIMD, geometric mean | | | {:.1f} | {:.1f} | | | | |\n",
                   std::exp(log_ratio_sums[0] / simd_workload_count),
                   std::exp(log_ratio_sums[1] / simd_workload_count));
}

/// Writes a case file for `workload` and returns its path. If `is_swept`, `count` is a sweep variable with one value.
std::string write_case(const Workload& workload, size_t count, bool is_swept = false) {
    const std::string file = get_scratch_path("case.json");
    davsim::support::write_file(file, fmt::format(R"({{"version": 1, "kernel": "{0}", "entry": "{1}", "blocks": 64, {4}
        "args": [{{"name": "x", "dtype": "{2}", "shape": [{3}]}}, {{"name": "y", "dtype": "{2}", "shape": [{3}]}},
                 {{"name": "z", "dtype": "{2}", "shape": [{3}], "output": true}},
                 {{"name": "count", "dtype": "uint64", "value": {3}}}]}})",
                                                  get_source_path("tools/bench/kernels.h").string(), workload.name,
                                                  workload.dtype, is_swept ? "\"N\"" : std::to_string(count),
                                                  is_swept ? fmt::format(R"("sweep": {{"N": [{}]}},)", count) : ""));
    return file;
}

void print_command_table(const std::vector<Workload>& selected_workloads) {
    fmt::print(
        "\nWhole processes on a case with random inputs, in ms: geometric mean, and the slowest kernel.\n\n"
        "| Elements | run | test | sweep | step to the end | run --trace |\n|---|---|---|---|---|---|\n");
    davsim::support::write_file(get_scratch_path("commands"), "continue\nquit\n");
    const std::vector<Arguments> command_lines = {{"run"},
                                                  {"test"},
                                                  {"sweep", "--runs", "1"},
                                                  {"step", "--commands", get_scratch_path("commands")},
                                                  {"run", "--trace", get_scratch_path("trace.json")}};
    for (const Workload& workload : selected_workloads) run_davsim({"run", write_case(workload, 4 * kKi)});
    for (const size_t count : {4 * kKi, kMi, 64 * kMi}) {
        fmt::print("| {} |", format_element_count(count));
        for (const Arguments& command_line : command_lines) {
            double log_time_sum = 0;
            std::pair<double, std::string> slowest;
            for (const Workload& workload : selected_workloads) {
                Arguments arguments = command_line;
                arguments.push_back(write_case(workload, count, command_line[0] == "sweep"));
                const double milliseconds =
                    1000 * measure_best_seconds(count > kMi ? 1 : kRunCount, [&] { run_davsim(arguments); });
                log_time_sum += std::log(milliseconds);
                slowest = std::max(slowest, {milliseconds, workload.name});
            }
            fmt::print(" {:.0f}; {:.0f} {} |", std::exp(log_time_sum / static_cast<double>(selected_workloads.size())),
                       slowest.first, slowest.second);
        }
        fmt::print("\n");
    }
}

/// Returns the peak resident memory, in MiB, of the largest process that `work` starts.
template <typename Work>
double measure_peak_mib(Work work) {
    const auto report_peak_usage = [&](int output) {
        work();
        rusage usage{};
        getrusage(RUSAGE_CHILDREN, &usage);
        return dprintf(output, "%ld", usage.ru_maxrss) > 0 ? 0 : 1;  // NOLINT(*-vararg, *-union-access)
    };
    return std::stod(davsim::support::run_in_child_process(report_peak_usage).output) / kKi;
}

void compare_with_oclgrind(const Workload& workload) {
    constexpr size_t kElementCount = 256 * kKi;
    davsim::support::write_file(get_scratch_path("modulate.cl"),
                                "kernel void modulate(global float* x, global float* y, global float* z) {"
                                "size_t i = get_global_id(0); z[i] = x[i] * (1 + y[i]) + y[i]; }");
    davsim::support::write_file(
        get_scratch_path("modulate.sim"),
        fmt::format("{0}\nmodulate\n{1} 1 1\n256 1 1\n<size={2} fill=0.5>\n<size={2} fill=2>\n<size={2} noinit>\n",
                    get_scratch_path("modulate.cl"), kElementCount, kElementCount * sizeof(float)));
    davsim::support::ProcessResult result;
    const double oclgrind_seconds = measure_seconds([&] {
        result = davsim::support::run_command(
            {"oclgrind-kernel", "--data-races", "--uninitialized", get_scratch_path("modulate.sim")});
    });
    if (!result.is_success()) return fmt::print("| Oclgrind | did not run |\n");
    const double elements_per_second =
        kStreamingElementCount /
        measure_launch(workload, kStreamingElementCount, std::thread::hardware_concurrency()).simulated_seconds;
    fmt::print(
        "| `{}` against Oclgrind with its checks, in million elements a second | {:.0f} against {:.2f}: {:.0f}x |\n",
        workload.name, elements_per_second / 1e6, kElementCount / oclgrind_seconds / 1e6,
        elements_per_second * oclgrind_seconds / kElementCount);
}

void print_limit_table(const std::vector<Workload>& selected_workloads) {
    fmt::print("\n| Measure | Figure |\n|---|---|\n");
    const std::string program = get_source_path("kernels/programs/rope.asc");
    const auto make_unique_define = [] {
        return fmt::format("-DEDIT={}", std::chrono::system_clock::now().time_since_epoch().count());
    };
    fmt::print("| `rope.asc`, edit to verdict | {:.2f} s |\n",
               measure_best_seconds(kRunCount, [&] { run_davsim({"run", program, make_unique_define()}); }));
    fmt::print("| `rope.asc`, cached, whole process | {:.0f} ms |\n",
               1000 * measure_best_seconds(5, [&] { run_davsim({"run", program}); }));
    std::pair<double, std::string> worst_memory;
    std::pair<double, std::string> worst_scaling;
    for (const Workload& workload : selected_workloads) {
        const double tensor_mib = 3.0 * 64 * (workload.element_type == "float" ? 4 : 2);
        run_davsim({"run", write_case(workload, 4 * kKi)});
        const double peak = measure_peak_mib([&] { run_davsim({"run", write_case(workload, 64 * kMi)}); });
        worst_memory = std::max(
            worst_memory, {peak - tensor_mib,
                           fmt::format("{:.0f} MiB for {:.0f} MiB of tensors, {}", peak, tensor_mib, workload.name)});
        const auto measure_simulation = [&](size_t count) {
            return measure_launch(workload, count, 1).simulated_seconds;
        };
        worst_scaling =
            std::max(worst_scaling, {measure_simulation(40 * kMi) / measure_simulation(4 * kMi), workload.name});
    }
    fmt::print("| Peak memory at 64 Mi elements, worst kernel | {} |\n", worst_memory.second);
    fmt::print("| A launch of 40 Mi elements against one of 4 Mi, worst kernel | {:.1f} times as long, {} |\n",
               worst_scaling.first, worst_scaling.second);
    const std::vector<Workload> all_workloads = list_workloads();
    // Two loads, nine operations and a store for each register of 64 elements.
    fmt::print("| Register instructions a second on one thread, `{}` | {:.0f} million |\n", all_workloads[1].name,
               12.0 * kStreamingElementCount / 64 /
                   measure_launch(all_workloads[1], kStreamingElementCount, 1).simulated_seconds / 1e6);
    compare_with_oclgrind(all_workloads[0]);
}

void run_benchmarks(const std::set<std::string>& arguments) {
    std::vector<Workload> selected_workloads = list_workloads();
    const auto is_named = [&](const Workload& workload) { return arguments.contains(workload.name); };
    if (std::ranges::any_of(selected_workloads, is_named)) std::erase_if(selected_workloads, std::not_fn(is_named));
    const bool prints_all_tables =
        !arguments.contains("launches") && !arguments.contains("commands") && !arguments.contains("limits");
    if (prints_all_tables || arguments.contains("launches")) print_launch_table(selected_workloads);
    if (prints_all_tables || arguments.contains("commands")) print_command_table(selected_workloads);
    if (prints_all_tables || arguments.contains("limits")) print_limit_table(selected_workloads);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    try {
        static_cast<void>(std::setvbuf(stdout, nullptr, _IONBF, 0));
        bench::run_benchmarks({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        static_cast<void>(std::fputs(error.what(), stderr));
        return 1;
    }
}
