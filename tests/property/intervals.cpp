// Compares each interval container with a model that stores one value for each byte.
#include <random>
#include <set>

#include "isa/range_collector.h"
#include "sim/checkers/launch_footprint.h"
#include "sim/checkers/range_map.h"
#include "sim/checkers/taint_origin.h"
#include "tests/support/catch.h"

namespace davsim {
namespace {

constexpr uint64_t kModelBytes = 96;

/// Returns a range that is not empty. The few possible bounds make equal and adjacent ranges frequent.
std::pair<uint64_t, uint64_t> draw_range(std::mt19937& random) {
    const uint64_t begin = random() % (kModelBytes / 4) * 4;
    return {begin, std::min(kModelBytes, begin + 4 + random() % 6 * 4)};
}

void insert_bytes(std::set<uint64_t>& bytes, uint64_t begin, uint64_t end) {
    for (; begin < end; ++begin) bytes.insert(begin);
}

TEST_CASE("RangeMap equals an array after random updates and replacements") {
    std::mt19937 random(1);
    checkers::RangeMap<int> map;
    std::vector<int> expected(kModelBytes);
    for (int step = 0; step < 2000; ++step) {
        const auto [begin, end] = draw_range(random);
        const std::span expected_range = std::span(expected).subspan(begin, end - begin);
        std::vector<int> visited;
        const auto increment = [&](uint64_t from, uint64_t to, int& value) {
            visited.insert(visited.end(), to - from, value++);
        };
        const bool is_replacement = random() % 3 == 0;
        if (is_replacement) map.replace(begin, end, step, increment);
        else map.update(begin, end, increment);
        REQUIRE(std::ranges::equal(visited, expected_range));
        for (int& value : expected_range) value = is_replacement ? step : value + 1;
    }
}

TEST_CASE("UndefinedRanges equals an array, and merges adjacent ranges of one origin") {
    using machine::UndefinedRanges;
    const std::array<UndefinedRanges::OriginPointer, 2> origins = {nullptr, std::make_shared<checkers::TaintOrigin>()};
    constexpr int kDefined = -1;
    std::mt19937 random(2);
    std::array ranges = {UndefinedRanges(kModelBytes), UndefinedRanges()};
    std::array expected = {std::vector(kModelBytes, 0), std::vector(kModelBytes, kDefined)};
    for (int step = 0; step < 2000; ++step) {
        const size_t target = random() % 2;
        const auto [begin, end] = draw_range(random);
        const int operation = static_cast<int>(random() % 4) + kDefined;
        if (operation == kDefined) ranges.at(target).mark_defined(begin, end);
        else if (operation == 2) ranges.at(target).copy_range(ranges.at(1 - target), begin, end);
        else ranges.at(target).mark_undefined(begin, end, origins.at(operation));
        for (uint64_t i = begin; i < end; ++i)
            expected.at(target)[i] = operation == 2 ? expected.at(1 - target)[i] : operation;

        std::vector actual(kModelBytes, kDefined);
        bool is_merged = true;
        ranges.at(target).for_each_range(0, kModelBytes, [&](uint64_t from, uint64_t to, const auto& origin) {
            std::fill_n(&actual[from], to - from, origin == nullptr ? 0 : 1);
            is_merged = is_merged && (from == 0 || actual[from - 1] != actual[from]);
        });
        REQUIRE(actual == expected.at(target));
        REQUIRE(is_merged);
        const auto [from, to] = draw_range(random);
        REQUIRE(ranges.at(target).overlaps(from, to) ==
                std::ranges::any_of(std::span(actual).subspan(from, to - from),
                                    [](int state) { return state != kDefined; }));
    }
}

TEST_CASE("RangeCollector and RangeSet cover exactly the bytes that were added") {
    const MemorySpace space = GENERATE(MemorySpace::UB, MemorySpace::GM);
    const uint64_t base = space == MemorySpace::UB ? make_ub_pointer(2, 0) : 1U << 30U;
    std::mt19937 random(3);
    RangeCollector collector;
    // The longest sequences make the collector switch to its bitmap.
    for (const int sequence_count : {1, 2, 5, 30, 600, 3}) {
        checkers::RangeSet range_set;
        std::set<uint64_t> expected;
        for (int sequence = 0; sequence < sequence_count; ++sequence) {
            const uint64_t byte_count = 1U << random() % 4;
            const uint64_t stride = byte_count * (random() % 5) - byte_count;
            uint64_t address = base + 1024 + random() % 60000;
            for (uint64_t count = 1 + random() % 12; count > 0; --count, address += stride) {
                collector.add(nullptr, space, AccessMode::Write, address, byte_count);
                range_set.add(address, byte_count);
                insert_bytes(expected, address, address + byte_count);
            }
        }
        Footprint footprint;
        collector.flush_to_footprint(footprint);
        std::set<uint64_t> collected;
        for (const Access& access : footprint.accesses) {
            access.for_each_unpatterned_access([&](const Access& part) {
                for (uint32_t i = 0; i < part.count; ++i)
                    insert_bytes(collected, part.get_run_address(i), part.get_run_address(i) + part.byte_count);
            });
        }
        CHECK(collected == expected);
        std::set<uint64_t> listed;
        range_set.for_each([&](uint64_t begin, uint64_t end) { insert_bytes(listed, begin, end); });
        CHECK(listed == expected);
    }
}

}  // namespace
}  // namespace davsim
