#include "sim/compiler/supported_forms.h"

#include <fmt/core.h>

#include "davsim/form_terms.h"

namespace davsim::compiler {
namespace {

struct FormRow {
    std::string_view call;
    std::string_view text;
    std::string_view extension = "base";
    /// If not empty, `call` forwards to this call and the row has no text.
    std::string_view target = {};
};

// clang-format off
#define DAVSIM_TYPES(scope, call, subject, ...) \
    {DAVSIM_SCOPE_##scope #call, DAVSIM_SUBJECT_##subject ": " DAVSIM_STRINGIFY(__VA_ARGS__)},
#define DAVSIM_VALUES DAVSIM_TYPES
#define DAVSIM_UB_TYPES(scope, call, ...) \
    {DAVSIM_SCOPE_##scope #call, "the element type at a UB address: " DAVSIM_STRINGIFY(__VA_ARGS__)},
#define DAVSIM_EXTENSION_TYPES(scope, call, extension, ...) \
    {DAVSIM_SCOPE_##scope #call, "only on some SoCs: " DAVSIM_STRINGIFY(__VA_ARGS__), #extension},
#define DAVSIM_ALIAS(scope, call, target) {DAVSIM_SCOPE_##scope #call, "", "", DAVSIM_SCOPE_##scope #target},
#define DAVSIM_SIMT_ALIAS(call, target) {"Simt::" #call, "", "", #target},
#define DAVSIM_TENSOR_CAST(Dst, Src, extension, ...) \
    {"Cast", #Src " to " #Dst ": " DAVSIM_STRINGIFY(__VA_ARGS__), #extension},
#define DAVSIM_REG_CAST(Dst, Src, extension, layouts, saturations, ...)                                        \
    {"Reg::Cast", #Src " to " #Dst ": layoutMode " DAVSIM_STRINGIFY(layouts) "; satMode "                      \
                  DAVSIM_STRINGIFY(saturations) "; roundMode " DAVSIM_STRINGIFY(__VA_ARGS__), #extension},
constexpr FormRow kFormRows[] = {
#include "davsim/supported_casts.def"
#include "davsim/supported_forms.def"
};
// clang-format on
#undef DAVSIM_TYPES
#undef DAVSIM_VALUES
#undef DAVSIM_UB_TYPES
#undef DAVSIM_EXTENSION_TYPES
#undef DAVSIM_ALIAS
#undef DAVSIM_SIMT_ALIAS
#undef DAVSIM_TENSOR_CAST
#undef DAVSIM_REG_CAST

}  // namespace

std::vector<SupportedForm> find_supported_forms(std::string_view call) {
    std::vector<SupportedForm> forms;
    for (const FormRow& row : kFormRows) {
        if (row.call != call) continue;
        if (row.target.empty()) {
            forms.push_back({std::string(row.text), row.extension == "base" ? "" : row.extension});
            continue;
        }
        for (const SupportedForm& form : find_supported_forms(row.target))
            forms.push_back({fmt::format("as {}, {}", row.target, form.text), form.extension});
    }
    return forms;
}

}  // namespace davsim::compiler
