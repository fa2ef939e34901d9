#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "tests/isa/reference.h"
#include "tests/support/catch.h"

namespace davsim::test {
namespace {

using Bytes = std::vector<uint8_t>;
constexpr uint32_t kUbOffset = 1024;

Bytes copy_vector_bytes(const uint8_t* vector) { return {vector, vector + kVectorBytes}; }

/// Returns a vector whose element i is `elements[get_source_index(i)]`, or zero if that index is negative. Each element
/// has `width` bytes.
template <typename IndexFunction>
Bytes select_elements(const uint8_t* elements, uint32_t width, IndexFunction get_source_index) {
    Bytes result(kVectorBytes);
    for (uint32_t i = 0; i < kVectorBytes / width; ++i) {
        if (const int64_t source_index = get_source_index(int64_t{i}); source_index >= 0)
            std::copy_n(elements + source_index * width, width, &result[i * width]);
    }
    return result;
}

template <typename Body>
void for_each_target_and_width(Body body) {
    for (const SimdTarget& target : get_simd_targets()) {
        VectorUnitFixture fixture(target);
        for (const uint32_t width : {1, 2, 4, 8}) {
            for (int round = 0; round < 6; ++round) {
                INFO(fmt::format("{}, width {}, round {}", target.name, width, round));
                fixture.randomize_state(get_unsigned_type(width), get_unsigned_type(width));
                body(fixture, width, get_unsigned_type(width));
            }
        }
    }
}

}  // namespace

TEST_CASE("loads distribute elements as the Ascend C API reference specifies", "[isa][movement]") {
    for_each_target_and_width([](VectorUnitFixture& fixture, uint32_t width, DType type) {
        const auto check_result = [&](Shuffle kind, auto get_source_index) {
            INFO(int(kind));
            CHECK(
                copy_vector_bytes(fixture.run_operation({Opcode::Load, type, static_cast<uint8_t>(kind)}, kUbOffset)) ==
                select_elements(&fixture.ub[kUbOffset], width, get_source_index));
        };
        const int64_t elements_per_block = kBlockBytes / width;
        check_result(Shuffle::Copy, [](int64_t i) { return i; });
        check_result(Shuffle::First, [](int64_t) { return 0; });
        check_result(Shuffle::Duplicate, [](int64_t i) { return i / 2; });
        check_result(Shuffle::Even, [](int64_t i) { return 2 * i; });
        check_result(Shuffle::Odd, [](int64_t i) { return 2 * i + 1; });
        check_result(Shuffle::WidenLow, [](int64_t i) { return i % 2 == 0 ? i / 2 : -1; });
        check_result(Shuffle::Widen4, [](int64_t i) { return i % 4 == 0 ? i / 4 : -1; });
        check_result(Shuffle::Block, [&](int64_t i) { return i % elements_per_block; });
        check_result(Shuffle::ElementToBlock, [&](int64_t i) { return i / elements_per_block; });
    });
}

TEST_CASE("stores write only their active lanes, at full width or packed", "[isa][movement]") {
    for_each_target_and_width([](VectorUnitFixture& fixture, uint32_t width, DType type) {
        for (const auto& [kind, ratio] :
             {std::pair(Shuffle::Copy, 1U), {Shuffle::NarrowLow, 2U}, {Shuffle::Narrow4, 4U}}) {
            if (ratio > width) continue;
            Bytes expected = fixture.ub;
            for (uint32_t offset = 0; offset < kVectorBytes; offset += width) {
                if (fixture.is_lane_active(offset))
                    std::copy_n(&fixture.a[offset], width / ratio, &expected[kUbOffset + offset / ratio]);
            }
            fixture.run_operation({Opcode::Store, type, static_cast<uint8_t>(kind)}, kUbOffset);
            CHECK((fixture.ub == expected));
        }
    });
}

TEST_CASE("registers are selected, interleaved, squeezed and looked up", "[isa][movement]") {
    for_each_target_and_width([](VectorUnitFixture& fixture, uint32_t width, DType type) {
        const int64_t lane_count = kVectorBytes / width;
        Bytes concatenated = copy_vector_bytes(fixture.a.data());
        concatenated.insert(concatenated.end(), fixture.b.begin(), fixture.b.end());
        const auto check_result = [&](Opcode opcode, Shuffle kind, auto get_source_index) {
            INFO(fmt::format("{} {}", get_opcode_info(opcode).name, int(kind)));
            CHECK(copy_vector_bytes(fixture.run_operation({opcode, type, static_cast<uint8_t>(kind)})) ==
                  select_elements(concatenated.data(), width, get_source_index));
        };
        const auto check_move = [&](Shuffle kind, auto get_source_index) {
            check_result(Opcode::Move, kind,
                         [&](int64_t i) { return fixture.is_lane_active(i * width) ? get_source_index(i) : -1; });
        };
        check_move(Shuffle::Last, [&](int64_t) { return lane_count - 1; });
        check_move(Shuffle::ZipLow, [&](int64_t i) { return i / 2 + i % 2 * lane_count; });
        check_move(Shuffle::ZipHigh, [&](int64_t i) { return (lane_count + i) / 2 + i % 2 * lane_count; });
        check_move(Shuffle::Even, [](int64_t i) { return 2 * i; });
        check_move(Shuffle::WidenHigh, [&](int64_t i) { return i % 2 == 0 ? (lane_count + i) / 2 : -1; });
        check_result(Opcode::Select, {},
                     [&](int64_t i) { return fixture.is_lane_active(i * width) ? i : lane_count + i; });
        check_result(Opcode::Lookup, {},
                     [&](int64_t i) { return get_element_code(fixture.b.data(), i, type) % lane_count; });
        std::vector<int64_t> active_indices;
        for (int64_t i = 0; i < lane_count; ++i) {
            if (fixture.is_lane_active(i * width)) active_indices.push_back(i);
        }
        active_indices.resize(lane_count, -1);
        check_result(Opcode::Squeeze, {}, [&](int64_t i) { return active_indices[i]; });
    });
}

TEST_CASE("strided loads read whole blocks, and strided stores write individual lanes", "[isa][movement]") {
    for_each_target_and_width([](VectorUnitFixture& fixture, uint32_t width, DType type) {
        const auto stride = static_cast<uint32_t>(fixture.random() % 9);
        const auto compute_strided_offset = [&](uint32_t offset) {
            return offset / kBlockBytes * stride * kBlockBytes + offset % kBlockBytes;
        };
        CHECK(copy_vector_bytes(fixture.run_operation({Opcode::LoadBlocks, type, 0, 0, stride}, kUbOffset)) ==
              select_elements(&fixture.ub[kUbOffset], 1, [&](int64_t offset) -> int64_t {
                  for (uint32_t lane = 0; lane < kBlockBytes; lane += width) {
                      if (fixture.is_lane_active(offset / kBlockBytes * kBlockBytes + lane))
                          return compute_strided_offset(offset);
                  }
                  return -1;
              }));
        Bytes expected = fixture.ub;
        for (uint32_t offset = 0; offset < kVectorBytes; offset += width) {
            if (fixture.is_lane_active(offset))
                std::copy_n(&fixture.a[offset], width, &expected[kUbOffset + compute_strided_offset(offset)]);
        }
        fixture.run_operation({Opcode::StoreBlocks, type, 0, 0, stride}, kUbOffset);
        CHECK((fixture.ub == expected));
    });
}

TEST_CASE("gathers and scatters follow their indices", "[isa][movement]") {
    for_each_target_and_width([](VectorUnitFixture& fixture, uint32_t size, DType /*type*/) {
        // 8-bit elements occupy 16-bit lanes, and 64-bit elements accept 32-bit or 64-bit indices.
        const uint32_t width = std::max(size, 2U);
        const uint32_t index_width = size == 8 && fixture.random() % 2 == 0 ? 4 : width;
        std::vector<uint32_t> indices(1024);
        std::iota(indices.begin(), indices.end(), 0);
        std::ranges::shuffle(indices, fixture.random);
        Bytes gathered(kVectorBytes);
        Bytes scattered = fixture.ub;
        for (uint32_t i = 0; i < kVectorBytes / width; ++i) {
            // An inactive lane keeps its random index, which may be out of bounds.
            if (!fixture.is_lane_active(i * width)) continue;
            set_element_code(fixture.b.data(), i, get_unsigned_type(index_width), indices[i]);
            std::copy_n(&fixture.ub[kUbOffset + indices[i] * size], size, &gathered[i * width]);
            std::copy_n(&fixture.a[i * width], size, &scattered[kUbOffset + indices[i] * size]);
        }
        Operation operation{Opcode::Gather, get_unsigned_type(width), static_cast<uint8_t>(index_width), 0,
                            size | size << 8U};
        CHECK(copy_vector_bytes(fixture.run_operation(operation, kUbOffset)) == gathered);
        operation.code = Opcode::Scatter;
        fixture.run_operation(operation, kUbOffset);
        CHECK(std::equal(scattered.begin(), scattered.begin() + VectorUnitFixture::kUbByteCount, fixture.ub.begin()));
    });
}

}  // namespace davsim::test
