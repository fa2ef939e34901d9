// Runs davsim's parsers on seeded mutations of valid input. Each parser must accept the input or throw BadInput.
#include <nlohmann/json.hpp>
#include <random>

#include "sim/runtime/npy.h"
#include "sim/runtime/reference/python_literal.h"
#include "sim/support/expression.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;

namespace {

/// Calls `parse` on `trial_count` mutations of `valid_input`, and returns how many of them throw BadInput.
int count_rejected_mutations(const std::string& valid_input, int trial_count,
                             const std::function<void(const std::string&)>& parse) {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same damage every time
    int rejected_count = 0;
    for (int trial = 0; trial < trial_count; ++trial) {
        std::string text = valid_input;
        for (unsigned edit_count = 1 + random() % 3; edit_count > 0 && !text.empty(); --edit_count) {
            const size_t offset = random() % text.size();
            switch (random() % 5) {
                case 0: text.resize(offset); break;
                case 1: text.erase(offset, 1 + random() % 4); break;
                case 2: text[offset] = static_cast<char>(random()); break;
                case 3: text.insert(offset, 1 + random() % 40, text[offset]); break;
                default: text.insert(offset, valid_input.substr(random() % valid_input.size(), 1 + random() % 8));
            }
        }
        INFO(text);
        try {
            parse(text);
        } catch (const support::BadInput&) {
            ++rejected_count;
        } catch (const std::exception& error) {
            FAIL(error.what());
        }
    }
    return rejected_count;
}

}  // namespace

TEST_CASE("malformed input: a .npy file") {
    const test::TemporaryDirectory temporary_directory;
    const std::array<uint8_t, 24> bytes{};
    runtime::write_npy(temporary_directory.get_path("good.npy"), {DType::F32, {2, 3}}, bytes.data());
    CHECK(count_rejected_mutations(support::read_file(temporary_directory.get_path("good.npy")), 400,
                                   [&](const std::string& text) {
                                       const runtime::TensorType type =
                                           runtime::read_npy_type(temporary_directory.create_file("bad.npy", text));
                                       REQUIRE(type.get_byte_count() < text.size());
                                       runtime::read_npy(temporary_directory.get_path("bad.npy"), type.dtype,
                                                         std::vector<uint8_t>(type.get_byte_count()).data());
                                   }) > 100);
}

TEST_CASE("malformed input: a case table cell") {
    CHECK(count_rejected_mutations(R"({'a': ((1, -2.5e3), None, [True, "x\n"]), "b": (float('inf'), 0x10,)})", 3000,
                                   [](const std::string& text) { runtime::parse_python_literal(text); }) > 1000);
}

TEST_CASE("malformed input: a sweep expression") {
    CHECK(count_rejected_mutations("(N + 63) / -1 * 922337203685477580 % N >= 2 && !N", 3000,
                                   [](const std::string& text) {
                                       if (!support::evaluate_expression(text, {{"N", 7}}))
                                           throw support::BadInput("no expression");
                                   }) > 1000);
}
