#include "tools/bench/native.h"

#include <bit>
#include <cstdint>
#include <thread>

#include "tools/bench/inputs.h"

namespace bench {
namespace {

constexpr size_t kTileSize = 4096;

/// The compiler's own bfloat16 type converts through a library call, which would slow the native baseline and bias the
/// comparison in davsim's favor.
class Bfloat16 {
public:
    Bfloat16() = default;
    explicit Bfloat16(float value) {
        const auto bits = std::bit_cast<uint32_t>(value);
        bits_ = (bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U;
    }
    explicit operator float() const { return std::bit_cast<float>(uint32_t{bits_} << 16U); }

private:
    uint16_t bits_ = 0;
};

/// Returns a function that times `process_tile(z, x, y)` over all tiles.
template <typename T, typename TileFunction>
auto make_tiled_runner(TileFunction process_tile) {
    return [process_tile](size_t count, unsigned thread_count) {
        const std::vector<T> x = make_input<T>(count, 0);
        const std::vector<T> y = make_input<T>(count, 1);
        std::vector<T> z(count);
        const auto run_partition = [&](size_t thread) {
            for (size_t i = count / kTileSize * thread / thread_count;
                 i < count / kTileSize * (thread + 1) / thread_count; ++i)
                process_tile(&z[i * kTileSize], &x[i * kTileSize], &y[i * kTileSize]);
        };
        const auto run_all_partitions = [&] {
            std::vector<std::jthread> workers;
            for (size_t thread = 1; thread < thread_count; ++thread) workers.emplace_back(run_partition, thread);
            run_partition(0);
        };
        double best_seconds = HUGE_VAL;
        for (int run = 0; run < kRunCount; ++run)
            best_seconds = std::min(best_seconds, measure_seconds(run_all_partitions));
        return TimedResult{best_seconds, compute_checksum(z)};
    };
}

template <typename T = float, typename Formula>
auto make_elementwise_runner(Formula formula) {
    return make_tiled_runner<T>([formula](T* z, const T* x, const T* y) {
        for (size_t i = 0; i < kTileSize; ++i) z[i] = formula(x[i], y[i]);
    });
}

constexpr auto kModulate = [](auto x, auto y) { return x * (1 + y) + y; };
constexpr auto kPolynomial = [](float x, float y) {
    float sum = y / 2;
    for (int degree = 0; degree < 4; ++degree) sum = sum * x + 0.25F;
    return sum;
};
constexpr auto kProduct = [](Bfloat16 x, Bfloat16 y) {
    return Bfloat16(static_cast<float>(x) * static_cast<float>(y));
};

void compute_masked_tile(float* z, const float* x, const float* y) {
    for (size_t i = 0; i < kTileSize; ++i) z[i] = i % 2 == 0 ? x[i] + y[i] : x[i] * y[i];
}

void compute_gather_tile(float* z, const float* x, const float* y) {
    for (size_t i = 0; i < kTileSize; ++i) z[i] = x[static_cast<int32_t>(std::fabs(y[i]) * (kTileSize - 1))];
}

void compute_reduction_tile(float* z, const float* x, const float* y) {
    constexpr size_t kRowLength = 256;
    for (size_t row = 0; row < kTileSize; row += kRowLength) {
        float maximum = -2;
        for (size_t i = row; i < row + kRowLength; ++i) maximum = std::max(maximum, x[i]);
        for (size_t i = row; i < row + kRowLength; ++i) z[i] = y[i] * maximum;
    }
}

}  // namespace

std::vector<Workload> list_workloads() {
    const auto make_float_workload = [](const char* name, auto run_native, bool is_simd = true) {
        return Workload{name, "float", "float32", is_simd, run_native};
    };
    return {
        make_float_workload("registers", make_elementwise_runner(kModulate)),
        make_float_workload("polynomial", make_elementwise_runner(kPolynomial)),
        make_float_workload("swish", make_elementwise_runner([](float x, float y) { return y / (1 + std::exp(-x)); })),
        make_float_workload("selects", make_elementwise_runner([](float x, float y) { return x < y ? x * y : x; })),
        make_float_workload("tensors", make_elementwise_runner(kModulate)),
        make_float_workload("masks", make_tiled_runner<float>(compute_masked_tile)),
        make_float_workload("gathers", make_tiled_runner<float>(compute_gather_tile)),
        make_float_workload("reductions", make_tiled_runner<float>(compute_reduction_tile)),
        {"halves", "half", "float16", true, make_elementwise_runner<_Float16>(kModulate)},
        {"bfloat16s", "bfloat16_t", "bfloat16", true, make_elementwise_runner<Bfloat16>(kProduct)},
        make_float_workload("small_copies", make_elementwise_runner(kModulate)),
        make_float_workload("sync_all", make_elementwise_runner(std::plus<float>())),
        make_float_workload("scalar_loop", make_elementwise_runner(kModulate), false),
        make_float_workload("scalar_gathers", make_tiled_runner<float>(compute_gather_tile), false),
        make_float_workload("simt", make_elementwise_runner(kModulate), false),
        make_float_workload("simt_gathers", make_tiled_runner<float>(compute_gather_tile), false),
    };
}

}  // namespace bench
