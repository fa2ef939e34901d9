// Tests of the example operators and the gallery that the case files in configs/ cannot express.
#include <boost/algorithm/string/replace.hpp>

#include "tests/support/repository.h"

namespace davsim::test {
namespace {

/// Copies the example operator `name` and vector_common into `temporary_directory`, and returns the copied operator's
/// path.
std::string copy_operator(const TemporaryDirectory& temporary_directory, const std::string& name) {
    for (const std::string& directory : {name, std::string("vector_common")})
        fs::copy(get_source_path("kernels/" + directory), temporary_directory.get_path(directory),
                 fs::copy_options::recursive);
    return temporary_directory.get_path(name);
}

void replace_in_file(const std::string& file, std::string_view original, std::string_view replacement) {
    const std::string text = support::read_file(file);
    REQUIRE(text.find(original) != std::string::npos);
    support::write_file(file, boost::replace_all_copy(text, original, replacement));
}

RunOutcome run_gallery_sweep(const TemporaryDirectory& temporary_directory, Arguments arguments) {
    arguments.insert(arguments.begin(), {"sweep", get_source_path("configs/gallery/sweep.json"), "--seconds", "300",
                                         "--save", temporary_directory.get_path("found.json")});
    return run_davsim(arguments);
}

}  // namespace

TEST_CASE("examples: modulate gives the same bytes and cycles with the legacy API names") {
    const TemporaryDirectory temporary_directory;
    const std::string legacy_directory = copy_operator(temporary_directory, "modulate");
    const std::string helper_header = temporary_directory.get_path("vector_common/op_kernel/vector_common.h");
    replace_in_file(helper_header, "Reg::LoadAlign", "Reg::DataCopy");
    replace_in_file(helper_header, "Reg::StoreAlign", "Reg::DataCopy");
    replace_in_file(helper_header, "__ubuf__", "__local_mem__");
    replace_in_file(legacy_directory + "/op_kernel/modulate.cpp", "__ubuf__", "__local_mem__");

    const std::string row = GENERATE("tails_half", "one_row_float");
    const RunOutcome legacy_outcome =
        run_with_report({legacy_directory, "--case", row, "--output", temporary_directory.get_path("before")});
    const RunOutcome current_outcome = run_with_report(
        {get_source_path("kernels/modulate"), "--case", row, "--output", temporary_directory.get_path("after")});
    INFO(legacy_outcome.output << current_outcome.output);
    REQUIRE(legacy_outcome.status == 0);
    REQUIRE(current_outcome.report.outputs.at(0).matches == true);
    CHECK(legacy_outcome.report.launches.at(0).cycles == current_outcome.report.launches.at(0).cycles);
    CHECK(support::read_file(temporary_directory.get_path("before/y.npy")) ==
          support::read_file(temporary_directory.get_path("after/y.npy")));
}

TEST_CASE("examples: a suite finds a case table by its operator or by its file") {
    for (const char* path : {"kernels", "kernels/modulate/tests/st/arch35/modulate.csv"}) {
        const RunOutcome outcome = run_davsim({"test", get_source_path(path), "--filter", "modulate:tails_half"});
        INFO(outcome.output);
        CHECK(outcome.status == 0);
        CHECK(outcome.output_contains("1 passed"));
    }
}

TEST_CASE("examples: an operator's input generator may be in any of its Python files") {
    const std::string file = GENERATE("golden.py", "inputs.py");
    const TemporaryDirectory temporary_directory;
    const std::string directory = copy_operator(temporary_directory, "modulate");
    const std::string golden = R"(import numpy as np
__golden__ = {"kernel": {"modulate": "sevens"}}
def sevens(x): return [np.full(x.shape, 7)]
)";
    temporary_directory.create_file("modulate/tests/assets/golden.py", golden);
    temporary_directory.create_file("modulate/tests/assets/" + file,
                                    golden + R"(__input__ = {"kernel": {"modulate": "sevens"}})");
    const RunOutcome outcome = run_with_report({directory, "--input", "x=float32[1,2,8]"});
    INFO(outcome.output);
    CHECK(outcome.report.outputs.at(0).matches == true);
}

TEST_CASE("gallery: the verified fix of each race is the omitted synchronization") {
    const auto [fault, expected_event] =
        GENERATE(table<std::string, std::string>({{"missing_v_s", "V_S"},
                                                  {"missing_mte3_v", "MTE3_V"},
                                                  {"missing_v_mte3", "V_MTE3"},
                                                  {"fill_without_sync_all", "SyncAll"}}));
    const RunOutcome outcome = run_with_report({get_source_path("configs/gallery/" + fault + ".json")});
    INFO(outcome.output);
    const diagnostics::Finding& race = outcome.report.findings.at(0);
    REQUIRE(race.fix.has_value());
    CHECK(race.fix->event == expected_event);
    CHECK(race.witness.has_value());
}

TEST_CASE("gallery: a sweep over unconstrained ranges finds each shape-dependent fault") {
    const auto [fault, expected_kind] =
        GENERATE(table<std::string, std::string>({{"MISSING_V_S", "race"},
                                                  {"MISSING_MTE3_V", "race"},
                                                  {"QUEUE_IMBALANCE", "queue-misuse"},
                                                  {"WRONG_ROW_COUNT", "out-of-bounds"},
                                                  {"WRONG_TAIL_FACTOR", "mismatch"},
                                                  {"FILL_WITHOUT_SYNC_ALL", "race"},
                                                  {"RETURN_BEFORE_SYNC_ALL", "deadlock"},
                                                  {"WRONG_ATTRIBUTE", "mismatch"},
                                                  {"SHARED_CACHE_LINE", "cache"}}));
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome = run_gallery_sweep(temporary_directory, {"-D" + fault + "=1", "--runs", "200"});
    INFO(fault << '\n' << outcome.output);
    REQUIRE(outcome.status == 1);
    CHECK(run_with_report({temporary_directory.get_path("found.json")}).get_error_kinds().contains(expected_kind));
}

TEST_CASE("gallery: a sweep finds nothing once every fault is fixed") {
    const RunOutcome outcome = run_gallery_sweep(TemporaryDirectory(), {"--runs", "60"});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
}

TEST_CASE("gallery: the walkthrough's case fails before the fix and passes after it") {
    const TemporaryRepository repository;
    const std::string kernel_path = copy_operator(repository, "bag_sum") + "/op_kernel/bag_sum.cpp";
    const std::string fixed_source = support::read_file(kernel_path);
    replace_in_file(kernel_path, "Sync<HardEvent::V_S>();", "");
    repository.commit_all();
    const std::string file = repository.create_file(
        "case.json", support::read_file(get_source_path("configs/gallery/missing_v_s_fixed.json")));
    replace_in_file(file, "../../kernels/", "");
    CHECK(run_davsim({"test", file}).status == 1);

    support::write_file(kernel_path, fixed_source);
    const RunOutcome outcome = run_davsim({"test", file, "--before", "HEAD"});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("fixed: [race]"));
}

TEST_CASE("suite: --before uses the revision's --with directories and the work tree's reference") {
    const TemporaryRepository repository;
    const std::string golden = copy_operator(repository, "bag_sum") + "/tests/assets/golden.py";
    fs::create_directory(repository.get_path("shared"));
    fs::rename(repository.get_path("vector_common"), repository.get_path("shared/vector_common"));
    const std::string header = repository.get_path("shared/vector_common/op_kernel/vector_common.h");
    const std::array original_contents = {support::read_file(header), support::read_file(golden)};
    support::write_file(header, "#define MISSING_V_S\n" + original_contents[0]);
    support::write_file(golden, "raise RuntimeError('an old reference')");
    repository.commit_all();
    support::write_file(header, original_contents[0]);
    support::write_file(golden, original_contents[1]);
    const std::string file = repository.create_file(
        "case.json", support::read_file(get_source_path("configs/gallery/missing_v_s_fixed.json")));
    replace_in_file(file, "../../kernels/", "");

    const RunOutcome outcome = run_davsim({"test", file, "--before", "HEAD", "--with", repository.get_path("shared")});
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains("fixed: [race]"));
}

TEST_CASE("suite: the SoC comparison table reports the condition that omits the 960PR") {
    const RunOutcome faulty =
        run_davsim({"test", get_source_path("configs/gallery/forgotten_9202_gate.json"), "--soc=all"});
    INFO(faulty.output);
    CHECK(faulty.output_contains("960PR           0      1  fail"));
    CHECK(faulty.output_contains("(__NPU_ARCH__ == 3510 || __NPU_ARCH__ == 9201)\n"));
    CHECK_FALSE(faulty.output_contains("== 9202"));
    CHECK_FALSE(run_davsim({"test", get_source_path("configs/gallery/forgotten_9202_gate_fixed.json"), "--soc=all"})
                    .output_contains("different paths"));
}

}  // namespace davsim::test
