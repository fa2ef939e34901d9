// Clang's errors as data, and the exception that carries them.
#pragma once

#include <string>
#include <vector>

#include "sim/compiler/pass/error_kind.h"
#include "sim/support/errors.h"
#include "sim/support/files.h"

namespace davsim::compiler {

struct SourceError {
    ErrorKind kind = ErrorKind::Other;
    /// What the error is about; see ErrorKind.
    std::string subject;
    std::string file;
    uint32_t line = 0;
    uint32_t column = 0;
    bool is_fatal = false;

    bool operator==(const SourceError&) const = default;
};

/// The source does not compile. The message has the compiler's output. `errors` is empty if only the linker failed.
struct CompileError : support::BadInput {
    CompileError(const std::string& output, std::vector<SourceError> source_errors);

    bool has_error(ErrorKind kind) const;

    std::string compiler_output;
    std::vector<SourceError> errors;
};

/// Returns the errors that the plugin recorded in `error_file`, which it creates at the first error.
std::vector<SourceError> read_source_errors(const fs::path& error_file);

/// Throws for the failed compiler `command`: Unsupported if the source uses a part of the vendor's API that davsim
/// lacks, UnavailableOnSoc if only other SoCs have it, and otherwise CompileError.
[[noreturn]] void throw_compile_error(const std::vector<std::string>& command, const std::string& compiler_output,
                                      const fs::path& error_file);

}  // namespace davsim::compiler
