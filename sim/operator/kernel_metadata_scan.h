// Extracts the metadata that the vendor's build reads from a kernel's preprocessed text: its tiling keys and tiling
// data struct.
#pragma once

#include "sim/compiler/compiler.h"
#include "sim/support/json_file.h"

namespace davsim::operators {

/// Preprocesses `source` and returns a JSON object with these members:
/// - keys: the arguments of TILING_KEY_IS and TILING_KEY_LIST
/// - reads_key: whether TILING_KEY_VAR is used in any other way
/// - default_struct: the argument of REGISTER_TILING_DEFAULT, if it is used
/// - keyed_structs: the condition and struct of each REGISTER_TILING_FOR_TILINGKEY
/// - template_key: the ASCENDC_TPL_* macros, for `unpack_key`
/// - defined, named: the `class_names` that the source defines, and those that it references
support::Json scan_kernel_metadata(compiler::TranslationUnit source, const platform::Platform& platform,
                                   const std::vector<std::string>& class_names);

}  // namespace davsim::operators
