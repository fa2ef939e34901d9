// The SIMT access log compresses addresses into strides. Its race verdicts must equal those of a table of elements.
#include <algorithm>
#include <random>

#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

constexpr uint32_t kThreadCount = 96;
constexpr uint32_t kIterationCount = 40;
constexpr uint32_t kAccessCount = kThreadCount * kIterationCount;

/// The file that argv[1] names has the element index of each store, and then that of each load.
constexpr std::string_view kTableDrivenProgram = R"(#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
__simt_vf__ inline void access_elements(__gm__ uint32_t* indices, __gm__ uint32_t* data, __gm__ uint32_t* sums) {
    uint32_t sum = 0;
    for (uint32_t i = threadIdx.x * 40; i < threadIdx.x * 40 + 40; ++i) {
        data[indices[i]] = i + 1;
        sum += data[indices[3840 + i]];
    }
    sums[threadIdx.x] = sum;
}
__global__ __vector__ void kernel(__gm__ uint32_t* indices, __gm__ uint32_t* data, __gm__ uint32_t* sums) {
    asc_vf_call<access_elements>(dim3(96), indices, data, sums);
}
int main(int, char** argv) {
    static uint32_t table[7680];
    if (std::fread(table, sizeof table, 1, std::fopen(argv[1], "rb")) != 1) return 1;
    uint32_t* buffers[3];
    for (uint32_t*& buffer : buffers) {
        aclrtMalloc((void**)&buffer, sizeof table, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(buffer, sizeof table, table, sizeof table, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    kernel<<<1, 0, nullptr>>>(buffers[0], buffers[1], buffers[2]);
    aclrtSynchronizeDevice();
})";

/// Returns distinct even indices for all accesses: in rows, in columns, descending or scattered.
std::vector<uint32_t> make_indices(uint32_t layout, std::mt19937& random) {
    std::vector<uint32_t> indices(kAccessCount);
    for (uint32_t i = 0; i < kAccessCount; ++i)
        indices[i] = 2 * (layout == 1 ? i % kIterationCount * kThreadCount + i / kIterationCount : i);
    if (layout == 2) std::ranges::reverse(indices);
    if (layout == 3) std::ranges::shuffle(indices, random);
    return indices;
}

TEST_CASE("SIMT threads race exactly when one loads an element that another stores") {
    const TemporaryDirectory directory;
    const std::string program = directory.create_file("table.asc", kTableDrivenProgram);
    std::mt19937 random(5);
    int race_count = 0;
    for (uint32_t trial = 0; trial < 48; ++trial) {
        // The loads fall between the stores, except for one: it takes any store's index, one of its own thread's, or
        // none.
        std::vector<uint32_t> table = make_indices(trial % 4, random);
        for (const uint32_t index : make_indices(trial / 4 % 4, random)) table.push_back(index + 1);
        const uint32_t load = random() % kAccessCount;
        if (trial % 3 == 0) table[kAccessCount + load] = table[random() % kAccessCount];
        if (trial % 3 == 1) table[kAccessCount + load] = table[load / kIterationCount * kIterationCount];

        std::map<uint32_t, uint32_t> storing_threads;
        for (uint32_t i = 0; i < kAccessCount; ++i) storing_threads[table[i]] = i / kIterationCount;
        bool has_race = false;
        for (uint32_t i = 0; i < kAccessCount; ++i) {
            const auto store = storing_threads.find(table[kAccessCount + i]);
            has_race = has_race || (store != storing_threads.end() && store->second != i / kIterationCount);
        }
        race_count += has_race ? 1 : 0;

        const std::string file = directory.create_file(
            "table.bin", {reinterpret_cast<const char*>(table.data()), table.size() * sizeof(uint32_t)});
        const RunOutcome outcome = run_with_report({program, "--no-proof", "--", file});
        INFO("trial " << trial << '\n' << outcome.output);
        CHECK(outcome.status == (has_race ? 1 : 0));
        CHECK(outcome.get_error_kinds() == (has_race ? FindingKinds{"race"} : FindingKinds{}));
    }
    CHECK(race_count >= 10);
}

}  // namespace
}  // namespace davsim::test
