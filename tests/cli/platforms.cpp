// Tests of the built-in platforms, the vendor's .ini files and host-side platform queries. The expected values come
// from the vendor's platform files.
#include <algorithm>
#include <cmath>

#include "sim/platform/platform.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

/// The .ini file of a bin that is not built in. It has the required entries and few optional ones.
constexpr std::string_view kNewBinIni = R"(# A comment
[version]
SoC_version=Ascend960DT_New
Short_SoC_version=Ascend960DT
NpuArch=9201

[SoCInfo]
ai_core_cnt=10
cube_core_cnt=10
vector_core_cnt=10
memory_size=8589934592
l2_size=16777216
[AICoreSpec]
ub_size=196608
l1_size = 1024
[AICoreMemoryRates]
l2_rate=100
[VectorCoreSpec]
vec_freq=2000
ub_size=196608
[VectorCoreMemoryRates]
ddr_rate=50
[AICoreintrinsicDtypeMap]
0=Intrinsic_vexp|float16,float32
)";

std::string make_modified_ini(std::string_view original, std::string_view replacement) {
    std::string text(kNewBinIni);
    for (size_t offset = 0; (offset = text.find(original, offset)) != std::string::npos; offset += replacement.size())
        text.replace(offset, original.size(), replacement);
    return text;
}

RunOutcome run_queries_operator(const std::string& soc, const std::string& unsupported_query = "none") {
    return run_with_report({get_source_path("tests/operators/queries"), "--input", "x=float32[8]", "--soc", soc,
                            "--attr", "unsupported_query=" + unsupported_query});
}

}  // namespace

TEST_CASE("platforms: every bin loads by the vendor's name, and every parameter has a source", "[platforms]") {
    CHECK(platform::load_platform("ascend950").name == "Ascend950PR_9599");
    CHECK(platform::load_platform("DAV-9202").identity.npu_arch == 9202);
    CHECK(platform::load_platform("960dt_966b8z").name == "Ascend960DT_966B8Z");
    std::map<uint32_t, int> bin_counts;
    for (const platform::Platform& platform : platform::load_shipped_platforms()) {
        ++bin_counts[platform.identity.npu_arch];
        CHECK(!std::ranges::contains(platform.parameters, "assumed: no source given",
                                     &platform::PlatformParameter::provenance));
    }
    CHECK(bin_counts == std::map<uint32_t, int>{{3510, 40}, {9201, 40}, {9202, 1}});
    CHECK(run_davsim({"socs"}).output_contains("Ascend960PR_969A1"));
    CHECK(run_davsim({"socs", "960PR"}).output_contains("assumed: as on Ascend960DT_968B7"));
}

TEST_CASE("platforms: bins have the vendor's cores, clock and bandwidths", "[platforms]") {
    // The bandwidths are stated (2800, 400, 5600), fitted (1630, 5400), or rate x cores x clock.
    const auto [name, core_count, clock_mhz, memory_gb_per_s, l2_gb_per_s] =
        GENERATE(table<std::string, uint32_t, double, double, double>({
            {"950", 72, 1650, 1630, 5400},
            {"Ascend950PR_9589", 64, 1650, 1630, 5400},
            {"Ascend950DT_9595", 72, 1650, 2800, 5400},
            {"Ascend950PR_950z", 8, 1650, 400, 5400},
            {"960DT", 64, 1800, 66 * 64 * 1.8, 113 * 64 * 1.8},
            {"Ascend960DT_969B1", 68, 2000, 71 * 68 * 2.0, 128 * 68 * 2.0},
            {"Ascend960DT_966Bf", 54, 1800, 5600, 128 * 54 * 1.8},
        }));
    INFO(name);
    const platform::Platform platform = platform::load_platform(name);
    CHECK(platform.vector_core_count == core_count);
    CHECK(platform.clock_mhz == clock_mhz);
    CHECK(platform.memory_gb_per_s == std::round(memory_gb_per_s));
    CHECK(platform.l2_gb_per_s == std::round(l2_gb_per_s));
}

TEST_CASE("platforms: an entry that a bin's file lacks is not inherited", "[platforms]") {
    CHECK(platform::get_vendor_sections(platform::load_platform("950"))["SoCInfo"]["memory_bandwidth"] == "1600");
    CHECK(!platform::get_vendor_sections(platform::load_platform("960DT"))["SoCInfo"].contains("memory_bandwidth"));
    CHECK(!platform::get_vendor_sections(platform::load_platform("Ascend960DT_966Bf"))["SoCInfo"].contains(
        "prefetch_num"));
}

TEST_CASE("platforms: an .ini file defines a new bin, with LF or with a BOM and CRLF", "[platforms]") {
    const TemporaryDirectory temporary_directory;
    const std::string text = GENERATE(std::string(kNewBinIni), "\xEF\xBB\xBF" + make_modified_ini("\n", "\r\n"));
    const platform::Platform platform = platform::load_platform(temporary_directory.create_file("new.INI", text));
    CHECK(platform.name == "Ascend960DT_New");
    CHECK(platform.identity.build_name == "ascend960dt");
    CHECK(platform.vector_core_count == 10);
    CHECK(platform.ub_bytes == 196608);
    CHECK(platform.memory_bytes == 8ULL << 30U);
    CHECK(platform.memory_gb_per_s == 1000);
    CHECK(platform.l2_gb_per_s == 2000);
    CHECK(platform.extensions == platform::load_platform("960DT").extensions);
    platform::VendorSections sections = platform::get_vendor_sections(platform);
    CHECK(sections["AICoreSpec"]["l1_size"] == "1024");
    CHECK(sections["AICoreSpec"]["l0_c_size"] == "262144");
    CHECK(sections["AICoreintrinsicDtypeMap"] ==
          platform::VendorSections::mapped_type{{"Intrinsic_vexp", "float16,float32"}});

    const std::string child = R"({"name": "Child", "inherits": "new.INI", "chip": {"vector_cores": 3}})";
    sections =
        platform::get_vendor_sections(platform::load_platform(temporary_directory.create_file("child.json", child)));
    CHECK(sections["SoCInfo"]["vector_core_cnt"] == "3");
    CHECK(sections["AICoreSpec"]["l1_size"] == "1024");
}

TEST_CASE("platforms: an invalid .ini file is rejected with the key or line", "[platforms]") {
    const auto [original, replacement, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"NpuArch=9201", "NpuArch=2201", "'version.NpuArch': unknown architecture 2201"},
        {"NpuArch=9201", "", "the key 'version.NpuArch' is missing"},
        {"vec_freq=2000", "vec_freq=", "the key 'VectorCoreSpec.vec_freq' is missing"},
        {"vec_freq=2000", "vec_freq=nan", "'VectorCoreSpec.vec_freq': must be a number"},
        {"ddr_rate=50", "ddr_rate=0", "'VectorCoreMemoryRates.ddr_rate': must be above 0"},
        {"vector_core_cnt=10", "vector_core_cnt=10x", "'SoCInfo.vector_core_cnt': must be a number, not '10x'"},
        {"vector_core_cnt=10", "vector_core_cnt=5000", "'SoCInfo.vector_core_cnt': must be an integer from 1"},
        {"ai_core_cnt=10", "ai_core_cnt=9", "'SoCInfo.ai_core_cnt': must equal 'SoCInfo.cube_core_cnt'"},
        {"l1_size = 1024", "l1_size=1K", "'AICoreSpec.l1_size': must be a number"},
        {"[SoCInfo]", "[SoCInfo", "bad.ini:7: expected [section]"},
    }));
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome =
        run_davsim({"socs", temporary_directory.create_file("bad.ini", make_modified_ini(original, replacement))});
    INFO(outcome.output);
    CHECK(outcome.status == 2);
    CHECK(outcome.output_contains(expected));
}

TEST_CASE("platforms: a self-contained file without vendor entries gets the 950's", "[platforms]") {
    std::string text = support::read_file(get_source_path("platforms/950.json"));
    text = text.substr(0, text.find(",\n  \"vendor\"")) + "}";
    const TemporaryDirectory temporary_directory;
    CHECK(platform::get_vendor_sections(platform::load_platform(
              temporary_directory.create_file("own.json", text)))["AICoreSpec"]["vector_reg_width"] == "256");
}

TEST_CASE("platforms: host code's queries return the vendor's values", "[platforms]") {
    const TemporaryDirectory temporary_directory;
    const auto [soc, expected] = GENERATE(table<std::string, std::string>({
        {"950", "soc 4 l1 524288 l0c 262144 bias 4096 rates 31 100 cores 72 chip 15 offset -1"},
        {"960DT", "soc 5 l1 524288 l0c 262144 bias 4096 rates 66 113 cores 64 chip 16 offset -1"},
        {"960PR", "soc 6 l1 524288 l0c 524288"},
        {"new.ini", "soc 5 l1 1024 l0c 262144 bias 4096 rates 66 100 cores 10"},
    }));
    const RunOutcome outcome =
        run_queries_operator(platform::is_platform_path(soc) ? temporary_directory.create_file(soc, kNewBinIni) : soc);
    INFO(outcome.output);
    CHECK(outcome.status == 0);
    CHECK(outcome.output_contains(expected));
}

TEST_CASE("platforms: a host query that davsim cannot answer gives exit status 3", "[platforms]") {
    const auto [query, expected] = GENERATE(table<std::string, std::string>(
        {{"entry", "Default of [DtypeMKN]"}, {"soc", "'Ascend910B1'"}, {"matmul", "MatmulApiTilingBase::GetTiling"}}));
    const RunOutcome outcome = run_queries_operator("950", query);
    INFO(outcome.output);
    CHECK(outcome.status == 3);
    CHECK(outcome.output_contains(expected));
}

}  // namespace davsim::test
