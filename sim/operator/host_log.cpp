// The logging functions that host code calls. Errors are stored, since the first one explains why the input was
// rejected.
#include <spdlog/spdlog.h>

#include <array>
#include <boost/algorithm/string.hpp>
#include <cstdarg>
#include <regex>

#include "host_api/runtime.h"
#include "sim/operator/registry.h"

int32_t CheckLogLevel(int32_t /*module*/, int32_t level) {
    return level >= DLOG_ERROR || spdlog::should_log(spdlog::level::debug) ? 1 : 0;
}

void DlogRecord(int32_t /*module*/, int32_t level, const char* format, ...) {
    std::array<char, 1024> text{};
    va_list arguments;
    va_start(arguments, format);
    static_cast<void>(std::vsnprintf(text.data(), text.size(), format, arguments));
    va_end(arguments);
    spdlog::debug("{}", text.data());
    if (level < DLOG_ERROR) return;
    // Strips the prefix: the source location, then tags such as the thread ID, which would make reports
    // nondeterministic.
    static const std::regex prefix_pattern(R"(^\[([^\]]*):(\d+)\](\[[^\]]*\])* *(OpName:\[[^\]]*\] *)?)");
    davsim::operators::HostRegistry::LoggedError error{{}, text.data()};
    if (std::cmatch match; std::regex_search(text.data(), match, prefix_pattern))
        error = {davsim::operators::make_finding_site(
                     {match.str(1).c_str(), static_cast<uint32_t>(std::stoul(match[2]))}, {})
                     .stack[0],
                 match.suffix()};
    // Some libraries' macros put the format in quotes.
    boost::trim_if(error.text, boost::is_any_of("\" \n"));
    davsim::operators::get_host_registry().errors.push_back(error);
}
