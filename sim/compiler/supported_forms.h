// The rows of the tables of supported types and modes, as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace davsim::compiler {

struct SupportedForm {
    /// What the row constrains, and the types or modes that it allows.
    std::string text;
    /// The entry of a platform's `core.extensions` that the form needs. Empty if every SoC has the form.
    std::string_view extension = {};
};

/// `call` has its namespace, but not `AscendC::`. The rows of the calls to which it forwards are included.
std::vector<SupportedForm> find_supported_forms(std::string_view call);

}  // namespace davsim::compiler
