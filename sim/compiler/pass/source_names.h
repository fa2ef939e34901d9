// The names in the user's source, which the front end (source_names.cpp) collects for the IR passes.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

namespace davsim::compiler {

/// Returns the CallLocation::object_name of the call at `location`, or an empty string.
llvm::StringRef find_object_name(const llvm::DILocation& location);

/// Whether the line of `location` declares or uses a variable or member `name`, which must end with a digit.
bool has_numbered_name(const llvm::DILocation& location, llvm::StringRef name);

}  // namespace davsim::compiler
