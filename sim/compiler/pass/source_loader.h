// What the queries use of the source loader (source_loader.cpp), which runs in every compiler process.
#pragma once

#include <clang/Basic/FileEntry.h>

namespace davsim::compiler {

/// Makes the cached result of this compiler run depend on the file `path`.
void record_input(llvm::StringRef path);

/// Resolves an #include directive in `includer` as the preprocessor would, and records the paths that were searched.
/// Returns nothing for a system header, an API header or a missing file.
clang::OptionalFileEntryRef find_user_header(clang::FileEntryRef includer, llvm::StringRef name, bool is_angled);

}  // namespace davsim::compiler
