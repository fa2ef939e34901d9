#include "sim/runtime/reference/case_table.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/runtime/reference/python_literal.h"
#include "sim/runtime/tensor.h"
#include "sim/session/case.h"
#include "sim/suite/discover.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {
namespace {

/// The test replaces `|` with each supported separator.
constexpr std::string_view kTableTemplate =
    R"csv(testcase_name|is_enabled|input_shapes|input_dtypes|input_data_ranges|output_shapes|output_dtypes|attributes|precision_tolerances|absolute_precision
a|TRUE|"((2, 3), None, ((4,), ()), (5,))"|"('half', 'int8', 'int32')"|"((inf, inf), None, (9.5, -1))"|"((2, 3), (1,))"|"('float16', 'int64')"|"{""mode"": 'max', 'axes': (1,)}"|"((0.004, 0.001),)"|1e-08
off|False|"((1,),)"|float|||||
a||"((1,),"|||||||
)csv";

std::vector<runtime::NamedCase> load_cases_from_text(const std::string& text) {
    const TemporaryDirectory temporary_directory;
    fs::create_directories(temporary_directory.get_path("tests/st/arch35"));
    temporary_directory.create_file("tests/st/arch35/cases.csv", text);
    return runtime::load_table_cases(temporary_directory.get_path(""));
}

std::string get_row_error(const runtime::NamedCase& row) { return row.json.get_json().value("unreadable", ""); }

/// Returns 4096 values of `dtype` in `range`, generated with the test kit's distribution.
std::vector<double> generate_test_kit_values(const std::string& dtype, const std::string& range) {
    const support::Json json = {
        {"dtype", dtype}, {"shape", {4096}}, {"range", support::Json::parse(range)}, {"distribution", "test_kit"}};
    const runtime::TensorSource source = runtime::TensorSource::from_json({json, "test"});
    std::vector<uint8_t> bytes(source.type.get_byte_count());
    source.write_values(bytes.data(), 1, "x");
    std::vector<double> values(4096);
    convert_elements(values.data(), DType::F64, bytes.data(), source.type.dtype, values.size());
    return values;
}

}  // namespace

TEST_CASE("case table: a row becomes the same case with any separator, BOM or line ending") {
    std::string text(kTableTemplate);
    boost::replace_all(text, "|", GENERATE(",", ";", "\t", " , "));
    text = GENERATE("", "\xEF\xBB\xBF", "A title\n\n") + text + "\n\n";
    boost::replace_all(text, "\n", GENERATE("\n", "\r\n", "\r"));
    const std::vector<runtime::NamedCase> cases = load_cases_from_text(text);
    REQUIRE(cases.size() == 2);
    CHECK(cases[0].name == "a");
    const support::Json& json = cases[0].json.get_json();
    CHECK(json["inputs"] == support::Json::parse(R"([
        {"dtype": "float16", "shape": [2, 3], "range": ["inf", "inf"], "distribution": "test_kit"}, null,
        [{"dtype": "int32", "shape": [4], "range": [9.5, -1], "distribution": "test_kit"},
         {"dtype": "int32", "shape": [], "range": [9.5, -1], "distribution": "test_kit"}],
        {"dtype": "int32", "shape": [5], "range": [null, null], "distribution": "test_kit"}])"));
    CHECK(json["outputs"] ==
          support::Json::parse(R"([{"dtype": "float16", "shape": [2, 3]}, {"dtype": "int64", "shape": [1]}])"));
    CHECK(json["table_row"]["tolerances"][1] ==
          support::Json::parse(R"({"rtol": 0.004, "share": 0.001, "atol": 1e-8})"));
    CHECK(json["attrs"] == support::Json::parse(R"({"mode": "max", "axes": [1]})"));

    CHECK(cases[1].name == "a#2");
    CHECK_THROWS_WITH(session::parse_case({cases[1].json}),
                      Catch::Contains("input_shapes: the Python literal is truncated"));
}

TEST_CASE("case table: a rule in place of output shapes leaves them to inference") {
    const auto cases =
        load_cases_from_text("testcase_name,input_shapes,input_dtypes,output_shapes\na,[[4]],['half'],ELEWISE\n");
    CHECK(cases.at(0).json.get_json().at("outputs").empty());
}

TEST_CASE("case table: a GBK file is decoded") {
    const auto cases = load_cases_from_text(
        "testcase_name,input_shapes,input_dtypes,input_data_ranges\na,[[4]],['half'],['\xd6\xd0']\n");
    CHECK_THROWS_WITH(session::parse_case({cases.at(0).json}),
                      Catch::Contains("line 2: ") && Catch::Contains("[\"中\"] is not a range"));
}

TEST_CASE("case table: a single shape, and cells with an entry for each tensor of a list") {
    const auto cases =
        load_cases_from_text(R"csv(testcase_name;input_shapes;input_dtypes;input_data_ranges;output_shapes;output_dtypes
a;(((2,), (3,)), (4,));('int8', 'int16', 'int32');((0, 1), (2, 3), (4, 5));((2, 3));('half')
)csv");
    CHECK(cases.at(0).json.get_json().at("inputs") == support::Json::parse(R"([
        [{"dtype": "int8", "shape": [2], "range": [0, 1], "distribution": "test_kit"},
         {"dtype": "int16", "shape": [3], "range": [2, 3], "distribution": "test_kit"}],
        {"dtype": "int32", "shape": [4], "range": [4, 5], "distribution": "test_kit"}])"));
    CHECK(cases.at(0).json.get_json().at("outputs") ==
          support::Json::parse(R"([{"dtype": "float16", "shape": [2, 3]}])"));
}

TEST_CASE("case table: a malformed row is rejected with its line, and the next row is kept") {
    const auto cases = load_cases_from_text(R"csv(testcase_name;input_shapes;absolute_precision
unclosed;"((4,),);1e-8
good;"((4,),)";1e-8
comma;((4,),);1,00E-08
long;((4,),);1;5
multiline;"((4,),
(2,))";0
last;"((4,),)
)csv");
    REQUIRE(cases.size() == 6);
    CHECK(get_row_error(cases[0]) == "line 2: a quote is not closed");
    CHECK(get_row_error(cases[1]).empty());
    CHECK(get_row_error(cases[2]).starts_with("line 4: absolute_precision: '1,00E-08' has a decimal comma"));
    CHECK(get_row_error(cases[3]).starts_with("line 5: it has 4 cells, but the header has 3"));
    CHECK(cases[4].json.get_json().at("inputs").size() == 2);
    CHECK(get_row_error(cases[5]) == "line 8: a quote is not closed");
}

TEST_CASE("case table: UTF-16 is decoded, and an unknown encoding is rejected") {
    std::string utf16 = "\xFF\xFE";
    for (const char character : std::string("testcase_name\tinput_shapes\r\na\t((4,),)\r\n"))
        utf16 += {character, '\0'};
    CHECK(load_cases_from_text(utf16).at(0).json.get_json()["inputs"][0]["shape"] == support::Json{4});
    CHECK_THROWS_WITH(load_cases_from_text(utf16.substr(2)), Catch::Contains("save it as UTF-8"));
    CHECK_THROWS_WITH(load_cases_from_text("testcase_name\ncaf\xE9\n"), Catch::Contains("save it as UTF-8"));
}

TEST_CASE("case table: soc_series, extended attributes, binaries and unknown columns") {
    const auto cases = load_cases_from_text(
        R"csv(testcase_name;input_shapes;soc_series;attributes;attributes1;manual_input_binaries;batch_seed;remark
a;((4,), None, (2,));Ascend950;{'p': 1};{'q': 2};('x.bin', None, 'z.npy');7;text
b;((4,),);('-Ascend950',)
c;((4,),);;;;{}
)csv");
    CHECK_FALSE(cases.at(2).json.get_json().at("inputs").at(0).contains("file"));
    const support::Json& json = cases.at(0).json.get_json();
    CHECK(json["attrs"] == support::Json::parse(R"({"p": 1, "q": 2})"));
    CHECK(json["inputs"][2] == support::Json::parse(R"({"shape": [2], "file": "z.npy"})"));
    CHECK(json["table_row"]["ignored_columns"] == support::Json{"batch_seed"});
    for (size_t i = 0; i < 3; ++i) {
        CHECK(runtime::is_excluded_on_soc(cases.at(i).json, "Ascend950") == (i == 1));
        CHECK(runtime::is_excluded_on_soc(cases.at(i).json, "Ascend960DT") == (i == 0));
    }
}

TEST_CASE("case table: an in-place index selects a whole tensor list") {
    const auto cases = load_cases_from_text(R"csv(testcase_name;input_shapes;output_shapes;output_inplace_indexes
operands;(((2,), (3,)), ((4,), (5,)));(((4,), (5,)),);(1,)
tensors;(((2,), (3,)), ((4,), (5,)));(((4,), (5,)),);(2, 3)
)csv");
    for (size_t i = 0; i < 2; ++i)
        CHECK(cases.at(i).json.get_json()["outputs"] ==
              support::Json::parse(R"([[{"shape": [4], "in_place": 2}, {"shape": [5], "in_place": 3}]])"));
}

TEST_CASE("case table: discovery finds tables anywhere under tests, and follows op_name") {
    const TemporaryDirectory temporary_directory;
    temporary_directory.create_file("math/add/op_kernel/add.cpp", "");
    temporary_directory.create_file("math/add_v2/op_kernel/add_v2.cpp", "");
    const auto write_table = [&](const std::string& path, const std::string& row) {
        return temporary_directory.create_file(path, "testcase_name,op_name,input_shapes\n" + row + ",[[4]]\n");
    };
    write_table("math/add/tests/st/a.csv", "direct,Add");
    write_table("math/add/tests/st/kernel/b.csv", "other,AddV2");
    const std::string older_table = write_table("math/add/tests/st/arch22/c.csv", "older,add");
    temporary_directory.create_file("math/add/tests/st/timings.csv", "name,microseconds\n");
    const std::vector<suite::DiscoveredCase> cases = suite::discover_cases({temporary_directory.get_path("math")});
    REQUIRE(cases.size() == 2);
    CHECK(cases[0].json->at("operator").get_path().filename() == "add");
    CHECK(cases[1].json->at("operator").get_path().filename() == "add_v2");
    CHECK(suite::discover_cases({older_table}).at(0).name.ends_with("add:older"));
    CHECK(suite::discover_cases({write_table("loose.csv", "a,add")})
              .at(0)
              .error_message.contains("must be inside the directory"));
}

TEST_CASE("case table: discovery reports a case file in another encoding or with a misspelled key") {
    const TemporaryDirectory temporary_directory;
    std::string utf16 = "\xFF\xFE";
    for (const char character : std::string(R"({"program": "a.asc"})")) utf16 += {character, '\0'};
    temporary_directory.create_file("a.json", utf16);
    temporary_directory.create_file("b.json", "{\"program\": \"\xd6\xd0.asc\"}");
    temporary_directory.create_file("c.json", R"({"progam": "a.asc"})");
    temporary_directory.create_file("unrelated.json", R"({"kernels": "all"})");
    const std::vector<suite::DiscoveredCase> cases = suite::discover_cases({temporary_directory.get_path("")});
    REQUIRE(cases.size() == 3);
    CHECK(cases[0].error_message.contains("save it as UTF-8"));
    CHECK(cases[1].error_message.contains("save it as UTF-8"));
    CHECK_THROWS_WITH(session::parse_case({cases[2].json.value()}), Catch::Contains("did you mean 'program'"));
}

TEST_CASE("case table: the test kit's distribution") {
    const std::vector<double> default_range = generate_test_kit_values("float32", "[null, null]");
    CHECK(std::ranges::min(default_range) == -2);
    CHECK(std::ranges::max(default_range) == 2);
    CHECK(std::ranges::count(default_range, 2) == 512);

    const std::vector<double> with_special_values = generate_test_kit_values("fp16", R"([1, null, 7, "nan"])");
    CHECK(std::ranges::count(with_special_values, 7) == 256);
    CHECK(std::ranges::count_if(with_special_values, [](double value) { return std::isnan(value); }) == 256);
    CHECK(std::ranges::count_if(with_special_values, [](double value) { return value >= 1 && value <= 2; }) ==
          4096 - 512);

    const std::vector<double> full_range = generate_test_kit_values("float32", R"(["-inf", "inf"])");
    CHECK(std::ranges::count(full_range, -HUGE_VAL) == 512);
    // Half of the 3072 random values have a negative exponent; a uniform distribution would give none.
    const auto small_count = std::ranges::count_if(full_range, [](double value) { return std::abs(value) < 1; });
    CHECK((small_count > 1400 && small_count < 1700));

    const std::vector<double> clamped = generate_test_kit_values("uint8", "[-1000, 3.5]");
    CHECK(std::ranges::max(clamped) == 3);
    CHECK(std::ranges::count(clamped, 1) > 600);
}

TEST_CASE("case table: Python literals") {
    CHECK(runtime::parse_python_literal("((1)), (1,), [2], ()") == support::Json::parse("[1, [1], [2], []]"));
    CHECK(runtime::parse_python_literal("{'a': -1.5E-3, 'b': None,}") ==
          support::Json::parse(R"({"a": -0.0015, "b": null})"));
    CHECK(runtime::parse_python_literal("18446744073709551615") == UINT64_MAX);
    CHECK(runtime::parse_python_literal("-float('inf')") == -HUGE_VAL);
    CHECK(runtime::parse_python_literal("-1e309") == -HUGE_VAL);
    CHECK(runtime::parse_python_literal("-2**-2, -2**2, 2**31").dump() == "[-0.25,-4,2147483648]");
    CHECK(runtime::parse_python_literal(" ").is_null());
    for (const char* text : {"(1 2)", "'open", "{1: 2}", "os.getcwd()", "(,)", "(0,001)"})
        CHECK_THROWS_AS(runtime::parse_python_literal(text), support::BadInput);
    CHECK_THROWS_AS(runtime::parse_python_literal(std::string(100000, '(')), support::BadInput);
    CHECK_THROWS_WITH(load_cases_from_text("name,shapes\n"), Catch::Contains("no column 'testcase_name'"));
}

}  // namespace davsim::test
