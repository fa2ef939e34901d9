#include "sim/operator/kernel_metadata_scan.h"

#include <nlohmann/json.hpp>

namespace davsim::operators {

support::Json scan_kernel_metadata(compiler::TranslationUnit source, const platform::Platform& platform,
                                   const std::vector<std::string>& class_names) {
    source.flags.emplace_back("-DDAVSIM_SURVEY");
    return support::Json::parse(compiler::run_query(source, platform, "davsim_kernel_metadata", class_names));
}

}  // namespace davsim::operators
