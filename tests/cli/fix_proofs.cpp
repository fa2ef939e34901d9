// --before, --baseline and expect.fixed: what counts as the same finding, and what counts as fixed.
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/catch.h"
#include "tests/support/repository.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

constexpr const char* kLoad = "DataCopy(a, x, 64);\n";
constexpr const char* kLoadSync = "Sync<HardEvent::MTE2_V>();\n";
constexpr const char* kScaleStatement = "Muls(a, a, 2.F, 64);\n";
constexpr const char* kStoreSync = "Sync<HardEvent::V_MTE3>();\n";
constexpr const char* kStore = "DataCopy(y, a, 64);\n";

std::string make_racy_body() { return std::string(kLoad) + kScaleStatement + kStore; }
std::string make_correct_body() { return std::string(kLoad) + kLoadSync + kScaleStatement + kStoreSync + kStore; }

/// A kernel case under git. `x` holds ones, and `y` is compared with twos if `has_reference`.
struct KernelRepository : TemporaryRepository {
    explicit KernelRepository(const std::string& body, bool has_reference = false) {
        write_case("{}", has_reference);
        write_kernel(body);
        commit_all();
    }

    void write_case(const std::string& expect, bool has_reference = false) const {
        const std::vector<float> twos(64, 2);
        create_file("y.bin", {reinterpret_cast<const char*>(twos.data()), twos.size() * sizeof(float)});
        create_file("case.json", R"({"kernel": "scale.cpp", "entry": "scale", "auto_sync": false, "expect": )" +
                                     expect +
                                     R"(, "args": [{"name": "x", "dtype": "float32", "shape": [64], "range": [1, 1]},
                                  {"name": "y", "dtype": "float32", "shape": [64], "output": true)" +
                                     (has_reference ? R"(, "expect": "y.bin"}]})" : "}]}"));
    }

    void write_kernel(const std::string& body) const {
        create_file("scale.cpp", R"(#include "kernel_operator.h"
using namespace AscendC;
template <HardEvent event> __aicore__ void Sync() { SetFlag<event>(0); WaitFlag<event>(0); }
__global__ void scale(__gm__ float* px, __gm__ float* py) {
GlobalTensor<float> x, y;
x.SetGlobalBuffer(px);
y.SetGlobalBuffer(py);
LocalTensor<float> a(TPosition::VECIN, 0, 128);
LocalTensor<float> b(TPosition::VECIN, 512, 128);
)" + body + "}\n");
    }

    RunOutcome run_test(const std::string& body, Arguments options = {}) const {
        write_kernel(body);
        options.insert(options.begin(), {"test", get_path("case.json")});
        RunOutcome outcome = run_davsim(options);
        UNSCOPED_INFO(body << outcome.output);
        return outcome;
    }
    RunOutcome compare_with_head(const std::string& body) const { return run_test(body, {"--before", "HEAD"}); }
    RunOutcome compare_with_baseline(const std::string& body) const {
        return run_test(body, {"--baseline", get_path("baseline.json")});
    }
    void save_baseline(const std::string& body) const { run_test(body, {"--report", get_path("baseline.json")}); }

    /// Leaves only the keys that the first baselines had.
    void strip_baseline() const {
        auto baseline = nlohmann::json::parse(support::read_file(get_path("baseline.json")));
        for (auto& fault : baseline["cases"][0]["faults"]) {
            for (const char* key : {"rule", "memory", "calls", "functions", "severity", "extent"}) fault.erase(key);
        }
        create_file("baseline.json", baseline.dump());
    }
};

void check_outcome(const RunOutcome& outcome, int status, std::string_view text) {
    INFO(outcome.output);
    CHECK(outcome.status == status);
    CHECK(outcome.output_contains(text));
}

void check_not_fixed(const RunOutcome& outcome, int status, std::string_view text) {
    INFO(outcome.output);
    check_outcome(outcome, status, text);
    CHECK_FALSE(outcome.output_contains(" fixed: ["));
}

}  // namespace

TEST_CASE("fix proofs: a race is fixed only if its code runs again without it") {
    const KernelRepository repository(make_racy_body());
    check_outcome(repository.compare_with_head(make_correct_body()), 0, "fixed: [race]");
    check_outcome(repository.compare_with_head(make_correct_body() + "Duplicate(a, 0.F, 64);\n"), 1, "new: [race] WAR");
    check_not_fixed(repository.compare_with_head("return;\n" + make_racy_body()), 1, "not reached: [race]");
    check_not_fixed(repository.compare_with_head(""), 1, "not reached: [race]");
    check_not_fixed(repository.compare_with_head("WaitFlag<HardEvent::MTE2_S>(0);\n" + make_racy_body()), 1,
                    "not reached: [race]");
    check_not_fixed(repository.compare_with_head("SyncAll<false>();\n" + make_racy_body()), 3, "not reached: [race]");
    check_not_fixed(repository.compare_with_head("const auto helper = [&] {\nDataCopy(a, /* from */ x, 64);\n" +
                                                 std::string(kScaleStatement) + kStore + "};\nhelper();\n"),
                    1, "still there: [race]");
    check_outcome(repository.compare_with_head(R"(TPipe pipe;
TQue<TPosition::VECIN, 1> input;
TQue<TPosition::VECOUT, 1> output;
pipe.InitBuffer(input, 1, 256);
pipe.InitBuffer(output, 1, 256);
auto tile = input.AllocTensor<float>();
DataCopy(tile, x, 64);
input.EnQue(tile);
tile = input.DeQue<float>();
auto result = output.AllocTensor<float>();
Add(result, tile, tile, 64);
input.FreeTensor(tile);
output.EnQue(result);
result = output.DeQue<float>();
DataCopy(y, result, 64);
output.FreeTensor(result);
)"),
                  0, "fixed: [race]");
}

TEST_CASE("fix proofs: a faulty line may be rewritten or deleted, but not skipped") {
    const KernelRepository repository(make_correct_body() + "DataCopy(b, x, 128);\n");
    check_outcome(repository.compare_with_head(make_correct_body() + "DataCopy(b, x, 64);\n"), 0, "fixed: [out-of");
    check_outcome(repository.compare_with_head(make_correct_body()), 0, "fixed: [out-of");
    check_not_fixed(repository.compare_with_head(make_correct_body() + "return;\nDataCopy(b, x, 64);\n"), 1,
                    "not reached");
    check_not_fixed(repository.compare_with_head(make_correct_body() + "DataCopy(b, x, 96);\n"), 1, "still there");
}

TEST_CASE("fix proofs: a race that becomes a warning is downgraded") {
    const std::string head = "Duplicate(a, 0.F, 64);\n" + std::string(kStoreSync) + kStore;
    const KernelRepository repository(head + "Duplicate(a, 1.F, 64);\n");
    check_not_fixed(repository.compare_with_head(head + "Duplicate(a, 0.0F, 64);\n"), 1, "downgraded: [race]");
}

TEST_CASE("fix proofs: a baseline tells tensors, reads and writes, and degrees of mismatch apart") {
    const KernelRepository repository(make_correct_body(), true);
    const bool is_legacy = GENERATE(false, true);
    const auto save_baseline = [&](const std::string& body) {
        repository.save_baseline(body);
        if (is_legacy) repository.strip_baseline();
    };
    const auto read_past = [](const std::string& tensor) {
        return "DataCopy(b, " + tensor + "[64], 8);\nPipeBarrier<PIPE_ALL>();\n" + make_correct_body();
    };
    save_baseline(read_past("y"));
    check_outcome(repository.compare_with_baseline("// moved\n" + read_past("y")), 0, "1 passed");
    check_outcome(repository.compare_with_baseline(read_past("x")), 1, "new: [out-of-bounds]");

    const auto overwrite_elements = [](const std::string& count) {
        return boost::replace_first_copy(make_correct_body(), kStoreSync,
                                         "Duplicate(a, 3.F, " + count + ");\n" + kStoreSync);
    };
    save_baseline(overwrite_elements("2"));
    check_outcome(repository.compare_with_baseline(overwrite_elements("1")), 0, "1 passed");
    check_outcome(repository.compare_with_baseline(overwrite_elements("64")), 1, "new: [mismatch]");
}

TEST_CASE("fix proofs: a helper's overrun of a second tensor is new") {
    const std::string body = make_correct_body() + R"(const auto load = [&](GlobalTensor<float> from) {
PipeBarrier<PIPE_ALL>();
DataCopy(b, from, 128);
};
load(x);
)";
    const KernelRepository repository(body);
    repository.save_baseline(body);
    check_outcome(repository.compare_with_baseline(body), 0, "1 passed");
    check_outcome(repository.compare_with_baseline(body + "load(y);\n"), 1,
                  "new: [out-of-bounds] out-of-bounds.read on GM y");
}

TEST_CASE("fix proofs: a pin fails when the fix is reverted, wherever the code goes") {
    const KernelRepository repository(make_racy_body());
    repository.write_kernel(make_correct_body());
    repository.commit_all();
    repository.write_case(R"({"fixed": {"since": "HEAD", "kind": "race"}})");
    const auto make_helper = [](const std::string& body) {
        return "const auto helper = [&](LocalTensor<float> tile) {\n" +
               boost::replace_all_copy(boost::replace_all_copy(body, "(a,", "(tile,"), " a,", " tile,") +
               "};\nhelper(a);\n";
    };
    check_outcome(repository.run_test(make_helper(make_correct_body())), 0, "1 passed");
    check_outcome(repository.run_test(make_helper(make_racy_body())), 1, "back again: [race]");
    check_outcome(repository.run_test("Trap();\n" + make_racy_body()), 1, "not reached: [race]");
}

TEST_CASE("fix proofs: a program that launches no kernel says so, and fails as a test") {
    const TemporaryDirectory scratch;
    const std::string program = scratch.create_file("empty.asc", "int main() {}\n");
    check_outcome(run_davsim({"run", program}), 0, "launched no kernel");
    check_outcome(run_davsim({"test", program}), 1, "launched no kernel");
    check_outcome(run_davsim({"sweep", program, "--range", "N=1:2", "--", "N"}), 2, "no kernel ran");
}

TEST_CASE("fix proofs: --output never replaces a reference that the case reads") {
    const KernelRepository repository(make_correct_body());
    const Arguments command = {"run", repository.get_path("case.json"), "--output", repository.get_path("")};
    check_outcome(run_davsim(command), 0, "1 output not compared");
    check_outcome(run_davsim(command), 0, "1 output not compared");
    repository.create_file("case.json", boost::replace_first_copy(support::read_file(repository.get_path("case.json")),
                                                                  R"("output": true)", R"("expect": "y.npy")"));
    const std::string reference = support::read_file(repository.get_path("y.npy"));
    repository.write_kernel(boost::replace_first_copy(make_correct_body(), "2.F", "3.F"));
    check_outcome(run_davsim(command), 2, "would overwrite");
    CHECK(support::read_file(repository.get_path("y.npy")) == reference);
}

}  // namespace davsim::test
