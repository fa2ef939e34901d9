// The instructions that only some SoCs have. Each header in basic_api/extensions is one extension.
#pragma once

#include <string>
#include <vector>

#include "sim/compiler/compile_error.h"
#include "sim/diagnostics/message.h"
#include "sim/platform/platform.h"
#include "sim/support/errors.h"

namespace davsim::compiler {

/// The source names something that its SoC lacks, so the vendor's toolchain rejects it or emits no instruction for it.
struct UnavailableOnSoc : support::BadInput {
    explicit UnavailableOnSoc(diagnostics::Message reason) : BadInput(reason.to_string()), message(std::move(reason)) {}

    diagnostics::Message message;
    std::string file;
    uint32_t line = 0;
    uint32_t column = 0;
};

/// Returns the -D options that enable the extensions of `platform`.
std::vector<std::string> make_extension_flags(const platform::Platform& platform);

/// Whether the failed compiler `command` no longer records `error` in `error_file` once it also includes the extensions
/// that its platform lacks.
bool is_caused_by_missing_extension(const SourceError& error, std::vector<std::string> command,
                                    const fs::path& error_file);

}  // namespace davsim::compiler
