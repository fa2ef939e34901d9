// Runs the examples in docs/findings. Each example has three fenced blocks: a faulty kernel, its report, and the fixed
// kernel.
#include <fmt/core.h>

#include <regex>

#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;

namespace {

std::vector<std::string> extract_fenced_blocks(const std::string& page) {
    std::vector<std::string> blocks;
    for (size_t opening_offset = page.find("```"); opening_offset != std::string::npos;) {
        const size_t begin = page.find('\n', opening_offset) + 1;
        const size_t closing_offset = page.find("```", begin);
        REQUIRE(closing_offset != std::string::npos);
        blocks.push_back(page.substr(begin, closing_offset - begin));
        opening_offset = page.find("```", closing_offset + 3);
    }
    return blocks;
}

/// Removes directories, caret lines and cycle costs from `output`. The pages omit the first two, and must not depend on
/// the timing model.
std::string normalize_report_text(const std::string& output) {
    static const std::regex omitted_pattern(R"([^ \n]*/(?=kernel\.h|host_code\.h)| +\| +\^\n)");
    static const std::regex cost_pattern(R"(cost of -?\d+)");
    return std::regex_replace(std::regex_replace(output, omitted_pattern, ""), cost_pattern, "cost of N");
}

/// Runs `blocks` in the program `frame`, which includes `header`. In the output, `summary_prefix` follows the finding.
void check_page_examples(const std::vector<std::string>& blocks, const std::string& frame, const std::string& header,
                         const std::string& summary_prefix) {
    REQUIRE(!blocks.empty());
    // The parameter `n` in frame.asc selects one of the kernels, so that all of them need only one compilation.
    const TemporaryDirectory temporary_directory;
    std::string cases;
    for (size_t i = 0; i < blocks.size(); ++i) {
        if (i % 3 == 1) continue;
        temporary_directory.create_file(fmt::format("{}/{}", i, header), blocks[i]);
        cases += fmt::format("if (n == {0}) {{\n#include \"{0}/{1}\"\n}}\n", i, header);
    }
    temporary_directory.create_file(header, cases);
    const auto run_code_block = [&](size_t i) {
        return run_with_report({get_source_path("docs/findings/" + frame), "-I", temporary_directory.get_path(""),
                                "--strict", "--", blocks[i].starts_with("// 2 blocks") ? "2" : "1", std::to_string(i)});
    };
    for (size_t i = 0; i < blocks.size(); i += 3) {
        const RunOutcome faulty = run_code_block(i);
        const RunOutcome fixed = run_code_block(i + 2);
        INFO(blocks[i] << faulty.output << fixed.output);
        CHECK(faulty.status == 1);
        CHECK(normalize_report_text(faulty.output)
                  .starts_with(normalize_report_text(blocks[i + 1]) + '\n' + summary_prefix));
        CHECK(fixed.status == 0);
    }
}

}  // namespace

TEST_CASE("each page in docs/findings matches davsim's output") {
    std::vector<std::string> blocks;
    for (const auto& entry : fs::directory_iterator(get_source_path("docs/findings"))) {
        if (entry.path().extension() != ".md" || entry.path().filename() == "README.md" ||
            entry.path().filename() == "host.md")
            continue;
        const std::vector<std::string> page_blocks = extract_fenced_blocks(support::read_file(entry.path()));
        INFO(entry.path());
        REQUIRE((!page_blocks.empty() && page_blocks.size() % 3 == 0));
        blocks.insert(blocks.end(), page_blocks.begin(), page_blocks.end());
    }
    check_page_examples(blocks, "frame.asc", "kernel.h", "example: ");
}

TEST_CASE("host code: its page shows what davsim says") {
    const std::vector<std::string> blocks =
        extract_fenced_blocks(support::read_file(get_source_path("docs/findings/host.md")));
    REQUIRE((!blocks.empty() && blocks.size() % 3 == 0));
    check_page_examples(blocks, "host_frame.asc", "host_code.h", "");
}
