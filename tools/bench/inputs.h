// Input data, checksum and timing that the simulated and native benchmarks share, so that their results are comparable.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

namespace bench {

template <typename T>
std::vector<T> make_input(size_t count, size_t phase) {
    std::vector<T> values(count);
    constexpr size_t kPeriod = 2001;
    for (size_t i = 0; i < count; ++i)
        values[i] = i < kPeriod ? static_cast<T>(static_cast<float>((i * 37 + phase * 211) % kPeriod) / 1000 - 1)
                                : values[i - kPeriod];
    return values;
}

template <typename T>
double compute_checksum(const std::vector<T>& values) {
    double sum = 0;
    for (size_t i = 0; i < values.size(); i += 61) sum += std::fabs(static_cast<float>(values[i]));
    return sum;
}

template <typename Work>
double measure_seconds(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

constexpr int kRunCount = 3;

}  // namespace bench
