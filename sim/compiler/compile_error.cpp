#include "sim/compiler/compile_error.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <regex>

#include "sim/compiler/api_index.h"
#include "sim/compiler/extensions.h"

namespace davsim::compiler {
namespace {

bool is_vendor_header(const std::string& name) {
    static const std::regex pattern(
        R"((?:include/)?(?:(?:adv_api|basic_api|simt_api|c_api|tensor_api|aicpu_api|lib|tiling|kernel_tiling)"
        R"(|exe_graph|graph|register|acl|op_frame|hccl|impl/(?:\w+_api|utils|dav_\w+))"
        R"(|(?:utils/)?(?:std|debug|stub)|utils/(?:base|context|log|tiling))/.+|aicpu_api\.h))");
    return std::regex_match(name, pattern);
}

bool is_vendor_name(const std::string& name) {
    return get_vendor_names().contains(name) || name.starts_with("asc_") || name.starts_with("__asc_") ||
           name.starts_with("acl") || name.starts_with("ACL_");
}

}  // namespace

CompileError::CompileError(const std::string& output, std::vector<SourceError> source_errors)
    : BadInput("the source does not compile\n" + output), compiler_output(output), errors(std::move(source_errors)) {}

bool CompileError::has_error(ErrorKind kind) const { return std::ranges::contains(errors, kind, &SourceError::kind); }

std::vector<SourceError> read_source_errors(const fs::path& error_file) {
    if (!fs::exists(error_file)) return {};
    std::vector<SourceError> errors;
    for (const nlohmann::json& error : nlohmann::json::parse(support::read_file(error_file)))
        errors.push_back({error.at("kind"), error.at("subject"), error.value("file", ""), error.value("line", 0U),
                          error.value("column", 0U), error.at("is_fatal")});
    return errors;
}

void throw_compile_error(const std::vector<std::string>& command, const std::string& compiler_output,
                         const fs::path& error_file) {
    std::vector<SourceError> errors = read_source_errors(error_file);
    // Only the first error decides, because later errors may be its consequences.
    const SourceError first = errors.empty() ? SourceError{} : errors.front();
    const auto make_unsupported_error = [&](const std::string& name) {
        return Unsupported(std::format("{}, of the vendor's API\n{}", name, compiler_output));
    };
    if (first.kind == ErrorKind::MissingHeader && is_vendor_header(first.subject))
        throw make_unsupported_error(first.subject);
    const bool is_unknown_name = first.kind == ErrorKind::UnknownType || first.kind == ErrorKind::UndeclaredName;
    if ((is_unknown_name || first.kind == ErrorKind::NoMatchingFunction) &&
        is_caused_by_missing_extension(first, command, error_file)) {
        UnavailableOnSoc error(select_message<rule::kSocMissingApi, rule::kSocMissingApiOverload>(
            is_unknown_name ? 0 : 1, {{"name", first.subject}}));
        error.file = first.file;
        error.line = first.line;
        error.column = first.column;
        throw std::move(error);
    }
    if (is_unknown_name && is_vendor_name(first.subject)) throw make_unsupported_error(first.subject);
    throw CompileError(compiler_output, std::move(errors));
}

}  // namespace davsim::compiler
