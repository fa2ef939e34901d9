#include "sim/runtime/random_fill.h"

#include <algorithm>
#include <array>
#include <thread>
#include <vector>

#include "isa/dtype.h"
#include "isa/lanes/lanes.h"
#include "sim/runtime/components.h"
#include "sim/support/process_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/runtime/random_fill.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace davsim::runtime::HWY_NAMESPACE {

/// SplitMix64, so that the values are the same with every standard library.
void generate_uniform_values(double* values, uint64_t first_index, double low, double span, uint64_t seed) {
    for (uint64_t i = 0; i < kVectorBytes; ++i) {
        uint64_t bits = seed + (first_index + i + 1) * 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27U) * 0x94d049bb133111eb;
        values[i] = low + span * 0x1p-53 * static_cast<double>(static_cast<int64_t>((bits ^ bits >> 31U) >> 11U));
    }
}

}  // namespace davsim::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace davsim::runtime {

HWY_EXPORT(generate_uniform_values);

void fill_uniform(uint8_t* bytes, DType dtype, uint64_t count, double low, double high, uint64_t seed) {
    const bool is_integral = is_integer(dtype);
    const double span = low < high ? high - low + (is_integral ? 1 : 0) : 0;
    const auto fill_range = [&](uint64_t begin, uint64_t end) {
        std::array<double, kVectorBytes> values{};
        for (uint64_t index = begin; index < end; index += values.size()) {
            HWY_DYNAMIC_DISPATCH(generate_uniform_values)(values.data(), index, low, span, seed);
            get_lane_table().convert_elements(
                bytes + get_component_offset(dtype, index), reinterpret_cast<const uint8_t*>(values.data()),
                std::min<uint64_t>(values.size(), end - index),
                {DType::F64, dtype, is_integral ? Rounding::Floor : Rounding::NearestEven, is_integral});
        }
    };
    // The first chunk is filled on this thread, so that an unsupported `dtype` throws here and not in a worker.
    constexpr uint64_t kMinChunkElementCount = 1U << 18U;
    fill_range(0, std::min(count, kMinChunkElementCount));
    const uint64_t chunk_element_count =
        (count / support::get_available_cpu_count() / kMinChunkElementCount + 1) * kMinChunkElementCount;
    std::vector<std::jthread> workers;
    for (uint64_t begin = kMinChunkElementCount; begin < count; begin += chunk_element_count)
        workers.emplace_back(fill_range, begin, std::min(count, begin + chunk_element_count));
}

}  // namespace davsim::runtime
#endif
