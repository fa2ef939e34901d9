// The benchmark's workloads as plain loops, compiled for the host CPU.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct TimedResult {
    double seconds = 0;
    double checksum = 0;
};

struct Workload {
    std::string name;          ///< the name of its kernel in kernels.h
    std::string element_type;  ///< the element type's name in Ascend C
    std::string dtype;         ///< the element type's name in a case file
    bool is_simd;
    std::function<TimedResult(size_t count, unsigned thread_count)> run_native;
};

std::vector<Workload> list_workloads();

}  // namespace bench
