#include "sim/machine/memory/global_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "sim/support/process.h"
#include "tests/support/catch.h"

using namespace davsim;

TEST_CASE("GM: the margins of allocations do not count toward the address space limit") {
    const support::ProcessResult ending = support::run_in_child_process(
        [](int /*output*/) {
            uint64_t page_count = 0;
            std::ifstream("/proc/self/statm") >> page_count;
            const rlim_t byte_count = page_count * getpagesize() + (256U << 20U);
            const rlimit limit{byte_count, byte_count};
            if (setrlimit(RLIMIT_AS, &limit) != 0) return 2;
            machine::GlobalMemory memory(1U << 30U, 0);
            for (int i = 0; i < 100; ++i) {
                if (memory.allocate(64) == nullptr) return 1;
            }
            return 0;
        },
        std::nullopt);
    CHECK(ending.is_success());
}

TEST_CASE("GM: a distant address is attributed to its allocation, and a freed address is not reused") {
    constexpr uint64_t kDistance = 60U << 20U;
    machine::GlobalMemory memory(1U << 30U, 0);
    const std::array allocations = {memory.allocate(64), memory.allocate(0), memory.allocate(100000)};
    for (const machine::Allocation* allocation : allocations) {
        CHECK(memory.find_nearest_allocation(allocation->get_address() - kDistance) == allocation);
        CHECK(memory.find_nearest_allocation(allocation->get_address() + kDistance) == allocation);
    }
    const uint64_t address = allocations[2]->get_address();
    REQUIRE(memory.free(address));
    memory.allocate(100000);
    CHECK(memory.find_nearest_allocation(address) == nullptr);
}

TEST_CASE("GM: roll_back restores the written pages, and commit keeps them") {
    machine::GlobalMemory memory(1U << 30U, 0);
    machine::Allocation& freed = *memory.allocate(64);
    machine::Allocation& allocation = *memory.allocate(4 * machine::Allocation::kPageBytes);
    const uint64_t offset = 2 * machine::Allocation::kPageBytes;
    const auto write_byte = [&](uint8_t value) {
        allocation.record_kernel_write(offset, 1);
        allocation.data()[offset] = value;
    };
    write_byte(1);
    freed.record_kernel_write(0, 1);
    memory.free(freed.get_address());
    CHECK(memory.get_written_allocations() == std::vector{&allocation});
    CHECK(allocation.get_written_pages().size() == 1);
    memory.commit();
    CHECK(memory.get_written_allocations().empty());
    write_byte(2);
    memory.roll_back();
    CHECK(allocation.data()[offset] == 1);
}
