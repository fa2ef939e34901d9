// Writes compile_commands.json, so that an editor parses a kernel with the same options as davsim.
#pragma once

#include "sim/compiler/compiler.h"

namespace davsim::compiler {

/// Creates the directory of `file` and returns the absolute path of `file`. Throws BadInput if `file` exists and is not
/// a compilation database.
fs::path prepare_compilation_database(const fs::path& file);

/// Does nothing unless `source` has a compilation database. `command` excludes the file and flags of `source`.
void add_compile_command(const TranslationUnit& source, std::vector<std::string> command);

}  // namespace davsim::compiler
