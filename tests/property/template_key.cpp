// Compares the decoding of template tiling keys with an enumeration of all keys.
#include "sim/operator/template_key.h"

#include <nlohmann/json.hpp>
#include <random>

#include "tests/support/catch.h"

namespace davsim {
namespace {

TEST_CASE("a template key decodes exactly when each field indexes a declared value") {
    std::mt19937 random(GENERATE(range(0U, 20U)));
    support::Json markers = support::Json::array();
    std::map<uint64_t, std::vector<uint64_t>> expected = {{0, {}}};
    uint32_t key_bits = 0;
    for (const char* name : {"a", "b", "c"}) {
        const uint64_t first = random() % 50;
        const uint32_t bit_count = 1 + random() % 3;
        const auto format = [&](uint64_t offset) { return std::to_string(first + offset); };
        const std::string width = std::to_string(bit_count);
        std::vector<uint64_t> values;
        if (bit_count == 1) {
            markers.push_back({"BOOL_DECL", name, "0", "1"});
            values = {0, 1};
        } else if (random() % 2 == 0) {
            markers.push_back({"UINT_DECL", name, width, "1", format(9), format(0), format(4)});  // A list.
            values = {first + 9, first, first + 4};
        } else {
            // One range, and then a list.
            markers.push_back({"UINT_DECL", name, width, "2", "1", format(0), format(2), format(7)});
            values = {first, first + 1, first + 2, first + 7};
        }
        for (const auto& [key, arguments] : std::exchange(expected, {})) {
            for (uint64_t index = 0; index < values.size(); ++index) {
                std::vector<uint64_t>& extended = expected[key | index << key_bits] = arguments;
                extended.push_back(values[index]);
            }
        }
        key_bits += bit_count;
    }
    std::map<uint64_t, std::vector<uint64_t>> actual;
    for (uint64_t key = 0; key < 2U << key_bits; ++key) {
        if (const auto unpacked = operators::unpack_key(markers, key)) {
            for (const operators::KeyArgument& argument : unpacked->arguments) actual[key].push_back(argument.value);
        }
    }
    INFO(markers.dump());
    CHECK(actual == expected);
}

}  // namespace
}  // namespace davsim
