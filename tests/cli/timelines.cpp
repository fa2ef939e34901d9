// Tests of the trace file, the HTML page and the text timeline.
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <regex>

#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

using namespace davsim;
using namespace davsim::test;
using nlohmann::json;

namespace {

std::string get_timeline_kernel_path(const std::string& name) { return get_source_path("tests/stepper/" + name); }

json record_trace(Arguments arguments, RunOutcome* outcome = nullptr) {
    const TemporaryDirectory temporary_directory;
    arguments.insert(arguments.end(), {"--trace", temporary_directory.get_path("trace.json")});
    const RunOutcome result = run_with_report(arguments);
    if (outcome != nullptr) *outcome = result;
    return json::parse(support::read_file(temporary_directory.get_path("trace.json")));
}

std::vector<json> filter_trace_events(const json& trace, const std::string& phase) {
    std::vector<json> events;
    std::ranges::copy_if(trace["traceEvents"], std::back_inserter(events),
                         [&](const json& event) { return event["ph"] == phase; });
    return events;
}

/// Loads the HTML page in Chromium, runs the JavaScript function body `body` in it, and returns the result.
json evaluate_in_page(Arguments arguments, const std::string& body) {
    const TemporaryDirectory temporary_directory;
    arguments.insert(arguments.end(), {"--html", temporary_directory.get_path("page.html")});
    run_with_report(arguments);
    const std::string script = fmt::format(R"(<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const text = (selector) => document.querySelector(selector).textContent;
const press = (key, shiftKey) => dispatchEvent(new KeyboardEvent("keydown", {{ key, shiftKey }}));
let answer;
addEventListener("error", (event) => (answer = event.message));
const result = (() => {{ {} }})();
document.body.textContent = "answer=" + encodeURIComponent(JSON.stringify(answer ?? result));
</script>)",
                                           body);
    const std::string file = temporary_directory.create_file(
        "driven.html", support::read_file(temporary_directory.get_path("page.html")) + script);
    // --no-sandbox is needed because CI runs as root, which Chromium's sandbox does not allow.
    const support::ProcessResult result = support::run_command(
        {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
         "--disable-component-update", "--window-size=1440,900", "--enable-logging=stderr",
         "--user-data-dir=" + temporary_directory.get_path("profile"), "--dump-dom", "file://" + file},
        300);
    constexpr std::string_view kResultMarker = "<body>answer=";
    const size_t marker_offset = result.output.find(kResultMarker);
    INFO(result.output.substr(0, 2000));
    REQUIRE(marker_offset != std::string::npos);
    CHECK(result.output.find(":CONSOLE") == std::string::npos);
    std::string decoded;
    for (size_t i = marker_offset + kResultMarker.size(); result.output[i] != '<' && result.output[i] != '\n'; ++i) {
        const bool is_escape = result.output[i] == '%';
        decoded +=
            is_escape ? static_cast<char>(std::stoi(result.output.substr(i + 1, 2), nullptr, 16)) : result.output[i];
        i += is_escape ? 2 : 0;
    }
    return json::parse(decoded);
}

}  // namespace

TEST_CASE("a trace has every instruction, no overlap on a track, and flow events that end in slices", "[timeline]") {
    RunOutcome outcome;
    const json trace = record_trace({get_source_path("kernels/programs/add.asc"), "-DFORGET_V_MTE3"}, &outcome);
    const std::vector<json> slices = filter_trace_events(trace, "X");
    CHECK(slices.size() == outcome.report.launches.at(0).instruction_count);

    std::map<int, std::map<double, json>> tracks;
    std::set<int> processes;
    for (const json& slice : slices) {
        tracks[slice["tid"]][slice["ts"]] = slice;
        processes.insert(slice["pid"].get<int>());
    }
    CHECK(processes.size() == 8);
    CHECK(tracks.size() == 8 * 4);
    size_t disjoint_count = 0;
    for (const auto& [thread, track] : tracks) {
        for (double previous_end = -1; const auto& [begin, slice] : track)
            disjoint_count += begin > std::exchange(previous_end, begin + slice["dur"].get<double>()) ? 1 : 0;
    }
    CHECK(disjoint_count == slices.size());

    const auto get_slice_name = [&](const json& event) {
        const json& slice = std::prev(tracks.at(event["tid"]).upper_bound(event["ts"]))->second;
        CHECK(event["ts"].get<double>() <= slice["ts"].get<double>() + slice["dur"].get<double>() + 1e-9);
        return slice["name"].get<std::string>();
    };
    const std::vector<json> flow_starts = filter_trace_events(trace, "s");
    const std::vector<json> flow_ends = filter_trace_events(trace, "f");
    REQUIRE(flow_starts.size() == flow_ends.size());
    size_t flag_count = 0;
    for (size_t i = 0; i < flow_starts.size(); ++i) {
        if (!get_slice_name(flow_starts[i]).starts_with("SetFlag")) continue;
        ++flag_count;
        CHECK(flow_starts[i]["id"] == flow_ends[i]["id"]);
        CHECK(flow_starts[i]["ts"] < flow_ends[i]["ts"]);
        CHECK(get_slice_name(flow_ends[i]) == "Wait" + get_slice_name(flow_starts[i]).substr(3));
    }
    // In each of 8 blocks: MTE2_V for 8 tiles, and V_MTE2 and MTE3_V for the 6 that reuse a buffer.
    CHECK(flag_count == 8 * (8 + 6 + 6));

    const std::vector<json> instant_events = filter_trace_events(trace, "i");
    REQUIRE(instant_events.size() == 2);
    CHECK(instant_events[0]["name"] == "error: race");
    CHECK(get_slice_name(instant_events[0]) == "Add");
    CHECK(get_slice_name(instant_events[1]) == "DataCopy");
}

TEST_CASE("a gather's scattered reads are recorded as one range", "[timeline]") {
    const TemporaryDirectory temporary_directory;
    const RunOutcome outcome = run_kernel(R"(const auto offsets = c.ReinterpretCast<uint32_t>();
        for (int i = 0; i < 128; ++i) offsets.SetValue(i, 8 * (i * 37 % 128));
        DataCopy(a, x, 256); PipeBarrier<PIPE_ALL>(); Gather(b, a, offsets, 0, 128);)",
                                          {"--trace", temporary_directory.get_path("trace.json")});
    INFO(outcome.output);
    const std::vector<json> slices =
        filter_trace_events(json::parse(support::read_file(temporary_directory.get_path("trace.json"))), "X");
    const auto gather = std::ranges::find_if(slices, [](const json& slice) { return slice["name"] == "Gather"; });
    REQUIRE(gather != slices.end());
    CHECK((*gather)["args"]["detail"] ==
          "reads bufA bytes 0-1019 with gaps, reads bufC bytes 0-511, writes bufB bytes 0-511");
}

TEST_CASE("recording changes no result", "[timeline]") {
    const std::string schedule = GENERATE("issue", "timed", "hold:0.0.4");
    const Arguments arguments = {get_timeline_kernel_path("flags.asc"), "-DRACE", "--schedule", schedule};
    RunOutcome recorded;
    record_trace(arguments, &recorded);
    const RunOutcome unrecorded = run_with_report(arguments);
    CHECK(recorded.report_text == unrecorded.report_text);
    CHECK(recorded.output == unrecorded.output);
}

TEST_CASE("only the selected cores, launches and cycles are recorded, and the omissions are reported", "[timeline]") {
    RunOutcome outcome;
    const json cores =
        record_trace({get_timeline_kernel_path("queues.asc"), "--cores", "1", "--launch", "0"}, &outcome);
    REQUIRE(!filter_trace_events(cores, "X").empty());
    REQUIRE(filter_trace_events(cores, "X").size() == outcome.report.launches.at(0).instruction_count / 2);
    for (const json& slice : filter_trace_events(cores, "X")) CHECK(slice["args"]["block"] == 1);
    CHECK(cores["otherData"]["omissions"] == json{"only cores 1 were recorded", "only launch 0 was recorded, of 2"});

    const json window = record_trace({get_timeline_kernel_path("flags.asc"), "--window", "100-200"}, &outcome);
    CHECK(outcome.output_contains("left out: only cycles 100-200 are shown"));
    REQUIRE(!filter_trace_events(window, "X").empty());
    for (const json& slice : filter_trace_events(window, "X"))
        CHECK((slice["args"]["start"] <= 200 && slice["args"]["finish"] >= 100));

    for (const Arguments& invalid_options : {Arguments{"--timeline", "--cores", "3-1"},
                                             {"--timeline", "--cores", "9"},
                                             {"--timeline", "--launch", "1"},
                                             {"--timeline", "--window", "7"},
                                             {"--cores", "0"},
                                             {"--html", get_timeline_kernel_path("flags.asc/page.html")}}) {
        Arguments arguments = invalid_options;
        arguments.push_back(get_timeline_kernel_path("flags.asc"));
        INFO(invalid_options.back());
        CHECK(run_with_report(arguments).status == 2);
    }
}

TEST_CASE("the text timeline shows each pipe's activity in order, and a deadlock", "[timeline]") {
    const std::string text = run_with_report({get_timeline_kernel_path("flags.asc"), "--timeline"}).output;
    INFO(text);
    CHECK(std::regex_search(text, std::regex(R"(MTE2 \|[+#]{20,}\.+ *\|)")));
    CHECK(std::regex_search(text, std::regex(R"(V    \| *\.{20,}[+#]+ +\|)")));
    CHECK(std::regex_search(text, std::regex(R"(MTE3 \| *\.{20,}[+#]+ *\|)")));
    CHECK(std::regex_search(run_with_report({get_timeline_kernel_path("flags.asc"), "--timeline", "-DHANG"}).output,
                            std::regex(R"(MTE2 \| *!)")));
}

TEST_CASE("clicking a race highlights its two lines, and source text is escaped", "[page]") {
    const json page = evaluate_in_page({get_timeline_kernel_path("flags.asc"), "-DRACE"}, R"(
        const before = all(".at-fault").length;
        all(".finding")[0].click();
        const marked = all(".line.at-fault");
        const frame = all(".lines")[0].getBoundingClientRect();
        const seen = marked.map((line) => line.getBoundingClientRect()).every((box) => box.top >= frame.top && box.bottom <= frame.bottom);
        const answer = { before, seen, lines: marked.map((line) => line.dataset.line + line.textContent), event: text("#event h3"),
                         injected: all("#injected").length, comment: text(".line[data-line='2']"), buffers: all(".buffer span")[0].textContent,
                         outside: all("[src], [href]").length, steps: [] };
        for (const [key, shift] of [["Home"], ["ArrowRight"], ["ArrowRight", true], ["ArrowLeft"]]) {
            press(key, shift);
            answer.steps.push(text("#event h3") + " " + all(".line.current")[0].dataset.line);
        }
        return answer;)");
    INFO(page.dump(1));
    CHECK(page["before"] == 0);
    CHECK(page["lines"] == json{"25        Adds(tile, tile, 1.F, 8);", "33        DataCopy(yGm[8 * i], tile, 8);"});
    CHECK(page["seen"] == true);
    CHECK(page["event"] == "MTE3 DataCopy · start");
    CHECK(page["buffers"] == "tile");
    CHECK(page["injected"] == 0);
    CHECK(page["outside"] == 0);
    CHECK(page["comment"].get<std::string>().ends_with(R"(</script><b id="injected">&amp;)"));
    CHECK(page["steps"] == json{"MTE2 DataCopy · issue 22", "MTE2 DataCopy · start 22",
                                "MTE2 SetFlag MTE2_V 0 · issue 23", "MTE2 DataCopy · start 22"});
}

TEST_CASE("a race between two cores shows both cores, whichever core was selected", "[page]") {
    const json page = evaluate_in_page({get_timeline_kernel_path("cores.asc")}, R"(
        all("#cores button")[3].click();
        press("f");
        return { cores: all("#cores .chosen").map((core) => core.textContent),
                 lines: all(".at-fault").map((line) => line.dataset.line) };)");
    CHECK(page["cores"] == json::array({"0", "1"}));
    CHECK(page["lines"] == json::array({"9", "21"}));
}

TEST_CASE("the page follows a stall to its cause, zooms, and changes core and launch", "[page]") {
    const json page = evaluate_in_page({get_timeline_kernel_path("queues.asc")}, R"(
        const answer = {};
        while (!/^V.*stall$/.test(text("#event h3"))) press("ArrowRight");
        answer.why = all("#event .why").map((line) => line.textContent);
        press("c");
        press("c");
        answer.cause = text("#event h3");
        const picture = () => all("canvas")[0].toDataURL();
        const whole = picture();
        press("+");
        answer.zoomed = picture() !== whole;
        press("0");
        answer.restored = picture() === whole;
        const core = text("#cores .chosen");
        press("ArrowDown");
        answer.cores = [core, text("#cores .chosen")].sort();
        Object.assign(all("select")[0], { selectedIndex: 1 }).dispatchEvent(new Event("change"));
        answer.later = all("#cores button").length;
        return answer;)");
    INFO(page.dump(1));
    CHECK(page["why"].back() == "which follows DataCopy queues.asc:34 on MTE2");
    CHECK(page["cause"] == "MTE2 DataCopy · start");
    CHECK(page["zoomed"] == true);
    CHECK(page["restored"] == true);
    CHECK(page["cores"] == json::array({"0", "1"}));
    CHECK(page["later"] == 1);
}
